"""A Markdown file that opens with YAML between two lines of `---`."""

from collections.abc import Sequence
from typing import Any

from kaizen.errors import KaizenError
from kaizen.store.files import plain


def split(text: str, name: str) -> tuple[str, str]:
    """The front matter, if there is any, and the body. The first keeps its `---`, so its lines are the file's."""
    lines = plain(text).split("\n")
    marks = [at for at, line in enumerate(lines) if line.rstrip() == "---"]
    front, body = "", lines
    if marks and not "".join(lines[: marks[0]]).strip():
        if len(marks) == 1:
            raise KaizenError(f"{name}:1: the front matter never ends. Close it with a line of `---`.")
        front = "\n" * marks[0] + "\n".join(["---", *lines[marks[0] + 1 : marks[1]], ""])
        body = lines[marks[1] + 1 :]
    return front, "\n".join(line.rstrip() for line in body).strip("\n")


class FrontMatter:
    """Keys are read in any case. Each refusal starts with `name` and a line."""

    def __init__(self, text: str, name: str, keys: Sequence[str]) -> None:
        from kaizen.store.yamlfile import parse

        front, self.body = split(text, name)
        if not front:
            raise KaizenError(f"{name}:1: the front matter is missing. Begin with `---`, then its keys, then `---`.")
        self._name = name
        self._document = parse(front, name)
        self._spelling: dict[str, str] = {}
        for written in self._document.data:
            key = written.lower()
            twice = key in self._spelling
            self._spelling[key] = written
            if twice:
                raise self.error(key, "is set twice. Join the two.")
            if key not in keys:
                raise self.error(key, f"is no key here. Use {', '.join(keys)}.")

    def error(self, key: str, problem: str) -> KaizenError:
        line = self._document.line([self._spelling.get(key, key)])
        return KaizenError(f"{self._name}:{line}: `{key[:40]}` {problem}")

    def texts(self, key: str) -> list[str]:
        """One value stands for a list of one."""
        value = self._document.data.get(self._spelling.get(key, key))
        return [text for item in (value if isinstance(value, list) else [value]) if (text := self._text(key, item))]

    def text(self, key: str) -> str:
        if len(texts := self.texts(key)) > 1:
            raise self.error(key, "takes one value, not a list.")
        return "".join(texts)

    def choice(self, key: str, *words: str) -> str:
        """The first word is the default."""
        if (word := self.text(key).lower() or words[0]) not in words:
            raise self.error(key, f"must be one of {', '.join(words)}.")
        return word

    def _text(self, key: str, value: Any) -> str:
        if isinstance(value, dict | list):
            raise self.error(key, "takes text. Put a value that holds a colon or a bracket in quotes.")
        if isinstance(value, bool):
            return str(value).lower()
        return "" if value is None else str(value).strip()
