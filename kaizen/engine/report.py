"""The report of a run: what was built, what was measured, what is open, and what it cost."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from kaizen.artifacts.gate import GateLine
from kaizen.engine import cost, findings, results, units
from kaizen.engine.run import Run
from kaizen.engine.state import Entry, GateResult, Unit
from kaizen.engine.workflow import DONE
from kaizen.errors import KaizenError
from kaizen.prose import bullets, first, paragraphs, section

_FILES = 30
_FATES = {"open": "Open findings", "fixed": "Fixed", "rejected": "Dismissed", "backlog": "Findings left in the backlog"}


def report(run: Run) -> str:
    return paragraphs(f"# {_standing(run)}: {run.plan.title or run.state.title}", body(run)) + "\n"


def _standing(run: Run) -> str:
    stage, awaiting, _ = run.position
    if awaiting:
        return "Waiting on you"
    if run.state.step == DONE and run.state.gaps:
        return run.state.verdict.capitalize()
    return stage.capitalize() if run.state.closed else f"In {stage}"


def body(run: Run) -> str:
    state, header = run.state, run.header
    unverified = [line for line in state.gate if line.result == "CANNOT VERIFY"] + state.unverified
    if state.closed and state.report:
        silent = [item for item in run.plan.gate if item.id not in {line.id for line in state.gate}]
        unverified += [GateLine(id=item.id, result="CANNOT VERIFY", evidence=item.text) for item in silent]
    mode = "" if header.mode == "approve" else header.mode
    workflow = "" if run.workflow.name == "default" else run.workflow.name
    return paragraphs(
        " · ".join(filter(None, [run.id, workflow, mode, header.track])),
        _outdated(run),
        *_files(run),
        section("Deviations from the plan (reported)", bullets(state.deviations)),
        *_units(run),
        *_work_map(run),
        section("Checks", bullets(results.before_and_after(run)) or _why_no_checks(run)),
        section("Gate", bullets(_gate_line(run, line) for line in state.gate)),
        *_findings(run),
        section("For you to verify", bullets(dict.fromkeys(map(_doubt, unverified)))),
        section("Left undone", bullets(_left_undone(run))),
        section("Notes", bullets([*_caveats(run), *state.notes])),
        section("Cost", _cost(run)),
    )


def _outdated(run: Run) -> str:
    """Why what follows may not hold for the files as they are now."""
    state = run.state
    if state.undone:
        return f"**Undone:** the edits below were taken back. `kaizen undo --redo --run {run.id}` puts them in again."
    changed = state.stop and state.stop.kind == "changed" and state.stop.edit and state.stop.edit.others
    if state.report and (run.open_write or changed):
        return "**Stale:** the checks, the gate and the review below speak of the files as they were before."
    return ""


def _left_undone(run: Run) -> Iterator[str]:
    yield from run.state.left
    yield from (f"Dropped: {item}" for item in run.state.dropped if item not in run.plan.work)
    yield from (f"Suggested: {item}" for item in run.plan.suggestions if item not in run.state.taken)


def _why_no_checks(run: Run) -> str:
    if run.header.mode == "review-only" and not run.state.report:
        return "Nothing was measured: a review runs no checks."
    return "Nothing was measured: no check was run." if run.state.diff or run.state.report else ""


def _doubt(line: GateLine) -> str:
    failed = "the reviewer failed it, and has not passed it since: " if line.result == "FAIL" else ""
    return f"{line.id}: {failed}{line.evidence}"


def _gate_line(run: Run, line: GateResult) -> str:
    """A command that passed stands under the checks already, so here is what it proves."""
    item = next((item for item in run.plan.gate if item.id == line.id), None)
    result = run.state.results.get(item.command or "") if item else None
    if item and line.measured and line.result == "PASS" and result and result.status == "pass":
        line = line.model_copy(update={"evidence": item.text})
    waived = line.result == "FAIL" and line.id in run.state.waived
    return f"{results.marked(line)}{' (waived)' if waived else ''}"


def _files(run: Run) -> list[str]:
    diff, reasons = run.state.diff, run.state.reasons
    if not diff:
        return []
    try:
        statuses = {path: change.status for path, change in run.changed(diff.before, diff.after).items()}
    except KaizenError:  # the paths are on record even where the snapshots are lost
        statuses = {}

    def line(path: str) -> str:
        return ": ".join(filter(None, [f"`{path}` {statuses.get(path, '(its snapshot is lost)')}", reasons.get(path)]))

    title = "Reviewed" if run.header.mode == "review-only" else "Changed"
    own, others = (bullets(first([line(path) for path in paths], _FILES)) for paths in (diff.paths, diff.others))
    return [
        "This run's snapshots are gone, so its changes cannot be shown." if diff.paths and not statuses else "",
        section("Built" if run.state.report else title, own),
        section("Unattributed (changed meanwhile, and not claimed by the run)", others),
    ]


def _units(run: Run) -> list[str]:
    def line(unit: Unit) -> str:
        fate = {"open": "unfinished", "discarded": "discarded", "done": unit.commit[:10]}[unit.status]
        return units.describe_unit(unit) + (f" ({fate})" if fate else "")

    every = run.state.units
    soft = [unit for unit in every if unit.level == "soft" and unit.status == "done"]
    return [
        section("Units", bullets(line(unit) for unit in every if unit not in soft)),
        section("Units worth a look", bullets(map(line, soft))),
    ]


def _work_map(run: Run) -> list[str]:
    """The files that were kept, and the Keeper's verdict."""
    state = run.state
    if not (state.kept or state.verdict):
        return []
    from kaizen.project import keeper

    kept = state.kept | ({keeper.RECORD: "written"} if state.verdict else {})
    files = [f"`{path}` {fate}" for path, fate in kept.items()]
    onward = f"{keeper.MEND} {keeper.SKIP}" if state.gaps else "`kaizen task start` starts the first task."
    verdict = paragraphs(f"Verdict: {state.verdict}", bullets(state.gaps), onward if run.ending else "")
    return [
        section("Files, for you to commit", bullets(first(files, _FILES))),
        section("The Keeper", verdict if state.verdict else ""),
    ]


def _findings(run: Run) -> list[str]:
    def line(entry: Entry) -> str:
        return findings.numbered(entry) + (f"\n   Reviewer: {entry.why}" if entry.why else "")

    ledger = run.state.findings
    if not ledger:
        return [section("Review", "No findings." if any(run.reviews) else "")]
    fates = _FATES if run.config.backlog.enabled else _FATES | {"backlog": "Findings left unfixed"}
    return [section(title, "\n".join(line(e) for e in ledger if e.status == status)) for status, title in fates.items()]


def _caveats(run: Run) -> Iterator[str]:
    state = run.state
    if run.header.runner == "lite" and state.report and any(run.reviews):
        yield "The review was not independent: one context did both the work and its review."
    if state.closed and run.edited and not any(run.reviews):
        yield "No agent has reviewed this change."
    if state.closed and state.checkout.commit and any(edit.is_own for edit in state.edits[state.committed :]):
        yield "kaizen has not committed the changes."


def _cost(run: Run) -> str:
    calls = run.state.calls
    if all(call.tokens is None and call.usd is None for call in calls):
        agents = ", ".join(dict.fromkeys(call.agent for call in calls))
        return f"{agents}: {cost.describe(run.calls)}" if calls else ""
    steps: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for call in calls:
        steps[f"{call.step} ({' '.join(filter(None, [call.agent, call.model]))})"].append(call.model_dump())
    total = [f"**total:** {cost.describe(run.calls)}"] if len(steps) > 1 else []
    return bullets([*(f"{name}: {cost.describe(each)}" for name, each in steps.items()), *total])
