"""What the runs left for later: listing it, and closing an item."""

import os
from pathlib import Path
from typing import NamedTuple

from kaizen.artifacts.backlog import Item, read_backlog, with_status
from kaizen.errors import KaizenError
from kaizen.prose import which_one
from kaizen.store import cache
from kaizen.store.files import read_exact, write_atomic
from kaizen.store.home import Home
from kaizen.store.runs import list_runs
from kaizen.store.summary import Summary

ORPHANS = "orphan"


class Entry(NamedTuple):
    source: str  # a run's id, or ORPHANS
    number: int  # its place in its file, which never changes
    item: Item

    @property
    def name(self) -> str:
        return f"{self.source}#{self.number}"


def _file(home: Home, source: str) -> str:
    return str(home.orphans) if source == ORPHANS else os.path.join(home.runs, source, home.settings["backlog"]["file"])


def open_in(home: Home, source: str) -> list[Entry]:
    try:
        with open(_file(home, source), "rb", buffering=0) as file:
            text = file.read().decode("utf-8-sig", "replace")
    except FileNotFoundError:
        return []
    items = read_backlog(text, home.settings["backlog"]["statuses"])
    # Forms that the original tool does not count come after those that it does, so that `id#n` means the same to both.
    ordered = sorted(items, key=lambda item: item.position is None)
    return [Entry(source, number, item) for number, item in enumerate(ordered, 1) if item.status == "open"]


def open_entries(home: Home, runs: list[Summary]) -> list[Entry]:
    """Newest run first and orphans last. An abandoned run's items are not open work."""
    rule, sources = home.settings["backlog"], [run.id for run in runs if run.stage != "abandoned"]
    files = cache.stamps_in(home.runs, sources, rule["file"])
    stamps = {source: f"{stamp} {rule['statuses']}" for source, stamp in files.items()}
    rows = cache.derived(home, "backlog", stamps, lambda source: open_in(home, source), worth=cache.MANY)
    entries = [Entry(source, number, Item(*item)) for found in rows.values() for source, number, item in found]
    return entries + open_in(home, ORPHANS)


def find(home: Home, name: str, run: str | None) -> Entry:
    """`name` is `part-of-a-run-id#N`, a number alone where that is clear, or some of the item's words."""
    source, mark, number = name.rpartition("#")
    entries = [entry for entry in open_entries(home, list_runs(home)) if (run or "") in entry.source]
    if number.isdecimal():
        found = [entry for entry in entries if source in entry.source and str(entry.number) == number]
        found = [entry for entry in found if mark and entry.source == source] or found
    else:
        found = [entry for entry in entries if name.lower() in entry.item.text.lower()]
    if not found:
        raise KaizenError(f"No open backlog item matches {name!r}. `kaizen backlog` lists them.")
    if len(found) > 1:
        raise KaizenError(which_one("items", [f"`{entry.name}` {entry.item.text}" for entry in found]))
    return found[0]


def known_status(home: Home, status: str) -> str:
    if status not in (statuses := home.settings["backlog"]["statuses"]):
        raise KaizenError(
            f"{status!r} is not among backlog.statuses ({', '.join(statuses)}). "
            "Use one of them, or add it with `kaizen config`."
        )
    return status


def close(home: Home, entry: Entry, status: str, reason: str) -> None:
    from kaizen.store.locks import run_lock, shared_lock  # listing needs no lock, nor its import

    known_status(home, status)
    if status == "rejected" and not reason.strip():
        raise KaizenError(f'Say why, or the idea will come back: kaizen backlog reject {entry.name} "REASON"')
    path = Path(_file(home, entry.source))
    with shared_lock(home) if entry.source == ORPHANS else run_lock(home.runs / entry.source):
        if entry not in open_in(home, entry.source):
            raise KaizenError(f"{home.show(path)} has just changed. Look at `kaizen backlog` and try again.")
        write_atomic(path, with_status(read_exact(path), entry.item, status, reason))
