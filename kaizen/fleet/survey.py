"""What unattended work is due, and why the rest is not. Cron asks this all day, so it loads no pydantic."""

import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from zlib import crc32

from kaizen.artifacts.task import Task
from kaizen.engine import cost
from kaizen.fleet import schedule
from kaizen.project import keeper, lanes, steering, tasks, tasks_folder, worktrees
from kaizen.store.home import Home
from kaizen.store.runs import list_runs
from kaizen.store.summary import Summary, holder


class Job(NamedTuple):
    """A task to start, or a run to carry on or to land."""

    name: str  # its task's id, or else its run's
    lane: str
    paths: Sequence[str]  # what it will change, as far as that is known
    mark: str  # changes when there is a new reason to try it
    task: Task | None = None
    run: str = ""  # beside a task, this is the run whose claim on it has expired


def _mark(*facts: object) -> str:
    """From content alone, so that it is the same in another checkout."""
    return f"{crc32(ascii(facts).encode()):08x}"


def name_of(run: Summary) -> str:
    return str(run.header.get("task_id") or run.id)


def _is_the_fleets(run: Summary) -> bool:
    return bool(not run.finished or run.header.get("task_id") or worktrees.has(run.header))


class Survey:
    def __init__(self, home: Home, only: str | None = None) -> None:
        """`only` is a lane."""
        self.home, self.lanes, self.paces = home, lanes.load(home), schedule.paces(home)
        self._only, self._shelf = self.lanes.known(only), tasks_folder.read(home)
        named = {task.run for task in self._shelf.tasks}
        runs = [run for run in list_runs(home) if run.id in named or _is_the_fleets(run)]
        self._tasks = {task.id: task for task in self._shelf.tasks}
        self._notes = [note for note in steering.notes(home) if steering.waiting(note)]
        self._runs = {run.id: run for run in runs}
        self._running = {name_of(run): run.id for run in runs if not run.finished and run.header.get("task_id")}
        ours = [run for run in reversed(runs) if worktrees.has(run.header) or name_of(run) in self._running]
        ours = [run for run in ours if self._only in ("", self._of_run(run).lane)]
        self.waiting = [run for run in ours if run.awaiting]
        self.unlanded = [run for run in ours if run.stage == "done" and worktrees.unlanded(home, run.header)]
        self.due: list[Job] = []
        self.held = dict(self._shelf.broken)  # why each job, by its name, is not due
        self.retry_at: list[float] = []  # the ends of the usage limits that hold runs
        under_way = [run for run in ours if not (run.finished or run.awaiting)]
        for job, reason in (*self._landings(), *map(self._continuation, under_way), *self._starts()):
            reason = reason or schedule.why_paused(self.paces, [job.lane, *self.lanes.reached_by(job.paths)])
            if reason:
                self.held[job.name] = reason
            else:
                self.due.append(job)

    @property
    def lane_names(self) -> list[str]:
        """Those that it covers and that are not paused."""
        names = [self._only] if self._only else [schedule.NO_LANE, *self.lanes.owned, *(job.lane for job in self.due)]
        return [name for name in dict.fromkeys(names) if not schedule.why_paused(self.paces, [name])]

    def job_marks(self, lane: str) -> set[str]:
        return {job.mark for job in self.due if job.lane == lane}

    def note_marks(self, lane: str) -> set[str]:
        """Of the notes that wait for the lane's jobs."""
        runs = {"", *(job.run for job in self.due if job.lane == lane)}
        return {_mark(n["at"], n["text"]) for n in self._notes if n["lane"] in ("", lane) and n["run"] in runs}

    def _of_run(self, run: Summary) -> Job:
        task, planned = self._tasks.get(name_of(run)), run.private.get("writable")
        paths = [*(task.touches if task else ()), *map(str, planned if isinstance(planned, list) else ())]
        mark = _mark(run.id, run.private.get("turn"))
        return Job(name_of(run), run.lane, paths, mark, run=run.id)

    def _landings(self) -> Iterator[tuple[Job, str]]:
        for run in self.unlanded if self.home.settings["work"]["land"] else ():
            task = self._tasks.get(name_of(run))
            yield self._of_run(run), unfit(task, run.id) if task else ""

    def _continuation(self, run: Summary) -> tuple[Job, str]:
        job, own = self._of_run(run), worktrees.has(run.header)
        if run.damage:
            return job, f"{run.damage}. `kaizen run --run {run.id}` rebuilds it."
        if pid := holder(run.folder):
            return job, f"Process {pid} is at work on it."
        if run.elsewhere:
            return job, f"It is shared with another machine. `kaizen run --run {run.id}` takes it up."
        if own and run.header.get("agent") != "self":  # it has no process, so nobody is at work on it
            return job, self._limit(run)
        if (left := run.updated + 60 * self.home.settings["work"]["claim_minutes"] - time.time()) > 0:
            return job, f"Run {run.id} has claimed it, for {left // 60 + 1:.0f} more min (work.claim_minutes)."
        if own:
            return job, self._limit(run)
        if run.private.get("edits") or run.private.get("writing") or job.name not in self._tasks:
            return job, f"Its run is at work in your own checkout. `kaizen run --run {run.id}` carries on."
        return self._of_task(self._tasks[job.name])._replace(run=run.id), ""

    def _limit(self, run: Summary) -> str:
        pause = run.part("pause")
        if isinstance(until := pause.get("retry_at"), int | float) and until > time.time():
            self.retry_at.append(until)
            return time.strftime("Its agent's usage limit ends at %H:%M on %d %b.", time.localtime(until))
        if pause.get("kind") != "budget":
            return ""
        record = run.private
        return cost.over_budget(record.get("calls", ()), record.get("check_seconds", 0), self.home.settings["budget"])

    def _of_task(self, task: Task) -> Job:
        return Job(task.id, self.lanes.lane_of(task.touches), task.touches, _mark(list(task)), task)

    def _starts(self) -> Iterator[tuple[Job, str]]:
        jobs = [(task, self._of_task(task)) for task in tasks.ready_among(self._shelf.tasks, self._running)]
        objections = keeper.objections(self.home, self._shelf.tasks, self._running) if jobs else []
        for task, job in jobs:
            if self._only in ("", job.lane):
                obstacles = tasks.missing_reads(self.home, task)
                yield job, next(iter([*objections, *obstacles, *self._missing_work(task)]), "")

    def _missing_work(self, task: Task) -> Iterator[str]:
        earlier = (self._runs.get(self._tasks[name].run) for name in task.after)
        return worktrees.missing_work(self.home, filter(None, earlier))


def unfit(task: Task, run_id: str) -> str:
    """Why the run's work does not land unasked. Empty where it may."""
    if task.status == "done" and task.run == run_id:
        return ""
    return f"Run {run_id} did not leave the task done, so only you can land it: `kaizen land --run {run_id}`"
