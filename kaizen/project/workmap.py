"""A shaped project's documents, and what of them a fresh agent is given. Briefs and `kaizen context` both ask here."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from kaizen.errors import KaizenError
from kaizen.evidence.credentials import redact
from kaizen.store.files import read_text
from kaizen.store.home import Home

PROJECT, DECISIONS = ".kaizen/PROJECT.md", ".kaizen/DECISIONS.md"
FOLDERS = (".kaizen/design", ".kaizen/fields")


class Excerpt(NamedTuple):
    path: str  # from the working tree
    text: str
    room: int  # how many of its characters may be shown


def shaped(home: Home) -> bool:
    return (home.root / PROJECT).is_file()


def documents(home: Home) -> list[str]:
    inner = [path for folder in FOLDERS for path in sorted((home.root / folder).glob("[!.]*.md"))]
    names = [PROJECT, DECISIONS, *(path.relative_to(home.root).as_posix() for path in inner)]
    return [name for name in names if locate(home, name)]


def locate(home: Home, name: str) -> Path | None:
    """None unless it is a file within the project. The main checkout holds `.kaizen/`, wherever the work is done."""
    base = home.root if os.path.normpath(name).startswith(f".kaizen{os.sep}") else home.tree
    path = base / name
    within = os.path.isfile(path) and Path(os.path.realpath(path)).is_relative_to(os.path.realpath(base))
    return path if within else None


def excerpts(home: Home, names: Sequence[str], cap: int) -> list[Excerpt]:
    """The files share `cap` characters. Short ones come whole, so that one long file cannot crowd them out."""
    texts = {home.show(path): _text(path) for name in names if (path := locate(home, name))}
    rooms = {}
    for count, shown in enumerate(sorted(texts, key=lambda shown: len(texts[shown]))):
        rooms[shown] = min(len(texts[shown]), cap // (len(texts) - count))
        cap -= rooms[shown]
    return [Excerpt(shown, text, rooms[shown]) for shown, text in texts.items()]


def _text(path: Path) -> str:
    try:
        return redact(read_text(path))
    except (KaizenError, OSError):
        return "(This cannot be quoted as text. Open it yourself.)"
