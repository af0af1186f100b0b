"""The report of a run: what was built, what was measured, what is open, and what it cost."""

from collections import defaultdict

from kaizen.engine import checking, findings
from kaizen.engine.prose import bullets, paragraphs, section
from kaizen.engine.run import Run
from kaizen.engine.state import Call, Entry

_FILES = 30
_FATES = {"open": "Open findings", "fixed": "Fixed", "rejected": "Dismissed", "backlog": "Findings left in the backlog"}


def report(run: Run) -> str:
    stage, awaiting, _ = run.position
    standing = "Waiting on you" if awaiting else stage.capitalize() if run.state.closed else f"In {stage}"
    return paragraphs(f"# {standing}: {run.plan.title or run.state.title}", body(run)) + "\n"


def body(run: Run) -> str:
    state, header = run.state, run.header
    unverified = [line for line in state.gate if line.result == "CANNOT VERIFY"] + state.unverified
    gate = [
        f"{checking.marked(line)}{' (waived)' * (line.id in state.waived and line.result == 'FAIL')}"
        for line in state.gate
    ]
    nothing = "Nothing was measured: no check was run." if state.diff or state.report else ""
    return paragraphs(
        " · ".join(filter(None, [run.id, header.mode, header.track])),
        *_files(run),
        section("Checks", bullets(checking.before_and_after(run)) or nothing),
        section("Gate", bullets(gate)),
        *_findings(run),
        section("For you to verify", bullets(dict.fromkeys(f"{line.id}: {line.evidence}" for line in unverified))),
        section("Left undone", bullets(state.left)),
        section("Notes", bullets([*_independence(run), *state.notes])),
        section("Cost", _cost(state.calls)),
    )


def _files(run: Run) -> list[str]:
    diff, reasons = run.state.diff, run.state.reasons
    if not diff:
        return []
    kinds = run.changed(diff.before, diff.after)

    def lines(paths: list[str]) -> str:
        shown = [f"`{p}` {kinds[p].status}{': ' + reasons[p] if reasons.get(p) else ''}" for p in paths[:_FILES]]
        return bullets(shown + [f"and {len(paths) - _FILES} more"] * (len(paths) > _FILES))

    return [
        section(
            "Built" if run.state.report else "Reviewed" if run.header.mode == "review-only" else "Changed",
            lines(diff.paths),
        ),
        section("Unattributed (changed meanwhile, and not claimed by the run)", lines(diff.others)),
    ]


def _findings(run: Run) -> list[str]:
    def line(entry: Entry) -> str:
        return findings.numbered(entry) + (f"\n   Reviewer: {entry.why}" if entry.why else "")

    ledger = run.state.findings
    if not ledger:
        return [section("Review", "No findings." if any(run.reviews) else "")]
    return [
        section(title, "\n".join(line(e) for e in ledger if e.status == status)) for status, title in _FATES.items()
    ]


def _independence(run: Run) -> list[str]:
    shared = run.header.runner == "lite" and run.state.report and any(run.reviews)
    return ["The review was not independent: one context did both the work and its review."] if shared else []


def _cost(calls: list[Call]) -> str:
    steps: dict[str, list[Call]] = defaultdict(list)
    for call in calls:
        steps[f"{call.step} ({' '.join(filter(None, [call.agent, call.model]))})"].append(call)
    total = [f"**total:** {_spent(calls)}"] if len(steps) > 1 else []
    return bullets([*(f"{name}: {_spent(each)}" for name, each in steps.items()), *total])


def _spent(calls: list[Call]) -> str:
    seconds = [call.seconds for call in calls if call.seconds is not None]
    tokens = [call.tokens for call in calls if call.tokens is not None]
    usd = [call.usd for call in calls if call.usd is not None]

    def least(known: int) -> str:
        return "at least " * (known < len(calls))

    parts = [f"{len(calls)} calls"] * (len(calls) > 1) + [f"{least(len(seconds))}{sum(seconds):.0f} s"] * bool(seconds)
    if not (tokens or usd):
        return ", ".join([*parts, "tokens and cost unknown"])
    parts += [f"{least(len(tokens))}{sum(tokens):,} tokens" if tokens else "tokens unknown"]
    return ", ".join(
        [*parts, f"{least(len(usd))}${sum(usd):.{2 if sum(usd) >= 0.1 else 4}f}" if usd else "cost unknown"]
    )
