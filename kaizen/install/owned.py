"""Whole files that kaizen writes into a project, and refreshes until somebody edits them."""

import json
import os
from pathlib import Path
from typing import Literal

from kaizen.errors import KaizenError
from kaizen.store.files import read_text, write_atomic
from kaizen.store.specs import INSTALLED, digest, stored_hashes

Result = Literal["written", "refreshed", "current", "edited", "foreign"]


class OwnedFiles:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.stored = stored_hashes(root)
        self.hashes = dict(self.stored)

    def put(self, name: str, text: str) -> Result:
        result = self._judge(name, text)
        if result in ("written", "refreshed"):
            write_atomic(self.root / name, text)
        if result not in ("edited", "foreign"):
            self.hashes[name] = digest(text)
        return result

    def save(self) -> Result:
        """Last: after a crash before it, the next `put` knows its files by their text."""
        if self.hashes == self.stored:
            return "current"
        if leads_out(self.root, INSTALLED):
            return "foreign"
        write_atomic(self.root / INSTALLED, json.dumps(self.hashes, indent=2, sort_keys=True) + "\n")
        return "refreshed" if self.stored else "written"

    def _judge(self, name: str, text: str) -> Result:
        if not os.path.lexists(self.root / name):
            return "written"
        try:
            found = digest(read_text(self.root / name))
        except (KaizenError, OSError):
            found = ""  # not what kaizen wrote, whatever it is
        if found == digest(text):
            return "current"
        if name not in self.stored:
            return "foreign"
        return "refreshed" if found == self.stored[name] and not leads_out(self.root, name) else "edited"


def leads_out(root: Path, name: str) -> bool:
    """A link in a cloned repository must not turn a write in the project into one elsewhere."""
    path = root / name
    return path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(root))
