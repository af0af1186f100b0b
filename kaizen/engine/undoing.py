"""Taking a run's edits back out of the working tree, and putting them in again."""

from kaizen.engine import changes
from kaizen.engine.report import report
from kaizen.engine.run import Run
from kaizen.engine.state import Edit
from kaizen.engine.workflow import DONE
from kaizen.errors import KaizenError
from kaizen.evidence import revert
from kaizen.prose import listed
from kaizen.store.locks import refuse_if_claimed
from kaizen.store.names import REPORT


def undo(run: Run, by: str) -> Edit:
    """Returns the change that this made to the tree."""
    state, earlier = run.state, run.state.undone
    refuse_if_claimed(run.home, run.id)
    captured = changes.capture(run)
    if captured and captured.paths:
        earlier = None
    if earlier and earlier.after:
        raise KaizenError(f"Run {run.id} is already undone. To put its edits back: kaizen undo --redo --run {run.id}")
    edits = [revert.Span(edit.before, edit.after, _surely_own(run, edit)) for edit in state.edits if not edit.found]
    own = {path for edit in edits for path in edit.paths}
    if not own:
        raise KaizenError(f"The runner recorded no edit of run {run.id}, so there is nothing to undo.")
    if not (revert.revert(run.snapshots, edits, dry_run=True) or earlier):
        raise KaizenError(f"No file still has the edits of run {run.id}, so there is nothing to undo.")
    # Saved first, so that an undo which is cut short can be finished, and still be taken back.
    state.undone = undone = earlier or Edit(before=run.snapshot(), after="")
    run.save()
    revert.revert(run.snapshots, edits)
    run.disturb()
    made = run.changed(undone.before, run.snapshot())
    undone.after, undone.paths = run.snapshot(), sorted(own.intersection(made))
    run.snapshots.keep([made[path] for path in undone.paths])
    _conclude(run, "Edits undone", by, undone)
    return undone


def _surely_own(run: Run, edit: Edit) -> list[str]:
    """A file that came into view when an ignore rule went only looks new: it may have been there all along."""
    changed = run.changed(edit.before, edit.after)
    if not any(path.rpartition("/")[2] == ".gitignore" for path in changed):
        return edit.paths
    watched = {entry.path for entry in run.plan.manifest}  # snapshots hold these even where they are ignored
    added = [path for path in edit.paths if path in changed and not changed[path].old and path not in watched]
    unseen = run.snapshots.ignored_in(edit.before, added)
    return [path for path in edit.paths if path not in unseen]


def redo(run: Run, by: str) -> Edit:
    undone = run.state.undone
    refuse_if_claimed(run.home, run.id)
    if not (undone and undone.after):
        raise KaizenError(f"Run {run.id} has no finished undo to take back. `kaizen undo --run {run.id}` makes one.")
    changes.capture(run)
    before = run.snapshot()
    revert.revert(run.snapshots, [revert.Span(undone.before, undone.after, undone.paths)])
    run.disturb()
    run.state.undone = None
    _conclude(run, "Edits put back", by, undone)
    return Edit(before=before, after=run.snapshot(), paths=undone.paths)


def _conclude(run: Run, what: str, by: str, edit: Edit) -> None:
    if run.state.opened and run.state.writing:
        run.state.opened.tree = run.snapshot()  # or the open step would take this for its own work
    run.decided(what, by, "", f"Files: {listed(edit.paths)}")
    if run.task_id and run.state.step == DONE:
        from kaizen.engine import tasking

        tasking.settle(run, undoing=True)
    run.folder.write(REPORT, report(run))
    run.save()
