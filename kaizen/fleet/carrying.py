"""Carrying one run forward with nobody there. `kaizen work` and the Temporal worker both do it this way."""

from collections.abc import Iterator
from contextlib import contextmanager

from kaizen import process
from kaizen.artifacts.task import Task
from kaizen.driver.agents import DEFAULT, SELF
from kaizen.driver.loop import HELD, Hold, Outcome, drive
from kaizen.engine.briefs import Brief
from kaizen.engine.decision import Decision
from kaizen.engine.opening import start_run
from kaizen.engine.run import Run, Site
from kaizen.engine.state import Pause
from kaizen.engine.tasking import attach
from kaizen.engine.workflow import Workflow
from kaizen.errors import KaizenError
from kaizen.project import lanes, tasks

_NOTIFY_SECONDS = 60
_MAX_REASON = 2000  # characters; the environment has little room


@contextmanager
def start_task(site: Site, task: Task, agent: str | None = None, workflow: Workflow | str = "default") -> Iterator[Run]:
    """A run for the task, in a worktree of its own. It refuses where that would lack the work of an earlier task."""
    home = site.home
    tasks.refuse_to_start(home, task, worktree=True)
    lane = lanes.load(home).lane_of(task.touches)
    with start_run(site, tasks.request_for(home, task), site.config.mode, (), workflow, worktree=True) as run:
        run.state.lane, run.state.agents = lane, {DEFAULT: agent} if agent else {}
        try:
            attach(run, task)
        except KaizenError:
            import shutil

            shutil.rmtree(run.folder.path)  # nothing of it was saved
            raise
        yield run


def carry(run: Run, agent: str | None = None, hold: Hold = lambda _run: "") -> Outcome:
    """Drives the run as far as it goes, and has the person told if it then needs them."""
    outcome = drive(run, lambda _agents: None, agent, hold)
    if isinstance(outcome, Decision) or (isinstance(outcome, Pause) and outcome.kind not in (HELD, "limit")):
        notify(run, outcome.kind, reason_of(outcome))
    elif isinstance(outcome, Brief):
        notify(run, SELF, reason_of(outcome))
    return outcome


def reason_of(outcome: Outcome) -> str:
    match outcome:
        case Decision(title=reason) | Pause(reason=reason):
            return reason
        case Brief(step=step):
            return f"the {step} step is given to `{SELF}`, so only your own agent can take it"
    return ""


def notify(run: Run, kind: str, reason: str) -> None:
    """Once for each kind of need at one point of the run, however often the run is tried again."""
    log = run.folder.log(f"notify-{run.state.turn}-{kind}.log")
    if not (command := run.config.notify) or log.exists():
        return
    env = {"KAIZEN_RUN_ID": run.id, "KAIZEN_REASON": reason[:_MAX_REASON].replace("\0", "")}
    ended = process.run(["sh", "-c", command], cwd=run.home.root, log=log, wall=_NOTIFY_SECONDS, env=env)
    if ended.code or ended.timed_out:
        run.note(f"The `notify` command failed. What it printed is in `{run.home.show(log)}`.")
    else:
        run.record("notified", kind=kind)
    run.save()
