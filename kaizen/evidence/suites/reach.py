"""What leads to what: a target to its needs, a script to those that it starts, a function to those that it names."""

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

T = TypeVar("T", bound=Hashable)


def reach(roots: Iterable[T], leads_to: Callable[[T], Iterable[T]]) -> list[T]:
    """The roots and all that they lead to, nearest first."""
    reached = list(roots)
    seen = set(reached)
    for source in reached:
        for each in leads_to(source):
            if each not in seen:
                seen.add(each)
                reached.append(each)
    return reached
