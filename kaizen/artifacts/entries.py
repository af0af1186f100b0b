"""Lines grouped as a person reads them: a list item, table row or paragraph, with whatever continues it."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from kaizen.artifacts.lines import outside_code, says_none, unbolded
from kaizen.artifacts.markdown import FENCE, Line, Section

# What may open a line, each part optional: `> `, an indent, `## `, `- [x] `, and `1.`, `**2)**` or `a)`.
MARKERS = (
    r"(?:>\s?)*+(?P<indent>\s*+)(?P<heading>#{1,6}\s++)?(?P<bullet>[-*+•–—](?:\s++|$)(?:\[[ xX]\]\s++)?)?"
    r"(?:(?P<bold>\*\*)?(?:[(\[#]?(?P<number>\d{1,6})[.)\]]|(?P<letter>\(?[a-eA-E]\)|[A-E]\.))"
    r"(?P<closed>\*\*)?(?:\s++|(?=[A-Za-z`*])))?"
)
RULE = r"[\s>]*+(?:[-=*_]\s*+){3,}+"  # `---` or `* * *`
TABLE_RULE = r"(?=.*\|)(?=.*-)[\s|:-]++"  # `|---|:-:|`


class Entry(NamedTuple):
    marker: str  # "heading", "row", "number", "bullet", or "" for a paragraph
    number: int | None
    indent: int
    parts: list[str]  # its lines, the first without its marker
    at: list[int]
    fenced: bool
    spaced: bool  # a blank line stands before it

    @property
    def text(self) -> str:
        return " ".join(filter(None, self.parts))


# Says of one line whether it begins an entry, even where it would else continue the one above.
Starts = Callable[[Entry], object]


def entries(sections: Iterable[Section], starts: Starts = lambda line: False) -> list[Entry]:
    return [entry for section in sections for entry in _grouped(section.lines, starts)]


def items(found: Iterable[Entry]) -> list[str]:
    """The list's items, or the paragraphs where there is no list. "None" is no item."""
    said = [entry for entry in found if entry.text and entry.marker != "heading" and not says_none(entry.text)]
    listed = [entry for entry in said if entry.marker]
    return [entry.text for entry in listed or said]


def prose(sections: Iterable[Section]) -> str:
    """All that they say, on one line."""
    return " ".join(entry.text for entry in entries(sections)).strip()


def _grouped(lines: list[Line], starts: Starts) -> list[Entry]:
    found: list[Entry] = []
    for fence, group in groupby(lines, key=lambda line: line.fence):
        block = list(group)
        singles = list(singly(block))
        if fence and found and not any(map(starts, singles)):
            # Code or output that illustrates the entry above. Any other fence merely dresses up entries.
            found[-1].parts.extend(line.text.strip() for line in block[1:-1])
            found[-1].at.extend(fence)
            continue
        for single in singles:
            if found and _continues(found[-1], single) and not starts(single):
                line = block[single.at[0] - block[0].at]  # as it was written, with any marker
                found[-1].parts.append(line.text.lstrip("> \t").strip())
                found[-1].at.extend(single.at)
            else:
                found.append(single)
    return found


def _continues(entry: Entry, line: Entry) -> bool:
    if {entry.marker, line.marker} & {"row", "heading"}:
        return False
    if line.indent > entry.indent + 1:
        return bool(entry.marker) or not line.marker
    return not line.marker and not line.spaced


def singly(lines: list[Line]) -> Iterator[Entry]:
    """Each line that says something, as an entry of its own. Rules and the heads of tables say nothing."""
    columns: list[str] = []
    spaced = False
    for line, below in zip(lines, [*(line.text for line in lines[1:]), ""], strict=False):
        text = line.text
        if not text.strip("> \t").strip() or re.fullmatch(RULE, text) or re.fullmatch(FENCE, text):
            spaced = True
            columns = []
        elif "|" in text and re.fullmatch(TABLE_RULE, below):
            columns = _cells(text)
        elif not re.fullmatch(TABLE_RULE, text):
            is_row = "|" in text and (columns or text.lstrip().startswith("|"))
            marker, number, indent, content = _row(text, columns) if is_row else _marked(text)
            yield Entry(marker, number, indent, [content], [line.at], bool(line.fence), spaced)
            spaced = False


def _marked(text: str) -> tuple[str, int | None, int, str]:
    found = re.match(MARKERS, text)
    assert found  # every part of the pattern is optional
    number = int(found["number"]) if found["number"] else None
    if found["heading"]:
        marker = "heading"
    elif found["number"]:
        marker = "number"
    else:
        marker = "bullet" if found["bullet"] or found["letter"] else ""
    reopened = "**" if found["bold"] and not found["closed"] else ""
    return marker, number, len(found["indent"].expandtabs(4)), reopened + text[found.end() :].strip()


def _row(text: str, columns: list[str]) -> tuple[str, int | None, int, str]:
    """A row reads as its cells with bars between them. A leading number is its number."""
    cells = _cells(text)
    for position, column in enumerate(columns[: len(cells)]):
        if unbolded(column).lower() in ("run", "command") and cells[position].startswith("`"):
            cells[position] = f"run: {cells[position]}"
    number = None
    if found := re.fullmatch(r"[*#]*+(\d{1,6})[.*]*+", cells[0]):
        number = int(found[1])
        del cells[0]
    return "row", number, 0, " | ".join(cell for cell in cells if cell.strip("-—–"))


def _cells(row: str) -> list[str]:
    row = row.strip().removeprefix("|")
    bars = [found.start() for found in outside_code(r"(?<!\\)\|", row)]
    cells = (row[start + 1 : end] for start, end in zip([-1, *bars], [*bars, len(row)], strict=True))
    return [cell.strip().replace("\\|", "|") for cell in cells]
