"""A run's diff as files of numbered, coloured lines, with each finding at its place."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from html import escape
from itertools import groupby
from pathlib import PurePosixPath
from typing import NamedTuple

from markupsafe import Markup
from pygments import token
from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class_for_filename

from kaizen.engine import changes
from kaizen.engine.run import Run
from kaizen.engine.state import Entry

MAX_BYTES = 2 << 20
_COLOURED_BYTES, _COLOURED_WIDTH = 80_000, 400  # lexers are slow, and on minified text not even linear

_SIGNS = {"+": "added", "-": "removed", " ": "same"}
_COLOURS: dict[token._TokenType, str] = {
    token.Comment: "c",
    token.Keyword: "k",
    token.Operator.Word: "k",
    token.String: "s",
    token.Number: "n",
    token.Name.Function: "f",
    token.Name.Class: "f",
    token.Name.Tag: "f",
}


class Line(NamedTuple):
    kind: str  # added, removed, same or hunk
    old: int | None
    new: int | None
    code: Markup


@dataclass
class File:
    path: str
    lines: list[Line] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what git says besides: new, deleted, binary, a mode

    def count(self, kind: str) -> int:
        return sum(line.kind == kind for line in self.lines)


class Diff(NamedTuple):
    files: list[File]
    at: dict[tuple[str, int | None], list[Entry]]  # by path and line; None where the diff does not show that line
    elsewhere: list[Entry]
    cut: bool


def diff_of(run: Run) -> Diff:
    edit = run.state.diff
    patch = changes.patch(run, edit, [*edit.paths, *edit.others], 2 * MAX_BYTES) if edit else ""
    diff = Diff(files_in(patch[:MAX_BYTES]), {}, [], len(patch) > MAX_BYTES)
    shown = {file.path: {line.new for line in file.lines} for file in diff.files}
    for finding in run.state.findings:
        place = re.fullmatch(r"(?s)(?:\./)?(.*?)(?::(\d{1,9})[\d:,–-]*+)?", finding.where)
        assert place
        path, line = place[1], int(place[2] or 0)
        if path in shown:
            diff.at.setdefault((path, line if line in shown[path] else None), []).append(finding)
        else:
            diff.elsewhere.append(finding)
    return diff


@lru_cache(maxsize=4)
def files_in(patch: str) -> list[File]:
    files: dict[str, File] = {}  # a file that became a link comes twice
    room = _COLOURED_BYTES
    for part in f"\n{patch}".split("\ndiff --git ")[1:]:
        head, *hunks = part.removesuffix("\n").split("\n@@ ")
        names, *notes = head.split("\n")
        file = files.setdefault(path := _path(names), File(path))
        file.notes += filter(None, map(_note, notes))
        for hunk in hunks:
            lexer = _lexer(path) if len(hunk) <= room else None
            room -= len(hunk) if lexer else 0
            file.lines += _lines(hunk, lexer)
    return list(files.values())


def _path(names: str) -> str:
    """`a/PATH b/PATH`, each in C's quotes where the path needs them."""
    name = names[: len(names) // 2]
    if name.startswith('"'):
        name = codecs.decode(name[1:-1].encode(), "unicode_escape").encode("latin-1").decode(errors="surrogateescape")
    return name[2:]


def _note(header: str) -> str:
    if header.startswith("new mode"):
        return header
    return next((word for word in ("new", "deleted", "binary") if header.lower().startswith(word)), "")


def _lines(hunk: str, lexer: Lexer | None) -> Iterator[Line]:
    head, *rows = hunk.split("\n")
    yield Line("hunk", None, None, Markup(escape(f"@@ {head}")))
    if not (starts := re.match(r"-(\d+)\S* \+(\d+)", head)):  # the cut fell here
        return
    rows = [row for row in rows if row[:1] in _SIGNS]
    olds = enumerate(_coloured([row[1:] for row in rows if row[0] != "+"], lexer), int(starts[1]))
    news = enumerate(_coloured([row[1:] for row in rows if row[0] != "-"], lexer), int(starts[2]))
    for row in rows:
        old, before = (None, "") if row[0] == "+" else next(olds)
        new, after = (None, "") if row[0] == "-" else next(news)
        yield Line(_SIGNS[row[0]], old, new, Markup(after or before))


def _coloured(lines: list[str], lexer: Lexer | None) -> list[str]:
    """Each side of a hunk is read as a whole, since a string or a comment can span lines."""
    lines = [line.removesuffix("\r").replace("\r", "[U+000D]") for line in lines]
    text = "\n".join(lines) + "\n"
    narrow = max(map(len, lines), default=0) <= _COLOURED_WIDTH
    found = lexer.get_tokens_unprocessed(text) if lexer and narrow else ()
    runs = groupby(found, lambda each: _opening(each[1]))  # most neighbours have one colour, or none
    tokens = [(opening, "".join([each[2] for each in run])) for opening, run in runs]
    if "".join(words for _, words in tokens) != text:  # what a lexer drops must still be seen
        return [escape(line) for line in lines]
    pieces = []
    for opening, words in tokens:
        safe = escape(words)
        pieces.append(opening + safe.replace("\n", f"</span>\n{opening}") + "</span>" if opening else safe)
    return "".join(pieces).split("\n")


@lru_cache(maxsize=256)
def _opening(kind: token._TokenType) -> str:
    return next(
        (f'<span class="{colour}">' for family, colour in _COLOURS.items() if kind[: len(family)] == family), ""
    )


def _lexer(path: str) -> Lexer | None:
    name = PurePosixPath(path)
    return _lexer_for(f"x{name.suffix}" if name.suffix else name.name)


@lru_cache(maxsize=256)
def _lexer_for(name: str) -> Lexer | None:
    found = find_lexer_class_for_filename(name)
    return found() if found else None
