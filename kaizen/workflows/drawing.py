"""A graph for the eye: as lines of text, or as Mermaid. The board draws from `caption`, `shown` and `label`."""

from kaizen.workflows.graph import Arrow, Graph, arrows

_EXPECTS = {
    "any": "records the results",
    "pass": "nothing newly fails",
    "green": "everything passes",
    "fail": "something newly fails",
    "flaky": "it fails now and then",
}
_USES = {"gate": "the gate's first command", "own": "its own commands"}
_ASKS = {
    "plan": "approve the plan",
    "each_file": "keep or undo each file",
    "failing": "waive it, or have it tried again",
    "gate": "pass this step",
    "risk": "allow the card, if its risk is blocking",
    "unit": "allow the diff, if its risk is blocking",
    "limit": "go on with work remaining",
    "findings": "choose what is fixed",
    "final": "accept the work",
}
_SHAPES = {"agent": '["{}"]', "check": '[["{}"]]', "decision": '{{{{"{}"}}}}'}


def caption(graph: Graph, name: str) -> str:
    """Who acts at that step, and how."""
    step = graph["steps"][name]
    if step["kind"] == "decision":
        asks = _ASKS.get(step["asks"], step["asks"])
        return f"you: {asks}, with {step['when']}" if step.get("when") else f"you: {asks}"
    if step["kind"] == "agent":
        only = step.get("may_change", "any")
        return f"agent: {step['access']}s" if only == "any" else f"agent: {step['access']}s {only} only"
    runs = f"{step['repeat']} runs" if step.get("repeat", 1) > 1 else ""
    parts = [_EXPECTS[step["expect"]], _USES.get(step.get("uses"), ""), runs]
    return f"{'baseline' if step.get('baseline') else 'check'}: {', '.join(filter(None, parts))}"


def shown(graph: Graph, name: str) -> list[Arrow]:
    """The arrows that leave a step, less those for files that someone edits meanwhile."""
    return [arrow for arrow in arrows(graph, name) if arrow.outcome != "stale"]


def label(arrow: Arrow) -> str:
    if arrow.exhausted:
        return f"{arrow.outcome} too often"
    return arrow.outcome if arrow.max is None else f"{arrow.outcome} (max {arrow.max})"


def as_text(graph: Graph) -> str:
    names = list(graph["steps"])
    width = max(map(len, names)) + 2
    lines = []
    for name, following in zip(names, [*names[1:], ""], strict=True):
        ways: dict[str, list[str]] = {}
        for arrow in shown(graph, name):
            ways.setdefault(arrow.target, []).append(label(arrow))
        lines.append(f"{name:<{width}}{caption(graph, name)}")
        if list(ways) != [following]:
            lines += [f"{'':<{width}}  {', '.join(labels)} -> {target}" for target, labels in ways.items()]
    return "\n".join(lines)


def as_mermaid(graph: Graph) -> str:
    # A step's own name may be one of Mermaid's words, such as `end`.
    ids = {name: f"s{number}" for number, name in enumerate(graph["steps"])}
    leaving = [arrow for name in ids for arrow in shown(graph, name)]
    lines = [
        ids[name] + _SHAPES[step["kind"]].format(f"{name}<br>{caption(graph, name)}")
        for name, step in graph["steps"].items()
    ]
    lines += [f"{end}([{end}])" for end in dict.fromkeys(arrow.target for arrow in leaving) if end not in ids]
    lines += [f'{ids[each.source]} -->|"{label(each)}"| {ids.get(each.target, each.target)}' for each in leaving]
    return "\n  ".join(["flowchart TD", *lines])
