"""A run's folder. Writes are gathered, then saved as a whole: artifacts first, state last."""

import itertools
import json
from pathlib import Path
from typing import Any

from kaizen.store.files import read_exact, read_text, write_atomic
from kaizen.store.header import STATE
from kaizen.store.home import Home
from kaizen.store.journal import Journal, Listener
from kaizen.store.runs import JOURNAL, PENDING

LOGS = "logs"


def make_folder(home: Home, name: str) -> Path:
    """Making the folder is what claims the id."""
    home.make_data_folders()
    for suffix in itertools.chain([""], (f"-{n}" for n in itertools.count(2))):
        folder = home.runs / f"{name}{suffix}"
        try:
            folder.mkdir()
        except FileExistsError:
            continue
        break
    return folder


class Folder:
    def __init__(self, path: Path, listener: Listener) -> None:
        self.path = path
        self.journal = Journal(listener)
        self._unsaved: dict[str, str] = {}

    def read(self, name: str) -> str:
        """Empty where there is no such file."""
        if name in self._unsaved:
            return self._unsaved[name].removeprefix("\ufeff").replace("\r\n", "\n")
        return read_text(self.path / name) if (self.path / name).is_file() else ""

    def read_exact(self, name: str) -> str:
        return self._unsaved[name] if name in self._unsaved else read_exact(self.path / name)

    def write(self, name: str, text: str) -> None:
        self._unsaved[name] = text

    def append(self, name: str, text: str) -> None:
        """As a paragraph of its own, with the file's own line ends."""
        old = self.read_exact(name)
        added = ("" if not old else "\n" if old.endswith("\n") else "\n\n") + text.replace("\r\n", "\n")
        self.write(name, old + (added.replace("\n", "\r\n") if "\r\n" in old else added))

    def log(self, name: str) -> Path:
        (self.path / LOGS).mkdir(exist_ok=True)
        return self.path / LOGS / name

    @property
    def dirty(self) -> bool:
        return bool(self._unsaved or self.journal.lines)

    def save(self, state: dict[str, Any]) -> None:
        """The whole change is noted in one file first, so that `recover` can finish it after a crash or a full disk."""
        self.journal.record("saved", state=state)
        journal = self.path / JOURNAL
        change = {
            "files": self._unsaved | {STATE: json.dumps(state, indent=2) + "\n"},
            "replaces": self._state_on_disk(),
            "events": "".join(self.journal.lines),
            "offset": journal.stat().st_size if journal.exists() else 0,
        }
        write_atomic(self.path / PENDING, json.dumps(change))
        self._apply(change)
        self._unsaved, self.journal.lines = {}, []

    def recover(self) -> None:
        pending = self.path / PENDING
        if not pending.exists():
            return
        change = json.loads(pending.read_bytes())
        inside = all((self.path / name).resolve().is_relative_to(self.path.resolve()) for name in change["files"])
        if inside and self._state_on_disk() in (change["replaces"], change["files"][STATE]):
            self._apply(change)
        else:  # another tool has moved the run on since, and the files are the truth
            pending.unlink()

    def _apply(self, change: dict[str, Any]) -> None:
        for name, text in change["files"].items():
            write_atomic(self.path / name, text.encode(errors="backslashreplace"))
        with (self.path / JOURNAL).open("ab") as journal:
            journal.truncate(change["offset"])
            journal.write(change["events"].encode())
        (self.path / PENDING).unlink()

    def _state_on_disk(self) -> str:
        state = self.path / STATE
        return state.read_bytes().decode(errors="replace") if state.exists() else ""
