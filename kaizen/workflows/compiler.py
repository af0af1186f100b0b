"""A workflow's short file becomes the graph that the engine runs."""

from pathlib import Path
from typing import Any

from kaizen.errors import KaizenError
from kaizen.store import yamlfile
from kaizen.workflows.draft import Draft
from kaizen.workflows.form import Form, Problem, word
from kaizen.workflows.graph import Arrow, Graph, reached
from kaizen.workflows.library import Shelf, step_shelf, workflow_shelf
from kaizen.workflows.outline import Outline
from kaizen.workflows.steps import MAY_CHANGE, UNKNOWN
from kaizen.workflows.wiring import wire

_LISTS = ("rules", "contracts", "ignore_deletions")
_KEYS = ("description", "category", "steps", "may_change", *_LISTS, "weights")


def compile_workflow(root: Path, name: str) -> dict[str, Any]:
    """Raises one error that lists every problem, each with its file and line."""
    workflows = workflow_shelf(root)
    if not (path := workflows.find(word(name))):
        raise KaizenError(workflows.unknown(name))
    problems: list[Problem] = []
    graph = compile_file(path, step_shelf(root), problems)
    if problems:
        lines = [str(problem) for problem in sorted(set(problems))]
        raise KaizenError("\n".join([*lines, f"When that is mended: `kaizen workflow check {word(name)}`"]))
    return graph


def compile_file(path: Path, steps: Shelf, problems: list[Problem]) -> dict[str, Any]:
    """The graph is of use only if nothing was added to `problems`."""
    try:
        document = yamlfile.load(path)
    except KaizenError as error:
        problems.append(Problem(str(path), 0, str(error)))
        return {}
    form = Form(document, problems, (), document.data)
    form.allow(_KEYS)
    about = {
        "name": path.stem.lower(),
        "description": " ".join(form["description"].text().split()),
        "category": word(form["category"].text()),
        **{key: form[key].texts() for key in _LISTS},
        "weights": _weights(form["weights"]),
    }
    draft = Draft(Outline(steps, form["steps"]), form["may_change"].choice(MAY_CHANGE))
    if not (line := draft.outline.line):
        return {}
    wire(draft)
    review = draft.outline.position("review")
    starts = {} if review is None else {"review-only": line[review].name}
    graph = {key: value for key, value in about.items() if value}
    graph |= {"start": line[0].name, "starts": starts, "steps": draft.steps}
    _check_paths(graph, draft)
    return graph


def _weights(form: Form) -> dict[str, float]:
    if not form.given:
        return {}
    from kaizen.evidence.risk import WEIGHTS

    form.allow(WEIGHTS)
    return {action: weight.fraction() for action, weight in form.mapping().items()}


def _check_paths(graph: Graph, draft: Draft) -> None:
    def unchecked(arrow: Arrow) -> bool:
        entry = draft.entries.get(arrow.source)
        checks = entry and (entry.step is UNKNOWN or (entry.step.verifies and "fail" in entry.step.outcomes))
        return not checks and arrow.outcome != "empty"

    judging = {name for name, step in graph["steps"].items() if step.get("asks") in ("unit", "final", "findings")}
    reachable = reached(graph, graph["start"])
    for entry in draft.outline.line:
        for each in (entry, *entry.body):
            if each.name not in reachable:
                each.form.complain(f"nothing leads to {each.label}. Send an outcome to it, or remove it.")
    for name, entry in draft.entries.items():
        if entry.step.writes and reached(graph, name, unchecked) & {"done", *judging}:
            entry.form.complain(f"nothing checks what {entry.label} writes. Put a check, such as `verify`, after it.")
