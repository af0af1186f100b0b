"""A task, and its file as kaizen writes it. Loads nothing heavy, since `task next` imports it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from kaizen.artifacts.lines import code_span, one_line, rewritten, with_ends
from kaizen.artifacts.titles import TASK, kind_of

STATUSES = ("open", "blocked", "done")
# `- Status: open` or `**After:** 001`.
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
        _listed("Reads", [code_span(path) for path in task.reads]),
        _listed("Touches", [code_span(path) for path in task.touches]),
        task.notes,
    ]
    return list(filter(None, sections))


def _listed(title: str, items: Sequence[str]) -> str:
    return "\n".join([f"## {title}", *(f"- {one_line(item)}" for item in items)]) if items else ""


def _fields(**values: str) -> list[str]:
    return [f"- {name.title()}: {one_line(value)}" for name, value in values.items() if value.strip()]


def _head(lines: list[str]) -> list[str]:
    """The lines above the first section, whether its title is a heading or a label."""
    below_title = False  # a task may well be called "Dependencies"
    for at, line in enumerate(lines):
        if not line.strip() or re.match(FIELD, line):
            continue
        if line.lstrip().startswith("##") or (below_title and kind_of(line.strip(), TASK)):
            return lines[:at]
        below_title = True
    return lines


def fields_in(lines: list[str]) -> dict[int, tuple[str, str]]:
    """By line: the name and value of each field above the first section."""
    found = enumerate(re.match(FIELD, line) for line in _head(lines))
    return {at: (field[1].lower(), field[2].strip()) for at, field in found if field}


def with_status(text: str, status: str, reason: str = "", run: str = "") -> str:
    """Changes no other line, so that a person's words stay and git can merge it with their edits."""
    lines = with_ends(text)
    old = [at for at, (name, _) in fields_in(lines).items() if name in ("status", "reason", "run")]
    titles = (at for at, line in enumerate(_head(lines)) if re.match(r"\s*+(?:#\s|=++\s*+$)", line))
    place = old[0] if old else next(titles, -1) + 1
    above = rewritten(text, lines[:place], _fields(status=status, reason=reason, run=run))
    return above + "".join(line for at, line in enumerate(lines) if at >= place and at not in old)
