"""Units: small pieces of work, each declared on a card, weighed for risk, checked, and closed before the next."""

from kaizen.artifacts.card import card_problems, outcome_problem, read_card, read_outcome
from kaizen.engine import changes, committing, findings, instructions, results
from kaizen.engine.decision import KILL, Choice, Decision, Option
from kaizen.engine.run import Run
from kaizen.engine.state import Edit, Stop, Unit
from kaizen.engine.workflow import AgentStep
from kaizen.evidence import risk
from kaizen.prose import bullets, fenced, paragraphs, section

_DIFF_BYTES = 30_000
_OUTCOMES = ("more", "done")


def weights(run: Run) -> dict[str, float]:
    return risk.WEIGHTS | run.workflow.weights


def trust(run: Run) -> str:
    return run.state.trust or run.config.trust


def take_card(run: Run, step: AgentStep, text: str) -> list[str]:
    card, state = read_card(text), run.state
    outcome = read_outcome(text, _OUTCOMES) or ("more" if card.intent else None)
    if outcome == "done":
        if not run.edited:
            return ["Nothing has been built yet. Declare a unit or, if there is nothing to do, say so with `BLOCKED:`."]
        run.move("done")
        return []
    if not outcome:
        return [outcome_problem(_OUTCOMES)]
    if problems := card_problems(card, weights(run)):
        return problems
    number = run.unit_number + 1
    run.keep_note(step.artifact_in(run.round, number), text)
    run.move("more")
    if run.unit_number == number:  # or else the units were used up
        score, reason = risk.declared(card.actions, weights(run))
        unit = Unit(**card.model_dump(), number=number, first_edit=len(state.edits), risk=score, reason=reason)
        state.units.append(unit)
        run.include(card.files)
    return []


def describe_unit(unit: Unit) -> str:
    return f"Unit {unit.number}: {unit.intent} Risk {unit.risk:g}, {unit.level}: {unit.reason}"


def enter_risk(run: Run) -> None:
    """Before the work: the risk that the card declares."""
    unit = run.state.units[-1]
    unit.level = risk.level(unit.risk, trust(run))
    if unit.level == "blocking":
        run.stop("risk", f"unit {unit.number} is risky: {unit.reason}")
    else:
        run.move("approve")


def enter_closing(run: Run) -> None:
    """After the work: the risk that the diff shows. The person is not asked twice about the same thing."""
    unit, workflow, edit = run.state.units[-1], run.workflow, _work(run)
    lines = run.snapshots.stat(edit.before, edit.after, [*edit.paths, *edit.others]) if edit else {}
    found = list(
        risk.undeclared(
            lines,
            actions=unit.actions,
            files=unit.files,
            contracts=workflow.contracts,
            ignore_deletions=workflow.ignore_deletions,
            weights=weights(run),
        )
    )
    declared = risk.declared(unit.actions, weights(run))
    raised = max((each.score for each in found), default=0)
    unit.risk = max(declared.score, raised)
    unit.reason = "; ".join(each.reason for each in [declared, *found])
    unit.level = risk.level(unit.risk, trust(run))
    if risk.level(raised, trust(run)) == "blocking":
        run.stop("unit", f"unit {unit.number} did more than it declared", edit=edit)
    else:
        _close(run, unit)


def _work(run: Run) -> Edit | None:
    edits = run.state.edits[run.state.units[-1].first_edit :]
    return changes.net(run, edits) if edits else None


def _close(run: Run, unit: Unit) -> None:
    state = run.state
    if state.commit_units:
        findings.measure(run)  # a credential must not reach a commit
        checks = "; ".join(map(results.describe, state.results.values())) or "none"
        decision = f"{unit.level}, passed by {unit.by}" if unit.by else unit.level
        trailers = {
            "Unit": unit.number,
            "Risk": f"{unit.risk:g} ({unit.reason})",
            "Decision": decision,
            "Checks": checks,
        }
        unit.commit = committing.commit(run, unit.intent, trailers)
    unit.status, state.tried, state.red, state.last_failures = "done", [], [], {}
    run.record("unit", **unit.model_dump(include={"number", "risk", "level", "reason", "commit"}))
    run.move("last" if unit.last and "last" in run.step.next else "approve")


def try_smaller(run: Run) -> None:
    """Takes the failed attempt out of the tree, and asks for a smaller unit."""
    state, unit, edit = run.state, run.state.units[-1], _work(run)
    if edit and edit.paths:
        changes.add_edit(
            run, changes.take_back(run, edit, edit.paths, f"Unit {unit.number} kept failing, and was undone")
        )
    state.tried.append(f"Unit {unit.number}: {unit.intent} It ended in: {' '.join(state.failures.values())}")
    state.feedback = [
        f"This was tried, and has been undone. {state.tried[-1]}",
        instructions.SMALLER_UNIT,
    ]
    unit.status, state.failures, state.last_failures, state.red = "discarded", {}, {}, []
    state.checked = state.confirmed = state.reported = len(state.edits)
    run.move("smaller")


def describe_risk(run: Run, stop: Stop) -> Decision:
    unit, before = run.state.units[-1], stop.kind == "risk"
    diff = changes.patch(run, stop.edit, [*stop.edit.paths, *stop.edit.others], _DIFF_BYTES) if stop.edit else ""
    text = paragraphs(
        f"**Intent:** {unit.intent}\n**Risk:** {unit.risk:g}, blocking under {trust(run)} trust: {unit.reason}",
        section("Its files", bullets(f"`{path}`" for path in unit.files)),
        section("What it did", fenced(diff, "diff")),
        "The setting `trust` says from which risk on you are asked.",
    )
    options = [
        Option("approve", "approve", "lets it be built" if before else "keeps it, and goes on"),
        Option("reject", 'reject "REASON"', "asks for another unit" if before else "has it reworked"),
        KILL,
    ]
    return Decision(stop.kind, stop.reason, text, options)


def decide_risk(run: Run, decision: Decision, choice: Choice) -> None:
    unit, passed = run.state.units[-1], choice.action == "approve"
    run.decided(
        f"Unit {unit.number} {'passed' if passed else 'sent back'}", choice.by, choice.text, describe_unit(unit)
    )
    if not passed:
        run.state.feedback = [f"The person sent unit {unit.number} back ({unit.reason}): {choice.text}"]
        unit.status = "discarded" if decision.kind == "risk" else "open"
        run.move("reject")
        return
    unit.by = choice.by
    if decision.kind == "risk":
        run.move("approve")
    else:
        _close(run, unit)


def describe_limit(run: Run, stop: Stop) -> Decision:
    text = section("So far", bullets(describe_unit(unit) for unit in run.state.units if unit.status == "done"))
    options = [
        Option("approve", "approve", "has what is there checked and reviewed; the rest goes to the backlog"),
        KILL,
    ]
    return Decision("limit", stop.reason, text, options)


def decide_limit(run: Run, decision: Decision, choice: Choice) -> None:
    run.decided("Going on with work left over", choice.by, choice.text)
    run.state.left.append(read_card(run.folder.read(run.state.trail[-1])).intent)
    run.move("approve")
