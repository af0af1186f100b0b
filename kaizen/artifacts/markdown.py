"""A Markdown text as sections of lines, and the ways to edit it."""

import re
from collections.abc import Collection, Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from kaizen.artifacts.lines import BOM, plainly_spaced, uncoloured
from kaizen.artifacts.titles import OTHER, Titles, kind_of

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

# A label that stands in for a heading ranks below all six levels.
LABEL_LEVEL = 7
# `**Risks**`, `3. Risks:` or `Track: docs`.
# What follows a label never starts with a digit, which keeps `FINDINGS: 1 high` from being one.
LABEL = (
    r" ?(?P<label>#{0,6}\s?(?:\d{1,2}[.)] )?(?P<bold>\*\*|__)?(?P<title>[^\s*_:|>+-][^*_:|]{0,60}+)"
    r"(?:\*\*|__)?(?P<colon>:)?(?:\*\*|__)?)\s*+(?(colon)(?P<rest>\D.*)?)"
)
FENCE = r"\s*+(?P<marks>`{3,}+|~{3,}+)\s*+(?P<language>[^`]*+)"


class Line(NamedTuple):
    at: int
    text: str
    fence: range | None  # the lines of the code fence that it is in, both ends included


class Heading(NamedTuple):
    span: range
    level: int
    title: str
    kind: str
    weak: bool = False  # a label that is not bold, or not alone on its line
    rest: str = ""  # what follows a label on its line


class Section(NamedTuple):
    """Lines in a row that belong to one kind of section, or to none ("")."""

    kind: str
    heading: Heading | None
    lines: list[Line]


def clean(text: str) -> str:
    """Without the byte order mark, terminal colours and a fence around the whole answer, and with LF line ends."""
    lines = re.split(r"\r\n?|\n", uncoloured(text).lstrip(BOM))
    wrapper = _wrapper(lines)
    return "\n".join(line for at, line in enumerate(lines) if at not in wrapper)


def _wrapper(lines: list[str]) -> tuple[int, ...]:
    """The two lines of a fence that holds the whole answer, with at most some chat around it."""
    fences = list(_fence_marks(lines))
    if len(fences) < 2:
        return ()
    (first, opening), (last, closing) = fences[0], fences[-1]
    language = opening["language"].strip().lower()
    outside = [line for line in lines[:first] + lines[last + 1 :] if line.strip()]
    if not _closes(closing, opening) or language not in ("", "markdown", "md", "text"):
        return ()
    if any(line.startswith(("##", "**")) for line in outside):
        return ()
    has_sections = any(line.startswith(("##", "**")) for line in lines[first : fences[1][0]])
    stands_alone = not outside and (language or len(fences) == 2)
    return (first, last) if has_sections or stands_alone else ()


def _closes(mark: re.Match[str], opening: re.Match[str]) -> bool:
    return mark["marks"].startswith(opening["marks"]) and not mark["language"]


def _fence_marks(lines: list[str]) -> Iterator[tuple[int, re.Match[str]]]:
    return ((at, found) for at, line in enumerate(lines) if (found := re.fullmatch(FENCE, line)))


@cache
def _parser(*rules: str) -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Few rules, on purpose. The one for quotes takes quadratic time, and those for lists, HTML and indented code
    # hide the rest of a text behind one slip. Lists are read by `entries`.
    return MarkdownIt("zero").enable(["heading", "lheading", *rules]).disable("inline")


def _blocks(lines: list[str], start: int = 0, rules: tuple[str, ...] = ("fence",)) -> Iterator[tuple[range, "Token"]]:
    """The fences, and the headings with their titles as content."""
    # Below a nested bullet, a fence stands deeper than the parser would allow outside a list.
    flush = (line.lstrip() if re.fullmatch(FENCE, line) else line for line in lines[start:])
    tokens = _parser(*rules).parse("\n".join(flush))
    for position, token in enumerate(tokens):
        span = range(*(start + at for at in token.map or (0, 0)))
        if token.type == "heading_open":
            yield span, token.copy(content=tokens[position + 1].content)
        elif token.type == "fence":
            last = lines[span[-1]].strip()
            if len(span) > 1 and last.startswith(token.markup) and not last.strip(token.markup):
                yield span, token
            else:  # a fence that is never closed hides nothing
                yield from _blocks(lines, span.start + 1, ())


def _heading(span: range, token: "Token", lines: list[str], titles: Titles) -> Heading | None:
    title, kind = token.content, kind_of(token.content, titles)
    if lines[span.start].startswith(("    ", "\t")) and not kind:
        return None
    # `---` below a line of text is more often a rule than an underline.
    if token.markup == "-" and not (kind and title[0] not in "-*+") and len(lines[span[-1]].strip()) != len(title):
        return None
    return Heading(span, int(token.tag[1]), title, kind) if len(span) <= 2 else None


def _label(line: Line, titles: Titles) -> Heading | None:
    found = None if line.fence else re.fullmatch(LABEL, line.text)
    if not found or not (kind := kind_of(found["title"], titles)):
        return None
    marked = found["bold"] or found["label"].startswith("#")
    if not (marked or found["colon"] or re.fullmatch(r"[A-Z][A-Za-z -]*+", line.text)):
        return None
    rest = found["rest"] or ""
    return Heading(range(line.at, line.at + 1), LABEL_LEVEL, found["label"], kind, bool(rest) or not marked, rest)


class Document:
    """A text cut into the sections that `titles` names. Each line belongs to the innermost of them."""

    def __init__(self, text: str, titles: Titles) -> None:
        # No argument of a command can hold a NUL, and titles, paths and commands all become one.
        self.raw = plainly_spaced(clean(text)).replace("\0", "\ufffd").split("\n")
        fences: dict[int, range] = {}
        self.headings: dict[int, Heading] = {}
        for span, token in _blocks(self.raw):
            if token.type == "fence":
                fences.update(dict.fromkeys(span, span))
            elif heading := _heading(span, token, self.raw, titles):
                self.headings[span.start] = heading
        self.lines = [Line(at, line, fences.get(at)) for at, line in enumerate(self.raw)]
        headed = {heading.kind for heading in self.headings.values()} - {OTHER}
        for line in self.lines:
            if line.at not in self.headings and (label := _label(line, titles)) and label.kind not in headed:
                self.headings[line.at] = label
        self.sections = self._sections()

    def _sections(self) -> list[Section]:
        sections = [Section("", None, [])]
        around: list[Heading] = []  # the headings that the line stands under, the outermost first
        for line in self.lines:
            if heading := self.headings.get(line.at):
                outer = [other for other in around if other.level < heading.level]
                inside = outer[-1].kind if outer else ""
                # `Files: b.py` or `### Notes` within a section is a part of that section.
                is_aside = heading.weak or (heading.kind == OTHER and heading.level > 2)
                if heading.kind and not (is_aside and inside not in ("", OTHER)):
                    around = [*outer, heading]
                    sections.append(Section(heading.kind, heading, []))
                    line = line._replace(text=heading.rest)
                elif outer != around and heading.level < LABEL_LEVEL:
                    around = outer
                    sections.append(Section(inside, None, []))
            elif (above := sections[-1].heading) and line.at in above.span:
                line = line._replace(text="")  # its underline
            sections[-1].lines.append(line)
        return sections

    def of(self, *kinds: str) -> list[Section]:
        return [section for section in self.sections if section.kind in kinds]

    def lines_of(self, *kinds: str) -> set[int]:
        """Where the sections of these kinds are, headings included."""
        return {line.at for section in self.of(*kinds) for line in section.lines}

    def edited(self, dropped: Collection[int], kind: str, section: str) -> str:
        """The text less some lines, with `section` in place of the `##` heading of that kind, or else at the end."""
        headings = (found.heading for found in self.of(kind) if found.heading and found.heading.level == 2)
        place = next((heading.span.start for heading in headings), len(self.raw))
        fences = {line.fence for line in self.lines if line.fence and line.at in dropped}
        emptied = [span for span in fences if all(at in dropped or not self.raw[at].strip() for at in span[1:-1])]
        gone = set(dropped).union(*emptied)
        before = "\n".join(line.text for line in self.lines[:place] if line.at not in gone)
        after = "\n".join(line.text for line in self.lines[place:] if line.at not in gone)
        return paragraphs(before, section, after)


def paragraphs(*parts: str) -> str:
    """The parts that are not empty, with a blank line between them and a final newline."""
    return "\n\n".join(re.sub(r"^\s*\n", "", part.rstrip()) for part in parts if part.strip()) + "\n"
