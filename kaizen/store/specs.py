"""Which text a brief carries, and the record that tells a file the user edited from one that is merely old."""

import json
from pathlib import Path

from kaizen.errors import KaizenError
from kaizen.resources import shipped
from kaizen.store.files import plain, read_text

INSTALLED = ".kaizen/installed.json"


def spec_text(root: Path, name: str) -> str:
    """The project's copy of `name`, such as spec-plan.md, where kaizen put it there and the user has edited it."""
    copy = f".kaizen/{name}"
    if (root / copy).is_file() and (stored := stored_hashes(root).get(copy)):
        text = read_text(root / copy)
        if digest(text) != stored:
            return text
    return read_text(shipped("spec") / name)


def stored_hashes(root: Path) -> dict[str, str]:
    """Of each file as kaizen last wrote it, by its path in the project."""
    try:
        hashes = json.loads(read_text(root / INSTALLED))
    except FileNotFoundError:
        return {}
    except (ValueError, RecursionError):
        hashes = None
    if not isinstance(hashes, dict) or not all(isinstance(value, str) for value in hashes.values()):
        raise KaizenError(
            f"{root / INSTALLED} is damaged, so kaizen cannot tell which of its files you have edited. "
            "Restore it from version control, or delete it and run `kaizen init`."
        )
    return hashes


def digest(text: str) -> str:
    from hashlib import sha256

    return sha256(plain(text).encode()).hexdigest()[:16]
