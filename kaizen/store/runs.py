"""The runs of a project at a glance, and which of them a command means."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from kaizen.errors import KaizenError
from kaizen.store.header import FINISHED, PRIVATE, STAGES, read_header, updated
from kaizen.store.home import Home

REQUEST, PLAN, DECISIONS, BUILD = "00-request.md", "01-plan.md", "02-approval.md", "03-impl.md"
REVIEW = "04-review.md"
REPORT, JOURNAL, PENDING, HOLDER = "report.md", "events.jsonl", ".pending.json", ".holder"

ACCEPTED = r"(?m)^accepted: \S+ (by user via (chat|board)|auto \(auto_accept\))"
_ACCEPTANCE_SINCE = "2026-10-29"  # before this, the original tool did not record it
_LISTED = 10


class Summary(NamedTuple):
    id: str
    folder: str
    header: dict[str, Any]
    updated: float
    damage: str = ""

    @property
    def stage(self) -> str:
        return str(self.header.get("stage", "?"))

    @property
    def awaiting(self) -> str | None:
        return self.header.get("awaiting")

    @property
    def finished(self) -> bool:
        return self.stage in FINISHED and not (self.awaiting or self.damage)

    @property
    def private(self) -> dict[str, Any]:
        found = self.header.get(PRIVATE)
        return found if isinstance(found, dict) else {}

    @property
    def elsewhere(self) -> str:
        """`temporal` where workers carry it on, and `unready` where it was pulled and nobody has taken it up yet."""
        link = self.header.get("remote")
        return next((key for key in ("temporal", "unready") if isinstance(link, dict) and link.get(key)), "")

    def part(self, key: str) -> dict[str, Any]:
        """One of the engine's records, or nothing where it is absent or damaged."""
        found = self.private.get(key)
        return found if isinstance(found, dict) else {}


def summarise(home: Home, run_id: str) -> Summary | None:
    """None for a folder that is no run: other products keep a `.kaizen/runs/` too."""
    folder = f"{home.runs}{os.sep}{run_id}"
    try:
        header = read_header(folder)
    except (FileNotFoundError, NotADirectoryError):
        ours = _has(folder, PENDING) or (_has(folder, JOURNAL) and _has(folder, REQUEST))
        return Summary(run_id, folder, {}, os.path.getmtime(folder), "state.json is missing") if ours else None
    except (OSError, ValueError) as error:
        damage = f"state.json cannot be read: {error}"
        return Summary(run_id, folder, {}, os.path.getmtime(folder), damage) if _looks_ours(run_id, folder) else None
    run = Summary(run_id, folder, header, updated(header, folder))
    if header["stage"] not in STAGES:
        if not _looks_ours(run_id, folder):
            return None
        if header["stage"] == "?" and _has(folder, JOURNAL):
            return run._replace(damage="state.json names no stage")
    elif header["stage"] == "done" and not run.private.get("closed"):
        if _has(folder, JOURNAL) and not _has(folder, REVIEW) and header.get("mode") != "plan-only":
            return run._replace(damage="state.json was set to done without a review")
        if home.settings["approvals"]["review"] and _lacks_acceptance(header, folder):
            header.update(stage="review", awaiting="approvals.review")
    return run


def _has(folder: str, name: str) -> bool:
    return os.access(f"{folder}{os.sep}{name}", os.F_OK)


def _looks_ours(run_id: str, folder: str) -> bool:
    return _has(folder, REQUEST) or re.match(r"\d{4}-\d\d-\d\d-", run_id) is not None


def _lacks_acceptance(header: dict[str, Any], folder: str) -> bool:
    """Another tool called the run done, and skipped the final approval."""
    if header.get("mode") == "auto" or header["id"] < _ACCEPTANCE_SINCE or not _has(folder, BUILD):
        return False
    try:
        with open(os.path.join(folder, DECISIONS), encoding="utf-8-sig", errors="replace") as file:
            return not re.search(ACCEPTED, file.read())
    except OSError:
        return True


def run_ids(home: Home) -> list[str]:
    return [name for name in os.listdir(home.runs) if not name.startswith(".")] if home.runs.is_dir() else []


def each_run(home: Home) -> Iterator[Summary]:
    """One at a time, in no order: the states of ten thousand runs fill 150 MB."""
    return filter(None, (summarise(home, run_id) for run_id in run_ids(home)))


def newest_first(runs: Iterable[Summary]) -> list[Summary]:
    return sorted(runs, key=lambda run: (run.updated, run.id), reverse=True)


def list_runs(home: Home) -> list[Summary]:
    """Newest first."""
    return newest_first(each_run(home))


def outline(home: Home) -> list[Summary]:
    """As `list_runs`, less the engine's records of the runs that are finished."""
    return newest_first(
        run._replace(header=run.header | {PRIVATE: {}}) if run.finished else run for run in each_run(home)
    )


def select(home: Home, wanted: str | None, *applies: Callable[[Summary], object], none: str) -> Summary:
    """The run named by a unique part of its id; else the only one that passes the first test that any run passes."""
    if wanted := wanted or home.run_at(Path.cwd()):
        ids = run_ids(home)
        named = [wanted] if wanted in ids else sorted(name for name in ids if wanted.lower() in name.lower())
        candidates = [run for name in named if (run := summarise(home, name))]
        none = f"No run has {wanted!r} in its id. `kaizen status --all` lists them."
    else:
        candidates = newest_first(_first_to_pass(each_run(home), applies))
    if not candidates:
        raise KaizenError(none)
    if len(candidates) > 1:
        lines = [f"  --run {run.id}   ({run.awaiting or run.stage})" for run in candidates[:_LISTED]]
        more = [f"  and {len(candidates) - _LISTED} more: `kaizen status --all`"] if len(candidates) > _LISTED else []
        raise KaizenError("\n".join(["Several runs could be meant. Name one:", *lines, *more]))
    return candidates[0]


def _first_to_pass(runs: Iterable[Summary], tests: Sequence[Callable[[Summary], object]]) -> list[Summary]:
    """In one pass, which holds on to no run that is out of the question."""
    best, found = len(tests) - 1, list[Summary]()
    for run in runs:
        rank = next((rank for rank, test in enumerate(tests[: best + 1]) if test(run)), None)
        if rank is not None:
            if rank < best:
                best, found = rank, []
            found.append(run)
    return found


def holder(folder: str) -> int | None:
    """The process that is working on the run, as far as a reader can tell without its lock."""
    try:
        with open(os.path.join(folder, HOLDER)) as file:
            pid = int(file.read())
        if os.name == "posix":  # elsewhere, signal 0 is no harmless probe
            os.kill(pid, 0)
    except (OSError, ValueError, OverflowError):
        return None
    return pid
