"""The end of a run: the last capture for the backlog, the commit where one is wanted, and pruning."""

import re

from kaizen.engine import committing, findings, results
from kaizen.engine.run import Run
from kaizen.engine.workflow import DONE
from kaizen.project import worktrees
from kaizen.project.pruning import prune
from kaizen.store.header import now
from kaizen.store.names import DECISIONS
from kaizen.store.summary import ACCEPTED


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
        run.defer([(debt, "waived") for debt in _waived(run)])
        if not re.search(ACCEPTED, run.folder.read(DECISIONS)):
            accept(run, "auto (auto_accept)")
        if run.config.git.auto_commit or run.state.commit_units:
            title = run.plan.title or run.state.title
            committing.commit(run, f"Follow up: {title}" if run.state.committed else run.state.message or title, {})
        if run.task_id:
            from kaizen.engine import tasking

            tasking.settle(run)
    elif worktrees.has(keys := run.header.model_dump()):
        run.retract_landing_note()
        run.note(f"The work stays in its worktree. To throw it away: {worktrees.removal(run.home, keys)}")
    prune(run.home, run.config.state.keep_runs, run.id)
    run.state.closed = True
    run.record("ended", stage=run.state.step)


def _waived(run: Run) -> list[str]:
    """What the person let pass, and still fails."""
    state = run.state
    commands = [f"Mend the check: {results.describe(result)}" for result in state.waived_results.values()]
    failing = [line for line in state.gate if line.result == "FAIL" and line.id in state.waived and not line.measured]
    return commands + [f"Meet {line.id}: {line.evidence}" for line in failing]
