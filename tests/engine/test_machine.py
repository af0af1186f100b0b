"""Limits on edges hold on any walk through the default workflow."""

from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kaizen.engine.machine import REAPPROVE, RESTART, ROUND, Machine
from kaizen.engine.workflow import DONE, DecisionStep, compiled
from kaizen.errors import KaizenError
from kaizen.resources import shipped

WORKFLOW = compiled(shipped("."))


@given(st.integers(0, 3), st.randoms(use_true_random=False))
def test_no_walk_takes_an_edge_more_often_than_its_limit(bound, random):
    machine, name, counts = Machine(WORKFLOW, WORKFLOW.start, lambda _key: bound), WORKFLOW.start, {}
    retries, rounds = Counter(), 0
    for _ in range(120):
        step = WORKFLOW.steps[name]
        outcomes = [outcome for outcome, edge in step.next.items() if edge.to != DONE]
        outcome = random.choice(outcomes * 10 + [RESTART, REAPPROVE])
        source, name, edge = name, machine.move(name, outcome, counts), step.next.get(outcome)
        if not edge:
            retries.clear()
        elif edge.round and name == edge.to:
            retries.clear()
            rounds += 1
            assert rounds <= bound or isinstance(step, DecisionStep)
        elif edge.round:
            assert rounds >= bound and name == edge.otherwise
        elif edge.max is not None:
            retries[source] += 1
            assert name == (edge.to if retries[source] <= edge.max else edge.otherwise)
        assert counts.get(ROUND, 0) == rounds


def test_an_outcome_that_leads_nowhere_is_refused():
    with pytest.raises(KaizenError, match="where 'plan' goes on 'clean'"):
        Machine(WORKFLOW, WORKFLOW.start, lambda _key: 2).move("plan", "clean", {})
