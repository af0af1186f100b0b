"""An agent's answer: checked for substance, then written as the step's artifact."""

import os

from kaizen.artifacts.answer import marked
from kaizen.artifacts.card import outcome_problem, read_outcome
from kaizen.artifacts.gate import GateLine
from kaizen.artifacts.markdown import clean
from kaizen.artifacts.memory import with_lessons
from kaizen.artifacts.plan import plan_problems, read_plan
from kaizen.artifacts.report import Report, read_report, report_problems
from kaizen.artifacts.review import Review, read_review, recheck_problems, review_problems, write_recheck, write_review
from kaizen.engine import changes, findings, results, units
from kaizen.engine.run import Run
from kaizen.engine.state import Edit, GateResult, Opened
from kaizen.engine.workflow import AgentStep
from kaizen.evidence.trees.transfer import versions
from kaizen.prose import listed
from kaizen.store.files import read_exact, write_atomic
from kaizen.store.locks import shared_lock
from kaizen.store.names import BUILD


def take(run: Run, step: AgentStep, opened: Opened, answer: str) -> list[str]:
    """Moves the run on, or returns what the answer lacks."""
    text = clean(answer)
    if not text.strip():
        return ["The answer is empty."]
    if not step.cold and (question := marked(text, "BLOCKED")):
        changes.rest(run)
        _note_drift(run, step, opened)
        run.stop("question", f"the {run.state.step} step has a question", question.strip())
        return []
    artifact = step.artifact_in(run.round, run.unit_number)
    problems = _READERS[step.answer](run, step, opened, text.strip("\n") + "\n")
    if not run.state.opened:
        run.state.feedback, run.state.latest = [], artifact
    return problems


def _note_drift(run: Run, step: AgentStep, opened: Opened) -> None:
    """What changed during a step that may only read."""
    if step.access == "write":
        return
    paths = sorted(set(run.changed(opened.tree, run.snapshot())) - set(run.state.litter))
    if paths and step.answer == "plan":
        earlier = run.state.drift or Edit(before=opened.tree, after="")
        run.state.drift = Edit(before=earlier.before, after=run.snapshot(), others=sorted({*earlier.others, *paths}))
    if paths:
        run.note(f"{listed(paths)} changed during the {run.state.step} step, which may only read.")


def _take_plan(run: Run, step: AgentStep, opened: Opened, text: str) -> list[str]:
    state = run.state
    if state.discussing and (reply := marked(text, "ANSWER")):
        state.reply = reply
    elif state.discussing and (why := marked(text, "ABANDON")):
        state.reply = f"I read this as: abandon the run. {why}\n\nTo confirm that: `kaizen abort`"
    elif problems := plan_problems(read_plan(text)):
        return problems
    else:
        run.folder.write(step.artifact, text)
        run.header.track = run.plan.track
        if state.criteria:
            from kaizen.engine import tasking

            tasking.complete_gate(run)
    _note_drift(run, step, opened)
    state.discussing = False
    run.move("done")
    return []


def _take_report(run: Run, step: AgentStep, opened: Opened, text: str) -> list[str]:
    report = read_report(text)
    opened.edited = list(dict.fromkeys([*opened.edited, *report.changed]))
    if problems := report_problems(report, run.plan.gate):
        return problems
    run.folder.write(step.artifact_in(run.round), text)
    _take_work(run, opened, step.artifact_in(run.round), report)
    run.move("done" if run.own_paths else "empty")
    return []


def _take_work(run: Run, opened: Opened, artifact: str, report: Report) -> None:
    earlier = run.state.reported
    changes.account(run, [*opened.edited, *report.changed])
    _note_unseen(run, report)
    if run.state.measured != run.snapshot():
        run.state.results = {}  # or the report would show the results from before as those of this work
    enter_report(run, artifact, report)
    results.rewrite_report(run, {path for edit in run.state.edits[earlier:] for path in edit.paths})


def _note_unseen(run: Run, report: Report) -> None:
    """Snapshots hold an ignored file only where a plan has named it beforehand."""
    tree = run.home.tree
    named = {run.home.show(tree / path) for path in report.changed if os.path.isfile(tree / path)}
    unchanged = {path for path in named.difference(run.own_paths) if not path.startswith(("/", "../"))}
    if unseen := sorted(unchanged.difference(versions(run.snapshots.store, run.snapshot(), unchanged))):
        run.note(
            f"The builder says that it changed {listed(unseen)}. Snapshots leave out what is ignored, "
            "so that change is not shown, reviewed or undone."
        )


def _take_note(run: Run, step: AgentStep, opened: Opened, text: str) -> list[str]:
    outcomes, state = step.outcomes, run.state
    outcome = read_outcome(text, outcomes) if len(outcomes) > 1 else outcomes[0]
    if not outcome:
        return [outcome_problem(outcomes)]
    name = step.artifact_in(run.round, run.unit_number)
    retried = name in state.trail and run.own_paths  # then the checks say what an unchanged tree is worth
    run.keep_note(name, text)
    _note_drift(run, step, opened)
    if step.access == "write":
        # The runner keeps the build's report for it. The work is not yet whole, so the note says nothing of the gate.
        built, earlier = state.built, len(state.edits)
        _take_work(run, opened, state.report or BUILD, read_report(text).model_copy(update={"gate": []}))
        state.built = built
        idle = not retried and not any(edit.paths for edit in state.edits[min(earlier, state.checked) :])
        outcome = "empty" if idle and outcome == outcomes[0] and "empty" in step.next else outcome
    run.move(outcome)
    return []


def _take_card(run: Run, step: AgentStep, opened: Opened, text: str) -> list[str]:
    _note_drift(run, step, opened)
    return units.take_card(run, step, text)


def _take_for_the_map(run: Run, step: AgentStep, opened: Opened, text: str) -> list[str]:
    from kaizen.engine.workmap import proposals, verdicts

    _note_drift(run, step, opened)
    return verdicts.take(run, step, text) if step.cold else proposals.take(run, step, text)


def enter_report(run: Run, artifact: str, report: Report) -> None:
    state, gate = run.state, {item.id for item in run.plan.gate}
    state.report, state.built, state.failures = artifact, run.plan_digest, {}
    state.claims = [line for line in report.gate if line.id in gate]
    state.gate = [GateResult(**line.model_dump()) for line in state.claims]
    state.reasons = report.changed | state.reasons
    state.left = list(dict.fromkeys([*state.left, *report.undone]))
    state.deviations = list(dict.fromkeys([*state.deviations, *report.deviations]))
    state.message = state.message or report.commit


def _take_review(run: Run, step: AgentStep, opened: Opened, text: str) -> list[str]:
    state, review = run.state, read_review(text)
    _note_drift(run, step, opened)
    if changes.watched(run, opened.tree, run.snapshot()).others:
        changes.guard(run)  # a review of a tree that moved under it is void
        return []
    if problems := _form_problems(run, step, review) or findings.unbacked_failures(run, review):
        return problems
    findings.apply_verdicts(findings.still_open(run), review.verdicts)
    findings.enter(run, review.findings)
    _write_review(run, step, text, {*state.asked, *(verdict.number for verdict in review.verdicts)})
    _remember(run, review)
    _enter_acceptance(run, review.acceptance)
    run.header.runner = "full" if independent(run) else "lite"
    run.move(findings.triage(run))
    return []


def _enter_acceptance(run: Run, acceptance: list[GateLine]) -> None:
    """The reviewer's word outranks a builder's PASS, and nothing outranks what was measured."""
    state, items = run.state, {item.id for item in run.plan.gate}
    gate = {line.id: line for line in state.gate}
    explained = {*state.waived, *(entry.gate for entry in state.findings)}
    for line in acceptance:
        earlier = gate.get(line.id)
        outranked = not earlier or earlier.reviewed or (earlier.result == "PASS" and not earlier.measured)
        if outranked and line.id in items:
            gate[line.id] = GateResult(**line.model_dump(), reviewed=True)
        state.unverified = [other for other in state.unverified if other.id != line.id]
        if line.result == "CANNOT VERIFY" or (line.result == "FAIL" and line.id not in explained):
            state.unverified.append(line)
    state.gate = list(gate.values())


def _form_problems(run: Run, step: AgentStep, review: Review) -> list[str]:
    """A recheck with no finding to answer for must still say what it found."""
    put = [entry.number for entry in findings.asked(run)]
    if step.answer == "recheck" and (put or review.verdicts):
        return recheck_problems(review, put)
    return review_problems(review)


def _write_review(run: Run, step: AgentStep, text: str, answered: set[int]) -> None:
    """The first review's file lists every finding of the run, since the original tool's board looks nowhere else."""
    state, first = run.state, run.workflow.answering("review")
    if step.answer == "recheck":
        listed = findings.next_number(read_review(run.folder.read(first.artifact)).findings) if first else 1
        verdicts = [findings.verdict_on(entry) for entry in state.findings if entry.number in answered]
        new = [entry for entry in state.findings if entry.number >= listed]
        run.folder.write(step.artifact_in(run.round), write_recheck(text, verdicts, new))
        if first and new:
            run.folder.write(first.artifact, write_review(run.folder.read(first.artifact), state.findings))
    else:
        run.folder.write(step.artifact_in(run.round), write_review(text, state.findings))
    state.digests["findings"] = run.reviews_digest


def independent(run: Run) -> bool:
    """False where one context both wrote and judged."""
    steps = [run.workflow.steps.get(call.step) for call in run.state.calls if not call.fresh]
    agents = [step for step in steps if isinstance(step, AgentStep)]
    return not (any(step.access == "write" for step in agents) and any(step.judges for step in agents))


def _remember(run: Run, review: Review) -> None:
    rule, path = run.config.review, run.home.memory
    if rule.write_memory and (review.remember or review.forget):
        with shared_lock(run.home):
            write_atomic(path, with_lessons(read_exact(path), review.remember, review.forget, rule.memory_max_lines))


_READERS = {
    "plan": _take_plan,
    "report": _take_report,
    "review": _take_review,
    "recheck": _take_review,
    "card": _take_card,
    "note": _take_note,
    **dict.fromkeys(("project", "lessons", "verdict"), _take_for_the_map),
}
