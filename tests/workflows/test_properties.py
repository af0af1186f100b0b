"""Whatever is written, the compiler refuses it or gives a graph that the engine can run to an end."""

import json
from graphlib import TopologicalSorter

import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kaizen.engine.workflow import Workflow
from kaizen.errors import KaizenError
from kaizen.workflows.drawing import as_mermaid, as_text
from kaizen.workflows.graph import arrows, reached

OWN = {
    "judge": "---\noutcomes: [fine, fail]\n---\nJudge it.",
    "draft": "---\naccess: write\ngate: true\noutcomes: [written, fail]\n---\nDraft it.",
}
NAMES = ["plan", "build", "apply", "verify", "red", "green-baseline", "review", "card", "lock-check", "fix", *OWN]
KEYS = ["answer", "stage", "access", "outcomes", "gate", "may_change", "expect", "baseline", "uses", "commands"]
KEYS += ["repeat", "optional", "steps", "unit", "max", "fail", "weights", "rules", "logic", "description"]
WORDS = ["write", "note", "report", "recheck", "pass", "any", "own", "tests", "done", "next", "abandoned", "unit"]

names = st.sampled_from(NAMES)
targets = st.sampled_from([*NAMES, "next", "done", "abandoned"])
routed = st.builds(
    lambda name, target, most: {name: {"fail": target, "max": most}},
    st.sampled_from(["verify", "red", *OWN]),
    targets,
    st.integers(0, 3),
)
pieces = st.one_of(
    names.map(lambda name: [name]),
    routed.map(lambda entry: [entry]),
    st.sampled_from([["apply", "verify"], ["draft", "verify"], ["judge"]]),
)
lines = st.lists(pieces, min_size=1, max_size=3).map(lambda parts: [entry for part in parts for entry in part])
outlines = st.tuples(
    st.sampled_from([[], ["plan"]]),
    lines,
    st.one_of(st.just([]), lines.map(lambda body: [{"unit": [*body, "apply", "verify"]}])),
    st.sampled_from([[], ["verify"], ["verify", "review"], ["verify", "review", "judge"]]),
).map(lambda parts: [entry for part in parts for entry in part])

scalars = st.one_of(st.none(), st.booleans(), st.integers(-1, 3), st.sampled_from(NAMES + WORDS), st.text(max_size=5))
keys = st.sampled_from([*KEYS, *NAMES, "", "Max"])
values = st.recursive(
    scalars, lambda inner: st.lists(inner, max_size=4) | st.dictionaries(keys, inner, max_size=3), max_leaves=8
)
fronts = st.dictionaries(st.sampled_from(KEYS[:12]), values, max_size=3)
sharing = settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])


def refused_or_sound(compiled, text, **steps):
    try:
        graph = compiled(text, **steps)
    except KaizenError as error:
        assert all(".kaizen" in line or "spec" in line for line in str(error).split("\n")[:-1])
        return
    Workflow.model_validate(json.loads(json.dumps(graph)))
    assert as_text(graph) and as_mermaid(graph)
    assert reached(graph, graph["start"]) <= {*graph["steps"], "done", "abandoned"}
    assert all(reached(graph, name) & {"done", "abandoned"} for name in graph["steps"])
    TopologicalSorter({name: unattended(graph, name) for name in graph["steps"]}).prepare()  # raises on a cycle


def unattended(graph, name):
    """Where a step can lead again and again, with no limit and nobody asked."""
    asks = graph["steps"][name].get("asks")
    if asks in ("failing", "gate", "findings"):
        return []
    return [each.target for each in arrows(graph, name) if each.max is None and each.outcome not in ("reject", "stale")]


@sharing
@given(outlines)
def test_any_order_of_steps(compiled, steps):
    refused_or_sound(compiled, json.dumps({"steps": steps}), **OWN)


@sharing
@given(values, st.dictionaries(keys, values, max_size=1))
def test_any_data(compiled, steps, more):
    refused_or_sound(compiled, yaml.safe_dump({"steps": steps} | more), **OWN)


@sharing
@given(fronts, st.sampled_from(["[own]", "[own, verify]", "[plan, {unit: [own, verify]}, {verify: {fail: own}}]"]))
def test_any_front_matter(compiled, front, steps):
    refused_or_sound(compiled, f"steps: {steps}", own=f"---\n{yaml.safe_dump(front)}---\nDo it.")


@sharing
@given(st.lists(st.sampled_from([*"-:[]{},#&*'\n ", "steps", "own", "---\n"]) | st.text(max_size=3)).map("".join))
def test_any_text(compiled, text):
    refused_or_sound(compiled, text)
    refused_or_sound(compiled, "steps: [own]", own=text)
