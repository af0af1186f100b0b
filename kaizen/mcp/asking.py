"""A decision put to the person through the client, where the model has no say."""

from typing import Any

from mcp import MCPError
from mcp.server.mcpserver import Context
from mcp.types import ElicitRequest, ElicitRequestFormParams, ElicitResult, InputRequiredResult
from mcp.types.version import is_version_at_least

from kaizen.driver.caller import person
from kaizen.driver.standing import Standing, described
from kaizen.engine.decision import KILL, Choice, Decision
from kaizen.errors import KaizenError
from kaizen.mcp.form import Form
from kaizen.prose import safe

_KEY = "decision"


def has_forms(ctx: Context[Any, Any]) -> bool:
    """A capability that names no mode is older than the modes, and means forms."""
    offered = ctx.client_capabilities.elicitation if ctx.client_capabilities else None
    return offered is not None and (offered.form is not None or offered.url is None)


def awaited(standing: Standing, ticket: str, abandoning: bool) -> Decision:
    """Refuses before the person is troubled with a form whose answer could not be taken."""
    if ticket != standing.ticket:
        raise KaizenError("That ticket is stale, so nothing was decided. `next` shows what is due now.")
    if isinstance(standing.outcome, Decision):
        return standing.outcome
    if not abandoning:
        raise KaizenError(f"Run {standing.id} awaits no decision. `next` shows what is due.")
    return Decision("abandon", f"Abandon the run {standing.id}?", "", [KILL])


async def ask(ctx: Context[Any, Any], decision: Decision) -> Choice | InputRequiredResult:
    """From 2026-07-28 on, the form is the call's result, and the client repeats the call with the person's answer."""
    form = Form(decision, _has_ticks(ctx))
    message = safe(described(decision))
    if not _speaks(ctx, "2026-07-28"):
        try:
            answer: object = await ctx.session.elicit_form(message, form.schema(), ctx.request_id)
        except MCPError as error:
            raise KaizenError(f"The client could not show the form: {error}") from None
    elif not (answer := (ctx.input_responses or {}).get(_KEY)):
        request = ElicitRequest(params=ElicitRequestFormParams(message=message, requested_schema=form.schema()))
        return InputRequiredResult(input_requests={_KEY: request})
    if not (isinstance(answer, ElicitResult) and answer.action == "accept"):
        raise KaizenError("The form was closed without an answer.")
    return form.choice(answer.content or {}, person())


def _has_ticks(ctx: Context[Any, Any]) -> bool:
    """Codex shows none of a form's fields if one of them is a multiple choice."""
    client = ctx.session.client_params
    return _speaks(ctx, "2025-11-25") and not (client and client.client_info.name.startswith("codex"))


def _speaks(ctx: Context[Any, Any], version: str) -> bool:
    return is_version_at_least(ctx.protocol_version or "", version)
