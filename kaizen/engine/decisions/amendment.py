"""A yes with `--drop` or `--take` stands only if the amended plan allows nothing that the person did not."""

from collections import Counter
from collections.abc import Iterable

from kaizen.artifacts.gate import GateItem
from kaizen.artifacts.plan import Plan
from kaizen.engine.state import Amendment


def unasked(old: Plan, new: Plan, amendment: Amendment) -> list[str]:
    """What differs beyond the changes that were asked for."""
    kept = set(old.work) - set(amendment.dropped)
    added = set(new.work) - kept
    # A dropped item may take its proofs with it, and a taken one may bring files of its own.
    gone = {item.id for item in proofs_gone(old, new)} if amendment.dropped else set()
    allowed = {"new", "change"} if amendment.taken else set()
    as_many = len(added) == len(amendment.taken)
    holds = {
        "another goal": new.goal == old.goal,
        "another work list": kept <= set(new.work) and as_many and added.isdisjoint(amendment.dropped),
        "a new command": set(commands(new)) <= set(commands(old)),
        "a weaker gate": _proofs(item for item in old.gate if item.id not in gone) <= _proofs(new.gate),
        "a wider manifest": {action for _, action in _leave(new) - _leave(old)} <= allowed,
        "a new top risk": not amendment.taken or set(new.risks[:1]) <= set(old.risks),
    }
    return [difference for difference, as_asked in holds.items() if not as_asked]


def proofs_gone(old: Plan, new: Plan) -> list[GateItem]:
    """An item that was only altered is not gone."""
    before, now = ({(item.text, item.tier, item.command) for item in plan.gate} for plan in (old, new))
    altered = {text for text, _, _ in now - before}
    return [item for item in old.gate if (item.text, item.tier, item.command) not in now and item.text not in altered]


def commands(plan: Plan) -> list[str]:
    return [item.command for item in plan.gate if item.command]


def _proofs(gate: Iterable[GateItem]) -> Counter[tuple[str | None, str | None]]:
    """Without their ids, which a planner may number afresh."""
    return Counter((item.tier, item.command) for item in gate)


def _leave(plan: Plan) -> set[tuple[str, str]]:
    return {(entry.path, entry.action) for entry in plan.manifest if entry.action != "read"}
