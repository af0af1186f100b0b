"""The files are the truth: picking a run up where another tool, or a person, has left it."""

from kaizen.artifacts.backlog import closes, read_backlog
from kaizen.artifacts.report import read_report
from kaizen.artifacts.review import read_review, review_problems
from kaizen.engine import answers, approval, changes, findings
from kaizen.engine.machine import ROUND
from kaizen.engine.run import AWAITING, Run, digest
from kaizen.engine.state import Entry
from kaizen.engine.workflow import ABANDONED, DONE, AgentStep, CheckStep, DecisionStep
from kaizen.errors import KaizenError
from kaizen.evidence import repository
from kaizen.store.header import STATE
from kaizen.store.runs import DECISIONS

_MOST_ROUNDS = 99  # two digits


def adopt(run: Run, abandoning: bool) -> None:
    """Makes the engine's state agree with the public keys and the artifacts."""
    state, stage, awaiting = run.state, run.header.stage, run.header.awaiting
    if stage in (DONE, ABANDONED) and not awaiting:
        state.step, state.closed, state.stop = stage, True, None
        return
    if stage not in ("plan", "build", "review") or awaiting not in (None, "blocked", *AWAITING.values()):
        if abandoning:
            return
        what = f"awaits {awaiting!r}" if awaiting else f"is at stage {stage!r}"
        raise KaizenError(
            f"Run {run.id} {what}, which kaizen does not know. Carry it on with the tool that wrote it, "
            f"set `stage` and `awaiting` in {run.path(STATE)}, or `kaizen abort --run {run.id}`."
        )
    run.record("adopted", stage=stage, awaiting=awaiting)
    changes.capture(run, _reported(run))
    run.resume()
    state.opened, state.settled, state.closed = None, "", False
    state.counts[ROUND] = _round(run)
    reread_findings(run)
    if stage == "plan":
        state.approval = None
    elif run.header.mode != "review-only":
        _adopt_approval(run)
    steps = run.workflow.agent_steps(in_round=run.round > 0 and stage != "plan")
    if stage != "plan":
        _adopt_work(run)
    _place(run, steps, stage, awaiting)


def _round(run: Run) -> int:
    names = [step.artifact_in for step in run.workflow.agent_steps(in_round=True).values()]
    written = [n for n in range(1, _MOST_ROUNDS + 1) if any((run.folder.path / name(n)).exists() for name in names)]
    return min(max([run.header.iteration, *written]), _MOST_ROUNDS)


def _adopt_approval(run: Run) -> None:
    decisions = run.folder.read(DECISIONS)
    recorded = decisions.strip() and digest(decisions) != run.state.digests.get(DECISIONS)
    if not run.state.approval and (recorded or run.header.mode == "auto" or not run.config.approvals.plan):
        approval.grant(run, "another tool", seen=False)
        run.note(
            "The approval was adopted from another tool. It has no digest, and the plan's own commands were not run."
        )


def _reports(run: Run) -> list[tuple[AgentStep, int]]:
    """Each report that is written, oldest first, with its round."""
    passes = [(n, step) for n in range(run.round + 1) for step in run.workflow.agent_steps(in_round=n > 0).values()]
    return [(step, n) for n, step in passes if step.answer == "report" and run.folder.read(step.artifact_in(n)).strip()]


def _reported(run: Run) -> list[str]:
    return [path for step, n in _reports(run) for path in read_report(run.folder.read(step.artifact_in(n))).changed]


def _adopt_work(run: Run) -> None:
    """Without a snapshot from before, the best account of the work is the uncommitted change to the paths it names."""
    state, snapshots = run.state, run.snapshots
    for step, n in _reports(run):
        answers.enter_report(run, step.artifact_in(n), read_report(run.folder.read(step.artifact_in(n))))
    state.results = {}
    base = repository.commit_id(run.home.tree, str(getattr(run.header, "base_sha", "") or "")) or "HEAD"
    since = state.diff.after if state.diff else snapshots.of_commit(base)
    edit = changes.attribute(run, since, run.snapshot(), _reported(run))
    if not state.diff:
        if state.report and not edit.paths:  # it may have been committed since
            edit = changes.attribute(run, snapshots.empty(), run.snapshot(), _reported(run))
        if edit.before == snapshots.empty():
            edit.paths, edit.others = edit.paths if state.report else [], []
        elif run.header.mode == "review-only":
            edit.paths, edit.others = sorted([*edit.paths, *edit.others]), []
    if edit.paths:
        edit.found = not state.diff
        changes.add_edit(run, edit)
    if edit.found or (state.report and not state.baseline):
        run.note(
            "Another tool began this work, so the runner has no snapshot and no results from before it. The diff is "
            "inferred from the plan and the reports, and `kaizen undo` leaves that part alone."
        )


def _place(run: Run, steps: dict[str, AgentStep], stage: str, awaiting: str | None) -> None:
    state = run.state
    kind = next((kind for kind, word in AWAITING.items() if word == awaiting and kind != "each_file"), None)
    asking = [name for name, step in run.workflow.steps.items() if isinstance(step, DecisionStep) and step.asks == kind]
    if asking:
        state.step = asking[0]
        if kind != "plan":
            changes.settle(run)
        run.stop(run.step.asks, "another tool stopped here for your decision")  # type: ignore[union-attr]
        return
    due = next((name for name, step in steps.items() if step.stage == stage), run.workflow.first(run.header.mode))
    state.step, state.asked = (
        due,
        findings.fixable(run, findings.serious(run) or findings.still_open(run)) * bool(run.round),
    )
    # A stage is recorded when it starts, so the state may lag behind the artifacts.
    done = [
        name for name, step in steps.items() if (step.stage == "plan") == (stage == "plan") and _complete(run, step)
    ]
    if awaiting == "blocked":
        run.stop("question", "another tool stopped here", f"What was decided? See `{run.path(DECISIONS)}`.")
    elif awaiting:
        run.stop("each_file", "each changed file needs your look", edit=state.diff)
    elif done:
        state.step = done[-1]
        if steps[done[-1]].judges:
            changes.settle(run)
        run.move(findings.triage(run) if steps[done[-1]].judges else "done")
    else:
        before = (
            n for n, step in run.workflow.steps.items() if isinstance(step, CheckStep) and step.expect == "baseline"
        )
        state.step = next((name for name in before if run.workflow.steps[name].next["pass"].to == due), due)


def _complete(run: Run, step: AgentStep) -> bool:
    text = run.folder.read(step.artifact_in(run.round))
    if step.answer == "plan":
        return bool(run.plan.work)
    if step.answer == "report":
        return bool(text.strip()) and {line.id for line in read_report(text).gate} >= {
            item.id for item in run.plan.gate
        }
    review = read_review(text)
    return bool(review.verdicts) if step.answer == "recheck" and review.verdicts else not review_problems(review)


def reread_findings(run: Run) -> None:
    """Where the reviews are not as kaizen left them, the findings are what those files say."""
    state = run.state
    if state.digests.get("findings", digest("")) == run.reviews_digest:
        return
    read: list[Entry] = []
    for review in map(read_review, run.reviews):
        findings.apply_verdicts(read, review.verdicts)
        for finding in review.findings:
            if not any(findings.same(finding, entry) for entry in read):
                taken = any(entry.number == finding.number for entry in read)
                read.append(Entry.of(finding, findings.next_number(read) if taken else finding.number))
    items = read_backlog(run.folder.read(run.config.backlog.file), run.config.backlog.statuses)
    for entry in read:
        if closing := next((item for item in items if closes(item, entry.number, entry.text)), None):
            entry.status, entry.why = "rejected" if closing.status == "rejected" else "fixed", "closed in the backlog"
    state.findings = _merged(state.findings, read)
    state.digests["findings"] = run.reviews_digest


def _merged(known: list[Entry], read: list[Entry]) -> list[Entry]:
    """What only the engine knew of a finding is kept, and none vanishes without a trace."""
    merged = {entry.number: entry for entry in read}
    for old in known:
        new = merged.get(old.number)
        if new and findings.same(old, new):
            merged[old.number] = (
                old
                if old.status != "open"
                else new.model_copy(update=old.model_dump(include={"rule", "theirs", "picked"}))
            )
        elif not new:
            gone = {"status": "rejected", "why": "it was removed from the review by hand"}
            merged[old.number] = old.model_copy(update=gone) if old.status == "open" and not old.rule else old
    return sorted(merged.values(), key=lambda entry: entry.number)
