"""A project's runs at a glance, and whether anything has changed. Every open page asks that three times a second."""

import hashlib
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from kaizen.store.home import Home
from kaizen.store.names import LOGS, STATE
from kaizen.store.runs import newest_first, run_ids
from kaizen.store.summary import Summary, abridged, holder, summarise

Stamp = tuple[int, ...]

_read: dict[Path, dict[tuple[str, Stamp], Summary | None]] = {}  # by project; true for as long as the stamps are


class Listing(NamedTuple):
    runs: list[Summary]
    stamp: int  # of the files from which they were read


def listed(home: Home) -> Listing:
    """As `list_runs`, but it reads only the runs that have changed since it last looked."""
    before, runs = _read.get(home.runs, {}), str(home.runs)
    keys = [(name, _stamp(f"{runs}/{name}") + _stamp(f"{runs}/{name}/{STATE}")) for name in run_ids(home)]
    _read[home.runs] = now = {key: before[key] if key in before else abridged(summarise(home, key[0])) for key in keys}
    return Listing(newest_first(filter(None, now.values())), hash(frozenset(keys)))


def _stamp(path: str) -> Stamp:
    try:
        about = os.lstat(path)
    except OSError:
        return ()
    return about.st_ctime_ns, about.st_ino, about.st_size


def pulse(home: Home, listing: Listing, followed: str) -> str:
    """Changes whenever a page may have: with a file, with a runner's death, and with the minute."""
    active = [run for run in listing.runs if not run.finished]
    folders = [home.shared, *(home.shared / name for name in ("tasks", "lessons", "workflows", "locks"))]
    folders += [Path(run.folder, LOGS) for run in active if run.id == followed]
    signs = [
        int(time.time() // 60),
        listing.stamp,
        _stamp(str(home.runs)),  # notes and pauses are kept there
        [holder(run.folder) for run in active],
        [stamp for folder in (*map(str, folders), *(run.folder for run in active)) for stamp in _stamps(folder)],
    ]
    return hashlib.sha256(repr(signs).encode()).hexdigest()[:16]


def _stamps(folder: str) -> Iterator[Stamp]:
    with suppress(OSError):
        yield from (_stamp(f"{folder}/{name}") for name in os.listdir(folder))
