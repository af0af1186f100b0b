"""From an outline to the graph's steps: every edge, and every decision that nobody should have to write."""

from collections.abc import Callable

from kaizen.workflows.draft import Draft, Edges
from kaizen.workflows.form import Form
from kaizen.workflows.line import Line
from kaizen.workflows.outline import ENDS, NEXT, Entry
from kaizen.workflows.steps import BASELINE, UNKNOWN, VERIFY

RETRIES = 2  # of a way back that has no `max`
AMENDMENTS = 3  # of a step at its gate
_ROUNDS = "auto_fix.max_iterations"


def wire(draft: Draft) -> None:
    entries = draft.outline.line
    main = Line(entries, "done")
    unreviewed = draft.outline.position("review") is None and any(entry.changes_files for entry in entries)
    if unreviewed:  # so the person looks, unless they have just done so at a gate
        main.after = draft.name("final", entries[-1])
    _lay(draft, main)
    if unreviewed:
        last = max(at for at, entry in enumerate(entries) if entry.changes_files)
        seen = any(entry.step.gate for entry in entries[last:])
        fixing = _fix_round(draft, main, entries[-1], main.after)
        _final(draft, main, entries[-1], "done", fixing, always=not seen)
    _let_work_stand(draft, main)


def _lay(draft: Draft, line: Line) -> None:
    gated: dict[int, Entry] = {}  # a person is asked only when the checks of that work have passed
    for at, entry in enumerate(line.entries):
        if entry.step.gate and entry.step.answer not in _WIRED:
            gated[line.last_check_after(at)] = entry
        onward = draft.name("gate", gated[at]) if at in gated else line.following(at)
        step = draft.add(entry, in_unit=bool(line.head or entry.body))
        if any(later.step.answer == "plan" for later in line.entries[at:]):
            step["stage"] = "plan"  # any other stage needs an approval on record
        unfinished = entry.step.must_hold and any(later.changes_files for later in line.entries[at:])
        if entry.step.is_check and (line.head or unfinished) and step.get("uses", "all") == "all":
            step["uses"] = "checks"  # the gate holds only at the end
        if entry.step.is_check:
            step["next"] = _check(draft, line, at, onward)
        elif entry.body:
            step["next"] = _unit(draft, line, at, onward)
        else:
            step["next"] = _WIRED.get(entry.step.answer, _work)(draft, line, at, onward)
        if at in gated:
            amend = {"to": gated[at].name, "max": AMENDMENTS, "else": onward}
            draft.decide("gate", gated[at], {"approve": line.following(at), "reject": amend})


def _plan(draft: Draft, line: Line, at: int, onward: str) -> Edges:
    plan = line.entries[at]
    when = "" if plan.step.gate else "approvals.plan"
    return {"done": draft.decide("approval", plan, {"approve": onward, "reject": plan.name}, "plan", when)}


def _proposal(draft: Draft, line: Line, at: int, onward: str) -> Edges:
    entry = line.entries[at]
    keep = draft.decide("keep", entry, {"approve": onward, "reject": entry.name})
    return dict.fromkeys(entry.step.outcomes, onward) | {"done": keep}


def _verdict(draft: Draft, line: Line, at: int, onward: str) -> Edges:
    """Gaps go back to the shaping, where there is one. Without a pass the run ends, and no task can start."""
    shaping = next((entry for entry in reversed(line.entries[:at]) if entry.step.answer == "project"), None)
    revise = _bounded(line.entries[at], shaping, "done") if shaping else "done"
    return {"passed": onward, "revise": revise, "blocked": "done"}


def _let_work_stand(draft: Draft, main: Line) -> None:
    """An approval that is given again, for a plan that is already built, leads to the checks and not the build."""
    builds = [entry for entry in main.entries if entry.step.answer == "report"]
    for step in draft.steps.values():
        if step.get("asks") == "plan":
            step["next"] |= {"stale": draft.name("files", builds[-1])} if builds else _stale(main)


def _unit(draft: Draft, line: Line, at: int, onward: str) -> Edges:
    card = line.entries[at]
    body = Line(card.body, draft.name("unit", card), head=card.name)
    risk = draft.decide("risk", card, {"approve": body.following(-1), "reject": card.name})
    _lay(draft, body)
    writer = next((entry for entry in card.body if entry.step.writes), card)
    draft.decide("unit", card, {"approve": card.name, "last": onward, "reject": writer.name})
    limit = draft.decide("limit", card, {"approve": onward})
    return {"more": {"to": risk, "unit": True, "max": card.max, "else": limit}, "done": onward}


def _work(draft: Draft, line: Line, at: int, onward: str) -> Edges:
    """A step whose outcomes lead where the workflow says."""
    entry = line.entries[at]
    edges = {outcome: _route(draft, line, at, outcome, onward) for outcome in entry.step.outcomes}
    edges = {outcome: edge for outcome, edge in edges.items() if edge}  # the others were complained of
    if entry.step.writes:
        first = edges[entry.step.outcomes[0]]
        empty = first if line.mending else _when_empty(draft, line, at, onward)
        files = draft.decide("files", entry, {"approve": first, "empty": empty}, "each_file", "approvals.each_file")
        edges |= {entry.step.outcomes[0]: files, "empty": files if line.mending else empty}
    return edges


def _when_empty(draft: Draft, line: Line, at: int, onward: str) -> str:
    """The decision of the check that follows serves, where that check sends the work back here."""
    entry = line.entries[at]
    checks = line.entries[at + 1 : line.last_check_after(at) + 1]
    if checks and "fail" in checks[0].step.outcomes and checks[0].routes.get("fail", entry.label) == entry.label:
        return draft.name("failing", checks[0])
    return _failing(draft, line, entry, {"approve": onward, "reject": entry.name})


def _failing(draft: Draft, line: Line, owner: Entry, edges: Edges) -> str:
    return draft.decide("failing", owner, edges | ({"smaller": line.head} if line.head else {}))


def _route(draft: Draft, line: Line, at: int, outcome: str, onward: str) -> str | Edges:
    entry = line.entries[at]
    label = entry.routes.get(outcome)
    if label == NEXT or (not label and outcome == entry.step.outcomes[0]):
        return onward
    if label in ENDS:
        return label
    if not label and outcome != "fail":
        entry.form.complain(f"{entry.label} may answer {outcome!r}, which leads nowhere. Add `{outcome}: STEP`.")
        return ""
    found = line.find(label, at) if label else None
    if found is not None and found > at:
        if any(each.step.answer == "plan" or each.step.is_baseline for each in line.entries[at + 1 : found]):
            entry.form.complain(f"this skips the approval or the baseline that {label} needs.")
        return line.entries[found].name
    if outcome != "fail" and entry.max is None:
        entry.form.complain(f"{outcome!r} may lead to {label} and back without end. Add `max: N`.")
    target = _way_back(draft, line, at, outcome)
    unsettled = draft.decide("unsettled", entry, {"approve": onward, "reject": target.name}, "gate")
    return _bounded(entry, target, unsettled)


def _bounded(entry: Entry, target: Entry, otherwise: str) -> Edges:
    return {"to": target.name, "max": RETRIES if entry.max is None else entry.max, "else": otherwise}


def _way_back(draft: Draft, line: Line, at: int, outcome: str) -> Entry:
    """An earlier step of this line; or one from off the line, which then returns."""
    entry = line.entries[at]
    if outcome not in entry.routes and (writer := line.writer_before(at)):
        return writer
    label = entry.routes.get(outcome, "repair")
    if (found := line.find(label, at)) is not None and found <= at:
        return line.entries[found]
    return _detour(draft, line, label, entry.form, line.entries[line.first_check_before(at)].name)


def _detour(draft: Draft, line: Line, label: str, form: Form, back: str) -> Entry:
    if (label, back) not in draft.detours:
        detour = draft.detours[label, back] = draft.outline.entry(label, form)
        step = detour.step
        if step is not UNKNOWN and (step.answer in ("", "recheck", *_WIRED) or step.outcomes[1:]):
            form.complain(f"{label} is not before this step, and cannot stand off the line. List it earlier.")
            detour.step = UNKNOWN
        _lay(draft, Line([detour], back, line.head, mending=True))
    return draft.detours[label, back]


def _check(draft: Draft, line: Line, at: int, onward: str) -> Edges:
    entry = line.entries[at]
    edges: Edges = {"pass": onward} | ({"unavailable": onward} if entry.step.optional else {})
    if "fail" not in entry.step.outcomes:
        return edges
    if entry.step.is_baseline:
        failing = _failing(draft, line, entry, {"approve": onward, "reject": entry.name})
        return edges | {"fail": failing, "stuck": failing}
    writer = _way_back(draft, line, at, "fail")
    if not (writer.step.writes or writer.step is UNKNOWN):
        entry.form.complain(f"a failure of {entry.label} goes to {writer.label}, which cannot write to mend it.")
    failing = _failing(draft, line, entry, {"approve": onward, "reject": writer.name, "stale": entry.name})
    edges |= {"fail": _bounded(entry, writer, failing), "stuck": failing}
    return edges | ({"again": failing} if line.head else {})


def _review(draft: Draft, line: Line, at: int, onward: str) -> Edges:
    review = line.entries[at]
    final, findings = draft.name("final", review), draft.name("findings", review)
    recheck = draft.outline.added("recheck", "recheck", review.form)
    fixing = _fix_round(draft, line, review, recheck.name)
    edges = {"clean": final, "fix": _begin(fixing) | {"max": _ROUNDS, "else": findings}, "ask": findings}
    draft.add(recheck.having(artifact="05-iterations/NN-recheck.md"))["next"] = edges | _stale(fixing)
    draft.decide("findings", review, {"approve": onward, "reject": _begin(fixing)} | _stale(line))
    _final(draft, line, review, onward, fixing, always=review.step.gate)
    return edges | _stale(line)


def _stale(line: Line) -> Edges:
    checks = line.checks_of_the_whole()
    return {"stale": checks[0].name} if checks else {}


def _final(draft: Draft, line: Line, owner: Entry, onward: str, fixing: Line, always: bool) -> None:
    edges = {"approve": onward, "reject": _begin(fixing)} | _stale(line)
    draft.decide("final", owner, edges, when="" if always else "approvals.review")


def _fix_round(draft: Draft, line: Line, owner: Entry, after: str) -> Line:
    """A fix must pass every check that the finished work had to."""
    outline = draft.outline
    baseline = outline.entry("baseline", owner.form, "fix", BASELINE)  # for a run that began with the review
    fix = outline.added("fix", "report", owner.form, "fix").having(artifact="05-iterations/NN-fix.md")
    checks = [outline.entry(check.label, check.form, "fix", check.step) for check in line.checks_of_the_whole()]
    checks = checks or [outline.entry("verify", owner.form, "fix", VERIFY)]
    fixing = Line([baseline, fix, *checks], after, mending=True)
    _lay(draft, fixing)
    return fixing


def _begin(fixing: Line) -> Edges:
    return {"to": fixing.entries[0].name, "round": True}


# The kinds of answer that bring their own edges. Any other is routed by the workflow.
_WIRED: dict[str, Callable[[Draft, Line, int, str], Edges]] = {
    "plan": _plan,
    "card": _unit,
    "review": _review,
    "project": _proposal,
    "lessons": _proposal,
    "verdict": _verdict,
}
