"""A run's workflow, laid out: a row for each step, and an arc beside them for each way that skips or goes back."""

from collections.abc import Iterable
from typing import NamedTuple

from kaizen.engine.workflow import ABANDONED, DONE, Workflow
from kaizen.workflows.drawing import caption, label, shown

ROW, RAIL = 42, 58  # pixels: a row's height, as in the stylesheet, and the place of the dots


class Stop(NamedTuple):
    name: str
    kind: str
    caption: str
    y: int
    state: str  # current, passed or ahead


class Way(NamedTuple):
    path: str
    words: str
    taken: bool


class Flow(NamedTuple):
    steps: list[Stop]
    ways: list[Way]
    height: int
    rail: int = RAIL


def flow_of(workflow: Workflow, current: str, moves: Iterable[tuple[str, str]]) -> Flow:
    graph, taken = workflow.model_dump(by_alias=True), set(moves)
    passed = {source for source, _ in taken}
    places = {name: row * ROW + ROW // 2 for row, name in enumerate([*workflow.steps, DONE])}
    steps = []
    for name, y in places.items():
        kind, words = (workflow.steps[name].kind, caption(graph, name)) if name != DONE else ("end", "")
        steps.append(
            Stop(name, kind, words, y, "current" if name == current else "passed" if name in passed else "ahead")
        )
    labels: dict[tuple[str, str], list[str]] = {}
    for arrow in (arrow for name in workflow.steps for arrow in shown(graph, name) if arrow.target != ABANDONED):
        labels.setdefault((arrow.source, arrow.target), []).append(label(arrow))
    ways = [
        Way(
            _path(places[source], places[target]), f"{source}: {', '.join(words)} → {target}", (source, target) in taken
        )
        for (source, target), words in labels.items()
    ]
    return Flow(steps, sorted(ways, key=lambda way: way.taken), len(places) * ROW)


def _path(start: int, end: int) -> str:
    if end - start == ROW:
        return f"M{RAIL} {start}V{end}"
    bend = RAIL - min(18 + abs(end - start) // 6, RAIL + 12)
    return f"M{RAIL} {start}C{bend} {start} {bend} {end} {RAIL} {end}"
