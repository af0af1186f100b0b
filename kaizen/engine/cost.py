"""What agent calls have cost, from the calls as state.json holds them. An idle `work` asks too, so no pydantic."""

from collections.abc import Mapping, Sequence
from typing import Any

from kaizen.prose import dollars, duration, summed

Calls = Sequence[Mapping[str, Any]]


def _figures(calls: Calls, key: str) -> list[float | None]:
    return [figure if isinstance(figure := call.get(key), int | float) else None for call in calls]


def _tokens(calls: Calls) -> list[float | None]:
    pairs = zip(_figures(calls, "input_tokens"), _figures(calls, "output_tokens"), strict=True)
    return [None if read is None else read + (written or 0) for read, written in pairs]


def spent(calls: Calls, check_seconds: float = 0) -> dict[str, float]:
    """As far as it is known, by the names of `budget.*`."""
    return {
        "tokens": sum(filter(None, _tokens(calls))),
        "usd": sum(filter(None, _figures(calls, "usd"))),
        "minutes": sum(filter(None, _figures(calls, "seconds")), check_seconds) / 60,
    }


def over_budget(calls: Calls, check_seconds: float, limits: Mapping[str, float]) -> str:
    """Why no further agent may be called; empty while there is room."""
    for name, amount in spent(calls, check_seconds).items():
        if 0 < (limit := limits[name]) <= amount:
            figures = f"{round(amount, 4):,.12g} of {limit:,.12g} {name}"
            return f"The budget is spent: {figures}. To raise it: `kaizen config budget.{name} N`"
    return ""


def in_words(calls: Calls) -> tuple[str, str, str]:
    """The time, the tokens and the money. Each is empty where no call reported it."""
    return (
        summed(_figures(calls, "seconds"), duration),
        summed(_tokens(calls), "{:,.0f}".format),
        summed(_figures(calls, "usd"), dollars),
    )


def describe(calls: Calls) -> str:
    time, tokens, money = in_words(calls)
    parts = [f"{len(calls)} agent calls" if len(calls) > 1 else "", time]
    if tokens or money:
        parts += [f"{tokens} tokens" if tokens else "tokens unknown", money or "cost unknown"]
    else:
        parts.append("tokens and cost unknown")
    return ", ".join(filter(None, parts))
