"""When a run stops for a person, and who shows and settles each kind of decision."""

from collections.abc import Callable
from typing import NamedTuple

from kaizen.engine import acceptance, approval, blocked, failing, findings, keeping
from kaizen.engine.decision import Choice, Decision
from kaizen.engine.run import Run
from kaizen.engine.state import Stop, StopKind
from kaizen.engine.workflow import DecisionStep


class Kind(NamedTuple):
    describe: Callable[[Run, Stop], Decision]
    decide: Callable[[Run, Decision, Choice], None]


KINDS: dict[StopKind, Kind] = {
    "plan": Kind(approval.describe, approval.decide),
    "failing": Kind(failing.describe, failing.decide),
    "unavailable": Kind(failing.describe_unavailable, failing.decide_unavailable),
    "each_file": Kind(keeping.describe, keeping.decide_each_file),
    "changed": Kind(keeping.describe, keeping.decide_changed),
    "question": Kind(blocked.describe, blocked.decide),
    "findings": Kind(acceptance.describe, acceptance.decide),
    "final": Kind(acceptance.describe, acceptance.decide),
}


def enter(run: Run, step: DecisionStep) -> None:
    """A decision step either stops the run or, where nobody need be asked, passes."""
    wanted = _wanted(run, step)
    if step.asks == "plan":
        approval.enter(run, wanted)
    elif not wanted:
        run.move("approve")
    elif step.asks == "each_file":
        keeping.enter(run)
    elif step.asks == "failing":
        run.stop("failing", "a check is failing" if run.state.failures else "the build changed nothing")
    elif step.asks == "findings" and findings.still_open(run):
        run.stop("findings", "findings are still open")
    else:
        run.stop("final", "the work needs your final approval")


def _wanted(run: Run, step: DecisionStep) -> bool:
    if not step.when:
        return True
    if run.header.mode == "auto" and step.asks in ("plan", "final"):
        return False
    return bool(run.setting(step.when))
