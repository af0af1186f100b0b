"""Where a project keeps what kaizen knows."""

from __future__ import annotations

import os

from kaizen.store.settings import peek

TYPE_CHECKING = False  # hooks look for the root too, and cannot afford pathlib
if TYPE_CHECKING:
    from pathlib import Path
    from typing import Any

WORKTREES = "worktrees"
CHECKOUTS = "wt"  # where the original tool keeps a checkout for each run


def find_root(start: Path) -> Path:
    """The nearest folder with a `.kaizen/`, within the repository; else `start` itself."""
    return start / (root_above(os.path.abspath(start)) or "")


def root_above(folder: str) -> str | None:
    # Before the walk: a run's worktree holds the whole repository, and so a copy of the project's `.kaizen/` too.
    root, in_worktree, _ = folder.rpartition(os.sep.join(["", ".kaizen", WORKTREES, ""]))
    if in_worktree:
        return root
    while True:
        above = os.path.dirname(folder)
        if above.split(os.sep)[-2:] == [".kaizen", CHECKOUTS]:  # its own `.kaizen/` has no runs
            return os.path.dirname(os.path.dirname(above))
        # ~/.kaizen holds the user's own settings, and does not make a project of all that is below it.
        if os.path.isdir(f"{folder}/.kaizen") and folder != os.path.realpath(os.path.expanduser("~")):
            return folder
        if above == folder or os.path.exists(f"{folder}/.git"):
            return None
        folder = above


def runs_folder(root: Path | str, settings: dict[str, Any]) -> str:
    return os.path.join(root, os.path.expanduser(settings["state"]["dir"]), "runs")


class Home:
    """`root` holds `.kaizen/`; `tree` is where the work is done."""

    def __init__(self, root: Path, tree: Path | None = None) -> None:
        self.root = root
        self.tree = tree or root
        self.settings = peek(root)
        self.shared = root / ".kaizen"
        self.worktrees = self.shared / WORKTREES
        self.memory = self.shared / "memory.md"
        self.runs = root / runs_folder("", self.settings)
        self.data = self.runs.parent
        self.snapshots = self.data / "snapshots"
        self.orphans: Path = self.data / self.settings["backlog"]["orphan_file"]

    def show(self, path: Path) -> str:
        """A path as it is stored and shown: relative to the working tree.

        Outside a worktree it is whole, since the person and the agent do not stand in the same folder.
        """
        shown = os.path.relpath(path, self.tree).replace(os.sep, "/")
        return os.path.normpath(path) if self.tree != self.root and shown.startswith("../") else shown

    def run_at(self, folder: Path) -> str | None:
        """The run in whose worktree that folder is."""
        return folder.relative_to(self.worktrees).parts[0] if self.worktrees in folder.parents else None

    def own_paths(self) -> list[str]:
        """What in the working tree is kaizen's, and so no part of anyone's work."""
        inside = [self.show(path) for path in (self.runs, self.snapshots, self.orphans)]
        return [".kaizen", *(path for path in inside if not path.startswith(("../", "/", ".kaizen/")))]

    def make_data_folders(self) -> None:
        for folder in (self.runs, self.snapshots):
            folder.mkdir(parents=True, exist_ok=True)
            # Beyond the reach of .kaizen/.gitignore. A folder that holds anything already may be the user's.
            if self.data != self.shared and not os.listdir(folder):
                (folder / ".gitignore").write_text("*\n")
