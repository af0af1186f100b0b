"""Edits in the text of a valid JSON document, which leave every other character of it as it is."""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

from kaizen.store.files import BOM, line_end

Keys = Sequence[str | int]


class _Member(NamedTuple):
    key: str | int
    start: int
    value: int  # where its value starts
    end: int


def source(text: str, keys: Keys) -> str:
    member = _find(text, keys)
    return text[member.value : member.end]


def overwrite(text: str, keys: Keys, new: str) -> str:
    member = _find(text, keys)
    return text[: member.value] + new + text[member.end :]


def assign(text: str, keys: Keys, value: object) -> str:
    return overwrite(text, keys, _laid_out(text, value, _margin(text, _find(text, keys).start)))


def append(text: str, keys: Keys, key: str | None, value: object) -> str:
    """To the object at `keys`, or with no `key`, to the list."""
    members = _members(text, _find(text, keys).value)
    if not members:
        return assign(text, keys, [value] if key is None else {key: value})
    last = members[-1]
    gap = text[len(text[: last.start].rstrip()) : last.start]
    laid_out = _laid_out(text, value, _margin(text, last.start)) if "\n" in gap else json.dumps(value)
    name = "" if key is None else f"{json.dumps(key)}: "
    return f"{text[: last.end]},{gap or ' '}{name}{laid_out}{text[last.end :]}"


def cut(text: str, keys: Keys) -> str:
    """The reverse of `append`."""
    parent = _find(text, keys[:-1])
    member = _find(text, keys)
    members = _members(text, parent.value)
    if len(members) == 1:
        return text[: parent.value + 1] + text[parent.end - 1 :]
    index = members.index(member)
    if index == 0:
        return text[: member.start] + text[members[1].start :]
    return text[: members[index - 1].end] + text[member.end :]


def _find(text: str, keys: Keys) -> _Member:
    start = _skip(text, len(BOM) if text.startswith(BOM) else 0)
    found = _Member("", start, start, len(text.rstrip()))
    for key in keys:
        found = {member.key: member for member in _members(text, found.value)}[key]  # of two alike, the last counts
    return found


def _members(text: str, opening: int) -> list[_Member]:
    decode = json.JSONDecoder().raw_decode
    members: list[_Member] = []
    at = _skip(text, opening + 1)
    while text[at] not in "]}":
        key, past = decode(text, at) if text[opening] == "{" else (len(members), at)
        value = _skip(text, past)
        members.append(_Member(key, at, value, decode(text, value)[1]))
        at = _skip(text, members[-1].end)
    return members


def _skip(text: str, at: int) -> int:
    while text[at] in " \t\r\n,:":
        at += 1
    return at


def _margin(text: str, at: int) -> str:
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip())]


def _laid_out(text: str, value: object, margin: str) -> str:
    indent = re.search(r"\n([ \t]+)", text)
    return json.dumps(value, indent=indent[1] if indent else 2).replace("\n", line_end(text) + margin)
