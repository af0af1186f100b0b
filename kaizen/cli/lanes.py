"""`kaizen lane`."""

from argparse import Namespace
from pathlib import Path

from kaizen.cli import output
from kaizen.cli.arguments import UsageError
from kaizen.fleet import schedule, trespass
from kaizen.project import lanes, tasks
from kaizen.prose import bullets, listed, paragraphs, section
from kaizen.store.home import Home, find_root
from kaizen.store.runs import list_runs


def lane(args: Namespace) -> int:
    if (args.action == "check") != bool(args.range):
        raise UsageError("Type `kaizen lane list`, or `kaizen lane check RANGE` with commits such as main..HEAD.")
    return (_check if args.range else _list)(Home(find_root(Path.cwd())), args)


def _list(home: Home, args: Namespace) -> int:
    every = lanes.load(home)
    undone = [(task.id, every.lane_of(task.touches)) for task in tasks.load(home) if task.status != "done"]
    rows, parts = [], []
    for each in schedule.overview(home, list_runs(home)):
        if every.known(args.lane) in ("", each.name):
            ids = [id for id, lane in undone if lane == each.name]
            rows.append(each._asdict() | {"tasks": ids, "runs": [run.id for run in each.runs]})
            lines = [f"Owns {listed(each.owns)}", f"Tasks: {listed(ids) or 'none'}"]
            lines += [f"Run {run.id}: {run.standing}" for run in each.runs]
            parts.append(section(f"{each.name}: {each.state}", bullets(lines)))
    strays = listed([id for id, lane in undone if not lane])
    text = paragraphs(*parts, section("Shared", listed(every.shared)), section("Tasks in no lane", strays))
    output.result(args.json, {"lanes": rows, "shared": every.shared}, text if rows else lanes.NONE)
    return output.OK


def _check(home: Home, args: Namespace) -> int:
    commits, owned = trespass.commits(home, args.range, args.lane), lanes.load(home).owned
    faults = [commit for commit in commits if commit.outside]
    lines = [
        f"{commit.id[:10]} {commit.subject}\n{listed(commit.outside)}: outside the lane {commit.lane}"
        + ("" if commit.lane in owned else f", which is not in `{lanes.FILE}`")
        for commit in faults
    ]
    tally = f"Commits with a `{lanes.TRAILER}` trailer: {len(commits)}. Outside their lane: {len(faults)}."
    data = {"checked": len(commits), "faults": [commit._asdict() for commit in faults]}
    output.result(args.json, data, paragraphs(bullets(lines), tally))
    return output.REFUSED if faults else output.OK
