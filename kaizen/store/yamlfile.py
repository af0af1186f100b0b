"""YAML as people mean it: words stay words, no key is dropped, and every value knows its line.

The data is built from the parser's events, because PyYAML's own builder keeps the last of two equal keys, guesses
types by YAML 1.1 and, in C, overflows the stack on deep nesting.
"""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import yaml

from kaizen.errors import KaizenError
from kaizen.store.files import read_text

MAX_CHARACTERS = 500_000  # of the file, and again of its content with every alias written out
MAX_DEPTH = 40

KeyPath = tuple[str | int, ...]

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_WORDS = {"true": True, "false": False, "": None, "~": None, "null": None, "Null": None, "NULL": None}
_TEXT_TAG = "tag:yaml.org,2002:str"
# `key:` or `- key:`, then a no-break space, as in text that was copied from a page. To YAML it is all one word.
_PASTED_KEY = r" *+(?:- ++)*+[\w.-]++:[\xa0\u2007\u202f]"
_NO_BREAK = "a no-break space follows the colon. Replace it with a plain space."


class Document:
    def __init__(self, name: str, data: dict[str, Any], lines: dict[KeyPath, int]) -> None:
        self.name = name
        self.data = data
        self._lines = lines

    def line(self, key_path: Sequence[str | int]) -> int:
        """The line of that key or item, or else of the nearest one above it that exists."""
        path = tuple(key_path)
        while path and path not in self._lines:
            path = path[:-1]
        return self._lines.get(path, 1)


def load(path: Path) -> Document:
    return parse(read_text(path), str(path))


def parse(text: str, name: str) -> Document:
    reader = _Reader(text, name)
    data = reader.read()
    if isinstance(data, str) and re.match(_PASTED_KEY, data):
        raise reader.error(reader.lines[()], _NO_BREAK)
    if not isinstance(data, dict | None):
        raise reader.error(reader.lines[()], "expected lines of `key: value`, with a space after the colon.")
    return Document(name, data or {}, reader.lines)


def parse_value(text: str, name: str) -> Any:
    return _Reader(text, name).read()


def _scalar(text: str) -> Any:
    """A number only where it would be written back the same, so that `010` and `1.10` lose nothing."""
    if text in _WORDS:
        return _WORDS[text]
    if text[-1].isdigit():
        for kind in (int, float):
            try:
                if str(kind(text)) == text:
                    return kind(text)
            except ValueError:
                continue
    return text


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1


def _is_bare_text(event: Any) -> bool:
    return isinstance(event, yaml.ScalarEvent) and not event.style


class _Reader:
    def __init__(self, text: str, name: str) -> None:
        self.text = text
        self.name = name
        self.lines: dict[KeyPath, int] = {}
        self.events = self._expanded()

    def error(self, line: int, problem: str) -> KaizenError:
        return KaizenError(f"{self.name}:{line}: {problem}")

    def read(self) -> Any:
        if len(self.text) > MAX_CHARACTERS:
            raise self.error(1, f"this is longer than {MAX_CHARACTERS:,} characters. Shorten it.")
        data = None
        for event in self.events:
            if getattr(event, "value", None) == "":  # a `---` with nothing after it
                continue
            if () in self.lines:
                raise self.error(_line(event), "a second document starts here. Remove the `---` above it.")
            self.lines[()] = _line(event)
            data = self._node(event, ())
        return data

    def _node(self, event: Any, path: KeyPath) -> Any:
        if len(path) > MAX_DEPTH:
            raise self.error(_line(event), f"this is nested more than {MAX_DEPTH} levels deep. Flatten it.")
        if event.tag not in (None, _TEXT_TAG):
            raise self.error(_line(event), "YAML tags are not read. Put a value that starts with `!` in quotes.")
        if isinstance(event, yaml.ScalarEvent):
            return event.value if event.style or event.tag else _scalar(event.value)
        return self._mapping(path) if isinstance(event, yaml.MappingStartEvent) else self._sequence(path)

    def _children(self) -> Iterator[Any]:
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            yield event

    def _sequence(self, path: KeyPath) -> list[Any]:
        items = []
        for index, event in enumerate(self._children()):
            self.lines[*path, index] = _line(event)
            items.append(self._node(event, (*path, index)))
        return items

    def _mapping(self, path: KeyPath) -> dict[str, Any]:
        data: dict[str, Any] = {}
        for event in self._children():
            if not isinstance(event, yaml.ScalarEvent):
                raise self.error(_line(event), "a key must be a word. Put text that starts with { or [ in quotes.")
            key = event.value
            if key in data:
                first = self.lines[*path, key]
                raise self.error(_line(event), f"{key!r} is already set on line {first}. Join the two, or remove one.")
            self.lines[*path, key] = _line(event)
            value = next(self.events)
            if _is_bare_text(value) and _line(value) > _line(event) and re.match(_PASTED_KEY, value.value):
                raise self.error(_line(value), _NO_BREAK)
            data[key] = self._node(value, (*path, key))
        return self._merged(data, path) if "<<" in data else data

    def _merged(self, data: dict[str, Any], path: KeyPath) -> dict[str, Any]:
        bases = data.pop("<<")
        for base in bases if isinstance(bases, list) else [bases]:
            if not isinstance(base, dict):
                raise self.error(self.lines[*path, "<<"], "`<<` takes the alias of a mapping, such as `<<: *base`.")
            for key, value in base.items():
                data.setdefault(key, value)
        return data

    def _expanded(self) -> Iterator[Any]:
        """The events, each alias replaced by those of its anchor, so that the limits count what it stands for."""
        seen: list[Any] = []
        opened: list[int] = []
        anchors: dict[str, slice] = {}
        size = 0
        for event in self._parsed():
            start = len(seen)
            if not isinstance(event, yaml.AliasEvent):
                seen.append(event)
            elif event.anchor in anchors:
                seen += seen[anchors[event.anchor]]
            else:
                raise self.error(_line(event), "this alias has no anchor. Put a value that starts with `*` in quotes.")
            fresh = seen[start:]
            size += sum(len(getattr(each, "value", "")) or 1 for each in fresh)
            if size > MAX_CHARACTERS:
                raise self.error(_line(event), f"the aliases come to over {MAX_CHARACTERS:,} characters. Use fewer.")
            if isinstance(event, yaml.CollectionStartEvent):
                opened.append(start)
            elif not isinstance(event, yaml.AliasEvent):
                start = opened.pop() if isinstance(event, yaml.CollectionEndEvent) else start
                if seen[start].anchor:
                    anchors[seen[start].anchor] = slice(start, len(seen))
            yield from fresh

    def _parsed(self) -> Iterator[Any]:
        sound = 0  # how many lines cannot be the cause of an error. Bare text can, since it runs on into the next key.
        try:
            for event in yaml.parse(self.text, _LOADER):
                if isinstance(event, yaml.NodeEvent | yaml.CollectionEndEvent):
                    mark: Any = event.start_mark if _is_bare_text(event) else event.end_mark
                    sound = mark.line
                    yield event
        except yaml.MarkedYAMLError as error:
            raise self._syntax_error(error, sound) from None
        except yaml.reader.ReaderError as error:
            raise self._character_error(self.text.find(chr(error.character))) from None
        except UnicodeEncodeError as error:
            raise self._character_error(error.start) from None

    def _character_error(self, index: int) -> KaizenError:
        line = self.text.count("\n", 0, index) + 1
        return self.error(line, f"YAML does not allow the character {self.text[index]!r}. Remove it.")

    def _syntax_error(self, error: Any, sound: int) -> KaizenError:
        lines = self.text.splitlines()
        line = min(error.problem_mark.line + 1, len(lines))
        for number, suspect in enumerate(lines[sound:line], sound + 1):
            if re.match(_PASTED_KEY, suspect):
                return self.error(number, _NO_BREAK)
        text = lines[line - 1]
        if "\t" in text[: len(text) - len(text.lstrip())]:
            return self.error(line, "this line is indented with a tab. Use spaces.")
        start = error.context_mark.line + 1 if error.context_mark else line
        context = f" ({error.context} from line {start})" if start < line else ""
        return self.error(line, f"not valid YAML: {error.problem}{context}. Check the indentation and the quotes.")
