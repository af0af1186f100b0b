"""A run that does a task of the work map: its gate holds the criteria, and its end settles the task."""

from kaizen.artifacts.criteria import holder, with_criteria
from kaizen.artifacts.task import Task
from kaizen.engine.run import Run
from kaizen.errors import KaizenError
from kaizen.project import keeper, tasks
from kaizen.store.locks import shared_lock
from kaizen.store.names import PLAN


def attach(run: Run, task: Task) -> None:
    """Right after `start_run`. The criteria are copied, so that a later edit of the task cannot soften this run."""
    with shared_lock(run.home):  # the saved state is what claims the task
        if other := tasks.active(run.home).get(task.id):
            raise KaizenError(f"Task {task.id} was just taken by run {other}. `kaizen task next` names another.")
        run.header = run.header.model_copy(update={"task_id": task.id})
        run.state.criteria, run.state.reads = list(task.done_when), list(task.reads)
        run.state.softened = keeper.softened(run.home, [task], only=task.id)
        for line in run.state.softened:
            run.note(line)
        if not run.workflow.answering("plan"):
            complete_gate(run)
        run.record("attached", task=task.id)
        run.save()


def complete_gate(run: Run) -> list[str]:
    """Returns the criteria that had to be added."""
    plan, added = with_criteria(run.folder.read(PLAN), run.state.criteria)
    if added:
        run.folder.write(PLAN, plan)
    return added


def guard_gate(run: Run) -> None:
    """Puts back what an edit by hand has taken out of the gate, and says so."""
    unwritten = run.workflow.answering("plan") and not run.folder.read(PLAN).strip()
    if unwritten or not (added := complete_gate(run)):
        return
    told = f"An edit took the task's criteria out of the gate, and they were put back: {'; '.join(added)}"
    run.note(told)
    if run.state.stop and run.state.stop.kind == "plan":
        run.state.insist = f"{told}\nTo change one, `kaizen abort`, edit the task, and start it again."
        run.stop("plan", run.state.stop.reason)


def settle(run: Run, undoing: bool = False) -> None:
    """For a run that is done, or is undone or redone. What goes wrong here is told, and stops nothing."""
    try:
        task = tasks.find(run.home, run.task_id)
        if undoing and task.run != run.id:  # a later run has done it again
            return
        status, reason = _outcome(run, task)
        tasks.set_status(run.home, task.id, status, reason, run.id)
        run.state.notes = [note for note in run.state.notes if not note.startswith(f"Task {task.id} is ")]
        run.note(f"Task {task.id} is {status}. {reason}".strip())
        if status == "done":
            tasks.close_item(run.home, task)
        elif status == "blocked":
            run.note(f'To take it up again: `kaizen task reopen {task.id} "REASON"`')
    except (KaizenError, OSError) as error:
        run.note(f"The work map could not be brought up to date for task {run.task_id}: {error}")


def _outcome(run: Run, task: Task) -> tuple[str, str]:
    """A waiver lets the run end. It does not make a criterion true, so no other task may build on it."""
    state = run.state
    if state.undone:
        return "open", f"The work of run {run.id} was undone."
    failed = {line.id for line in state.gate if line.result == "FAIL"}
    failed |= {entry.gate for entry in state.findings if entry.gate and entry.status in ("open", "backlog")}
    proven = {line.id for line in state.gate if line.result == "PASS"} - {line.id for line in state.unverified}
    ids = {
        text: item.id if (item := holder(run.plan.gate, text)) else "" for text in (*state.criteria, *task.done_when)
    }
    if unmet := [text for text, id in ids.items() if id in failed]:
        return "blocked", f"Its run ended without meeting: {'; '.join(unmet)}"
    if late := [text for text, id in ids.items() if not id]:
        return "blocked", f"Its run's gate never held: {'; '.join(late)}"
    unproven = [text for text, id in ids.items() if id not in proven]
    return "done", f"Nobody could verify: {'; '.join(unproven)}" if unproven else ""
