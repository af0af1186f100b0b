"""Backlog files, edited a line at a time. Loads nothing heavy, since `status` reads one for every run."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from kaizen.artifacts.lines import (
    CODE,
    COLOUR,
    SEVERITY,
    before,
    one_line,
    plainly_spaced,
    rewritten,
    uncoloured,
    with_ends,
)
from kaizen.errors import KaizenError

STATUSES = ("open", "done", "rejected")
# How an item opens: `- open: `, `* **done**: `, `- [ ] ` or `- [x] rejected: `, in a terminal's colours or not.
ITEM = (
    rf"{COLOUR}*+[-*+]{COLOUR}*+\s++{COLOUR}*+(?:\[(?P<box>[ xX])\]{COLOUR}*+\s++{COLOUR}*+)?"
    rf"(?:[*_]*+(?P<status>[\w-]++)[*_]*+{COLOUR}*+:(?:\*\*|__)?\s*+)?"
)
# A bar that stands alone, with its backslashes. An item's text is written with one more, so that it starts no suffix.
LONE_BAR = r"(?<= )\\*+\|(?= |$)"


class Item(NamedTuple):
    status: str
    text: str  # without the `| reason` suffixes
    raw: str
    line: int
    position: int | None  # from 1, among the items in the plain form: the `#<n>` by which other tools address them


def read_backlog(text: str, statuses: Sequence[str] = STATUSES) -> list[Item]:
    opening = re.compile(ITEM).match
    found: list[Item] = []
    position = 0
    for at, line in enumerate(with_ends(text)):
        raw = line.rstrip("\r\n")
        if not (start := opening(raw)):
            continue
        status = (start["status"] or "").lower()
        if status in statuses:
            is_plain = raw.startswith(f"- {start['status']}:")
            position += is_plain
        elif start["box"]:
            status = "open" if start["box"] == " " else "done"
            is_plain = False
        else:
            continue
        found.append(Item(status, _text(_body(start, status)), raw, at, position if is_plain else None))
    return found


def _body(start: re.Match[str], status: str) -> str:
    """What follows the status. In `- [ ] low: a typo` the box is the status, and `low:` belongs to the text."""
    is_spelled_out = (start["status"] or "").lower() == status
    return _plain(start.string[start.end() if is_spelled_out else start.end("box") + 1 :]).strip()


def _plain(text: str) -> str:
    return plainly_spaced(uncoloured(text))


def _text(body: str) -> str:
    # Most items have no code span, and `status` reads thousands of them.
    text = before(r" \| ", body) if "`" in body else body.partition(" | ")[0]
    return _unescaped(text.rstrip())


def _escaped(text: str) -> str:
    return re.sub(f"{CODE}|{LONE_BAR}", lambda found: found[0] if found["code"] else f"\\{found[0]}", text)


def _unescaped(text: str) -> str:
    if "\\|" not in text:
        return text
    return re.sub(f"{CODE}|{LONE_BAR}", lambda found: found[0].removeprefix("\\"), text)


def _opening(item: Item) -> re.Match[str]:
    start = re.match(ITEM, item.raw)
    assert start  # it was read by this pattern
    return start


def whole(text: str, item: Item) -> str:
    """All that the file says of an item, on one line: its text, its suffixes and the indented notes under it."""
    notes = takewhile(lambda line: line[0] in " \t" and line.strip(), with_ends(text)[item.line + 1 :])
    return " | ".join([_body(_opening(item), item.status), *map(str.strip, notes)])


def with_items(text: str, items: Iterable[tuple[str, str]]) -> str:
    """Appends an open item for each (text, note) that the file does not hold yet, under any status."""
    return _appended(text, ((_escaped(_plain(one_line(said)).strip()), one_line(note)) for said, note in items))


def with_whole_items(text: str, items: Iterable[str]) -> str:
    """The same for items as `whole` gives them: their suffixes stay suffixes, and count in telling them apart."""
    return _appended(text, ((_plain(one_line(item)), "") for item in items))


def _appended(text: str, items: Iterable[tuple[str, str]]) -> str:
    known: dict[str, list[str]] = {}
    for body in _bodies(text):
        known.setdefault(_first_part(body), []).append(f"{body.strip()} | ")
    added = []
    for said, note in items:
        alike = known.setdefault(_first_part(said), [])
        spellings = (f"{said} | ", f"{_unescaped(said)} | ")  # people and other tools escape nothing
        if said and not any(body.startswith(spellings) for body in alike):
            alike.append(f"{said} | ")
            added.append(f"- open: {said} | {note}" if note else f"- open: {said}")
    return rewritten(text, with_ends(text), added)


def _first_part(body: str) -> str:
    """An item's own text may hold a bar, so this only narrows down the lines to compare."""
    return body.partition("|")[0].rstrip("\\").strip()


def _bodies(text: str) -> Iterator[str]:
    for line in with_ends(_plain(text)):
        if start := re.match(ITEM, line):
            yield line[start.end() :]
            if start["box"] and start["status"]:  # the word may as well be part of the text
                yield line[start.start("status") :]


def with_status(text: str, item: Item, status: str, reason: str) -> str:
    """Changes the item's status in place. The line keeps its form, so that no item's position moves."""
    lines = with_ends(text)
    if item.line >= len(lines) or lines[item.line].rstrip("\r\n") != item.raw:
        raise KaizenError(f'The backlog changed since "{item.text}" was read. Run the command again.')
    start = _opening(item)
    line = item.raw
    if (start["status"] or "").lower() == item.status:
        line = line[: start.start("status")] + status + line[start.end("status") :]
    elif status not in ("open", "done"):
        line = f"{line[: start.end('box') + 1]} {status}:{line[start.end('box') + 1 :]}"
    if start["box"]:
        line = line[: start.start("box")] + (" " if status == "open" else "x") + line[start.end("box") :]
    suffix = f" | {one_line(reason)}" if reason.strip() else ""
    lines[item.line] = line.rstrip() + suffix + lines[item.line][len(item.raw) :]
    return rewritten(text, lines)


def names(item: Item, number: int, finding_text: str) -> bool:
    """Whether the item is that finding, by its number or by its whole text."""
    said = _plain(one_line(finding_text))
    is_quoted = said != "" and (said in item.text or said in _plain(item.raw))
    return item.text.startswith(f"{number}. ") or is_quoted


def severity(item: Item) -> str | None:
    """The severity, where the text sets one off: "the font is too low" has none."""
    between_breaks = rf"(?:^|[:—–-] )({SEVERITY})(?::| [—–-] )"  # `a.py: low: typo`
    bracketed = rf"(?:[(\[]|, )({SEVERITY})[)\]]"  # `[low] typo` or `typo (review 2, low)`
    found = re.search(f"(?i){between_breaks}|{bracketed}", re.sub(r"^\d+\. ", "", item.text))
    return (found[1] or found[2]).lower() if found else None
