"""A run that does a task of the work map."""

from kaizen.artifacts.task import Task
from kaizen.engine.run import Run
from kaizen.errors import KaizenError
from kaizen.project import tasks
from kaizen.store.locks import shared_lock


def attach(run: Run, task: Task) -> None:
    """Right after `start_run`. The criteria are copied, so that a later edit of the task cannot soften this run."""
    with shared_lock(run.home):  # the saved state is what claims the task
        if other := tasks.active(run.home).get(task.id):
            raise KaizenError(f"Task {task.id} was just taken by run {other}. `kaizen task next` names another.")
        run.header = run.header.model_copy(update={"task_id": task.id, "done_when": list(task.done_when)})
        run.record("attached", task=task.id)
        run.save()
