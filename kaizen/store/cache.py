"""What was worked out from files, kept for as long as they stay the same. Anyone may delete it."""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from kaizen.errors import KaizenError
from kaizen.store.files import read_text, replace
from kaizen.store.home import Home

FOLDER = ".kaizen/cache"

Rows = dict[str, list[Any]]  # for each key: its file's stamp, then what was worked out from it


def stamp(about: os.stat_result) -> str:
    """Changes with any edit. No repository can forge the inode or the change time."""
    return f"{about.st_ctime_ns} {about.st_ino} {about.st_size}"


def derived(
    home: Home, name: str, stamps: dict[str, str], work_out: Callable[[str], Any], memory: Rows | None = None
) -> dict[str, Any]:
    """`work_out` is asked about each key whose stamp is new. It answers in the types that JSON gives back.

    A caller that may write nothing brings a `memory`, which is kept up to date instead of the file.
    """
    if not stamps:
        return {}
    path = home.root / FOLDER / f"{name}.json"
    # This module's own stamp opens the cache, so one from another kaizen, or from a clone, never matches.
    ours = stamp(os.stat(__file__))
    kept = memory or _kept(path, ours)
    rows = {
        key: row if (row := kept.get(key)) and row[0] == now else [now, work_out(key)] for key, now in stamps.items()
    }
    if memory is not None:
        memory.update(rows)
    elif rows != kept and not path.parent.is_symlink():
        with suppress(OSError):
            replace(path, json.dumps([ours, rows]).encode())
    return {key: found for key, (_, found) in rows.items()}


def _kept(path: Path, ours: str) -> Rows:
    try:
        writer, rows = json.loads(read_text(path)) if path.is_file() else ("", {})
        return dict(rows) if writer == ours else {}
    except (KaizenError, OSError, ValueError, TypeError, RecursionError):
        return {}
