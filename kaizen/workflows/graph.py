"""Reading a graph, as `compile_workflow` returns it or as a run's own copy holds it."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

Graph = Mapping[str, Any]


class Arrow(NamedTuple):
    source: str
    outcome: str
    target: str
    max: int | str | None = None  # how often it may be taken: a number, or the key of a setting
    exhausted: bool = False  # where that outcome leads once its `max` is used up


def arrows(graph: Graph, source: str) -> Iterator[Arrow]:
    """Those that leave one step. None leaves `done` or `abandoned`."""
    for outcome, edge in graph["steps"].get(source, {}).get("next", {}).items():
        edge = {"to": edge} if isinstance(edge, str) else edge
        yield Arrow(source, outcome, edge["to"], edge.get("max"))
        if edge.get("max") is not None:
            yield Arrow(source, outcome, edge.get("else") or "abandoned", exhausted=True)


def reached(graph: Graph, start: str, follow: Callable[[Arrow], bool] = lambda _: True) -> set[str]:
    found, waiting = {start}, [start]
    while waiting:
        fresh = {arrow.target for arrow in arrows(graph, waiting.pop()) if follow(arrow)} - found
        found |= fresh
        waiting += fresh
    return found
