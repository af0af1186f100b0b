"""The project in which a hook is called: its root, its settings, and which paths are any of kaizen's business."""

from __future__ import annotations

import os

from kaizen.errors import KaizenError
from kaizen.store.home import root_above, runs_folder
from kaizen.store.settings import warmed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from kaizen.store.home import Home


class Project:
    def __init__(self, cwd: str) -> None:
        # An agent's shell may have left the project, or entered a repository within it. Several hosts set this name.
        started = os.environ.get("CLAUDE_PROJECT_DIR")
        found = root_above(cwd) or (started and root_above(os.path.realpath(started)))
        self.root = found or cwd
        self.set_up = bool(found)  # elsewhere the hook writes nothing
        self.settings: dict[str, Any] = {}
        try:
            self.settings = warmed(self.root)
        except (KaizenError, OSError):  # no run can move until it is mended, and the agent must be free to do that
            return

    @property
    def runs(self) -> str | None:
        return os.path.realpath(runs_folder(self.root, self.settings)) if self.set_up and self.settings else None

    def home(self) -> Home:
        """For the rare calls that can afford the store's full readers."""
        from pathlib import Path

        from kaizen.store.home import Home

        return Home(Path(self.root))

    def show(self, path: str) -> str:
        return within(self.root, path) or path

    def excludes(self, path: str) -> bool:
        entries = self.settings["hooks"]["exclude"] if self.settings else []
        return any(self._covers(os.path.expanduser(entry), path) for entry in entries)

    def _covers(self, entry: str, path: str) -> bool:
        from kaizen.evidence.scope import covers

        if os.path.isabs(entry):
            entry = os.path.realpath(entry)
            name = path.lstrip("/")
        else:
            name = within(self.root, path)
        return bool(name) and covers(entry, name)

    def would_track(self, path: str) -> bool:
        """It starts git, so it is asked only about a path that a guard is about to object to."""
        from pathlib import Path

        from kaizen.evidence.git import Git, locate

        repository = locate(Path(path).parent)
        ours = bool(within(self.root, path))
        # A project that the repository around it ignores, such as one in a home folder of dotfiles, is a plain folder.
        if not repository or (ours and within(str(repository.top), self.root) and repository.ignores(Path(self.root))):
            return ours and not os.path.basename(path).startswith(".env")
        name = within(str(repository.top), path)
        return name.partition("/")[0] != ".git" and not Git(repository.top).ignored([name])


def within(folder: str, path: str) -> str:
    """The path as it is named from that folder, or nothing where it lies outside."""
    relative = os.path.relpath(path, folder).replace(os.sep, "/")
    return "" if relative.partition("/")[0] == ".." else relative
