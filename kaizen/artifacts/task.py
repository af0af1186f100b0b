"""A task, and its file as kaizen writes it. Loads nothing heavy, since `task next` imports it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from kaizen.artifacts.lines import one_line, rewritten, with_ends

STATUSES = ("open", "blocked", "done")
FIELD = r"(?i)\s*+(?:[-*+]\s++)?[*_]*+(status|reason|run|item|after)[*_]*+\s?:[*_]*+(.*)"


class Task(NamedTuple):
    id: str
    title: str
    outcome: str = ""
    done_when: Sequence[str] = ()
    boundaries: Sequence[str] = ()
    after: Sequence[str] = ()
    reads: Sequence[str] = ()
    touches: Sequence[str] = ()
    status: str = "open"
    reason: str = ""
    item: str = ""  # the backlog item that it came from: its name, a space, and its words
    run: str = ""  # the run that did it
    notes: str = ""  # whatever else its file says


def write_task(task: Task) -> str:
    fields = _fields(status=task.status, reason=task.reason, run=task.run, item=task.item)
    parts = [f"# {one_line(task.title)}", "\n".join(fields), *contract(task), _listed("After", task.after)]
    return "\n\n".join(filter(None, parts)) + "\n"


def contract(task: Task) -> list[str]:
    """The sections that say what is to be done."""
    sections = [
        f"## Outcome\n{task.outcome}" if task.outcome else "",
        _listed("Done when", task.done_when),
        _listed("Boundaries", task.boundaries),
        _listed("Reads", [_span(path) for path in task.reads]),
        _listed("Touches", [_span(path) for path in task.touches]),
        task.notes,
    ]
    return list(filter(None, sections))


def _listed(title: str, items: Sequence[str]) -> str:
    return "\n".join([f"## {title}", *(f"- {one_line(item)}" for item in items)]) if items else ""


def _span(path: str) -> str:
    return f"`` {path} ``" if "`" in path else f"`{path}`"


def _fields(**values: str) -> list[str]:
    return [f"- {name.title()}: {one_line(value)}" for name, value in values.items() if value.strip()]


def fields_in(lines: list[str]) -> dict[int, tuple[str, str]]:
    """By line: the name and value of each field above the first section."""
    found = {}
    for at, line in enumerate(lines):
        if line.lstrip().startswith("##"):
            break
        if field := re.match(FIELD, line):
            found[at] = field[1].lower(), field[2].strip()
    return found


def with_status(text: str, status: str, reason: str = "", run: str = "") -> str:
    """Changes no other line, so that a person's words stay and git can merge it with their edits."""
    lines = with_ends(text)
    old = [at for at, (name, _) in fields_in(lines).items() if name in ("status", "reason", "run")]
    place = old[0] if old else next((at + 1 for at, line in enumerate(lines) if line.lstrip().startswith("# ")), 0)
    above = rewritten(text, lines[:place], _fields(status=status, reason=reason, run=run))
    return above + "".join(line for at, line in enumerate(lines) if at >= place and at not in old)
