"""When a run stops for a person, and who shows and settles each kind of decision."""

from collections.abc import Callable
from typing import NamedTuple

from kaizen.engine import units
from kaizen.engine.decision import Choice, Decision
from kaizen.engine.decisions import acceptance, approval, blocked, changed_files, failing, human_gate
from kaizen.engine.run import Run
from kaizen.engine.state import Stop, StopKind
from kaizen.engine.workflow import Asks, DecisionStep


class Kind(NamedTuple):
    describe: Callable[[Run, Stop], Decision]
    decide: Callable[[Run, Decision, Choice], None]


# The work map is imported where it is used, so that a run that needs none of it pays for none.


def _enter_proposal(run: Run) -> None:
    from kaizen.engine.workmap import proposals

    proposals.enter(run)


def _describe_proposal(run: Run, stop: Stop) -> Decision:
    from kaizen.engine.workmap import proposals

    return proposals.describe(run, stop)


def _decide_proposal(run: Run, decision: Decision, choice: Choice) -> None:
    from kaizen.engine.workmap import proposals

    proposals.decide(run, decision, choice)


KINDS: dict[StopKind, Kind] = {
    "plan": Kind(approval.describe, approval.decide),
    "failing": Kind(failing.describe, failing.decide),
    "unavailable": Kind(failing.describe_unavailable, failing.decide_unavailable),
    "each_file": Kind(changed_files.describe, changed_files.decide_each_file),
    "changed": Kind(changed_files.describe, changed_files.decide_changed),
    "question": Kind(blocked.describe, blocked.decide),
    "findings": Kind(acceptance.describe, acceptance.decide),
    "final": Kind(acceptance.describe, acceptance.decide),
    "gate": Kind(human_gate.describe, human_gate.decide),
    "risk": Kind(units.describe_risk, units.decide_risk),
    "unit": Kind(units.describe_risk, units.decide_risk),
    "limit": Kind(units.describe_limit, units.decide_limit),
    "keep": Kind(_describe_proposal, _decide_proposal),
}
_ENTRIES: dict[Asks, Callable[[Run], None]] = {
    "each_file": changed_files.enter,
    "failing": failing.enter,
    "findings": acceptance.enter_findings,
    "final": acceptance.enter_final,
    "gate": lambda run: run.stop("gate", f"`{run.state.latest}` needs your yes"),
    "keep": _enter_proposal,
    "risk": units.enter_risk,
    "unit": units.enter_closing,
    "limit": lambda run: run.stop("limit", "the units are used up, and work remains"),
}


def enter(run: Run, step: DecisionStep) -> None:
    """A decision step either stops the run or, where nobody need be asked, passes."""
    wanted = _wanted(run, step)
    if step.asks == "plan":
        approval.enter(run, wanted)
    elif wanted:
        _ENTRIES[step.asks](run)
    else:
        run.move("approve")


def _wanted(run: Run, step: DecisionStep) -> bool:
    if not step.when:
        return True
    if run.header.mode == "auto" and step.asks in ("plan", "final"):
        return False
    return bool(run.setting(step.when))
