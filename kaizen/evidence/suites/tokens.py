"""Just enough of JavaScript, TypeScript, Go and Rust to find their brackets: a flat list of tokens."""

import re
from collections.abc import Iterator

from kaizen.evidence.suites.outline import Words

# Every form accepts a missing end, so that no text is searched twice.
_COMMENT = r"//[^\n]*|/\*.*?(?:\*/|\Z)"
_QUOTED = r""""(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n])*+'?"""
# A slash starts a regular expression only where a value may start, as after `(` or `=`; elsewhere it divides.
_REGEX = r"(?:(?<=[(,=:\[!&|?])|(?<=[(,=:\[!&|?\s]\s))/(?:\\.|\[(?:\\.|[^\]\\\n])*+\]?|[^/\\\n\[])++/?"
_STRINGS = {
    "js": rf"{_QUOTED}|`(?:\\.|[^`\\])*+`?|{_REGEX}",
    "go": rf"{_QUOTED}|`[^`]*+`?",
    "rs": r"""b?r(?P<fence>\#{0,9})".*?(?:"(?P=fence)|\Z)|"(?:\\.|[^"\\])*+"?|'(?:\\.[^'\n]{0,8}|[^'\\])'""",
}
_VALUE = r"(?<![\w)\]])-?\d[\w.]*+|(?:true|false|null|nil|undefined|None)\b"
_NOISE = (",", ";", "(", ")")  # formatters add and remove these


class Tokens:
    """`text[i]` is a token; a string's is its content after one double quote, so that it equals no other token."""

    def __init__(self, source: str, language: str) -> None:
        self.text: list[str] = []
        self.kinds: list[str | None] = []
        self.lines: list[int] = []
        self.parents: list[int] = []  # the bracket that each token stands in, or -1
        self._closers: dict[int, int] = {}
        pattern = (
            rf"(?P<comment>{_COMMENT})|(?P<string>{_STRINGS[language]})|(?P<value>{_VALUE})"
            r"|(?P<name>[\w$]+)|[=!]==?|=>|&&|\|\||[<>]=|\S"
        )
        line, position = 1, 0
        opened = [-1]
        for found in re.finditer(pattern, source, re.DOTALL):
            if found.lastgroup == "comment":
                continue
            line += source.count("\n", position, found.start())
            position = found.start()
            word = found[0]
            if word in (")", "]", "}") and len(opened) > 1:
                self._closers[opened.pop()] = len(self.text)
            self.parents.append(opened[-1])
            if word in ("(", "[", "{"):
                opened.append(len(self.text))
            self.text.append('"' + word[1:-1].replace("\\", "") if found.lastgroup == "string" else word)
            self.kinds.append(found.lastgroup)
            self.lines.append(line)

    def __getitem__(self, at: int) -> str:
        return self.text[at] if 0 <= at < len(self.text) else ""

    def is_name(self, at: int) -> bool:
        return bool(self[at]) and self.kinds[at] == "name"

    def after(self, at: int) -> int:
        """The position after a token, or after all that a bracket holds."""
        return self._closers.get(at, at) + 1

    def level(self, start: int, end: int) -> Iterator[int]:
        """The positions of a stretch, without what its brackets hold."""
        while start < min(end, len(self.text)):
            yield start
            start = self.after(start)

    def items(self, bracket: int) -> list[range]:
        """What a bracket holds, split at its commas."""
        end = self.after(bracket) - 1
        commas = [at for at in self.level(bracket + 1, end) if self[at] == ","]
        spans = (range(left + 1, right) for left, right in zip([bracket, *commas], [*commas, end], strict=True))
        return [span for span in spans if span]

    def chain(self, at: int) -> int:
        """The end of an expression such as `expect(a).not.toBe(b)`, given its first name."""
        at += 1
        while self[at] == "(" or (self[at] == "." and self.is_name(at + 1)):
            at = self.after(at) if self[at] == "(" else at + 2
        return at

    def spelled(self, span: range) -> str:
        """A stretch as text to match against, with each string as `""` or `"s"`."""
        return " ".join(map(_masked, self.text[span.start : span.stop]))

    def words(self, places: range | list[int]) -> Words:
        names = (self[at] for at in places if self.is_name(at))
        literals = (self[at].removeprefix('"') for at in places if self[at] and self.kinds[at] in ("string", "value"))
        return Words.of(names, literals, tuple(self[at] for at in places if self[at] not in _NOISE))


def _masked(word: str) -> str:
    if word == '"':
        return '""'
    return '"s"' if word.startswith('"') else word
