"""The state machine that a workflow compiles to. It is the only thing that moves a run from one step to another."""

from collections.abc import Callable
from functools import partial

from transitions import Machine as Transitions

from kaizen.engine.workflow import ABANDONED, DONE, Edge, Workflow
from kaizen.errors import KaizenError

ROUND, UNIT = "round", "unit"

# What can happen at any step, whatever the workflow says.
RESTART, REAPPROVE, ABANDON = "restart", "reapprove", "abandon"


class Machine:
    def __init__(self, workflow: Workflow, first: str, limit: Callable[[str], int]) -> None:
        """`limit` gives the value of a setting that bounds an edge."""
        self._counts: dict[str, int] = {}
        self._machine = Transitions(states=[*workflow.steps, DONE, ABANDONED], initial=first, auto_transitions=False)
        for name, step in workflow.steps.items():
            for outcome, edge in step.next.items():
                self._add(name, outcome, edge, limit(edge.max) if isinstance(edge.max, str) else edge.max)
        for outcome, target in ((RESTART, first), (REAPPROVE, workflow.approval), (ABANDON, ABANDONED)):
            if target:
                self._machine.add_transition(_trigger(outcome), list(workflow.steps), target, after=self._refill)

    def _add(self, source: str, outcome: str, edge: Edge, most: int | None) -> None:
        add = partial(self._machine.add_transition, _trigger(outcome), source)
        count = f"{source}.{outcome}"
        if edge.round or edge.unit:
            count = ROUND if edge.round else UNIT
        if most is None:
            add(edge.to, after=partial(self._count, count) if edge.round or edge.unit else None)
        else:
            add(edge.to, conditions=lambda: self._counts.get(count, 0) < most, after=partial(self._count, count))
            add(edge.otherwise or ABANDONED)

    def _count(self, name: str) -> None:
        if name in (ROUND, UNIT):
            self._refill()
        self._counts[name] = self._counts.get(name, 0) + 1

    def _refill(self) -> None:
        """A new round, unit or approval starts with every allowance but those of the rounds and the units."""
        for name in set(self._counts) - {ROUND, UNIT}:
            del self._counts[name]

    def move(self, step: str, outcome: str, counts: dict[str, int]) -> str:
        """Where `outcome` leads from `step`. Counts the edge in `counts`."""
        self._counts = counts
        self._machine.set_state(step)
        if _trigger(outcome) not in self._machine.get_triggers(step):
            raise KaizenError(f"The workflow does not say where {step!r} goes on {outcome!r}. Add that to its `next`.")
        self._machine.dispatch(_trigger(outcome))
        return str(self._machine.state)


def _trigger(outcome: str) -> str:
    return f"upon_{outcome}"  # triggers become attributes, and an outcome may be any word
