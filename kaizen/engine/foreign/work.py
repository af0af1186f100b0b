"""What another tool built, worked out from its reports and from the tree."""

from kaizen.artifacts.report import read_report
from kaizen.engine import changes
from kaizen.engine.run import Run
from kaizen.engine.state import Edit
from kaizen.engine.steps import answers
from kaizen.evidence import repository
from kaizen.store.names import REQUEST


def new_reports(run: Run) -> list[str]:
    """The reports that were written after the last one that kaizen took in, oldest first."""
    names = [
        step.artifact_in(round_)
        for round_ in range(run.round + 1)
        for step in run.workflow.agent_steps(in_round=round_ > 0).values()
        if step.answer == "report"
    ]
    taken = names.index(run.state.report) + 1 if run.state.report in names else 0
    return [name for name in names[taken:] if run.folder.read(name).strip()]


def reported_paths(run: Run) -> list[str]:
    return [path for name in new_reports(run) for path in read_report(run.folder.read(name)).changed]


def take_in_work(run: Run) -> None:
    state, reports, named = run.state, new_reports(run), reported_paths(run)
    if not state.diff:
        _take_in_unseen(run, named)
    elif reports:
        edit = changes.attribute(run, state.diff.after, run.snapshot(), named)
        if edit.paths or edit.others:
            changes.add_edit(run, edit)
    for name in reports:
        answers.enter_report(run, name, read_report(run.folder.read(name)))
    if reports:
        state.results, state.settled, state.feedback = {}, "", []


def _take_in_unseen(run: Run, named: list[str]) -> None:
    edit = _uncommitted(run) if run.header.mode == "review-only" else _inferred(run, named)
    if edit.paths:
        edit.found = True
        changes.add_edit(run, edit)
    if edit.paths or named:
        run.note(
            "Another tool began this work, so the runner has no snapshot and no results from before it. The diff is "
            "inferred and may hold other work, and `kaizen undo` leaves that part alone."
        )


def _uncommitted(run: Run) -> Edit:
    """With no commit to compare, that would be every file, and the request says better what was meant."""
    before, after = run.snapshots.of_commit("HEAD"), run.snapshot()
    paths = [] if before == run.snapshots.empty() else sorted(run.changed(before, after))
    return Edit(before=before, after=after, paths=paths)


def _inferred(run: Run, named: list[str]) -> Edit:
    """The change to the paths of the manifest and the reports, since the commit from which the run began."""
    edit = _since(run, _first_commit(run), named)
    if named and not edit.paths:  # committed, and the dates do not show it
        edit = _since(run, repository.commit_before_change(run.home.tree, named), named)
    uncommitted = edit.before == run.snapshots.of_commit("HEAD")
    whole = edit.before == run.snapshots.empty()
    if whole and not new_reports(run):  # every file looks new, and nothing says that one was touched
        edit.paths = []
    if whole or not (uncommitted and named):
        edit.others = []
    return edit


def _first_commit(run: Run) -> str:
    tree, request = run.home.tree, run.folder.path / REQUEST
    if recorded := repository.commit_id(tree, str(getattr(run.header, "base_sha", ""))):
        return recorded
    return (request.exists() and repository.commit_at(tree, request.stat().st_mtime)) or "HEAD"


def _since(run: Run, commit: str, named: list[str]) -> Edit:
    """A file that was only to be read is left out: where git ignores it, it would look new."""
    edit = changes.attribute(run, run.snapshots.of_commit(commit), run.snapshot(), named)
    edit.others = sorted(set(edit.others) - changes.only_read(run, edit.others))
    return edit
