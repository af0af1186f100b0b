"""OpenCode, through `opencode run --format=json`."""

import io
import json
import os
import re
from collections.abc import Mapping

from kaizen.hosts.call import Failure, Reply
from kaizen.hosts.events import HostAgent, refusal
from kaizen.process import Exit

ALWAYS = ["run", "--format=json", "--title=kaizen", "--print-logs", "--log-level=ERROR"]  # a title saves a model call

# Of the rules that match, the last wins. The `plan` agent keeps the shell, and global rules lose to a project's.
READER = {
    "mode": "primary",
    "permission": {
        "*": "deny",
        "read": {"*": "allow", "*.env": "deny", "*.env.*": "deny", "*.env.example": "allow"},
        "glob": "allow",
        "grep": "allow",
        "external_directory": "allow",  # the run's files may lie outside the tree
        "doom_loop": "allow",
    },
}
# This allows no tool, so the user's deny rules hold. Each tool of an MCP server has an underscore in its name.
BUILDER = {"*_*": "deny", "task": "deny", "webfetch": "deny", "websearch": "deny", "doom_loop": "allow"}
UNFINISHED = ("tool-calls", "length", "content-filter", "error")

# While it waits to retry, for as many hours as the server asks, its only word is a line in the log.
REFUSED = r' message="stream error" .* error\.error="(?:AI_APICallError: )?(.*)"'
USAGE_LIMIT = r"(?i)usage (?:limit|exceeded)"
RATE_LIMIT = r"(?i)rate.limit|too many requests|quota"


class Agent(HostAgent):
    reads_stderr = True

    def ask(self) -> Reply:
        self.argv += ALWAYS
        self.env["PWD"] = str(self.call.tree)  # it takes this over its real working folder
        if self.call.access == "write":
            self.argv += ["--agent=build", "--auto"]  # a rule that asks would otherwise end the step
            outside = {"external_directory": {f"{self.call.folder}/*": "allow"}}
            return self._ask_with("OPENCODE_PERMISSION", {**BUILDER, **outside})
        self.argv.append("--agent=kaizen-reader")
        return self._ask_with("OPENCODE_CONFIG_CONTENT", {"agent": {"kaizen-reader": READER}})

    def _ask_with(self, variable: str, settings: Mapping[str, object]) -> Reply:
        try:
            self.env[variable] = json.dumps({**json.loads(os.environ.get(variable) or "{}"), **settings})
        except (ValueError, TypeError):
            return Reply(failure=Failure("error", f"kaizen has to add to {variable}. Make it a plain JSON object."))
        self.finished = False
        return super().ask()

    def handle(self, event: object) -> None:
        match event:
            case {"type": "step_start"}:
                self.said, self.reply.failure, self.finished = io.StringIO(), None, False
            case {"type": "text", "part": {"text": str(text)}}:
                self.say(text)
            case {"type": "tool_use", "part": {"tool": str(tool), "state": {"status": "completed", **state}}}:
                self._used(tool, state)
            case {"type": "step_finish", "part": {"reason": str(reason), **part}}:
                self._count(part)
                self.finished = reason not in UNFINISHED
                if self.finished:
                    self.reply.text, self.reply.failure = self.said.getvalue(), None
                elif reason != "tool-calls":
                    self.reply.failure = Failure("error", f"the model stopped early ({reason})")
            case {"type": "error", "error": {"name": "ProviderAuthError", "data": {"message": str(message)}}}:
                self.reply.failure = Failure("login", message)
            case {"type": "error", "error": {"data": {"message": str(message), **data}}}:
                self.reply.failure = refusal(data.get("statusCode"), message)

    def _used(self, tool: str, state: object) -> None:
        match tool, state:
            case "bash", {"input": {"command": str(command)}}:
                self.show(f"running {command}")
            case "read", {"input": {"filePath": str(path)}}:
                self.reading(path)
            case "grep" | "glob", {"input": {"pattern": str(pattern)}}:
                self.show(f"searching for {pattern}")
            case "edit" | "write", {"input": {"filePath": str(path)}}:
                self.edited(path)
            case "apply_patch", {"metadata": {"files": list(files)}}:
                self.edited_each(files, "filePath", "movePath")

    def _count(self, step: object) -> None:
        match step:
            case {
                "tokens": {
                    "input": int(fresh),
                    "output": int(written),
                    "reasoning": int(thought),
                    "cache": {"read": int(cached), "write": int(stored)},
                },
                "cost": int(usd) | float(usd),
            }:
                self.spent(fresh + cached + stored, written + thought)
                if usd:  # 0 is also what a model with no known price costs
                    self.reply.usd = (self.reply.usd or 0) + usd

    def remark(self, line: str) -> None:
        if not (refused := re.search(REFUSED, line)):
            return
        self.show(f"retrying after {refused[1]}")
        if re.search(USAGE_LIMIT, refused[1]):
            self.settle(Failure("limit", refused[1]))
        elif re.search(RATE_LIMIT, refused[1]):  # it may pass within seconds
            self.reply.failure = Failure("limit", refused[1])

    def outcome(self, ended: Exit) -> Failure | None:
        """No event closes the stream, and an error that it recovered from still makes it exit with 1."""
        return self.reply.failure or (None if self.finished and not ended.timed_out else super().outcome(ended))
