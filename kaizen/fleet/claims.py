"""Which jobs are under way on this machine, and on which paths. A claim is a locked file: it ends with its process."""

import fcntl
import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from kaizen.project.lanes import overlap
from kaizen.store.home import Home
from kaizen.store.locks import shared_lock


class Claim:
    def __init__(self, home: Home, name: str) -> None:
        self._home, self._name = home, name
        self._path = home.shared / "locks" / f"{os.urandom(8).hex()}.job"
        self._path.parent.mkdir(exist_ok=True)
        with shared_lock(home):
            self._file = self._path.open("x")
            fcntl.flock(self._file, fcntl.LOCK_EX)

    def take(self, paths: Sequence[str]) -> str:
        """In place of the paths that it had. Returns what stands in the way, if anything does."""
        with shared_lock(self._home):
            for name, theirs in self._others():
                if name == self._name:
                    return "Another `kaizen work` has taken it."
                if pair := overlap(paths, theirs):
                    return f"It has to wait for {name}, which is at work on `{pair[1]}`."
            self._path.write_text(json.dumps([self._name, list(paths)]))
        return ""

    def close(self) -> None:
        self._path.unlink(missing_ok=True)
        self._file.close()

    def _others(self) -> Iterator[tuple[str, list[str]]]:
        for path in set(self._path.parent.glob("*.job")) - {self._path}:
            if content := _if_live(path):
                yield json.loads(content)


def _if_live(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return file.read()
        path.unlink()
    except FileNotFoundError:  # it has just ended
        pass
    return b""
