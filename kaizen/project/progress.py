"""How far each task of the work map has come."""

from kaizen.artifacts.task import Task
from kaizen.project import keeper, tasks, tasks_folder
from kaizen.prose import bullets, first
from kaizen.store.home import Home
from kaizen.store.runs import list_runs
from kaizen.store.summary import Summary

STATES = {"active": "Under way", "ready": "Ready", "waiting": "Waiting", "blocked": "Blocked", "done": "Done"}
_ADD = '`kaizen task add "TITLE" --done-when "TEXT"` adds one, and `kaizen shape "IDEA"` drafts a whole project.'
_LISTED = 10


class Progress:
    """The tasks and their runs, read once."""

    def __init__(self, home: Home, runs: list[Summary] | None = None) -> None:
        self.home, self.shelf = home, tasks_folder.read(home)
        self.running = tasks.active_among(list_runs(home) if runs is None else runs)
        self.tasks = self.shelf.tasks
        self.ready = {task.id: task for task in tasks.ready_among(self.tasks, self.running)}

    def state(self, task: Task) -> str:
        if task.id in self.running:
            return "active"
        if task.status != "open":
            return task.status
        return "ready" if task.id in self.ready else "waiting"

    def line(self, task: Task) -> str:
        remarks = {"active": f"run {self.running.get(task.id)}", "waiting": f"after {', '.join(task.after)}"}
        remark = remarks.get(self.state(task), task.reason)
        return f"`{task.id}` {task.title}" + (f" ({remark})" if remark else "")

    def data(self, task: Task) -> dict[str, object]:
        return task._asdict() | {"state": self.state(task), "run": self.running.get(task.id, task.run)}

    def warnings(self) -> list[str]:
        softer = keeper.softened(self.home, self.tasks)
        objections = keeper.objections(self.home, self.tasks, self.running)
        return [*objections, *first(list(self.shelf.broken.values()), _LISTED), *first(softer, _LISTED)]

    def why_none(self) -> str:
        """Why no task is ready."""
        if not (due := [task for task in self.tasks if self.state(task) != "done"]):
            return "Every task is done." if self.tasks else f"There is no task. {_ADD}"
        stuck = [task for task in due if self.state(task) != "waiting"] or due
        reasons = (
            f"{task.id}: {next(tasks.obstacles(self.home, task, self.shelf, self.running))}" for task in stuck[:_LISTED]
        )
        return f"No task is ready.\n{bullets(reasons)}"
