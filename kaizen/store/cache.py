"""What was worked out from files, kept for as long as they stay the same. Anyone may delete it."""

import json
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from kaizen.errors import KaizenError
from kaizen.store.files import read_text, replace
from kaizen.store.home import Home

FOLDER = ".kaizen/cache"

MANY = 100  # what is cheap to work out is worth keeping only from so many on

Rows = dict[str, list[Any]]  # for each key: its file's stamp, then what was worked out from it


def stamp(about: os.stat_result) -> str:
    """Changes with any edit. No repository can forge the inode or the change time."""
    return f"{about.st_ctime_ns} {about.st_ino} {about.st_size}"


def stamps_in(folder: Path, keys: Iterable[str], name: str) -> dict[str, str]:
    """Of the file `name` in each of these subfolders that has one."""
    stamps, above = {}, str(folder)
    for key in keys:
        try:  # noqa: SIM105 - `suppress` would double the time of ten thousand
            stamps[key] = stamp(os.stat(f"{above}/{key}/{name}"))
        except OSError:
            pass
    return stamps


def derived(
    home: Home,
    name: str,
    stamps: dict[str, str],
    work_out: Callable[[str], Any],
    memory: Rows | None = None,
    worth: int = 1,
) -> dict[str, Any]:
    """`work_out` is asked about each key whose stamp is new. It answers in the types that JSON gives back.

    A caller that may write nothing brings a `memory`, which is kept up to date instead of the file.
    The file is written only once it would save `worth` calls.
    """
    if not stamps:
        return {}
    path = home.root / FOLDER / f"{name}.json"
    # This module's own stamp opens the cache, so one from another kaizen, or from a clone, never matches.
    ours = stamp(os.stat(__file__))
    kept = memory or _kept(path, ours)
    fresh = {key: [now, work_out(key)] for key, now in stamps.items() if key not in kept or kept[key][0] != now}
    rows = {key: fresh.get(key) or kept[key] for key in stamps}
    if memory is not None:
        memory.update(rows)
    elif len(fresh) >= worth and not path.parent.is_symlink():
        with suppress(OSError):
            replace(path, json.dumps([ours, rows]).encode())
    return {key: found for key, (_, found) in rows.items()}


def _kept(path: Path, ours: str) -> Rows:
    try:
        writer, rows = json.loads(read_text(path)) if path.is_file() else ("", {})
        return dict(rows) if writer == ours else {}
    except (KaizenError, OSError, ValueError, TypeError, RecursionError):
        return {}
