"""`kaizen status`: an inbox."""

import json
import sys
from argparse import Namespace
from pathlib import Path

from kaizen.cli.paint import Painter, one_line
from kaizen.errors import KaizenError
from kaizen.project.backlog import open_entries
from kaizen.prose import ago
from kaizen.store import ledger
from kaizen.store.home import Home, find_root
from kaizen.store.names import SCHEDULE
from kaizen.store.runs import list_runs, run_ids, select
from kaizen.store.summary import Summary

_LATEST = 5
_GROUPS = {
    "waiting": "Waiting on you",
    "unreadable": "Unreadable",
    "in_flight": "In flight",
    "done": "Done",
    "abandoned": "Abandoned",
}
_STYLES = {"waiting": "yellow", "unreadable": "red"}
_MAY_ASK = ("question", "plan", "keep")  # with a text, these may hold questions, and a bare `approve` is refused
_PUBLIC = ("id", "mode", "agent", "track", "stage", "awaiting", "iteration", "updated")


def status(args: Namespace) -> int:
    home = Home(find_root(Path.cwd()))
    runs = [select(home, args.run, none="")] if args.run else list_runs(home)
    backlog = len(open_entries(home, runs))
    hooks = ledger.counts(str(home.root))
    if args.json:
        data = {"root": str(home.root), "runs": [_as_data(home, run) for run in runs], "backlog": backlog}
        print(json.dumps(data | ({"hooks": hooks} if hooks else {})))
        return 0
    paint = Painter(sys.stdout)
    lines = [paint.style("dim", one_line(str(home.root)))]
    for group, members in _grouped(runs).items():
        shown = members
        if group in ("done", "abandoned") and not args.all:
            shown = members[:_LATEST] + [run for run in members[_LATEST:] if run.waits_to_land(home)]
        cut = f" (the latest {len(shown)} of {len(members)}; --all shows them)" if len(shown) < len(members) else ""
        lines += ["", paint.style("bold", _GROUPS[group]) + paint.style("dim", cut)]
        lines += [line for run in shown for line in _lines(home, run, paint)]
    if not runs:
        lines += ["", 'No runs yet. Start one: kaizen "what you want done"']
    hint = paint.style("dim", " (kaizen backlog)") if backlog else ""
    lines += ["", f"Backlog: {backlog} open{hint}"]
    if paused := _paused(home):
        lines.append(one_line(paused))
    if hooks:
        lines.append(one_line(f"Hooks stepped in: {', '.join(f'{count} {rule}' for rule, count in hooks.items())}"))
    print("\n".join(lines))
    return 0


def _paused(home: Home) -> str:
    if not (home.runs / SCHEDULE).exists():
        return ""
    from kaizen.fleet import schedule

    try:
        paces = schedule.paces(home)
    except KaizenError as error:  # which must not hide the runs
        return str(error)
    return schedule.why_paused(paces, paces).replace("`", "")


def _group(run: Summary) -> str:
    return run.condition if run.condition in _GROUPS else "in_flight"


def _grouped(runs: list[Summary]) -> dict[str, list[Summary]]:
    groups: dict[str, list[Summary]] = {group: [] for group in _GROUPS}
    for run in runs:
        groups[_group(run)].append(run)
    return {group: members for group, members in groups.items() if members}


def _verbs(home: Home, run: Summary) -> dict[str, str]:
    """The commands that apply, the safest first, and what each does."""
    if run.awaiting:
        may_ask = run.part("stop").get("kind") in _MAY_ASK and run.part("stop").get("text")
        return {"run": "shows it"} if may_ask else {"run": "shows it", "approve": "says yes"}
    if run.waits_to_land(home):
        return {"land": "brings the work onto its base"}
    if run.finished or run.condition == "running":
        return {}
    return {"next": "prints the brief"} if run.header.get("agent") == "self" else {"run": "carries on"}


def command(home: Home, run: Summary) -> str | None:
    return next((_typed(verb, run.id) for verb in _verbs(home, run)), None)


def _typed(verb: str, name: str) -> str:
    if not name.replace("-", "").isalnum():
        import shlex

        name = shlex.quote(name)
    return f"kaizen {verb} --run {name}"


def _lines(home: Home, run: Summary, paint: Painter) -> list[str]:
    room, age = paint.width - 4, ago(run.updated)
    name = _cut(one_line(run.id), room - len(age))
    lines = [f"  {name}  {paint.style('dim', age.rjust(room - len(name)))}"]
    if run.standing != run.stage:
        lines.append("    " + paint.style(_STYLES.get(_group(run), ""), _cut(one_line(run.standing), room)))
    for verb, effect in _verbs(home, run).items():
        typed = one_line(_typed(verb, _unique_part(home, run.id, room - len("kaizen approve --run "))))
        remark = " " * (len("approve") - len(verb)) + f"  # {effect}"  # in one column
        fits = paint.terminal and len(typed + remark) <= room
        lines.append("    " + paint.style("cyan", typed) + paint.style("dim", remark if fits else ""))
    return lines


def _unique_part(home: Home, run_id: str, room: int) -> str:
    """The id, or where that is too long, an end of it that `--run` takes for this run alone."""
    if len(run_id) > room > 0:
        for part in (run_id[:room].rstrip("-"), run_id[-room:].lstrip("-")):
            if sum(part.lower() in other.lower() for other in run_ids(home)) == 1:
                return part
    return run_id


def _cut(text: str, room: int) -> str:
    return text if len(text) <= room else text[: room - 3] + "..."


def _as_data(home: Home, run: Summary) -> dict[str, object]:
    public = {key: run.header.get(key) for key in _PUBLIC}
    return public | {"id": run.id, "group": _group(run), "standing": run.standing, "command": command(home, run)}
