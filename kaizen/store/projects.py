"""The projects that this user has set up, so that the board can switch between them."""

import json
import os
from contextlib import suppress
from pathlib import Path


def _file() -> Path:
    return Path(os.path.expanduser("~/.kaizen/projects.jsonl"))


def known() -> list[Path]:
    """Those that are still there."""
    roots = []
    with suppress(OSError), _file().open("rb") as file:
        for line in file:
            with suppress(ValueError, TypeError):  # a line that a crash cut short
                roots.append(Path(json.loads(line)))
    return [root for root in dict.fromkeys(roots) if os.path.isdir(root / ".kaizen")]


def remember(root: Path) -> None:
    """Best effort, since a sandbox may not let us write there. One append, so that two at once lose nothing."""
    if (root := root.resolve()) not in known() and root / ".kaizen" != _file().parent.resolve():
        with suppress(OSError):
            _file().parent.mkdir(exist_ok=True)
            with _file().open("a", encoding="utf-8") as file:
                file.write(f"\n{json.dumps(str(root))}")
