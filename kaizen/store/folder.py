"""A run's folder. Writes are gathered, then saved as a whole: artifacts first, state last."""

import hashlib
import itertools
import json
import os
from pathlib import Path
from typing import Any, NamedTuple

from kaizen.errors import KaizenError
from kaizen.store.files import DRAFTS, naming, plain, read_exact, read_text, replace
from kaizen.store.home import Home
from kaizen.store.journal import Journal, Listener, append_at
from kaizen.store.names import JOURNAL, LOGS, PENDING, REPORT, STATE


def make_folder(home: Home, name: str) -> Path:
    """Making the folder is what claims the id."""
    home.make_data_folders()
    folder: Path = home.runs / name
    numbers = itertools.count(2)
    while True:
        try:
            folder.mkdir()
        except FileExistsError:
            folder = home.runs / f"{name}-{next(numbers)}"
        else:
            return folder


class _Change(NamedTuple):
    files: dict[str, str]
    state: str
    replaces: str  # the digest of the state before
    events: str
    offset: int  # the size of the journal before


class Folder:
    def __init__(self, path: Path, listener: Listener) -> None:
        self.path = path
        self.journal = Journal(listener)
        self._unsaved: dict[str, str] = {}

    def read(self, name: str) -> str:
        """Empty where there is no such file."""
        if name in self._unsaved:
            return plain(self._unsaved[name])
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
        self._place(LOGS).mkdir(exist_ok=True)
        return self.path / LOGS / name

    @property
    def dirty(self) -> bool:
        return bool(self._unsaved or self.journal.lines)

    def save(self, state: dict[str, Any]) -> None:
        """The whole change is noted in one file first, so that `recover` can finish it after a crash or a full disk."""
        self.journal.record("saved", state=state)
        journal = self.path / JOURNAL
        change = _Change(
            files=self._unsaved,
            state=json.dumps(state, indent=2) + "\n",
            replaces=self._state_digest(),
            events="".join(self.journal.lines),
            offset=journal.stat().st_size if journal.exists() else 0,
        )
        self._check(change)
        replace(self.path / PENDING, json.dumps(change._asdict()).encode())
        self._apply(change)
        self._unsaved, self.journal.lines = {}, []

    def recover(self) -> None:
        """Finishes a save that was cut short."""
        for draft in self.path.rglob(DRAFTS):
            draft.unlink()
        if not (self.path / PENDING).is_file():
            return
        # With any other state, the save was complete or another tool has moved the run on, and the files are the truth.
        if (change := self._pending()) and change.replaces == self._state_digest():
            self._apply(change)
        else:
            (self.path / PENDING).unlink()

    def _pending(self) -> _Change | None:
        """None for what no save wrote: a power cut may have torn it, or it came with a clone."""
        try:
            match json.loads(read_exact(self.path / PENDING)):
                case {"files": dict(files), "state": str(), "events": str(), "offset": int(offset)} as found if (
                    offset >= 0 and all(isinstance(text, str) for text in files.values())
                ):
                    self._check(change := _Change(**found))
                    return change
        except (KaizenError, ValueError, TypeError, RecursionError):
            pass
        return None

    def _check(self, change: _Change) -> None:
        for name in (*change.files, JOURNAL):
            self._place(name)

    def _place(self, name: str) -> Path:
        path = self.path / name
        if Path(os.path.realpath(self.path)) not in Path(os.path.realpath(path)).parents:
            raise KaizenError(
                f"{path} leads out of the run's folder, and kaizen will not write there. Remove the link."
            )
        return path

    def _apply(self, change: _Change) -> None:
        # Only answers and decisions are worth waiting for the disk. All else can be worked out again.
        durable = bool(change.files.keys() - {REPORT})
        for name, text in change.files.items():
            replace(self.path / name, _encoded(text), durable=name != REPORT)
        with naming(self.path / JOURNAL):
            append_at(self.path / JOURNAL, change.offset, _encoded(change.events))
        replace(self.path / STATE, _encoded(change.state), durable=durable)
        (self.path / PENDING).unlink()

    def _state_digest(self) -> str:
        if not (self.path / STATE).is_file():
            return ""
        with (self.path / STATE).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()


def _encoded(text: str) -> bytes:
    return text.encode(errors="backslashreplace")
