"""The tools of `kaizen mcp`. Their signatures and docstrings are sent with every conversation, so they stay short."""

import asyncio
import itertools
import signal
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import partial
from importlib.metadata import version
from typing import Any

from anyio import to_thread
from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, InputRequiredResult, ToolAnnotations

from kaizen.driver.caller import who
from kaizen.driver.standing import Standing
from kaizen.engine.decision import Action, Choice
from kaizen.engine.workflow import Mode
from kaizen.errors import KaizenError
from kaizen.mcp import asking
from kaizen.mcp.calls import Call
from kaizen.mcp.reply import reply

_INSTRUCTIONS = (
    "kaizen takes a request through plan, the person's approval, build and independent review. "
    "Call `start`, then do what each result says. If you were handed a brief from kaizen, just answer it."
)
_UNDECIDED = (
    "Nothing was decided, and you may not decide for the person. Tell them, and stop. "
    "When they are ready, `decide` asks again; or they type `kaizen run` in a terminal."
)

# The server ends without waiting for a thread, and the watchdog of a check then ends the check.
_in_thread = partial(to_thread.run_sync, abandon_on_cancel=True)


async def start(
    ctx: Context[Any, Any], request: str, mode: Mode | None = None, workflow: str = "default"
) -> CallToolResult:
    """Start a run on the person's request, word for word. Set mode or workflow only if they named one."""
    async with _call(ctx) as call:
        return _reply(ctx, call, await _in_thread(call.start, request, mode, workflow))


async def next_(ctx: Context[Any, Any], run: str = "") -> CallToolResult:
    """What is due: a whole brief, or a decision. Resumes checks that were cut off."""
    async with _call(ctx) as call:
        standing = await _in_thread(call.next, run)
        standing.whole = True
        return _reply(ctx, call, standing)


async def submit(
    ctx: Context[Any, Any], ticket: str, answer: str, fresh: bool = False, run: str = ""
) -> CallToolResult:
    """Hand in a brief's answer; checks may take minutes. fresh: from a sub-agent that saw only the brief."""
    async with _call(ctx) as call:
        return _reply(ctx, call, await _in_thread(call.submit, run, ticket, answer, fresh))


async def decide(
    ctx: Context[Any, Any],
    ticket: str,
    action: Action | None = None,
    text: str = "",
    answers: dict[int, str] | None = None,
    recommended: bool = False,
    drop: Sequence[int] = (),
    take: Sequence[int] = (),
    fix: Sequence[int] = (),
    commit: bool = False,
    run: str = "",
) -> CallToolResult | InputRequiredResult:
    """The person's decision, never yours. answers: per question, an option's number or words. kill abandons."""
    async with _call(ctx) as call:
        if asking.has_forms(ctx):
            return await _ask(ctx, call, run, ticket, abandoning=action == "kill")
        if not action:
            raise KaizenError("This client cannot show a form. Ask the person, and give their choice as `action`.")
        by = who(relayed=True)
        choice = Choice(action, by, text, answers or {}, recommended, [*drop], [*take], [*fix], commit)
        return _reply(ctx, call, await _in_thread(call.decide, run, ticket, choice))


async def status(ctx: Context[Any, Any]) -> dict[str, object]:
    """The runs, and where each stands."""
    async with _call(ctx) as call:
        return await _in_thread(call.status)


async def backlog(ctx: Context[Any, Any]) -> dict[str, object]:
    """What runs have left for later."""
    async with _call(ctx) as call:
        return await _in_thread(call.backlog)


@asynccontextmanager
async def _call(ctx: Context[Any, Any]) -> AsyncIterator[Call]:
    """Reports progress while it lasts. Of all errors, only a `ToolError` reaches the client with its message."""
    call = Call()
    pulse = asyncio.create_task(_pulse(ctx, call))
    try:
        yield call
    except (KaizenError, OSError) as error:
        raise ToolError(str(error)) from None
    finally:
        pulse.cancel()


async def _ask(
    ctx: Context[Any, Any], call: Call, run: str, ticket: str, abandoning: bool
) -> CallToolResult | InputRequiredResult:
    standing = await _in_thread(call.decide, run, ticket, None)
    decision = asking.awaited(standing, ticket, abandoning)
    try:
        choice = await asking.ask(ctx, decision)
    except KaizenError as error:
        raise KaizenError(f"{error} {_UNDECIDED}") from None
    if isinstance(choice, InputRequiredResult):
        return choice
    standing = await _in_thread(call.decide, standing.id, ticket, choice)
    call.notes.insert(0, f"The person chose in a form: {choice.action}.")
    return _reply(ctx, call, standing)


async def _pulse(ctx: Context[Any, Any], call: Call) -> None:
    """Some clients give up on a call that stays silent."""
    for seconds in itertools.count(1):
        await asyncio.sleep(1)
        await ctx.report_progress(seconds, message=call.doing)


def _reply(ctx: Context[Any, Any], call: Call, standing: Standing) -> CallToolResult:
    return reply(standing, call.notes, asking.has_forms(ctx))


def serve() -> None:
    server = MCPServer("kaizen", instructions=_INSTRUCTIONS, version=version("kaizen-runner"), log_level="WARNING")
    for tool in (start, next_, submit, decide):
        server.add_tool(tool, name=tool.__name__.rstrip("_"))
    for reader in (status, backlog):
        server.add_tool(reader, annotations=ToolAnnotations(read_only_hint=True), structured_output=False)
    # An interrupt would wait for the SDK's thread that reads stdin. A run loses nothing by a sudden end.
    for number in signal.valid_signals():
        if signal.getsignal(number) is signal.default_int_handler:
            signal.signal(number, signal.SIG_DFL)
    server.run()
