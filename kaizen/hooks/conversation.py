"""What the hooks remember of one conversation from call to call. A note is a file, so parallel calls lose none."""

import os
import time

from kaizen.hooks.event import Event
from kaizen.hooks.project import Project

RUN = "run"  # the id of the run that it drives
STARTING = "starting"  # when it gave a command that starts a run
SPOKE = "spoke"  # when the person last did
HELD = "held"  # context that waits for a moment at which the host takes it
_TOP = "top"  # of a sub-agent: the conversation in which the person is

MAX_NOTE = 8_000
KEPT_DAYS = 30


class Conversation:
    """With its sub-agents. One with no id remembers nothing, and so does one whose notes cannot be written."""

    def __init__(self, project: Project, event: Event) -> None:
        self._id = event.session
        self._folder = os.path.join(os.path.realpath(f"{project.root}/.kaizen"), "cache", "conversations")
        # A link in a cloned repository must not lead writing and pruning elsewhere.
        self._usable = project.set_up and bool(self._id) and os.path.realpath(self._folder) == self._folder
        if event.parent:  # this host gives a sub-agent an id of its own, and names only the one above it
            top = self._read(event.parent, _TOP) or event.parent
            self.write(_TOP, top)
            self._id = top

    def read(self, note: str) -> str:
        return self._read(self._id, note)

    def time(self, note: str) -> float:
        try:
            return float(self.read(note))
        except ValueError:
            return 0

    def write(self, note: str, text: str) -> None:
        """An empty text removes the note."""
        if not self._usable:
            return
        path = self._path(self._id, note)
        if not text:
            _remove(path)
            return
        draft = f"{path}.{os.urandom(4).hex()}"
        try:
            os.makedirs(self._folder, exist_ok=True)
            with open(draft, "x", encoding="utf-8", errors="replace") as file:
                file.write(text[:MAX_NOTE])
            os.replace(draft, path)
        except OSError:
            return

    def mark(self, note: str) -> None:
        self.write(note, str(time.time()))

    def take_over(self, run_id: str) -> None:
        """A run has one driver, so the conversation that had it before is let go."""
        own = self._path(self._id, RUN)
        for entry in self._entries():
            if entry.name.endswith(f".{RUN}") and entry.path != own and _content(entry.path) == run_id:
                _remove(entry.path)
        self.write(RUN, run_id)

    def prune(self) -> None:
        """Removes the old notes of all conversations."""
        for entry in self._entries():
            if time.time() - entry.stat(follow_symlinks=False).st_mtime > KEPT_DAYS * 86400:
                _remove(entry.path)

    def _entries(self) -> list[os.DirEntry[str]]:
        return list(os.scandir(self._folder)) if self._usable and os.access(self._folder, os.W_OK) else []

    def _read(self, session: str, note: str) -> str:
        return _content(self._path(session, note)) if self._usable else ""

    def _path(self, session: str, note: str) -> str:
        name = session.encode(errors="replace").hex()[-200:]  # a host's id may hold anything, at any length
        return f"{self._folder}/{name}.{note}"


def _content(path: str) -> str:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read(MAX_NOTE)
    except OSError:
        return ""


def _remove(path: str) -> None:
    try:
        os.unlink(path)
    except OSError:
        return
