"""`kaizen doctor`."""

from argparse import Namespace
from itertools import groupby
from pathlib import Path

from kaizen.cli import output
from kaizen.install.diagnosis import Line, diagnose
from kaizen.store.home import find_root


def doctor(args: Namespace) -> int:
    root = find_root(Path.cwd())
    lines = diagnose(root)
    count = sum(bool(line.fix) for line in lines)
    areas = groupby(lines, lambda line: line.area)
    parts = ["\n".join([f"## {area.capitalize()}", *map(_shown, group)]) for area, group in areas]
    verdict = {0: "No problem", 1: "1 problem"}.get(count, f"{count} problems")
    data = {
        "root": str(root),
        "ok": not count,
        "problems": [line._asdict() for line in lines if line.fix],
        "notes": [{"area": line.area, "text": line.text} for line in lines if not line.fix],
    }
    output.result(args.json, data, "\n\n".join([*parts, f"{verdict} found in {root}."]))
    return output.REFUSED if count else output.OK


def _shown(line: Line) -> str:
    return f"- FAIL {line.text}\n  **Fix:** {line.fix}" if line.fix else f"- {line.text}"
