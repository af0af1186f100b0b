"""While an agent that kaizen started is running, edits to the run's files and the settings take no effect."""

import os
import shutil
from pathlib import Path

from kaizen.store.files import write_atomic
from kaizen.store.folder import LOGS
from kaizen.store.home import Home


class Seal:
    def __init__(self, home: Home, folder: Path) -> None:
        self._home, self._folder = home, folder
        self._contents = {path: path.read_bytes() for path in self._files()}

    def _files(self) -> list[Path]:
        found = [self._home.shared / "config.yml", *self._home.shared.glob("spec*.md")]
        for parent, folders, names in os.walk(self._folder):
            folders[:] = [name for name in folders if name not in (LOGS, "attachments")]
            found += [Path(parent, name) for name in names]
        # Closing any descriptor of a lock file can drop the lock.
        return [path for path in found if path.is_file() and path.name != ".lock"]

    def restore(self, aside: Path) -> list[Path]:
        """Puts everything back and says what had changed. The edit may have been a person's, so it is kept `aside`."""
        changed = []
        for path in dict.fromkeys([*self._contents, *self._files()]):
            old = self._contents.get(path)
            if path.is_file():
                if old is not None and path.stat().st_size == len(old) and path.read_bytes() == old:
                    continue
                aside.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, aside / path.name)
            changed.append(path)
            if old is None:
                path.unlink()
            else:
                write_atomic(path, old)
        return changed
