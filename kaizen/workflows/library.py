"""Where workflows and steps are found. By name, the project's outrank the user's, which outrank those that ship."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from kaizen.resources import shipped

NAME = r"[a-z0-9][a-z0-9_-]{0,63}"
NAME_RULE = "A name has letters, digits, `-` and `_`, and 64 of them at most."
SHIPPED = "shipped"


class File(NamedTuple):
    path: Path
    origin: str  # project, user or shipped


class Shelf:
    """The files of one sort. A name is looked up among those that are there, and never becomes a path."""

    def __init__(self, root: Path, noun: str, suffixes: tuple[str, ...]) -> None:
        self.noun = noun
        self.files: dict[str, list[File]] = {}  # for each name, the one in force comes first
        self.misnamed: list[Path] = []
        for origin, base in _origins(root).items():
            for path in _listed(base / f"{noun}s", suffixes):
                if re.fullmatch(NAME, name := path.stem.lower()):
                    self.files.setdefault(name, []).append(File(path, origin))
                else:
                    self.misnamed.append(path)

    def find(self, name: str) -> Path | None:
        return self.files[name][0].path if name in self.files else None

    def unknown(self, name: str) -> str:
        return f"{name[:80]!r} is no {self.noun}. There are: {', '.join(sorted(self.files))}."


def workflow_shelf(root: Path) -> Shelf:
    return Shelf(root, "workflow", (".yml", ".yaml"))


def step_shelf(root: Path) -> Shelf:
    return Shelf(root, "step", (".md",))


def _origins(root: Path) -> dict[str, Path]:
    project = root / ".kaizen"
    user = Path(os.path.expanduser("~/.kaizen"))
    own = {} if os.path.realpath(project) == os.path.realpath(user) else {"project": project}
    return own | {"user": user, SHIPPED: shipped("spec")}


def _listed(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    try:
        with os.scandir(folder) as entries:
            names = [each.name for each in entries if each.name.lower().endswith(suffixes) and each.is_file()]
    except (FileNotFoundError, NotADirectoryError):
        return []
    return [folder / name for name in sorted(names) if not name.startswith(".")]
