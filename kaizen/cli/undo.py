"""`kaizen undo`."""

from argparse import Namespace

from kaizen.cli import output
from kaizen.cli.session import Session
from kaizen.driver.caller import who
from kaizen.engine import changes, undoing
from kaizen.prose import bullets, fenced, listed, paragraphs
from kaizen.store.summary import Summary

_SHOWN_BYTES = 20_000


def undo(args: Namespace) -> int:
    session = Session(args)
    if args.redo:
        run_id = session.select(lambda run: run.undone, none="No undo can be taken back.")
    else:
        run_id = session.select(_has_edits, none="No run has edits to undo. `kaizen undo --redo` takes an undo back.")
    with session.hold(run_id) as run:
        made = (undoing.redo if args.redo else undoing.undo)(run, who())
        patch = changes.patch(run, made, made.paths, _SHOWN_BYTES)
    reverse = "undo" if args.redo else "undo --redo"
    back = [f"`kaizen {reverse} --run {run.id}` reverses this"]
    if run.state.committed and not args.redo:
        back.append("The run's commits stay in the history: commit these files to take its work out there too")
    if not (run.ending or args.redo):
        back.append(f"`kaizen abort --run {run.id}` abandons the run, which is still open")
    done = f"{'Put back' if args.redo else 'Undone'}: {listed(made.paths) or 'no file still had its edits'}"
    output.result(
        args.json, {"run": run.id, "paths": made.paths}, paragraphs(fenced(patch, "diff"), done, bullets(back))
    )
    return output.OK


def _has_edits(run: Summary) -> bool:
    """What a run only found, such as the work that it reviewed, is not its own to undo."""
    record = run.private
    made = any(edit.get("paths") and not edit.get("found") for edit in record.get("edits") or [])
    return not run.undone and bool(made or record.get("writing"))
