"""What the board's forms do. Each hands its work to the engine or to a command, and says where to go next."""

from contextlib import AbstractContextManager

from starlette.datastructures import FormData

from kaizen.artifacts.task import Task
from kaizen.board import launching
from kaizen.board.choosing import choice_from, words
from kaizen.board.visit import Action, Visit
from kaizen.driver.loop import site_at
from kaizen.engine import stops, verbs
from kaizen.engine.decision import Choice
from kaizen.engine.opening import open_run
from kaizen.engine.run import Run
from kaizen.errors import KaizenError
from kaizen.evidence.risk import TRUST
from kaizen.fleet import schedule
from kaizen.project import backlog, lanes, steering, tasks

_STARTS = ("start", "plan", "auto")
_PATIENCE = 1  # seconds; a runner that has just put a decision holds the run a moment longer
_STALE = "Nothing was done: the run or its plan has changed since this page showed it. Reload, and look again."


def _held(visit: Visit, abandoning: bool = False) -> AbstractContextManager[Run]:
    return open_run(site_at(visit.root)[0], visit.run.id, abandoning, _PATIENCE)


def decide(visit: Visit, form: FormData) -> str:
    with _held(visit) as run:
        ticket, stop = words(form, "ticket"), run.state.stop
        if ticket != run.ticket:  # the engine would let an empty one pass
            raise KaizenError(_STALE)
        choice = choice_from(form, stops.KINDS[stop.kind].describe(run, stop) if stop else None, visit.by)
        verbs.decide(run, choice, ticket)
    return visit.url("runs", run.id) if choice.action == "kill" else carry_on(visit, form)


def abandon(visit: Visit, form: FormData) -> str:
    """For a run that awaits no decision, and that may be past understanding."""
    with _held(visit, abandoning=True) as run:
        verbs.decide(run, Choice("kill", visit.by), words(form, "ticket"))
    return visit.url("runs", run.id)


def carry_on(visit: Visit, _form: FormData) -> str:
    launching.carry_on(visit.home, visit.run.id)
    return visit.url("runs", visit.run.id)


def start(visit: Visit, form: FormData) -> str:
    if (command := words(form, "command")) not in _STARTS:
        raise KaizenError(f"A run begins with one of {', '.join(_STARTS)}.")
    how = [f"--{name}={value}" for name in ("workflow", "trust") if (value := words(form, name))]
    if "worktree" in form:
        how.append("--worktree")
    return visit.url("runs", launching.start(visit.home, [command, "-", *how], words(form, "request")))


def steer(visit: Visit, form: FormData) -> str:
    if "withdraw" in form:
        steering.withdraw(visit.home, run=visit.run.id)
    else:
        steering.leave(visit.home, words(form, "text"), visit.by, run=visit.run.id, standing="standing" in form)
    return visit.url("runs", visit.run.id)


def set_trust(visit: Visit, form: FormData) -> str:
    if (level := words(form, "trust")) not in TRUST:
        raise KaizenError(f"A trust level is one of {', '.join(TRUST)}.")
    steering.ask_trust(visit.home, visit.run.id, level, visit.by)
    return visit.url("runs", visit.run.id)


def start_task(visit: Visit, form: FormData) -> str:
    return _start_task(visit, tasks.find(visit.home, words(form, "task")))


def _start_task(visit: Visit, task: Task) -> str:
    named = f"tasks/{task.id}"  # as a path, no id can pass for a flag
    return visit.url("runs", launching.start(visit.home, ["task", "start", named]))


def settle_item(visit: Visit, form: FormData) -> str:
    """An item is taken up as a task, so that the end of its run closes it."""
    home, status = visit.home, words(form, "status")
    entry = backlog.find(home, words(form, "item"), None)
    if status:
        backlog.close(home, entry, status, words(form, "reason"))
        return visit.url("backlog")
    draft = tasks.from_backlog(home, Task("", ""), entry.name, None)
    return _start_task(visit, tasks.add(home, draft))


def pause(visit: Visit, form: FormData) -> str:
    schedule.pause(visit.home, visit.by, lanes.load(visit.home).known(words(form, "lane")))
    return visit.url("lanes")


def resume(visit: Visit, form: FormData) -> str:
    schedule.resume(visit.home, lanes.load(visit.home).known(words(form, "lane")))
    return visit.url("lanes")


ROUTES: dict[str, Action] = {
    "/start": start,
    "/runs/{run}/decide": decide,
    "/runs/{run}/abandon": abandon,
    "/runs/{run}/carry-on": carry_on,
    "/runs/{run}/steer": steer,
    "/runs/{run}/trust": set_trust,
    "/tasks/start": start_task,
    "/backlog/settle": settle_item,
    "/lanes/pause": pause,
    "/lanes/resume": resume,
}
