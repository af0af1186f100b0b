"""The work map's tasks: which are ready, what keeps one from starting, and every change to one."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence

from kaizen.artifacts.lines import one_line
from kaizen.artifacts.task import Task as Task
from kaizen.artifacts.task import contract, with_status, write_task
from kaizen.errors import KaizenError
from kaizen.project import backlog, keeper, tasks_folder, workmap
from kaizen.project.tasks_folder import FOLDER, file_of, matching, number_of
from kaizen.prose import which_one
from kaizen.store.files import read_exact, write_atomic
from kaizen.store.home import Home
from kaizen.store.runs import list_runs, run_ids
from kaizen.store.summary import Summary, summarise

_MARK = 4
_LETTERS = "bcdfghjkmnpqrstvwxz"  # they spell no word, so a word of a title still names one task


def load(home: Home) -> list[Task]:
    """In order. `broken` names the files that are left out."""
    return tasks_folder.read(home).tasks


def broken(home: Home) -> list[str]:
    return list(tasks_folder.read(home).broken.values())


def active(home: Home) -> dict[str, str]:
    return active_among(list_runs(home))


def active_among(runs: Iterable[Summary]) -> dict[str, str]:
    """The id of the unfinished run of each task that has one."""
    return {task: run.id for run in runs if not run.finished and isinstance(task := run.header.get("task_id"), str)}


def ready(home: Home) -> list[Task]:
    tasks = load(home)
    return ready_among(tasks, active(home)) if tasks else []


def ready_among(tasks: list[Task], running: dict[str, str]) -> list[Task]:
    done = _done(tasks, running)
    return [task for task in tasks if task.status == "open" and task.id not in running and done.issuperset(task.after)]


def _done(tasks: list[Task], running: dict[str, str]) -> set[str]:
    """While its run goes on, a task is not done, whatever has been written in its file."""
    return {task.id for task in tasks if task.status == "done" and task.id not in running}


def find(home: Home, name: str) -> Task:
    """By its number, or a unique part of its id."""
    shelf = tasks_folder.read(home)
    tasks = {task.id: task for task in shelf.tasks}
    found = matching([*tasks, *shelf.broken], name)
    if not found:
        raise KaizenError(f"No task has {name!r} in its id. `kaizen task list` lists them.")
    if len(found) > 1:
        raise KaizenError(which_one("tasks", [f"`{id}`" for id in found]))
    if found[0] in shelf.broken:
        raise KaizenError(shelf.broken[found[0]])
    return tasks[found[0]]


def request_for(home: Home, task: Task) -> str:
    whole = f" `{workmap.PROJECT}` describes the whole." if workmap.shaped(home) else ""
    again = f" It was reopened: {task.reason}" if task.reason and task.status == "open" else ""
    origin = f"This is the task `{task.id}` of the work map.{whole}{again}"
    return "\n\n".join([task.title, *contract(task), origin]) + "\n"


# Starting


def refuse_to_start(home: Home, task: Task, worktree: bool = False) -> None:
    from kaizen.project import worktrees

    shelf, running = tasks_folder.read(home), active(home)
    earlier = filter(None, (summarise(home, each.run) for each in shelf.tasks if each.id in task.after and each.run))
    # Uncommitted work is there for a run in this folder, and not for one in a worktree.
    missing = worktrees.missing_work(home, (run for run in earlier if worktree or worktrees.has(run.header)))
    if found := [*obstacles(home, task, shelf, running), *missing, *keeper.objections(home, shelf.tasks, running)]:
        raise KaizenError("\n".join([f"Task {task.id} cannot start:", *(f"- {each}" for each in found)]))


def obstacles(home: Home, task: Task, shelf: tasks_folder.Shelf, running: dict[str, str]) -> Iterator[str]:
    tasks = {each.id: each for each in shelf.tasks}
    now = tasks.get(task.id, task)
    if run := running.get(task.id):
        yield f"Its run {run} is under way. `kaizen run --run {run}` carries on; `kaizen abort --run {run}` ends it."
    elif now.status != "open":
        why = f" ({now.reason})" if now.reason else ""
        yield f'It is {now.status}{why}. To take it up again: `kaizen task reopen {task.id} "REASON"`'
    if loop := cycle(tasks, task.id):
        yield f"Its dependencies form a cycle: {' -> '.join(loop)}. Take one out of its `## After` in `{FOLDER}/`."
    done = _done(shelf.tasks, running)
    for name in task.after:
        if name in shelf.broken:
            yield f"It comes after {name}, whose file is broken. {shelf.broken[name]}"
        elif name not in tasks:
            yield f"It comes after {name}, which names no one task. Mend `## After` in `{FOLDER}/{task.id}.md`."
        elif name not in done and not loop:
            yield f"It comes after {name}, which is {'under way' if name in running else tasks[name].status}."
    yield from missing_reads(home, task)


def missing_reads(home: Home, task: Task) -> Iterator[str]:
    """The only obstacle that a ready task can have."""
    for path in task.reads:
        if not workmap.locate(home, path):
            yield f"It reads `{path}`, which is no file in the project. Add it, or mend `{FOLDER}/{task.id}.md`."


def cycle(tasks: dict[str, Task], *starts: str) -> list[str]:
    """One that these tasks are in or wait for, with its first task again at its end. A done task waits for nothing."""
    from graphlib import CycleError, TopologicalSorter

    graph: dict[str, Sequence[str]] = {}
    due = list(starts)
    while due:
        if (id := due.pop()) in tasks and id not in graph and tasks[id].status != "done":
            graph[id] = tasks[id].after
            due += graph[id]
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return list(reversed(error.args[1]))
    return []


# Changes


def add(home: Home, draft: Task) -> Task:
    """Gives the draft its id, and the last place in the order."""
    from kaizen.artifacts.request import slug
    from kaizen.artifacts.task_reading import read_task

    if not draft.title.strip():
        raise KaizenError('A task needs a title: kaizen task add "TITLE" --done-when "TEXT"')
    if not any(map(str.strip, draft.done_when)):
        raise KaizenError('Say how anyone can tell that it is done: kaizen task add "TITLE" --done-when "TEXT"')
    shelf = tasks_folder.read(home)
    number = max((number_of(id) or 0 for id in [*(task.id for task in shelf.tasks), *shelf.broken]), default=0) + 1
    id = marked(f"{number:03}-{slug(draft.title)}", os.urandom(_MARK))
    after = [find(home, name).id for name in draft.after]
    text = write_task(draft._replace(outcome=one_line(draft.outcome), after=after))
    task = read_task(id, text, "The new task")
    write_atomic(file_of(home, id), text)
    return task


def from_backlog(home: Home, draft: Task, name: str, run: str | None) -> Task:
    """The item's words stand in for the title and the criterion, where the draft has none."""
    from kaizen.artifacts.request import title

    entry = backlog.find(home, name, run)
    for other in load(home):
        if other.status != "done" and entry in _items_of(home, other):
            raise KaizenError(f"Task {other.id} has taken that item up already: kaizen task show {other.id}")
    words = re.sub(r"^\d+\. ", "", entry.item.text)  # a finding's number means nothing outside its run
    return draft._replace(
        title=draft.title or title(words),
        done_when=draft.done_when or [f"This is dealt with: {words}"],
        item=f"{entry.name} {entry.item.text}",
    )


def _items_of(home: Home, task: Task) -> list[backlog.Entry]:
    """Found by its words: when its run is pruned the item moves, and in another clone its name may be another's."""
    if not (found := re.fullmatch(r"([^/#]++)#\d++ (.+)", task.item)):
        return []
    sources = [found[1], backlog.ORPHANS] if found[1] in run_ids(home) else [backlog.ORPHANS]
    return [entry for source in sources for entry in backlog.open_in(home, source) if entry.item.text == found[2]]


def close_item(home: Home, task: Task) -> None:
    for entry in _items_of(home, task)[:1]:
        backlog.close(home, entry, "done", f"by task {task.id}")


def marked(name: str, noise: bytes) -> str:
    """An id. Its end keeps two branches that choose the same name from writing the same file."""
    return f"{name}-{''.join(_LETTERS[byte % len(_LETTERS)] for byte in noise[:_MARK])}"


def block(home: Home, task: Task, reason: str) -> None:
    _refuse_unreasoned(task, "block", reason)
    if task.status == "done":
        raise KaizenError(f'Task {task.id} is done. If it is not after all: kaizen task reopen {task.id} "REASON"')
    if run := active(home).get(task.id):
        raise KaizenError(f"Task {task.id} has a run under way. End that first: kaizen abort --run {run}")
    set_status(home, task.id, "blocked", reason)


def reopen(home: Home, task: Task, reason: str) -> None:
    _refuse_unreasoned(task, "reopen", reason)
    if task.status == "open":
        raise KaizenError(f"Task {task.id} is open already. To start it: kaizen task start {task.id}")
    set_status(home, task.id, "open", reason)


def _refuse_unreasoned(task: Task, verb: str, reason: str) -> None:
    if not reason.strip():
        raise KaizenError(f'Say why, for whoever comes to it next: kaizen task {verb} {task.id} "REASON"')


def set_status(home: Home, id: str, status: str, reason: str = "", run: str = "") -> None:
    from kaizen.store.locks import shared_lock

    path = file_of(home, id)
    with shared_lock(home):
        if not path.is_file():
            raise KaizenError(f"{FOLDER}/{id}.md is gone. `kaizen task list` lists the tasks.")
        write_atomic(path, with_status(read_exact(path), status, reason, run))
