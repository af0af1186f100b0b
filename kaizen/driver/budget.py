"""What a run has spent, against what it may."""

from kaizen.engine.run import Run
from kaizen.engine.state import Call


def over_budget(run: Run) -> str:
    """Why no further agent may be called; empty while there is room."""
    calls = run.state.calls
    spent = {
        "tokens": sum(call.tokens or 0 for call in calls),
        "usd": sum(call.usd or 0 for call in calls),
        "minutes": (sum(call.seconds or 0 for call in calls) + run.state.check_seconds) / 60,
    }
    for name, amount in spent.items():
        if 0 < (limit := getattr(run.config.budget, name)) <= amount:
            figures = f"{round(amount, 4):,.12g} of {limit:,.12g} {name}"
            return f"The budget is spent: {figures}. To raise it: `kaizen config budget.{name} N`"
    return ""


def note_unmeasured(run: Run, call: Call) -> None:
    for name, amount in (("tokens", call.tokens), ("usd", call.usd)):
        if amount is None and getattr(run.config.budget, name):
            run.note(f"`budget.{name}` does not count the work of {call.agent}, which reports no such figure.")
