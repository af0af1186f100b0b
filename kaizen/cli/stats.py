"""`kaizen stats`: how the runs have gone, by agent and model."""

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from kaizen.cli import output
from kaizen.cli.paint import one_line
from kaizen.project.stats import Group, groups, records
from kaizen.prose import duration
from kaizen.store.home import Home, find_root

_HEADS = ("agent", "model", "runs", "verified", "first try", "rounds", "false claims", "tokens", "time")
_LEGEND = """\
Agent and model are the builder's. Verified: done, and the runner saw the checks pass.
First try: with no work sent back and no fix round. Rounds: fix rounds in an average run.
Tokens and time: all that was spent, for each verified run."""
_NOTHING = 'No finished run has built anything yet. Start one: `kaizen "what you want done"`'


def stats(args: Namespace) -> int:
    runs = [run for run in records(Home(find_root(Path.cwd()))) if (args.run or "").lower() in run.id.lower()]
    runs = [run for run in runs if args.agent in (None, run.agent)]
    found = groups(runs)
    data = {"groups": [group._asdict() for group in found], "runs": [run._asdict() for run in runs]}
    nothing = "No finished run fits. `kaizen stats` counts them all." if args.run or args.agent else _NOTHING
    output.result(args.json, data, f"{table(_HEADS, [*map(_row, found)])}\n\n{_LEGEND}" if found else nothing)
    return output.OK


def _row(group: Group) -> list[object]:
    first = f"{group.first_try / group.judged:.0%} of {group.judged}" if group.judged else "unknown"
    spent = [amount(group.tokens), _time(group.seconds)] if group.verified else ["-", "-"]
    counts = [group.runs, group.verified, first, f"{group.rounds:.1f}", group.false_claims]
    return [group.agent, group.model or "default", *counts, *spent]


def amount(tokens: float | None) -> str:
    return "unknown" if tokens is None else f"{tokens:,.0f}"


def _time(seconds: float | None) -> str:
    return "unknown" if seconds is None else duration(seconds)


def table(heads: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """Fenced, so that a terminal does not wrap its lines."""
    cells = [[one_line(str(cell)) for cell in row] for row in (heads, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]
    return "\n".join(["```", *lines, "```"])
