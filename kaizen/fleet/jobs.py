"""One job of `kaizen work`, from its claim to its landing. It has a process to itself."""

from contextlib import AbstractContextManager, closing
from dataclasses import dataclass, replace

from kaizen.driver.agents import SELF
from kaizen.driver.loop import HELD, Outcome
from kaizen.engine import verbs
from kaizen.engine.decision import Choice, Decision
from kaizen.engine.opening import open_run
from kaizen.engine.run import Run, Site
from kaizen.engine.state import Pause
from kaizen.engine.workflow import DONE, Workflow
from kaizen.engine.worktree import Unready
from kaizen.errors import KaizenError
from kaizen.fleet import landing, schedule
from kaizen.fleet.carrying import carry, notify, reason_of, start_task
from kaizen.fleet.claims import Claim
from kaizen.fleet.digest import Result
from kaizen.fleet.survey import Job, unfit
from kaizen.project import lanes, tasks, worktrees
from kaizen.store.locks import Busy


@dataclass(frozen=True)
class Worker:
    site: Site
    workflow: Workflow
    agent: str  # it also takes over from a `self` whose claim has expired
    chosen: bool  # with `--agent`, so that it takes over every run

    def do(self, job: Job) -> Result:
        site = replace(self.site, listener=lambda event: self.site.listener({**event, "job": job.name}))
        try:
            with closing(Claim(site.home, job.name)) as claim:
                if taken := claim.take(job.paths) or _no_longer_ready(site, job):
                    return Result(job.name, job.run, "held", taken)
                with self._open(site, job) as run:
                    return self._carry(run, job, claim)
        except Busy as error:
            return Result(job.name, job.run, "held", str(error))
        except (KaizenError, OSError) as error:
            return _failed(job, job.run, error)

    def _open(self, site: Site, job: Job) -> AbstractContextManager[Run]:
        if not job.task:
            return open_run(site, job.run)
        if job.run:
            with open_run(site, job.run, abandoning=True) as stale:
                verbs.decide(stale, Choice("kill", "kaizen work", "its claim on the task expired (work.claim_minutes)"))
        return start_task(site, job.task, self.agent if self.chosen else None, self.workflow)

    def _carry(self, run: Run, job: Job, claim: Claim) -> Result:
        def hold(run: Run) -> str:
            paths = [*job.paths, *run.state.writable, *(run.unit.files if run.unit else ())]
            reached = [run.state.lane, *lanes.load(run.home).reached_by(paths)]
            return schedule.why_paused(schedule.paces(run.home), reached) or claim.take(paths)

        earlier = len(run.state.calls)
        try:
            outcome = carry(run, self.agent if self.chosen or run.header.agent == SELF else None, hold)
            result = _land(run, job) if run.state.step == DONE else _stopped(run, job, outcome)
        except (KaizenError, OSError) as error:
            notify(run, "failed", str(error))
            result = _failed(job, run.id, error)
        return result._replace(calls=run.calls[earlier:])


def _no_longer_ready(site: Site, job: Job) -> str:
    """Someone else may have got to it between the survey and the claim."""
    gone = job.task and not job.run and job.name not in {task.id for task in tasks.ready(site.home)}
    return "It was taken meanwhile." if gone else ""


def _land(run: Run, job: Job) -> Result:
    work = run.config.work
    if run.task_id and (reason := unfit(tasks.find(run.home, run.task_id), run.id)):
        notify(run, "task", reason)
        return Result(job.name, run.id, "failed", reason)
    if not work.land:
        return Result(job.name, run.id, "done")
    if worktrees.remains(run.home, run.header.model_dump()):  # or someone else has just landed it
        landing.land(run)
    if work.push:
        landing.push(run)
    return Result(job.name, run.id, "landed", "landed and pushed" if work.push else "")


def _stopped(run: Run, job: Job, outcome: Outcome) -> Result:
    result = Result(job.name, run.id, "paused", reason_of(outcome) or "It was abandoned.")
    match outcome:
        case Decision():
            return result._replace(fate="waiting")
        case Pause(kind="limit" | "login" as kind):
            return result._replace(halts=kind)
        case Pause(kind=kind) if kind == HELD:
            return result._replace(fate="held")
    return result


def _failed(job: Job, run_id: str, error: Exception) -> Result:
    return Result(job.name, run_id, "failed", str(error), halts="set-up" if isinstance(error, Unready) else "")
