"""Backlog files, edited a line at a time. Loads nothing heavy, since `status` reads one for every run."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice, takewhile
from typing import NamedTuple

from kaizen.artifacts.lines import CODE, COLOUR, SEVERITY, one_line, rewritten, uncoloured, with_ends
from kaizen.errors import KaizenError

STATUSES = ("open", "done", "rejected")
ITEM = (
    rf"{COLOUR}*+[-*+]{COLOUR}*+\s++{COLOUR}*+(?:\[(?P<box>[ xX])\]{COLOUR}*+\s++{COLOUR}*+)?"
    rf"(?:[*_]*+(?P<status>[\w-]++)[*_]*+{COLOUR}*+:(?:\*\*|__)?\s*+)?"
)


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
            found.append(Item(status, _text(raw[start.end() :]), raw, at, position if is_plain else None))
        elif start["box"]:
            found.append(
                Item("open" if start["box"] == " " else "done", _text(raw[start.end("box") + 1 :]), raw, at, None)
            )
    return found


def _text(body: str) -> str:
    body = uncoloured(body)
    if "`" not in body or " | " not in body:
        return body.partition(" | ")[0].strip()
    bars = (found.start() for found in re.finditer(rf"{CODE}| \| ", body) if not found["code"])
    return body[: next(bars, None)].strip()


def whole(text: str, item: Item) -> str:
    """All that the file says of an item, on one line: its text, its suffixes and the indented notes under it."""
    notes = takewhile(lambda line: line[:1] in " \t" and line.strip(), islice(with_ends(text), item.line + 1, None))
    line = uncoloured(item.raw)
    return " | ".join([line[line.index(item.text) :].strip(), *map(str.strip, notes)])


def with_items(text: str, items: Iterable[tuple[str, str]]) -> str:
    """Appends an open item for each (text, note) that the file does not hold yet, under any status."""
    # An item's own text may hold a bar, so its first part only narrows down the lines to compare.
    known: dict[str, list[str]] = {}
    for line in with_ends(uncoloured(text)):
        if start := re.match(ITEM, line):
            for body in (line[start.end() :], line[start.start("status") :] if start["box"] else ""):
                known.setdefault(body.split("|")[0].strip(), []).append(f"{body.strip()} | ")
    added = []
    for said, note in ((one_line(said), one_line(note)) for said, note in items):
        alike = known.setdefault(said.split("|")[0].strip(), [])
        if said and not any(body.startswith(f"{said} | ") for body in alike):
            alike.append(f"{said} | ")
            added.append(f"- open: {said} | {note}" if note else f"- open: {said}")
    return rewritten(text, with_ends(text), added)


def with_status(text: str, item: Item, status: str, reason: str) -> str:
    """Changes the item's status in place. The line keeps its form, so that no item's position moves."""
    lines = with_ends(text)
    start = re.match(ITEM, item.raw)
    if not start or item.line >= len(lines) or lines[item.line].rstrip("\r\n") != item.raw:
        raise KaizenError(f'The backlog changed since "{item.text}" was read. Run the command again.')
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
    said = one_line(finding_text)
    return item.text.startswith(f"{number}. ") or (said != "" and said in uncoloured(item.raw))


def severity(item: Item) -> str | None:
    """The severity, where the text sets one off: "the font is too low" has none."""
    found = re.search(
        rf"(?i)(?:^|[:—–-] )({SEVERITY})(?::| [—–-] )|(?:[(\[]|, )({SEVERITY})[)\]]", re.sub(r"^\d+\. ", "", item.text)
    )
    return (found[1] or found[2]).lower() if found else None
