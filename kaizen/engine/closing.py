"""The end of a run: the last capture for the backlog, the commit where one is wanted, and pruning."""

import re

from kaizen.engine import committing, findings
from kaizen.engine.run import Run
from kaizen.engine.workflow import DONE
from kaizen.project.pruning import prune
from kaizen.store.header import now
from kaizen.store.runs import ACCEPTED, DECISIONS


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
        if run.config.git.auto_commit or run.state.commit_units:
            title = run.plan.title or run.state.title
            committing.commit(run, f"Follow up: {title}" if run.state.committed else run.state.message or title, {})
        if run.task_id:
            from kaizen.engine import tasking

            tasking.settle(run)
    prune(run.home, run.config.state.keep_runs, run.id)
    run.state.closed = True
    run.record("ended", stage=run.state.step)
