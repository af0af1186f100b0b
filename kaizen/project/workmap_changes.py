"""What a proposal would change under `.kaizen/`, and why it may not: for a project's shape, and for lessons."""

import os
import re
from collections.abc import Callable, Iterator
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from kaizen.artifacts.decisions import unknown_superseded, with_decisions
from kaizen.artifacts.proposal import File, Proposal
from kaizen.artifacts.task import Task, write_task
from kaizen.artifacts.task_reading import read_task
from kaizen.errors import KaizenError
from kaizen.project import keeper, lessons, tasks, tasks_folder, triggers, workmap
from kaizen.store.files import read_exact, read_text
from kaizen.store.home import Home

_NAME = r"(?!(?i:readme)\.md)\w[\w.-]{0,89}\.md"


class Change(NamedTuple):
    path: str  # from the project's root
    text: str | None  # None deletes it
    task: Task | None = None


class Changes(NamedTuple):
    files: list[Change]
    problems: list[str]


def of_lessons(home: Home, proposal: Proposal) -> Changes:
    """Additions only. A new lesson with the name of one of the user's own would hide that one."""
    made = Changes([], [])
    taken = {lessons.name_of(file) for _, file, *_ in triggers.files(str(home.root))}
    for name, text in _allowed(home, proposal, rf"lessons/{_NAME}", "`lessons/NAME.md`", made):
        lesson = lessons.name_of(Path(name).name)
        if text is None or lesson in taken:
            made.problems.append(
                f"`{name}`: a retro only adds. Leave that lesson alone, and give a new one a new name."
            )
        else:
            made.problems.extend(lessons.faults(lesson, text))
            made.files.append(Change(f".kaizen/{name}", text))
    return made


def of_project(home: Home, proposal: Proposal) -> Changes:
    made, shelf, running = Changes([], []), tasks_folder.read(home), tasks.active(home)
    places = "`PROJECT.md`, or `NAME.md` in `design/`, `fields/` or `tasks/`"
    for name, text in _allowed(home, proposal, rf"PROJECT\.md|(?:design|fields|tasks)/{_NAME}", places, made):
        try:
            if not name.startswith("tasks/"):
                made.files.append(Change(f".kaizen/{name}", text))
            elif change := _task(Path(name).stem, text, shelf, running):
                made.files.append(change)
        except KaizenError as error:
            made.problems.append(str(error))
    record = read_exact(home.root / workmap.DECISIONS)
    for id in unknown_superseded(record, proposal.decisions):
        made.problems.append(f"A decision supersedes {id}, which `{workmap.DECISIONS}` does not hold.")
    if (longer := with_decisions(record, proposal.decisions)) != record:
        if problem := _beyond_reach(home, Path(workmap.DECISIONS).name):
            made.problems.append(problem)
        made.files.append(Change(workmap.DECISIONS, longer))
    return made


def _allowed(home: Home, proposal: Proposal, pattern: str, places: str, made: Changes) -> Iterator[File]:
    """The files that may be written, and that would differ in more than white space."""
    for file in proposal.files:
        if not re.fullmatch(pattern, file.name):
            made.problems.append(f"`{file.name}` may not be proposed. A file is {places}.")
        elif problem := _beyond_reach(home, file.name):
            made.problems.append(problem)
        elif keeper.solid(file.text or "") != keeper.solid(present(home, f".kaizen/{file.name}")):
            yield file


def _beyond_reach(home: Home, name: str) -> str:
    path = home.shared / name
    plain = os.path.realpath(path) == os.path.join(os.path.realpath(home.shared), name) and not path.is_dir()
    return "" if plain else f"`{name}` is a folder or lies behind a link, and kaizen will not write there."


def present(home: Home, path: str) -> str:
    return read_text(home.root / path) if (home.root / path).is_file() else ""


def _task(name: str, text: str | None, shelf: tasks_folder.Shelf, running: dict[str, str]) -> Change | None:
    """A proposal says what a task is, and never how far it has come."""
    known = {task.id: task for task in shelf.tasks}
    ids = [*known, *shelf.broken]
    id = name if name in ids else next((id for id in ids if id.rpartition("-")[0] == name), "")
    if text is None and not id:
        return None
    old = known.get(id) or Task(id or tasks.marked(name, sha256(str(text).encode(errors="replace")).digest()), "")
    new = read_task(old.id, text, f"`tasks/{name}.md`") if text else None
    if new:
        new = new._replace(status=old.status, reason=old.reason, item=old.item, run=old.run)
        if write_task(tasks_folder.resolved(new, ids)) == write_task(old):
            return None
    if old.status == "done" or old.id in running:
        raise KaizenError(f"Task {old.id} is done or under way, so it stays as it is. Add a task for what remains.")
    return Change(f"{tasks_folder.FOLDER}/{old.id}.md", write_task(new) if new else None, new)


def linked(home: Home, files: list[Change]) -> tuple[list[Change], list[str]]:
    """The changes with whole ids for their dependencies, and the faults of the work map that they would leave."""
    shelf, texts = tasks_folder.read(home), {file.path: file.text for file in files}

    def stays(id: str) -> bool:
        return f"{tasks_folder.FOLDER}/{id}.md" not in texts

    def exists(path: str) -> bool:
        return bool(texts[path] if path in texts else workmap.locate(home, path))

    broken = {id: fault for id, fault in shelf.broken.items() if stays(id)}
    every = [*(task for task in shelf.tasks if stays(task.id)), *(file.task for file in files if file.task)]
    after = tasks_folder.Shelf(tasks_folder.linked(every, list(broken)), broken)
    whole = {task.id: task for task in after.tasks}
    written = [file._replace(text=write_task(whole[file.task.id])) if file.task else file for file in files]
    return written, list(faults(after, exists))


def faults(shelf: tasks_folder.Shelf, exists: Callable[[str], object]) -> Iterator[str]:
    """All that code can tell, so that no Keeper is spent on it."""
    from kaizen.evidence.scope import covers

    by_id = {task.id: task for task in shelf.tasks}
    if not exists(workmap.PROJECT):
        yield f"There is no `{workmap.PROJECT}`."
    if not by_id:
        yield "There is no task."
    yield from shelf.broken.values()
    if loop := tasks.cycle(by_id, *by_id):
        yield f"These tasks form a cycle: {' -> '.join(loop)}."
    due = [task for task in shelf.tasks if task.status != "done"]
    for task in due:
        for name in task.after:
            if name not in by_id and name not in shelf.broken:
                yield f"Task {task.id} comes after {name}, which names no one task."
        for path in task.reads:
            makers = (entry for other in due if other is not task and task.after for entry in other.touches)
            if not (exists(path) or any(covers(entry, path) for entry in makers)):
                yield f"Task {task.id} reads `{path}`, which is no file here, and which no earlier task makes."
