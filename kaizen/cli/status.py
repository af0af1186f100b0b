"""`kaizen status`: an inbox."""

import json
import sys
import time
from argparse import Namespace
from pathlib import Path
from typing import Any

from kaizen.cli.paint import Painter, safe
from kaizen.project.backlog import open_entries
from kaizen.store.home import Home, find_root
from kaizen.store.runs import Summary, holder, list_runs, select

_LATEST = 5
_GROUPS = {
    "waiting": "Waiting on you",
    "unreadable": "Unreadable",
    "in_flight": "In flight",
    "done": "Done",
    "abandoned": "Abandoned",
}
_STYLES = {"waiting": "yellow", "unreadable": "red"}
_PUBLIC = ("id", "mode", "agent", "track", "stage", "awaiting", "iteration", "updated")


def status(args: Namespace) -> int:
    home = Home(find_root(Path.cwd()))
    runs = [select(home, args.run, none="")] if args.run else list_runs(home)
    backlog = len(open_entries(home, runs))
    if args.json:
        print(json.dumps({"root": str(home.root), "runs": [_as_data(run) for run in runs], "backlog": backlog}))
        return 0
    paint = Painter(sys.stdout)
    lines = [paint.style("dim", safe(str(home.root)))]
    for group, title in _GROUPS.items():
        members = [run for run in runs if _group(run) == group]
        shown = members if args.all or group not in ("done", "abandoned") else members[:_LATEST]
        if members:
            count = (
                f" (the latest {len(shown)} of {len(members)}; --all shows them)" if len(shown) < len(members) else ""
            )
            lines += ["", paint.style("bold", title) + paint.style("dim", count)]
            lines += [line for run in shown for line in _lines(run, group, paint)]
    if not runs:
        lines += ["", 'No runs yet. Start one: kaizen "what you want done"']
    print("\n".join([*lines, "", f"Backlog: {backlog} open" + paint.style("dim", " (kaizen backlog)") * bool(backlog)]))
    return 0


def _group(run: Summary) -> str:
    return "unreadable" if run.damage else run.stage if run.finished else "waiting" if run.awaiting else "in_flight"


def _part(run: Summary, key: str) -> dict[str, Any]:
    found = run.private.get(key)
    return found if isinstance(found, dict) else {}


def standing(run: Summary) -> str:
    """In a few words."""
    if run.damage or run.finished:
        return run.damage or run.stage
    if run.awaiting:
        reason = _part(run, "stop").get("reason")
        return f"{reason} ({run.awaiting})" if reason else f"{run.stage}, awaiting {run.awaiting}"
    where = run.stage + (f", round {run.header['iteration']}" if run.header["iteration"] else "")
    if pid := holder(run.folder):
        return f"{where}: running (process {pid})"
    if pause := _part(run, "pause"):
        return f"{where}: paused. {pause.get('reason')}"
    return f"{where}: with your agent" if run.header.get("agent") == "self" else f"{where}: not running"


def _command(run: Summary) -> str:
    if run.finished or (not run.awaiting and holder(run.folder)):
        return ""
    verb = "next" if run.header.get("agent") == "self" and not run.awaiting else "run"
    return f"kaizen {verb} --run {_quoted(run.id)}"


def _quoted(run_id: str) -> str:
    if run_id.replace("-", "").isalnum():
        return run_id
    import shlex

    return shlex.quote(run_id)


def _lines(run: Summary, group: str, paint: Painter) -> list[str]:
    name, age = safe(run.id), _ago(run.updated)
    head = f"  {name}  {paint.style('dim', age.rjust(76 - len(name)))}"
    if run.finished:
        return [head]
    words = " ".join(safe(standing(run)).split())
    words = words if len(words) <= paint.width - 4 else words[: paint.width - 7] + "..."
    command = safe(_command(run))
    decide = [f"    {paint.style('cyan', command.replace(' run ', ' approve ', 1))}"] * (group == "waiting")
    return [
        head,
        f"    {paint.style(_STYLES.get(group, ''), words)}",
        *[f"    {paint.style('cyan', command)}"] * bool(command),
        *decide,
    ]


def _ago(moment: float) -> str:
    seconds = time.time() - moment
    for unit, size in (("d", 86400), ("h", 3600), ("min", 60)):
        if seconds >= size:
            return f"{seconds // size:.0f} {unit} ago"
    return "just now"


def _as_data(run: Summary) -> dict[str, object]:
    public = {key: run.header.get(key) for key in _PUBLIC}
    return public | {"id": run.id, "group": _group(run), "standing": standing(run), "command": _command(run) or None}
