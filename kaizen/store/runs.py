"""The runs of a project, and which of them a command means."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from kaizen.errors import KaizenError
from kaizen.prose import which_one
from kaizen.store import cache
from kaizen.store.home import Home
from kaizen.store.names import STATE
from kaizen.store.summary import Summary, abridged, summarise


class NoRun(KaizenError):
    """None is there to which the command could apply."""


def run_ids(home: Home) -> list[str]:
    return [name for name in os.listdir(home.runs) if not name.startswith(".")] if home.runs.is_dir() else []


def newest_first(runs: Iterable[Summary]) -> list[Summary]:
    return sorted(runs, key=lambda run: (run.updated, run.id), reverse=True)


def list_runs(home: Home) -> list[Summary]:
    """Newest first. The states of ten thousand runs fill 150 MB, so those that are closed come abridged and cached."""
    ids, above = run_ids(home), f"{home.runs}{os.sep}"
    found: dict[str, Summary | None] = {}

    def row(run_id: str) -> list[Any]:
        run = found[run_id] = abridged(summarise(home, run_id))
        return [run.header, run.updated] if run and run.abridged else []

    rows = cache.derived(home, "runs", cache.stamps_in(home.runs, ids, STATE), row, worth=cache.MANY)
    for run_id in set(ids).difference(found):
        if kept := rows.get(run_id):
            header, updated = kept
            found[run_id] = Summary(run_id, above + run_id, header, updated, abridged=True)
        else:
            found[run_id] = summarise(home, run_id)
    return newest_first(filter(None, found.values()))


def select(home: Home, wanted: str | None, *applies: Callable[[Summary], object], none: str) -> Summary:
    """The run named by a unique part of its id; else the only one that passes the first test that any run passes."""
    if wanted := wanted or home.run_at(Path.cwd()):
        ids = run_ids(home)
        named = [wanted] if wanted in ids else sorted(name for name in ids if wanted.lower() in name.lower())
        candidates = [run for name in named if (run := summarise(home, name))]
        none = f"No run has {wanted!r} in its id. `kaizen status --all` lists them."
    else:
        runs = list_runs(home)
        candidates = next((passed for test in applies if (passed := list(filter(test, runs)))), [])
    if not candidates:
        raise NoRun(none)
    if len(candidates) > 1:
        raise KaizenError(which_one("runs", [f"`--run {run.id}` ({run.awaiting or run.stage})" for run in candidates]))
    return candidates[0]
