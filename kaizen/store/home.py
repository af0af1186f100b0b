"""Where a project keeps what kaizen knows."""

import os
from pathlib import Path

from kaizen.store.settings import peek

CHECKOUTS = "wt"  # where the original tool keeps a checkout for each run


def find_root(start: Path) -> Path:
    """The nearest folder with a `.kaizen/`, within the repository; else `start` itself."""
    for folder in (start, *start.parents):
        if folder.parts[-3:-1] == (".kaizen", CHECKOUTS):  # its own `.kaizen/` has no runs
            return folder.parents[2]
        # ~/.kaizen holds the user's own settings, and does not make a project of all that is below it.
        if (folder / ".kaizen").is_dir() and str(folder) != os.path.realpath(os.path.expanduser("~")):
            return folder
        if (folder / ".git").exists():
            break
    return start


class Home:
    """`root` holds `.kaizen/`; `tree` is where the work is done."""

    def __init__(self, root: Path, tree: Path | None = None) -> None:
        self.root = root
        self.tree = tree or root
        self.settings = peek(root)
        self.shared = root / ".kaizen"
        self.memory = self.shared / "memory.md"
        self.data: Path = root / os.path.expanduser(self.settings["state"]["dir"])
        self.runs = self.data / "runs"
        self.snapshots = self.data / "snapshots"
        self.orphans: Path = self.data / self.settings["backlog"]["orphan_file"]

    def show(self, path: Path) -> str:
        """A path as it is stored and shown: relative to the working tree."""
        return Path(os.path.relpath(path, self.tree)).as_posix()

    def own_paths(self) -> list[str]:
        """What in the working tree is kaizen's, and so no part of anyone's work."""
        inside = [self.show(path) for path in (self.runs, self.snapshots, self.orphans)]
        return [".kaizen", *(path for path in inside if not path.startswith(("../", ".kaizen/")))]

    def make_data_folders(self) -> None:
        for folder in (self.runs, self.snapshots):
            folder.mkdir(parents=True, exist_ok=True)
            # Beyond the reach of .kaizen/.gitignore. A folder that holds anything already may be the user's.
            if self.data != self.shared and not os.listdir(folder):
                (folder / ".gitignore").write_text("*\n")
