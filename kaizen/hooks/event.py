"""A host's payload in kaizen's words. It is read by its shape, since hosts run each other's hooks and rename tools."""

from __future__ import annotations

import os

from kaizen.errors import KaizenError
from kaizen.store.settings import parse_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_BYTES = 32 << 20

START, COMPACT, PROMPT, TURN, BEFORE, AFTER = "start", "compact", "prompt", "turn", "before", "after"
# By the host's name for the event, in lower case.
_MOMENTS = {
    "sessionstart": START,
    "precompact": COMPACT,
    **dict.fromkeys(("userpromptsubmit", "userpromptsubmitted", "beforeagent", "beforesubmitprompt"), PROMPT),
    "preinvocation": TURN,
    **dict.fromkeys(("pretooluse", "beforetool"), BEFORE),
    **dict.fromkeys(("posttooluse", "posttoolusefailure", "aftertool"), AFTER),
}
_RESULT = "tool_response toolResult tool_output error error_message"
_SHELLS = ("bash", "shell", "run_shell_command", "run_command", "execute_command")
_EDITS = ("write", "edit", "replace", "create", "delete", "insert", "apply")
_QUESTIONS = ("askuserquestion", "request_user_input", "ask_user", "question", "ask_followup_question")
_PATCH = "*** Begin Patch"
_PATCHED = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")


def moment_of(name: str) -> str:
    """Empty for an event that is none of kaizen's business."""
    return _MOMENTS.get(name.lower(), "")


class Event:
    """Raises KaizenError for a payload that cannot be read."""

    def __init__(self, data: bytes, name: str = "") -> None:
        payload = _payload(data)
        self.name = name or _text(payload, "hook_event_name hookEventName event") or _guessed_name(payload)
        self.moment = moment_of(self.name)
        self.session = _text(payload, "session_id sessionId conversation_id conversationId")
        self.parent = _text(payload, "parent_agent_id parentAgentId")
        self.agent = _text(payload, "agent_id agentId")  # a sub-agent's
        call = payload["toolCall"] if isinstance(payload.get("toolCall"), dict) else payload
        self.tool = _text(call, "tool_name toolName tool name").lower()
        self.args = _arguments(call)
        self.output = _strings([payload.get(key) for key in _RESULT.split()])
        self.from_person = self._from_person(payload)

        workspace = _strings(payload.get("workspacePaths") or payload.get("workspace_roots")).partition("\n")[0]
        self.cwd = os.path.realpath(_text(payload, "cwd") or workspace or ".")
        # Where the tool acts.
        self.folder = os.path.join(self.cwd, _text(self.args, "workdir dir_path Cwd working_directory cwd"))
        self.command = _text(self.args, "command CommandLine patchText")
        self.edits = self._edits()
        if self.command.lstrip().startswith(_PATCH):
            self.command = ""
        if self.moment == BEFORE and (not self.tool or (self.tool in _SHELLS and not self.command)):
            raise KaizenError("The host's payload names no tool, or no command for it.")

    def path(self, name: str) -> str:
        return os.path.realpath(os.path.join(self.folder, os.path.expanduser(name)))

    def _from_person(self, payload: dict[str, Any]) -> bool:
        """A sub-agent's task arrives as a prompt too, and so does the notice that it has finished."""
        if self.moment == AFTER:
            return self.tool in _QUESTIONS and not (_text(payload, "error") or "failure" in self.name.lower())
        tag = _text(payload, "prompt").lstrip().partition(">")[0]
        is_notice = tag.startswith("<") and tag.endswith("notification")
        return self.moment == PROMPT and not (is_notice or self.parent or self.agent)

    def _edits(self) -> dict[str, str]:
        """By path, a text that holds whatever the tool would add to that file."""
        opening, is_patch, patch = self.command.partition(_PATCH)
        if is_patch and (not opening.strip() or "apply_patch <<" in opening or "apply_patch<<" in opening):
            return {self.path(name): "\n".join(lines) for name, lines in _added_lines(patch).items()}
        name = _text(self.args, "file_path filePath path notebook_path TargetFile")
        if name and self.command != "view" and any(word in self.tool for word in _EDITS):
            return {self.path(name): _strings(self.args)}
        return {}


def _payload(data: bytes) -> dict[str, Any]:
    if len(data) > MAX_BYTES:
        raise KaizenError(f"The host's payload is larger than {MAX_BYTES >> 20} MB.")
    try:
        payload = parse_json(data)
    except (ValueError, RecursionError):
        payload = None
    if not isinstance(payload, dict):
        raise KaizenError("The host's payload is not a JSON object.")
    return payload


def _guessed_name(payload: dict[str, Any]) -> str:
    signs = {"toolResult": "PostToolUse", "prompt": "UserPromptSubmit", "source": "SessionStart"}
    return next((name for key, name in signs.items() if key in payload), "PreToolUse")


def _arguments(call: dict[str, Any]) -> dict[str, Any]:
    """A free-form tool's whole input is its command."""
    given = next((call[key] for key in ("tool_input", "toolArgs", "args", "input") if key in call), None)
    if isinstance(given, str):
        return _payload(given.encode(errors="replace")) if given.startswith("{") else {"command": given}
    return given if isinstance(given, dict) else {}


def _text(fields: dict[str, Any], keys: str) -> str:
    """`keys` are the hosts' spellings of one field, with spaces between them."""
    return next((value for key in keys.split() if isinstance(value := fields.get(key), str) and value), "")


def _strings(value: object) -> str:
    """Every string in a JSON value, one to a line."""
    found = []
    pending = [value]
    while pending:
        value = pending.pop()
        if isinstance(value, str):
            found.append(value)
        elif isinstance(value, dict | list):
            pending.extend(reversed(value.values() if isinstance(value, dict) else value))
    return "\n".join(found)


def _added_lines(patch: str) -> dict[str, list[str]]:
    files: dict[str, list[str]] = {}
    lines: list[str] = []
    for line in patch.split("\n"):
        if line.startswith(_PATCHED):
            lines = files.setdefault(line.partition(": ")[2].strip(), [])
        elif line.startswith("+"):
            lines.append(line[1:])
    return files
