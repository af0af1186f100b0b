"""`kaizen work --temporal`: hands what is due to the workers, and keeps this machine's copies up to date."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from kaizen.engine.run import Run, Site
from kaizen.engine.workflow import DONE, compiled
from kaizen.errors import KaizenError
from kaizen.fleet.carrying import start_task
from kaizen.fleet.digest import Digest, Result
from kaizen.fleet.jobs import Worker
from kaizen.fleet.remote import moving
from kaizen.fleet.remote.git import Remote
from kaizen.fleet.remote.parcel import link_in, link_of, relink
from kaizen.fleet.survey import Job, Survey, name_of
from kaizen.fleet.temporal.client import Server
from kaizen.project import tasks
from kaizen.project.lanes import overlap
from kaizen.store.locks import Busy
from kaizen.store.runs import list_runs
from kaizen.store.summary import Summary

_LOOK_SECONDS = 2
_GIVEN_UP = "Temporal has given its step up, and the workers' output says why. `kaizen work --temporal` tries again."


class Feed:
    def __init__(self, site: Site, remote: Remote, server: Server, agent: str | None, lane: str | None) -> None:
        self._site, self._remote, self._server, self._agent, self._lane = site, remote, server, agent, lane
        self._calls: dict[str, int] = {}  # how many each run had when it was handed over
        self._results: dict[str, Result] = {}  # of the jobs that have landed or failed
        self._held: dict[str, str] = {}

    def run(self, once: bool, wait: bool) -> Digest:
        """Ends when no run is with the workers. With `wait`, only when none waits for a person either."""
        while True:
            self._follow()
            survey = Survey(self._site.home, self._lane)
            if self._take(survey.due):
                continue  # a landing may have freed another task
            results = {name_of(run): self._result(run) for run in self._fed()} | self._results
            watched = ("held", "waiting", "paused") if wait else ("held",)
            if once or not any(each.fate in watched for each in results.values()):
                return Digest(list(results.values()), survey, self._held)
            time.sleep(_LOOK_SECONDS)

    def _fed(self) -> list[Summary]:
        runs = (run for run in list_runs(self._site.home) if link_in(run.header).temporal)
        runs = (run for run in runs if self._lane in (None, run.lane or None))
        return [run for run in runs if run.id in self._calls or not run.finished]

    def _follow(self) -> None:
        """A decision that was made here and not pushed, as on the board, goes out too."""
        runs = [run for run in self._fed() if not run.finished and name_of(run) not in self._results]
        tips = self._remote.tips() if runs else {}
        for summary in runs:
            link, tip = link_in(summary.header), tips.get(summary.id, "")
            decided, new = link.turn != summary.private.get("turn", 0), summary.id not in self._calls
            if decided or new or tip != link.commit:
                with self._guarded(name_of(summary), summary.id), moving.opened(self._site, summary.id) as run:
                    run = moving.catch_up(run, self._remote)
                    if decided or new:
                        self._hand_over(run, len(summary.private.get("calls", ())))
                    self._site.listener({"event": "pulled", "run": run.id, "position": run.position})
        for run_id in self._server.given_up(run.id for run in runs if run.id in self._calls):
            summary = next(run for run in self._fed() if run.id == run_id)
            if not summary.finished:
                self._results[name_of(summary)] = Result(name_of(summary), run_id, "failed", _GIVEN_UP)

    def _take(self, due: list[Job]) -> bool:
        """Whether anything was due."""
        home, self._held, taken = self._site.home, {}, False
        touches = {task.id: task.touches for task in tasks.load(home)}
        finished = {run.id for run in list_runs(home) if run.finished}
        away = {name_of(run) for run in self._fed() if not run.finished}
        for job in (job for job in due if job.name not in {*away, *self._results}):
            if other := next((name for name in sorted(away) if overlap(job.paths, touches.get(name, ()))), ""):
                self._held[job.name] = f"It has to wait for {other}, which touches the same files."
            elif job.task and job.run:
                self._held[job.name] = f"Run {job.run} has it. `kaizen abort --run {job.run}` frees it."
            elif job.run in finished:
                self._results[job.name], taken = self._land(job), True
            else:
                with self._guarded(job.name, job.run), moving.opened(self._site, job.run or self._start(job)) as run:
                    self._hand_over(run, len(run.state.calls))
                    away, taken = away | {job.name}, True
        return taken

    def _start(self, job: Job) -> str:
        assert job.task
        with start_task(self._site, job.task) as run:
            return run.id

    def _land(self, job: Job) -> Result:
        result = Worker(self._site, compiled(self._site.home.root), "", chosen=False).do(job)
        return result._replace(calls=next((self._result(run).calls for run in self._fed() if run.id == job.run), ()))

    def _hand_over(self, run: Run, calls: int) -> None:
        self._calls.setdefault(run.id, calls)
        if not link_of(run).commit:  # its worktree may have been made without the set-up
            relink(run, unready=True)
        moving.again(run, self._agent)
        moving.push_changes(run, self._remote)
        relink(run, temporal=self._server.address)
        self._server.tell(run)

    @contextmanager
    def _guarded(self, name: str, run_id: str) -> Iterator[None]:
        """One run's trouble stops no other."""
        try:
            yield
        except Busy:
            pass  # a command has it, and the next look will do
        except KaizenError as error:
            self._results[name] = Result(name, run_id, "failed", str(error))

    def _result(self, run: Summary) -> Result:
        calls = run.private.get("calls", [])
        result = Result(name_of(run), run.id, "held", "It is with the workers.", calls[self._calls.get(run.id, 0) :])
        if run.finished:
            done = run.stage == DONE
            return result._replace(fate="done" if done else "failed", reason="" if done else "It was abandoned.")
        if run.awaiting:
            return result._replace(fate="waiting", reason=run.reason)
        return result._replace(fate="paused", reason=pause["reason"]) if (pause := run.part("pause")) else result
