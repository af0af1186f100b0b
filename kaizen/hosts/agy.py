"""Antigravity CLI, through its JSON streams. Written from its docs and from users' reports, and never run."""

import json
import re
import time
from dataclasses import replace
from typing import Any

from kaizen.hosts.call import Failure, Reply
from kaizen.hosts.events import HostAgent
from kaizen.process import Exit

ALWAYS = ["--input-format=stream-json", "--output-format=stream-json"]
# A tool with no rule would ask, which ends the turn; after a denial the model goes on. `--mode=plan` keeps the shell.
NEVER = ["mcp(*)", "read_url(*)", "execute_url(*)"]
RULES = {
    "read": {"allow": ["read_file(*)"], "deny": ["write_file(*)", "command(*)", *NEVER]},
    "write": {"allow": ["read_file(*)", "command(*)"], "deny": NEVER},
}
# The docs and the reports name these differently.
EDITORS = ("write_to_file", "replace_file_content", "multi_replace_file_content", "write_file", "edit_file")

LOGIN = r"UNAUTHENTICATED|API_KEY_INVALID|API key not valid|[Aa]uthentication (?:failed|required)"
LIMIT = r"RESOURCE_EXHAUSTED|[Qq]uota"
RESET = r"[Rr]esets in (?=\d)(?:(\d{1,4})h)?(?:(\d\d?)m)?(?:(\d\d?)s)?"


class Agent(HostAgent):
    def ask(self) -> Reply:
        call = self.call
        self.argv += [
            *ALWAYS,
            f"--add-dir={call.tree}",
            f"--settings={json.dumps({'permissions': RULES[call.access]})}",
        ]
        self.argv.append(f"--print-timeout={call.wall + 60:.0f}s")  # some releases stop after five minutes
        if call.access == "write":
            self.argv.append("--mode=accept-edits")
        self.call = replace(call, brief=json.dumps({"event": "user", "message": {"content": call.brief}}) + "\n")
        return super().ask()

    def handle(self, event: object) -> None:
        match event:
            case {"event": "step_update", "step_update": {"state": state, "tool_info": tool}}:
                self._use(state, tool)
            case {"event": "result", "result": dict(result)}:
                self._count(result.get("usage"))
                self._result(result)

    def _use(self, state: object, tool: object) -> None:
        match state, tool:
            case "ACTIVE", {"parameters": {"CommandLine": str(command)}}:
                self.show(f"running {command}")
            case "ACTIVE", {"name": "view_file" | "read_file", "parameters": {"AbsolutePath": path} | {"Path": path}}:
                self.reading(str(path))
            case "DONE", {"name": name, "parameters": {"TargetFile": str(path)} | {"Path": str(path)}}:
                if name in EDITORS and self.call.access == "write":  # a denied edit may be marked as done
                    self.edited(path)

    def _count(self, usage: object) -> None:
        match usage:
            case {"input_tokens": int(fresh), "cache_read_tokens": int(cached), "output_tokens": int(written)}:
                self.spent(fresh + cached, written)

    def _result(self, result: dict[Any, Any]) -> None:
        text, cut = str(result.get("response") or ""), result.get("finished_reason")
        if result.get("status") != "SUCCESS" or cut:
            self.reply.failure = Failure("error", str(result.get("error") or cut or result.get("status")))
        elif result.get("denied_actions") and not text.strip():
            self.settle(Failure("error", f"stopped at a tool that needs approval: {result['denied_actions']}"))
        else:
            self.reply.text = text
            self.settle(None)

    def outcome(self, ended: Exit) -> Failure | None:
        failure = self.reply.failure or super().outcome(ended)
        if not failure or ended.timed_out:
            return failure
        report = failure.words + self.stderr().partition("AGY_ERROR:")[2]  # only that line has the status
        if re.search(LOGIN, report):
            return Failure("login", failure.words)
        if re.search(LIMIT, report):
            return Failure("limit", failure.words, _reset(report))
        return failure


def _reset(report: str) -> float | None:
    if not (found := re.search(RESET, report)):
        return None
    hours, minutes, seconds = map(int, found.groups("0"))
    return time.time() + hours * 3600 + minutes * 60 + seconds
