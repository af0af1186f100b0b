"""One run at a glance, read without its lock and without pydantic."""

import os
import re
from typing import Any, NamedTuple

from kaizen.store.header import FINISHED, PRIVATE, STAGES, part_of, read_header, updated
from kaizen.store.home import Home
from kaizen.store.names import BUILD, DECISIONS, HOLDER, JOURNAL, PENDING, REQUEST, REVIEW

ACCEPTED = r"(?m)^accepted: \S+ (by user via (chat|board)|auto \(auto_accept\))"
_ACCEPTANCE_SINCE = "2026-10-29"  # before this, the original tool did not record it
_AT_A_GLANCE = ("title", "lane", "undone")  # what an abridged run keeps of the engine's record


class Summary(NamedTuple):
    id: str
    folder: str
    header: dict[str, Any]
    updated: float
    damage: str = ""
    abridged: bool = False  # the header lacks the engine's record, which is read if it is asked for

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
        try:
            return part_of(read_header(self.folder) if self.abridged else self.header, PRIVATE)
        except (OSError, ValueError):  # it was pruned just now
            return {}

    @property
    def title(self) -> str:
        return str(part_of(self.header, PRIVATE).get("title") or self.id)

    @property
    def lane(self) -> str:
        return str(part_of(self.header, PRIVATE).get("lane", ""))

    @property
    def undone(self) -> bool:
        return bool(part_of(part_of(self.header, PRIVATE), "undone").get("after"))

    def waits_to_land(self, home: Home) -> bool:
        """By its worktree alone, since asking git about its branch would double the time of `status`."""
        done = "worktree" in self.header and self.condition == "done" and not (self.header.get("landed") or self.undone)
        return done and (home.worktrees / self.id).is_dir()

    @property
    def elsewhere(self) -> str:
        """`temporal` where workers carry it on, and `unready` where it was pulled and nobody has taken it up yet."""
        return next((key for key in ("temporal", "unready") if part_of(self.header, "remote").get(key)), "")

    def part(self, key: str) -> dict[str, Any]:
        """One of the engine's records, or nothing where it is absent or damaged."""
        return part_of(self.private, key)

    @property
    def condition(self) -> str:
        """In one word."""
        if self.damage:
            return "unreadable"
        if self.awaiting:
            return "waiting"
        if self.finished:
            return self.stage
        if holder(self.folder):
            return "running"
        if self.part("pause"):
            return "paused"
        if self.elsewhere == "temporal":
            return "queued"
        return "relayed" if self.header.get("agent") == "self" else "stalled"

    @property
    def reason(self) -> str:
        """Why it stands still, if it does."""
        return self.damage or str((self.part("stop") or self.part("pause")).get("reason") or self.awaiting or "")

    @property
    def standing(self) -> str:
        """In a few words."""
        if self.damage:
            return self.damage
        if self.finished:
            return f"{self.stage}, and undone" if self.undone else self.stage
        if self.awaiting:
            return (
                f"{self.reason} ({self.awaiting})" if self.part("stop") else f"{self.stage}, awaiting {self.awaiting}"
            )
        where = f"{self.stage}, round {self.header['iteration']}" if self.header["iteration"] else self.stage
        how = {
            "running": f"running (process {holder(self.folder)})",
            "paused": f"paused. {self.reason}",
            "queued": "with the workers",
            "relayed": "with your agent",
        }
        return f"{where}: {how.get(self.condition, 'not running')}"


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


def abridged(run: Summary | None) -> Summary | None:
    """Only a run that kaizen has closed, since what is said of any other depends on more than its state.json."""
    if not (run and run.finished and run.private.get("closed")):
        return run
    glance = {key: run.private[key] for key in _AT_A_GLANCE if key in run.private}
    return Summary(run.id, run.folder, run.header | {PRIVATE: glance}, run.updated, abridged=True)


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
