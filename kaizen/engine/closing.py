"""The end of a run: the last capture for the backlog, the commit where one is wanted, and pruning."""

import re

from kaizen.engine import changes, findings
from kaizen.engine.run import Run
from kaizen.engine.workflow import DONE
from kaizen.errors import KaizenError
from kaizen.evidence import repository
from kaizen.project.pruning import prune
from kaizen.store.header import now
from kaizen.store.runs import ACCEPTED, DECISIONS

_SUBJECT = 72


def accept(run: Run, how: str) -> None:
    """Without this exact line, the original tool's board reopens a finished run."""
    run.folder.append(DECISIONS, f"accepted: {now()} {how}\n")


def close(run: Run) -> None:
    """Every part can be done twice, since a crash may come before the run is saved as closed."""
    if run.state.step == DONE:
        if not run.workflow.answering("review"):  # which is where the diff is otherwise audited
            findings.measure(run)
        findings.defer(run, findings.still_open(run))
        run.defer([(note, "left undone by the builder") for note in run.state.left])
        if not re.search(ACCEPTED, run.folder.read(DECISIONS)):
            accept(run, "auto (auto_accept)")
        if run.config.git.auto_commit:
            run.save()
            _commit(run)
    prune(run.home, run.config.state.keep_runs, run.id)
    run.state.closed = True
    run.record("ended", stage=run.state.step)


def _commit(run: Run) -> None:
    state, tree = run.state, run.home.tree
    own = {path for edit in state.edits if not edit.found for path in edit.paths}
    if not (own and repository.in_git(tree)):
        return
    committed = run.snapshots.of_commit("HEAD")
    paths = sorted(own.intersection(run.changed(committed, run.snapshot())))
    if not paths:
        return
    try:
        _refuse_unsafe(run, committed, paths)
        subject = (run.plan.title or state.title)[:_SUBJECT]
        commit = repository.commit(tree, paths, f"{state.message or subject}\n\nKaizen-Run: {run.id}\n")
        run.note(f"Committed as {commit[:10]}. Nothing was pushed.")
    except KaizenError as error:
        run.note(f"Not committed: {error}")


def _refuse_unsafe(run: Run, committed: str, paths: list[str]) -> None:
    state = run.state
    if any(
        entry.rule.startswith(findings.CREDENTIAL) and entry.status in ("open", "backlog") for entry in state.findings
    ):
        raise KaizenError("a credential is still in the diff. Take it out, then commit by hand.")
    shared = set()
    for path in paths:  # between the commit and now, nobody but the run may have touched it
        own = [edit for edit in state.edits if path in edit.paths and not edit.found]
        starts, ends = [committed, *(edit.after for edit in own)], [*(edit.before for edit in own), run.snapshot()]
        if any(path in run.changed(*gap) for gap in zip(starts, ends, strict=True)):
            shared.add(path)
    if shared:
        raise KaizenError(f"{changes.listed(sorted(shared))} also holds uncommitted work that is not the run's.")
