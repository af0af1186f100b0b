"""The findings of a run: numbered once, and closed only by a recheck or by measurement."""

from collections.abc import Iterable, Iterator
from typing import Literal

from kaizen.artifacts.review import SEVERITIES, Finding, Review, Severity, Verdict
from kaizen.engine import changes, measuring
from kaizen.engine.run import Run
from kaizen.engine.state import Entry, Status
from kaizen.evidence.audit import audit

_MOST_OF_A_RULE = 20  # beyond this, a rule's faults are one finding
CREDENTIAL = "credential:"  # on another line, it may be another one

_BY_TIER: dict[str | None, Severity] = {"block": "high", "reason": "medium", "lock": "low"}
_STATUS: dict[str, Status] = {"closed": "fixed", "dismissed": "rejected", "open": "open"}
_VERDICT: dict[Status, Literal["closed", "dismissed"]] = {"fixed": "closed", "rejected": "dismissed"}


def still_open(run: Run) -> list[Entry]:
    return [entry for entry in run.state.findings if entry.status == "open"]


def asked(run: Run) -> list[Entry]:
    """What this round's fixer and reviewer must answer for."""
    return [entry for entry in still_open(run) if entry.number in run.state.asked]


def numbered(entry: Finding) -> str:
    return f"{entry.number}. {entry.line}"


def next_number(entries: Iterable[Finding]) -> int:
    return max((entry.number for entry in entries), default=0) + 1


def same(one: Finding, other: Finding) -> bool:
    return (one.where, one.text) == (other.where, other.text)


def enter(run: Run, raised: Iterable[Finding]) -> None:
    """Numbers those that are new. One that was fixed and is raised again is new, and so is one in other words:
    a guess that it is the same could lose it.
    """
    ledger = run.state.findings
    known = {(entry.where, entry.text) for entry in ledger if entry.status != "fixed"}
    number = next_number(ledger)
    for finding in raised:
        finding.where = finding.where.removeprefix(f"{run.home.tree}/")
        if (finding.where, finding.text) not in known:
            known.add((finding.where, finding.text))
            ledger.append(Entry.of(finding, number))
            grade(run, ledger[-1])
            number += 1


def grade(run: Run, entry: Entry) -> None:
    """A finding that cites a gate item takes its severity from the item's tier."""
    tier = next((item.tier for item in run.plan.gate if item.id == entry.gate), None)
    if not tier or (tier == "block" and entry.severity == "critical"):
        return
    due = _BY_TIER[tier]
    if due != entry.severity:
        run.note(
            f"Finding {entry.number} was graded {entry.severity}. It cites {entry.gate}, whose tier makes it {due}."
        )
    entry.severity = due


def apply_verdicts(entries: Iterable[Entry], verdicts: Iterable[Verdict]) -> None:
    said = {verdict.number: verdict for verdict in verdicts}
    for entry in entries:
        verdict = said.get(entry.number)
        if verdict and not (entry.rule and verdict.status == "closed"):  # a measured fault closes by being gone
            entry.status, entry.why = _STATUS[verdict.status], verdict.why


def verdict_on(entry: Entry) -> Verdict:
    return Verdict(number=entry.number, status=_VERDICT.get(entry.status, "open"), why=entry.why or "no change")


def unbacked_failures(run: Run, review: Review) -> list[str]:
    """An item that the reviewer fails needs a finding of its weight, or the run could end as if it had passed."""
    raised = [*review.findings, *(entry for entry in run.state.findings if entry.status in ("open", "backlog"))]
    gravest = min((SEVERITIES.index(each.severity) for each in raised if not each.gate), default=len(SEVERITIES))
    backed = {*run.state.waived, *(finding.gate for finding in raised)}
    unbacked = {
        item.id
        for item in run.plan.gate
        if item.id not in backed and SEVERITIES.index(_BY_TIER.get(item.tier, "low")) < gravest
    }
    return [
        f"{line.id} is marked FAIL, but no finding cites it. End the finding that explains it with [{line.id}]."
        for line in review.acceptance
        if line.result == "FAIL" and line.id in unbacked
    ]


def measure(run: Run) -> None:
    """Brings the runner's own findings up to date with the diff and the gate."""
    faults = {fault.rule: fault for fault in (*_diff_faults(run), *_gate_faults(run))}
    for entry in still_open(run):
        if entry.rule and not faults.pop(entry.rule, None):
            entry.status, entry.why = "fixed", "the runner no longer finds it (measured)"
    # A fault that was dismissed stays so when a later edit only moves it to another line.
    dismissed = {(entry.rule, entry.text) for entry in run.state.findings if entry.status == "rejected"}
    moved = [f for f in faults.values() if (f.rule, f.text) in dismissed and not f.rule.startswith(CREDENTIAL)]
    enter(run, [fault for fault in faults.values() if fault not in moved])


def _gate_faults(run: Run) -> Iterator[Entry]:
    tiers = {item.id: item.tier for item in run.plan.gate}
    for line in run.state.gate:
        if line.measured and line.result == "FAIL" and tiers.get(line.id) in ("reason", "lock"):
            text = f"{line.evidence}. Make it pass. (measured)"
            severity = _BY_TIER[tiers[line.id]]
            yield Entry(number=0, where="gate", severity=severity, text=text, gate=line.id, rule=f"gate:{line.id}")


def _diff_faults(run: Run) -> Iterator[Entry]:
    diff = run.state.diff
    if not diff:
        return
    manifest = [(entry.path, entry.action) for entry in run.plan.manifest]
    faults = audit(
        changes.contents(run, diff, [*diff.paths, *diff.others]),
        owned={*diff.paths, *changes.only_read(run, diff.others)},  # whoever changed those, the plan said not to
        manifest=manifest or None,
        commands=measuring.commands(run),
        original=lambda path: changes.original(run, diff, path),
    )
    strays = [fault for fault in faults if fault.rule == "scope"]
    if len(strays) > _MOST_OF_A_RULE:
        faults = [fault for fault in faults if fault.rule != "scope"]
        text = f"{len(strays)} files outside the manifest changed, this among them. Undo or justify them. (measured)"
        yield Entry(number=0, where=strays[0].path, severity=strays[0].severity, text=text, rule="scope:")
    others = set(diff.others)
    for fault in faults:
        theirs = fault.path in others
        yield Entry(
            number=0,
            where=f"{fault.path}:{fault.line}" if fault.line else fault.path,
            severity=fault.severity,
            text=f"{fault.text} (measured{', in an unattributed file' if theirs else ''})",
            rule=f"{fault.rule}:{fault.path}",
            theirs=theirs,
        )


def serious(run: Run) -> list[Entry]:
    """The open findings with which the run may not finish unasked."""
    rule = run.config.auto_fix
    if not rule.enabled or run.header.mode == "review-only":
        return still_open(run)
    bar = SEVERITIES.index(rule.min_severity)
    return [entry for entry in still_open(run) if entry.picked or SEVERITIES.index(entry.severity) <= bar]


def fixable(run: Run, entries: Iterable[Entry]) -> list[int]:
    """An unattributed file may be the person's work in hand, so only they can ask for its fix."""
    others = set(run.unattributed)
    return [e.number for e in entries if e.picked or not (e.theirs or e.where.partition(":")[0] in others)]


def triage(run: Run) -> str:
    """The outcome of a review."""
    pressing = serious(run)
    automatic = run.config.auto_fix.enabled and run.header.mode != "review-only"
    run.state.asked = fixable(run, pressing) if automatic else []
    if run.state.asked:
        return "fix"
    return "ask" if pressing else "clean"


def defer(run: Run, entries: list[Entry]) -> None:
    for entry in entries:
        entry.status = "backlog"
    run.defer([(numbered(entry), "") for entry in entries])
