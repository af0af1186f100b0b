"""Old finished runs go; their open work stays."""

import shutil
from contextlib import suppress

from kaizen.artifacts.backlog import whole, with_whole_items
from kaizen.errors import KaizenError
from kaizen.project import stats, worktrees
from kaizen.project.backlog import open_in
from kaizen.store.files import read_exact, write_atomic
from kaizen.store.home import Home
from kaizen.store.locks import run_lock, shared_lock
from kaizen.store.runs import list_runs, run_ids
from kaizen.store.summary import Summary

_DOOMED = ".pruned-"


def prune(home: Home, keep: int, latest: str) -> None:
    """Keeps `keep` finished runs, and `latest`, which is finishing now, as one of them.

    A run is the only record of its worktree and branch, so it stays for as long as they do.
    """
    if len(run_ids(home)) <= keep:
        return
    others = [run for run in list_runs(home) if run.finished and run.id != latest]
    for run in others[max(keep - 1, 0) :]:
        with suppress(KaizenError, OSError):  # a run that is in use, or whose backlog cannot be rescued, stays
            if not worktrees.remains(home, run.header):
                _retire(home, run)
    for folder in home.runs.glob(f"{_DOOMED}*"):
        run_id = folder.name.removeprefix(_DOOMED)
        # After a crash the id may be a new run's, and in a clone it may name any folder.
        if not (home.runs / run_id).exists() and (home.snapshots / run_id / "info/attributes").exists():
            shutil.rmtree(home.snapshots / run_id, ignore_errors=True)
        shutil.rmtree(folder, ignore_errors=True)


def _retire(home: Home, run: Summary) -> None:
    folder = home.runs / run.id
    with run_lock(folder):
        if run.stage == "done" and (entries := open_in(home, run.id)):
            text = read_exact(folder / home.settings["backlog"]["file"])
            rescued = [f"{whole(text, entry.item)} | from {run.id}" for entry in entries]
            with shared_lock(home):
                write_atomic(home.orphans, with_whole_items(read_exact(home.orphans), rescued))
        stats.remember(home, folder)
        # One rename, so that a crash leaves a whole run or none.
        folder.rename(home.runs / f"{_DOOMED}{run.id}")
