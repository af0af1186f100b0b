"""The step at which an adopted run carries on: the first whose artifact is not whole."""

from kaizen.artifacts.report import read_report
from kaizen.artifacts.review import read_review, recheck_problems
from kaizen.engine import changes, findings
from kaizen.engine.foreign import reviews, work
from kaizen.engine.run import AWAITING, Run
from kaizen.engine.workflow import AgentStep, CheckStep, DecisionStep
from kaizen.errors import KaizenError
from kaizen.prose import listed
from kaizen.store.names import STATE


def step_of(run: Run, stage: str) -> tuple[str, AgentStep]:
    """The agent step of this stage, in this round."""
    for name, step in run.workflow.agent_steps(in_round=run.round > 0 and stage != "plan").items():
        if step.stage == stage:
            return name, step
    raise KaizenError(f"The workflow of run {run.id} has no {stage} step. Set `stage` back in {run.path(STATE)}.")


def whole(run: Run, step: AgentStep) -> bool:
    """A stage is recorded when it starts, so its artifact may be missing or half written."""
    text = run.folder.read(step.artifact_in(run.round))
    if step.answer == "plan":
        return bool(run.plan.work and (run.plan.gate or run.plan.risks))
    if step.answer == "report":  # a build's report ends with its gate; a fix's has no set form
        owed = set() if run.round else {item.id for item in run.plan.gate}
        return has_body(text) and owed <= {line.id for line in read_report(text).gate}
    review = read_review(text)
    says = review.findings or (review.verdicts if step.answer == "recheck" else review.says_none or review.tallies)
    ends = review.tallies or not review.findings or text.endswith(("\n", ".", "]"))
    return bool(says and ends) and not recheck_problems(review, [])


def has_body(text: str) -> bool:
    return any(line.strip() and not line.startswith("#") for line in text.split("\n"))


def stop_for(run: Run, asks: str) -> bool:
    """Stops at the workflow's decision of this kind, if it has one."""
    for name, step in run.workflow.steps.items():
        if isinstance(step, DecisionStep) and step.asks == asks:
            run.state.step = name
            run.stop(step.asks, "another tool stopped here for your decision")
            return True
    return False


def place_work(run: Run, foreign: bool) -> None:
    """For a run that is past its approval."""
    state, awaiting = run.state, run.header.awaiting
    work.take_in_work(run)
    judge, step = step_of(run, "review")
    asks = next((kind for kind in ("findings", "final") if AWAITING[kind] == awaiting), "")
    # A review that kaizen took in holds only while its tree is settled. The word of a foreign state is taken for it.
    current = bool(state.settled) or reviews.reviews_changed(run)
    reviewed = (current and whole(run, step)) or (foreign and bool(asks))
    if not reviewed or awaiting == AWAITING["each_file"]:
        _set_aside(run, step.artifact_in(run.round))
        reviews.reread(run)
        _place_before_review(run, judge)
        return
    reviews.reread(run)
    if not state.settled:
        changes.settle(run)
        findings.measure(run)
        reviews.list_findings(run)
    if not any(run.reviews):
        run.note("No review is on record.")
    if not stop_for(run, asks):
        state.step = judge
        run.move(findings.triage(run))


def _set_aside(run: Run, artifact: str) -> None:
    """Half a review is no review, and its last finding may stop in the middle of a word."""
    if (text := run.folder.read(artifact)).strip() and reviews.reviews_changed(run):
        kept = run.log("unfinished-review.md")
        run.folder.write(kept.relative_to(run.folder.path).as_posix(), text)
        run.folder.write(artifact, "")
        run.note(f"`{artifact}` was unfinished, and was done again. It is kept in `{run.home.show(kept)}`.")


def _place_before_review(run: Run, judge: str) -> None:
    state, header = run.state, run.header
    state.settled = ""
    if header.mode == "review-only" and not run.round:
        state.step = judge
        return
    state.asked = _due_findings(run) if run.round else []
    writer, step = step_of(run, "build")
    begun = state.report or run.own_paths
    built = state.built == run.plan_digest and whole(run, step)
    if built or (header.stage == "review" and begun):
        state.step = writer
        run.move("done")  # so that the runner's own checks come before the review
    else:
        state.step = _baseline_before(run, writer)
    if header.stage == "review":
        state.confirmed = len(state.edits)
    elif header.awaiting == AWAITING["each_file"]:
        _await_files(run)


def _due_findings(run: Run) -> list[int]:
    """The round was begun for the serious ones, or else for those that the person did not leave in the backlog."""
    for entry in findings.still_open(run):
        if reviews.backlog_item(run, entry):
            entry.status = "backlog"
    return findings.fixable(run, findings.serious(run) or findings.still_open(run))


def _baseline_before(run: Run, writer: str) -> str:
    for name, step in run.workflow.steps.items():
        if isinstance(step, CheckStep) and step.baseline and step.next["pass"].to == writer:
            return name
    return writer


def _await_files(run: Run) -> None:
    """A file that only seems new is not offered for undoing, which would delete it."""
    reason, edit = "each changed file needs your look", run.state.diff
    if edit and run.state.edits[0].found:
        known = {path for path, change in run.changed(edit.before, edit.after).items() if change.old}
        if unknown := sorted(set(edit.paths) - known):
            reason += f"; no earlier version is known of {listed(unknown)}"
        edit = edit.model_copy(update={"paths": sorted(known.intersection(edit.paths)), "others": []})
    run.stop("each_file", reason, edit=edit)
