"""While an agent that kaizen started is running, edits to the run's files and the settings take no effect.

A seal lives in the runner's memory. After a kill, nothing tells the agent's edits from those that a person or another
tool has made since, so the files are the truth again, and a changed plan or check goes back to the approval.
"""

import os
import shutil
from collections.abc import Container, Iterator
from contextlib import suppress
from pathlib import Path

from kaizen.store.files import replace
from kaizen.store.home import Home
from kaizen.store.names import HOLDER, LOGS
from kaizen.store.runs import run_ids
from kaizen.store.specs import INSTALLED

SPARE_BYTES, SPARE_FILES = 16 << 20, 2000  # a larger snapshot store costs too much to hold at every step
_REFUSED = ".refused"

Content = bytes | Path  # of a file, or of a link


class Seal:
    def __init__(self, home: Home, folder: Path) -> None:
        self._home, self._folder, self._identity = home, folder, folder.stat()
        sealed = self._sealed()
        targets = [path.resolve() for path in sealed if path.is_symlink() and path.is_file()]
        self._contents = {path: _content(path) for path in (*sealed, *targets) if _plain(path)}
        # These come back only if the agent wipes the folder that they are in, as `git clean` does.
        self._spares = _spares(home.shared.iterdir()) | _spares(_walk(home.snapshots / folder.name))

    def _sealed(self) -> list[Path]:
        home = self._home
        settings = [home.shared / "config.yml", home.root / INSTALLED, *home.shared.glob("spec*.md")]
        return [*filter(os.path.lexists, settings), *_walk(self._folder, (LOGS, "attachments", HOLDER))]

    @property
    def wiped(self) -> bool:
        """The run's folder was deleted, and its lock and logs with it."""
        return not (self._folder.exists() and os.path.samestat(self._folder.stat(), self._identity))

    def restore(self, aside: Path) -> list[Path]:
        """Puts everything back and says what had changed. The edit may have been a person's, so it is kept `aside`."""
        added = [path for path in self._sealed() if path not in self._contents]
        for path in added:  # first, since one may be a link that stands where a folder stood
            _set_aside(path, aside)
            path.unlink(missing_ok=True)
        edited = [path for path, old in self._contents.items() if not _holds(path, old)]
        for path in edited:
            _set_aside(path, aside)
            _put(path, self._contents[path])
        for path, old in self._spares.items():
            if not os.path.lexists(path) and (self.wiped or path.parent != self._home.shared):
                _put(path, old)
        if self.wiped:
            self._home.make_data_folders()
        return [*edited, *added]

    def refused(self) -> list[str]:
        """The kaizen commands that the agent tried."""
        path = self._folder / LOGS / _REFUSED
        if not path.is_file():
            return []
        with path.open(errors="replace") as file:
            commands = file.read(1000).split()
        path.unlink()
        return sorted(set(filter(str.isalpha, commands)))


def tell_runner(home: Home, run_id: str, command: str) -> None:
    """For the kaizen that an agent called, and that refuses it. A sandbox may not let it write."""
    if run_id in run_ids(home):
        with suppress(OSError), (home.runs / run_id / LOGS / _REFUSED).open("a") as file:
            file.write(f"{command}\n")


def _walk(folder: Path, skipped: Container[str] = ()) -> Iterator[Path]:
    """All but the folders themselves, and nothing behind a link."""
    with suppress(FileNotFoundError, NotADirectoryError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.name not in skipped:
                yield from _walk(Path(entry)) if entry.is_dir(follow_symlinks=False) else [Path(entry)]


def _spares(paths: Iterator[Path]) -> dict[Path, Content]:
    """All of them, or none."""
    spares: dict[Path, Content] = {}
    size = 0
    for path in filter(_plain, paths):
        with suppress(FileNotFoundError):  # another run's draft
            size += path.lstat().st_size
            if size > SPARE_BYTES or len(spares) > SPARE_FILES:
                return {}
            spares[path] = _content(path)
    return spares


def _plain(path: Path) -> bool:
    return path.is_file() or path.is_symlink()


def _content(path: Path) -> Content:
    return path.readlink() if path.is_symlink() else path.read_bytes()


def _holds(path: Path, old: Content) -> bool:
    if isinstance(old, bytes) and not (path.is_file() and path.stat().st_size == len(old)):
        return False  # without reading it, for it may be huge
    return path.is_symlink() == isinstance(old, Path) and _content(path) == old


def _set_aside(path: Path, aside: Path) -> None:
    """A file stays where it is, so that a full disk cannot leave the run without it."""
    if os.path.lexists(path):
        aside.mkdir(parents=True, exist_ok=True)
        (shutil.copyfile if path.is_file() and not path.is_symlink() else shutil.move)(path, aside / path.name)


def _put(path: Path, content: Content) -> None:
    if isinstance(content, bytes):
        replace(path, content)
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        path.symlink_to(content)
