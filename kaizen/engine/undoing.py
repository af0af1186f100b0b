"""Taking a run's edits back out of the working tree, and putting them in again."""

from kaizen.engine import changes
from kaizen.engine.run import Run
from kaizen.engine.state import Edit
from kaizen.errors import KaizenError
from kaizen.evidence import revert
from kaizen.store.locks import refuse_if_claimed


def undo(run: Run, by: str) -> Edit:
    """Returns the change that this made to the tree."""
    state = run.state
    refuse_if_claimed(run.home, run.id)
    changes.capture(run)
    if state.undone and state.undone.after:
        raise KaizenError(f"Run {run.id} is already undone. To put its edits back: kaizen undo --redo --run {run.id}")
    edits = [revert.Edit(edit.before, edit.after, edit.paths) for edit in state.edits if edit.paths and not edit.found]
    if not edits:
        raise KaizenError(f"The runner recorded no edit of run {run.id}, so there is nothing to undo.")
    revert.revert(run.snapshots, edits, dry_run=True)
    # Saved first, so that an undo which is cut short can be finished, and still be taken back.
    state.undone = state.undone or Edit(before=run.snapshot(), after="")
    run.save()
    revert.revert(run.snapshots, edits)
    run.disturb()
    made, own = run.changed(state.undone.before, run.snapshot()), {path for edit in edits for path in edit.paths}
    state.undone.after, state.undone.paths = run.snapshot(), sorted(own.intersection(made))
    run.snapshots.keep([made[path] for path in state.undone.paths])
    _conclude(run, "Edits undone", by, state.undone)
    return state.undone


def redo(run: Run, by: str) -> Edit:
    undone, before = run.state.undone, run.snapshot()
    refuse_if_claimed(run.home, run.id)
    if not (undone and undone.after):
        raise KaizenError(f"Run {run.id} has no finished undo to take back. `kaizen undo --run {run.id}` makes one.")
    revert.revert(run.snapshots, [revert.Edit(undone.before, undone.after, undone.paths)])
    run.disturb()
    run.state.undone = None
    _conclude(run, "Edits put back", by, undone)
    return Edit(before=before, after=run.snapshot(), paths=undone.paths)


def _conclude(run: Run, what: str, by: str, edit: Edit) -> None:
    if run.state.opened and run.state.writing:
        run.state.opened.tree = run.snapshot()  # or the open step would take this for its own work
    run.decided(what, by, "", f"Files: {changes.listed(edit.paths)}")
    run.save()
