"""The files in `.kaizen/tasks/`, read through a cache that anyone may delete."""

import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from kaizen.artifacts.task import Task
from kaizen.errors import KaizenError
from kaizen.store import cache
from kaizen.store.files import read_text
from kaizen.store.home import Home

FOLDER = ".kaizen/tasks"


class Shelf(NamedTuple):
    tasks: list[Task]  # in order
    broken: dict[str, str]  # the fault of each file that is no task, by its id


def file_of(home: Home, id: str) -> Path:
    return home.root / FOLDER / f"{id}.md"


def number_of(id: str) -> int | None:
    """The number that an id opens with, which is the task's place in the order."""
    head = id.partition("-")[0]
    return int(head) if head.isdecimal() else None


def read(home: Home) -> Shelf:
    rows = cache.derived(home, "tasks", _stamps(home.root / FOLDER), lambda id: _parsed(home, id))
    tasks = [Task(*found) for found in rows.values() if not isinstance(found, str)]
    broken = {id: found for id, found in rows.items() if isinstance(found, str)}
    return Shelf(linked(tasks, list(broken)), broken)


def linked(tasks: list[Task], others: list[str]) -> list[Task]:
    """In order, and each resolved. `others` are the ids of files that are broken."""
    ids = {*(task.id for task in tasks), *others}
    return [task if ids.issuperset(task.after) else resolved(task, ids) for task in sorted(tasks, key=_place)]


def _place(task: Task) -> tuple[bool, int, str]:
    number = number_of(task.id)
    return number is None, number or 0, task.id


def resolved(task: Task, ids: Collection[str]) -> Task:
    """With the whole id wherever its file names a dependency by a unique part."""
    return task._replace(after=[found[0] if len(found := matching(ids, name)) == 1 else name for name in task.after])


def matching(ids: Collection[str], name: str) -> list[str]:
    """A number alone means the task of that number, and never a part of another."""
    name = name.removeprefix(".kaizen/").removeprefix("tasks/").removesuffix(".md")
    if name in ids:
        return [name]
    if name.isdecimal():
        return [id for id in ids if id.partition("-")[0].lstrip("0") == name.lstrip("0")]
    return [id for id in ids if name and name.lower() in id.lower()]


def _stamps(folder: Path) -> dict[str, str]:
    stamps = {}
    with suppress(FileNotFoundError, NotADirectoryError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.endswith(".md") and entry.name[0] != "." and entry.name.lower() != "readme.md":
                stamps[entry.name[:-3]] = cache.stamp(entry.stat(follow_symlinks=False))
    return stamps


def _parsed(home: Home, id: str) -> list[Any] | str:
    from kaizen.artifacts.task_reading import read_task

    path, where = file_of(home, id), f"{FOLDER}/{id}.md"
    if path.is_symlink() or not path.is_file():
        return f"{where}: a task is a plain file, and this is not. Replace it with one."
    try:
        return list(read_task(id, read_text(path), where))
    except KaizenError as error:
        return str(error).replace(str(path), where)
    except OSError as error:
        return f"{where}: {error.strerror}."
