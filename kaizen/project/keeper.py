"""The Keeper's verdict: whether a fresh agent could begin from the files alone, and for which files that holds."""

import json
from collections.abc import Container, Sequence
from typing import NamedTuple

from kaizen.artifacts.task import Task
from kaizen.errors import KaizenError
from kaizen.project import workmap
from kaizen.store.files import read_text, write_atomic
from kaizen.store.home import Home

RECORD = ".kaizen/keeper.json"
PASSED, REVISE, BLOCKED, SKIPPED = "passed", "needs revision", "blocked", "skipped"
MEND = 'Mend the files with `kaizen shape "close the gaps"`, or by hand and then `kaizen keeper`.'
SKIP = 'To go on without it: `kaizen keeper --skip "REASON"`'


class Record(NamedTuple):
    verdict: str
    digest: str
    by: str  # the Keeper's run, or the person who skipped it
    gaps: list[str]  # or the reason for skipping
    criteria: dict[str, list[str]]  # of each task that was still to do


def digest(home: Home, tasks: Sequence[Task]) -> str:
    """Of the names and words of the documents and the tasks. White space and a task's progress do not count."""
    from hashlib import sha256

    parts = [part for name in workmap.documents(home) for part in (name, read_text(home.root / name))]
    for task in tasks:
        lists = (task.done_when, task.boundaries, task.after, task.reads, task.touches)
        parts += [task.id, task.title, task.outcome, task.notes, *map("\1".join, lists)]
    return sha256(solid("\0".join(parts)).encode(errors="replace")).hexdigest()


def solid(text: str) -> str:
    return "".join(text.split())


def last(home: Home) -> Record | None:
    if not (home.root / RECORD).is_file():
        return None
    try:
        found = json.loads(read_text(home.root / RECORD))
    except (ValueError, RecursionError):
        found = None
    match found:
        case {"verdict": str(verdict), "digest": str(of), "by": str(by), "gaps": list(gaps), "criteria": dict(each)}:
            lists = [gaps, *each.values()]
            if all(isinstance(texts, list) and all(isinstance(text, str) for text in texts) for texts in lists):
                return Record(verdict, of, by, gaps, each)
    raise KaizenError(f"{RECORD} is damaged. Restore it from version control, or delete it and run `kaizen keeper`.")


def record(home: Home, tasks: Sequence[Task], verdict: str, by: str, gaps: Sequence[str]) -> None:
    criteria = {task.id: list(task.done_when) for task in tasks if task.status != "done"}
    made = Record(verdict, digest(home, tasks), by, list(gaps), criteria)
    write_atomic(home.root / RECORD, json.dumps(made._asdict(), indent=2, ensure_ascii=False) + "\n")


def objections(home: Home, tasks: Sequence[Task], running: Container[str]) -> list[str]:
    """Why no task may start yet. Once the work has begun on a pass, each run's own gate takes over."""
    if not workmap.shaped(home):
        return []
    if not (found := last(home)):
        return [f"The Keeper has not judged the project yet: `kaizen keeper`. {SKIP}"]
    if found.verdict not in (PASSED, SKIPPED):
        return [f"The Keeper's verdict is {found.verdict}. {' '.join(found.gaps)} {MEND} {SKIP}"]
    begun = any(task.id in found.criteria and (task.run or task.id in running) for task in tasks)
    if found.verdict == SKIPPED or begun or found.digest == digest(home, tasks):
        return []
    return [f"The project's files have changed since the Keeper passed them: `kaizen keeper`. {SKIP}"]


def unchanged(home: Home, tasks: Sequence[Task]) -> Record | None:
    """The verdict on these very files, if there is one. Asking until a Keeper agrees would prove nothing."""
    found = last(home)
    return found if found and found.verdict != SKIPPED and found.digest == digest(home, tasks) else None


def softened(home: Home, tasks: Sequence[Task], only: str = "") -> list[str]:
    """Each criterion that a task had at the verdict and has no longer. Code cannot tell a softer word from a harder."""
    now, found, lines = {task.id: task.done_when for task in tasks}, last(home), []
    for id, criteria in found.criteria.items() if found else ():
        if criteria != now.get(id) and only in ("", id):
            kept = set(map(solid, now.get(id, ())))
            lost = (text for text in criteria if solid(text) not in kept)
            lines += [f"Since the Keeper, task {id} has lost or reworded this criterion: {text}" for text in lost]
    return lines
