"""One thing that `init` installs. The kinds that stand alone are here; `block` and `entry` go into the user's files."""

import os
from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from kaizen.errors import KaizenError
from kaizen.install.place import Place
from kaizen.resources import shipped
from kaizen.store.files import read_text
from kaizen.store.specs import digest

# stale: as an older kaizen wrote it. edited: the user changed it. foreign: something else has its place.
State = Literal["missing", "stale", "current", "edited", "foreign"]


class Piece(ABC):
    """A row of adapters/table.toml, in one place. A file that cannot be handled raises KaizenError or OSError."""

    def __init__(self, place: Place, row: Mapping[str, Any]) -> None:
        self.place, self.row = place, row
        self.path: str = row[place.column]
        self.key = self.path  # in the record

    @property
    def text(self) -> str:
        return str(self.row.get("text") or read_text(shipped("adapters") / self.row["source"]))

    @property
    def recorded(self) -> str | None:
        return self.place.record.get(self.key)

    @abstractmethod
    def state(self) -> State: ...

    @abstractmethod
    def put(self) -> None:
        """For one that is missing or stale."""

    @abstractmethod
    def remove(self) -> None:
        """For one that is current or stale."""

    def ours(self) -> bool:
        """Whether it was `init` that put it there."""
        return self.recorded is not None

    def adopt(self) -> None:  # noqa: B027
        """For one that is current, and may have been written just before a crash."""

    def by_hand(self) -> str:
        """What a person can do where kaizen cannot."""
        return "Mend that, and run `kaizen init` again."

    def judge(self, found: str, wanted: str) -> State:
        if digest(found) == digest(wanted):
            return "current"
        if self.recorded is None:
            return "foreign"
        return "stale" if digest(found) == self.recorded else "edited"


class File(Piece):
    def state(self) -> State:
        if not self.place.has(self.path):
            return "missing"
        try:
            return self.judge(self.place.read(self.path), self.text)
        except KaizenError:  # not what kaizen wrote, whatever it is
            return self.judge("", self.text)

    def put(self) -> None:
        self.place.write(self.path, self.text)
        self.adopt()

    def adopt(self) -> None:
        self.place.record[self.key] = digest(self.text)

    def remove(self) -> None:
        self.place.delete(self.path)


class Link(Piece):
    def state(self) -> State:
        if not self.place.has(self.path):
            return "missing"
        there = self._real(self.path) == self._real(self.row["target"])
        return "current" if there else "foreign"

    def put(self) -> None:
        folder = self.place.real(Path(self.path).parent.as_posix())
        self.place.make_room(self.path)
        target = os.path.relpath(self._real(self.row["target"]), folder)
        os.symlink(target, self.place.root / self.path, target_is_directory=True)
        self.place.record[self.key] = self.row["target"]

    def ours(self) -> bool:
        return super().ours() and (self.place.root / self.path).is_symlink()

    def remove(self) -> None:
        self.place.delete(self.path, link=True)

    def by_hand(self) -> str:
        return f"Link or copy {self.place.show(self.row['target'])} there yourself."

    def _real(self, name: str) -> str:
        return os.path.realpath(self.place.root / name)
