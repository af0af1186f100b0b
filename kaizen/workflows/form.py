"""A mapping in someone's file. A faulty value is noted and read as missing, so that one pass finds every problem."""

import re
from collections.abc import Collection
from typing import Any, NamedTuple

from kaizen.store.yamlfile import Document, KeyPath
from kaizen.workflows.library import NAME, NAME_RULE

_FLAGS = {"true": True, "yes": True, "false": False, "no": False}


class Problem(NamedTuple):
    file: str
    line: int
    text: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.text}" if self.line else self.text


def word(value: object) -> str:
    """Keys, names and choices are the same in any letter case."""
    return str(value).strip().lower()


class Form:
    def __init__(self, document: Document, problems: list[Problem], path: KeyPath, data: Any) -> None:
        self.document = document
        self.problems = problems
        self.path = path
        self.data = data
        self.keys: dict[str, str] = {}  # each as a word, and as it is written
        for key in data if isinstance(data, dict) else ():
            if (first := self.keys.setdefault(word(key), key)) != key:
                self.inside(key).complain(f"{key!r} is already set, as {first!r}. Remove one.")

    def inside(self, key: str | int) -> "Form":
        return Form(self.document, self.problems, (*self.path, key), self.data[key])

    def __getitem__(self, key: str) -> "Form":
        """A key that is not there reads as empty."""
        return self.inside(self.keys[key]) if key in self.keys else Form(self.document, self.problems, self.path, None)

    @property
    def given(self) -> bool:
        return self.data is not None

    def complain(self, text: str) -> None:
        self.problems.append(Problem(self.document.name, self.document.line(self.path), text))

    def refuse(self, wanted: str) -> None:
        key = next(part for part in reversed(self.path) if isinstance(part, str))
        if isinstance(self.data, list):
            found = "a list"
        elif isinstance(self.data, dict):
            found = "a mapping"
        else:
            found = repr(self.text()[:40])
        self.complain(f"`{key[:40]}` takes {wanted}, not {found}.")

    def allow(self, known: Collection[str]) -> None:
        for key in self.mapping():
            if key not in known:
                self[key].complain(f"{key[:40]!r} is no key here. There are: {', '.join(known) or 'none'}.")

    def mapping(self) -> dict[str, "Form"]:
        if self.given and not isinstance(self.data, dict):
            self.refuse("`key: value` pairs")
        return {key: self[key] for key in self.keys}

    def items(self) -> list["Form"]:
        """A lone value is a list of one."""
        if isinstance(self.data, list):
            return [self.inside(index) for index in range(len(self.data))]
        return [self] if self.given else []

    def text(self) -> str:
        if isinstance(self.data, dict | list):
            self.refuse("text (put it in quotes if it holds a colon or begins with a bracket)")
            return ""
        return str(self.data).strip() if self.given else ""

    def texts(self) -> list[str]:
        return [text for item in self.items() if (text := item.text())]

    def name(self) -> str:
        name = word(self.text())
        if re.fullmatch(NAME, name):
            return name
        if not isinstance(self.data, dict | list):
            self.complain(f"{name[:80]!r} cannot be a name. {NAME_RULE}")
        return ""

    def choice(self, options: Collection[str]) -> str | None:
        if self.given and word(self.data) in options:
            return word(self.data)
        if self.given:
            self.refuse(" or ".join(options))
        return None

    def flag(self, default: bool = False) -> bool:
        if self.given and word(self.data) not in _FLAGS:
            self.refuse("true or false")
        return _FLAGS.get(word(self.data), default)

    def number(self, least: int, most: int) -> int | None:
        if re.fullmatch("[0-9]{1,9}", digits := word(self.data)) and least <= int(digits) <= most:
            return int(digits)
        if self.given:
            self.refuse(f"a whole number from {least} to {most}")
        return None

    def fraction(self) -> float:
        try:
            if 0 <= (number := float(str(self.data))) <= 1:
                return number
        except ValueError:
            pass
        self.refuse("a number from 0 to 1")
        return 0
