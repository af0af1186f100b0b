"""Where a run stands, as a tool's result."""

from mcp.types import CallToolResult, TextContent

from kaizen.driver.standing import Standing
from kaizen.engine.briefs import Brief
from kaizen.engine.decision import Decision
from kaizen.engine.state import Pause
from kaizen.prose import bullets, paragraphs


def reply(standing: Standing, notes: list[str], has_forms: bool) -> CallToolResult:
    """Text and data are each whole, because a host shows its model only one of them."""
    advice = "" if standing.sent_back else _advice(standing, has_forms)
    data = standing.data | {"notes": notes, "next": advice}
    if not standing.whole:
        data.pop("brief", None)
    text = paragraphs(*notes, standing.text(), advice)
    return CallToolResult(
        content=[TextContent(text=text)],
        structured_content={key: value for key, value in data.items() if value not in (None, "", [])},
        is_error=standing.sent_back,
    )


def _advice(standing: Standing, has_forms: bool) -> str:
    naming = f"ticket {standing.ticket}" + (f" and run {standing.id}" if standing.flag else "")
    match standing.outcome:
        case Brief(step=step) if standing.handover:
            return (
                f"The {step} step is given to {standing.handover}: the command `kaizen run{standing.flag}` starts it. "
                f"Only if the person prefers, answer `{standing.brief}` yourself and `submit` with {naming}."
            )
        case Brief(step=step):
            return (
                f"The {step} step is due. Tell a fresh sub-agent to read all of `{standing.brief}` and answer it. "
                f"With no sub-agent, answer it yourself{'' if standing.whole else ': `next` returns it'}. "
                f"Then `submit` the answer with {naming}."
            )
        case Decision() if standing.resting:
            return paragraphs(
                "Only a plan was asked for: show it, and stop.", _deciding(standing.outcome, naming, has_forms)
            )
        case Decision() as decision:
            return _deciding(decision, naming, has_forms)
        case Pause():
            return "Tell the person. `next` tries again."
    return "Show the person this report, with what was not verified or left open."


def _deciding(decision: Decision, naming: str, has_forms: bool) -> str:
    if has_forms:
        return f"Only the person decides this. Show it in full; `decide` with just {naming} then asks them."
    options = (f"{option.arguments.replace('abort', option.action)}: {option.effect}" for option in decision.options)
    ask = f"Only the person decides this. Show it in full, ask, and give their choice to `decide` with {naming}:"
    return f"{ask}\n{bullets(options)}"
