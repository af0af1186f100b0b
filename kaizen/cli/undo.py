"""`kaizen undo`."""

from argparse import Namespace

from kaizen.cli import output
from kaizen.cli.caller import who
from kaizen.cli.session import Session
from kaizen.engine import changes, undoing
from kaizen.engine.prose import bullets, fenced, paragraphs
from kaizen.store.runs import Summary

_SHOWN_BYTES = 20_000


def undo(args: Namespace) -> int:
    def applies(run: Summary) -> bool:
        undone = bool(run.part("undone").get("after"))
        return undone if args.redo else not undone and bool(run.private.get("edits") or run.private.get("writing"))

    session = Session(args)
    none = (
        "No undo can be taken back."
        if args.redo
        else "No run has edits to undo. `kaizen undo --redo` takes an undo back."
    )
    with session.hold(session.select(applies, none=none)) as run:
        made = (undoing.redo if args.redo else undoing.undo)(run, who())
        patch = changes.patch(run, made, made.paths, _SHOWN_BYTES)
    reverse = "undo" if args.redo else "undo --redo"
    back = [f"`kaizen {reverse} --run {run.id}` reverses this"]
    if not (run.ending or args.redo):
        back.append(f"`kaizen abort --run {run.id}` abandons the run, which is still open")
    done = f"{'Put back' if args.redo else 'Undone'}: {changes.listed(made.paths) or 'no file still had its edits'}"
    output.result(
        args.json, {"run": run.id, "paths": made.paths}, paragraphs(fenced(patch, "diff"), done, bullets(back))
    )
    return output.OK
