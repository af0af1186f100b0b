"""`kaizen land`."""

from argparse import Namespace

from kaizen.cli import output
from kaizen.cli.arguments import UsageError
from kaizen.cli.session import Session
from kaizen.errors import KaizenError
from kaizen.fleet import landing
from kaizen.project import worktrees
from kaizen.prose import bullets, paragraphs, section
from kaizen.store.home import Home
from kaizen.store.runs import list_runs, select
from kaizen.store.summary import Summary

_NONE = "No finished run has a worktree to land. `kaizen status` shows the runs."


def land(args: Namespace) -> int:
    session = Session(args)
    home = Home(session.root)

    def due(run: Summary) -> bool:
        return run.finished and run.stage == "done" and worktrees.remains(home, run.header) and not run.undone

    if args.all and args.run:
        raise UsageError("Give `--all` or `--run`, not both.")
    if not args.all:
        run_id = select(home, args.run, due, none=_NONE).id
        with session.hold(run_id) as run:
            told = landing.land(run)
        output.result(args.json, {"landed": [run_id], "refused": {}}, told)
        return output.OK
    landed, refused, runs = {}, {}, list_runs(home)
    for run_id in [run.id for run in reversed(runs) if due(run)]:
        try:
            with session.hold(run_id) as run:
                landed[run_id] = landing.land(run)
        except KaizenError as error:
            refused[run_id] = str(error)
    text = paragraphs(section("Landed", bullets(landed.values())), section("Not landed", bullets(refused.values())))
    output.result(args.json, {"landed": list(landed), "refused": refused}, text or _NONE)
    return output.REFUSED if refused else output.OK
