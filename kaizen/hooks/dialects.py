"""How each host is told. None is ever told to allow: that would skip its own permission prompt."""

from __future__ import annotations

from kaizen.hooks.event import AFTER, BEFORE, PROMPT, START, TURN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    Form = Callable[["Answer"], dict[str, object]]

BLOCKING_EXIT = 2


class Answer:
    def __init__(self, event: str, decision: str = "", reason: str = "", context: str = "") -> None:
        self.event = event  # the host's own name for it
        self.decision = decision  # ask, deny or nothing
        self.reason = reason
        self.context = context  # for the model


class Dialect:
    def __init__(self, form: Form | None, hears: tuple[str, ...], *, asks: bool, reminded: bool = False) -> None:
        self.form = form  # with none, it knows only plain text and exit codes
        self.hears = hears  # the moments at which it takes context
        self.asks = asks
        self.reminded = reminded  # it does not tell when it has compacted, so every prompt brings the context again

    def speak(self, answer: Answer, moment: str) -> tuple[str, str, int]:
        """Stdout, stderr and the exit code."""
        if not (answer.decision or answer.context):
            return "", "", 0
        if self.form:
            import json

            return json.dumps(self.form(answer)), "", 0
        if answer.decision:
            return "", answer.reason, BLOCKING_EXIT
        return (answer.context, "", 0) if moment == START else ("", answer.context, 0)


def _filled(**fields: object) -> dict[str, object]:
    return {key: value for key, value in fields.items() if value}


def _copilot(answer: Answer) -> dict[str, object]:
    return _filled(
        permissionDecision=answer.decision, permissionDecisionReason=answer.reason, additionalContext=answer.context
    )


def _claude(answer: Answer) -> dict[str, object]:
    """Codex ignores the whole answer if it holds any other key."""
    return {"hookSpecificOutput": {"hookEventName": answer.event, **_copilot(answer)}}


def _gemini(answer: Answer) -> dict[str, object]:
    return {"decision": answer.decision, "reason": answer.reason} if answer.decision else _claude(answer)


def _agy(answer: Answer) -> dict[str, object]:
    if answer.decision:  # a plain `ask` gives way to an earlier "always allow"
        return {"decision": "force_ask" if answer.decision == "ask" else "deny", "reason": answer.reason}
    return {"injectSteps": [{"ephemeralMessage": answer.context}]}


def _cursor(answer: Answer) -> dict[str, object]:
    reasons = _filled(user_message=answer.reason, agent_message=answer.reason)
    return _filled(permission=answer.decision, additional_context=answer.context) | reasons


_ALWAYS = (START, PROMPT, BEFORE, AFTER)
DIALECTS = {
    "claude": Dialect(_claude, _ALWAYS, asks=True),
    "codex": Dialect(_claude, _ALWAYS, asks=False),  # takes `ask` for a yes
    "agy": Dialect(_agy, (START, TURN), asks=True),
    "gemini": Dialect(_gemini, (START, PROMPT, AFTER), asks=False, reminded=True),  # `ask` hangs a headless run
    "opencode": Dialect(_copilot, (START, AFTER), asks=False),  # read by adapters/opencode-plugin.js
    "copilot": Dialect(_copilot, _ALWAYS, asks=True),
    "cursor": Dialect(_cursor, (START, AFTER), asks=False),
    "openclaude": Dialect(_claude, _ALWAYS, asks=True),
    "bob": Dialect(None, (START, BEFORE), asks=False),
}
