"""The risk of a unit: the heaviest thing that it does. The real diff can raise it, and never lower it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from kaizen.evidence.scope import covers

Level = Literal["silent", "soft", "blocking"]

WEIGHTS = {
    "format": 0.1,
    "imports": 0.1,
    "rename": 0.2,
    "logic": 0.4,
    "new-file": 0.4,
    "api": 0.8,
    "delete": 0.8,
    "architecture": 0.9,
}
TRUST = {"prudent": (0.1, 0.3), "balanced": (0.2, 0.6), "aggressive": (0.4, 0.8)}  # the most that is silent, and soft
LARGE_DELETION = 20  # lines


class Risk(NamedTuple):
    score: float
    reason: str


def level(score: float, trust: str) -> Level:
    silent, soft = TRUST[trust]
    if score <= silent:
        return "silent"
    return "soft" if score <= soft else "blocking"


def declared(actions: Sequence[str], weights: Mapping[str, float]) -> Risk:
    return max(Risk(weights[action], f"it declares {action}") for action in actions)


def undeclared(
    lines: Mapping[str, tuple[int, int]],
    *,
    actions: Sequence[str],
    files: Sequence[str],
    contracts: Sequence[str],
    ignore_deletions: Sequence[str],
    weights: Mapping[str, float],
) -> Iterator[Risk]:
    """What the diff shows and the card did not own up to. `lines` has those added and removed, by path."""
    if outside := [path for path in lines if not _among(path, files)]:
        yield Risk(weights["api"], f"it changed {_some(outside)}, outside its files")
    if "api" not in actions and (touched := [path for path in lines if _among(path, contracts)]):
        yield Risk(weights["api"], f"it touched a contract, {_some(touched)}")
    # A line that is rewritten is not deleted.
    lost = sum(
        max(removed - added, 0) for path, (added, removed) in lines.items() if not _among(path, ignore_deletions)
    )
    if "delete" not in actions and lost > LARGE_DELETION:
        yield Risk(weights["delete"], f"it deleted {lost} lines")


def _among(path: str, globs: Sequence[str]) -> bool:
    return any(covers(glob, path) for glob in globs)


def _some(paths: list[str]) -> str:
    return f"`{paths[0]}`" + (f" and {len(paths) - 1} more" if len(paths) > 1 else "")
