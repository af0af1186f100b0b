"""A folder into which kaizen installs, and the record of what it put there."""

import json
import os
from contextlib import suppress
from pathlib import Path

from kaizen.errors import KaizenError
from kaizen.store.files import read_exact, write_atomic
from kaizen.store.specs import INSTALLED, stored_hashes

# Most keys of the record name a piece, and hold the hash of what was written. These two begin the others.
HOST = "host:"  # a host that was chosen, with its options
WAS = "was:"  # what a removal could not work out, such as that an empty file or folder was there before


class Place:
    """A project, or the home folder of a person's every project."""

    def __init__(self, root: Path, *, everywhere: bool = False, recorded: bool = True) -> None:
        self.root, self.everywhere = root, everywhere
        self.column = "home" if everywhere else "path"  # the key under which a row of the table has its path
        self.stored = stored_hashes(root) if recorded else {}
        self.record = dict(self.stored)

    def show(self, name: str) -> str:
        return f"~/{name}" if self.everywhere else name

    def has(self, name: str) -> bool:
        return os.path.lexists(self.root / name)

    def real(self, name: str) -> Path:
        """A link in a cloned repository must not turn a write in the project into one elsewhere."""
        path = Path(os.path.realpath(self.root / name))
        own = name.startswith(".kaizen/") and not (self.root / name).is_symlink()  # that folder may be kept elsewhere
        if not (self.everywhere or own or path.is_relative_to(os.path.realpath(self.root))):
            raise KaizenError("a link leads it out of the project")
        return path

    def read(self, name: str) -> str:
        """With its line ends. A missing file is empty."""
        path = self.real(name)
        if path.exists() and not path.is_file():
            raise KaizenError("it is not a file")
        return read_exact(path)

    def write(self, name: str, text: str) -> None:
        path = self.real(name)
        if path.exists() and not os.access(path, os.W_OK):  # replacing it would get round that
            raise KaizenError("it is read-only")
        self.make_room(name)
        write_atomic(path, text)

    def make_room(self, name: str) -> None:
        """Makes the folders for a file, and records an empty one that was there, which `delete` must leave."""
        folder = next(each for each in Path(name).parents if (self.root / each).exists())
        was_empty = folder.parts and not os.listdir(self.root / folder)
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        if was_empty:
            self.record[WAS + folder.as_posix()] = ""

    def delete(self, name: str, *, link: bool = False) -> None:
        """With the folders that were made for it. Unless it is the `link` that is meant, the file behind one goes."""
        path = self.root / name if link else self.real(name)
        path.unlink(missing_ok=True)
        with suppress(OSError):  # the first folder that holds something else ends it
            for folder in Path(name).parents[:-1]:
                if WAS + folder.as_posix() in self.record:
                    break
                (self.root / folder).rmdir()

    def save(self) -> bool:
        """Whether there was anything new to record."""
        if self.record == self.stored:
            return False
        self.make_room(INSTALLED)  # first, since it may add to the record
        self.write(INSTALLED, json.dumps(self.record, indent=2, sort_keys=True) + "\n")
        return True
