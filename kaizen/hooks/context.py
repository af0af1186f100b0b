"""What a conversation is told about the runs when it starts, and when it has been compacted."""

import shlex

from kaizen.hooks.project import Project
from kaizen.hooks.verdict import printable
from kaizen.store.runs import list_runs
from kaizen.store.summary import Summary, summarise

MAX_RUNS = 3
MAX_LINE = 300


def describe(project: Project, driven: str) -> str:
    """`driven` is the id of the conversation's own run, if it has one."""
    if driven and (own := summarise(project.home(), driven)):
        return f"kaizen: this conversation drives a run. Carry it on, and leave decisions to the person.\n{_line(own)}"
    runs = [run for run in list_runs(project.home()) if not (run.finished or run.damage)]
    if not runs:
        return ""
    lines = ["kaizen: under way in this project. Take a run up only if the person asks.", *map(_line, runs[:MAX_RUNS])]
    if len(runs) > MAX_RUNS:
        lines.append(f"- and {len(runs) - MAX_RUNS} more: `kaizen status`")
    return "\n".join(lines)


def _line(run: Summary) -> str:
    where = f"{run.stage}, awaiting the person ({run.awaiting})" if run.awaiting else run.stage
    return printable(f"- At {where[:60]}. What is due: `kaizen next --run {shlex.quote(run.id)}`"[:MAX_LINE])
