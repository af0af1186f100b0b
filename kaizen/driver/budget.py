"""What a run has spent, against what it may. It loads nothing heavy, since an idle `kaizen work` asks it too."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from kaizen.engine.run import Run
    from kaizen.engine.state import Call


def spent(calls: Sequence[Mapping[str, Any]], check_seconds: float = 0) -> dict[str, float]:
    """By the names of `budget.*`, from calls as state.json holds them."""

    def total(key: str) -> float:
        return sum(amount for call in calls if isinstance(amount := call.get(key), int | float))

    tokens = total("input_tokens") + total("output_tokens")
    return {"tokens": tokens, "usd": total("usd"), "minutes": (total("seconds") + check_seconds) / 60}


def exceeded(amounts: Mapping[str, float], limits: Mapping[str, float]) -> str:
    """Why no further agent may be called; empty while there is room."""
    for name, amount in amounts.items():
        if 0 < (limit := limits[name]) <= amount:
            figures = f"{round(amount, 4):,.12g} of {limit:,.12g} {name}"
            return f"The budget is spent: {figures}. To raise it: `kaizen config budget.{name} N`"
    return ""


def over_budget(run: "Run") -> str:
    calls = [call.model_dump() for call in run.state.calls]
    return exceeded(spent(calls, run.state.check_seconds), run.config.budget.model_dump())


def note_unmeasured(run: "Run", call: "Call") -> None:
    for name, amount in (("tokens", call.tokens), ("usd", call.usd)):
        if amount is None and getattr(run.config.budget, name):
            run.note(f"`budget.{name}` does not count the work of {call.agent}, which reports no such figure.")
