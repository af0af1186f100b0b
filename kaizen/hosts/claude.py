"""Claude Code, through `claude --print`."""

from typing import Any

from kaizen.hosts.call import Failure, FailureKind, Reply
from kaizen.hosts.events import HostAgent

ALWAYS = ["--print", "--output-format=stream-json", "--verbose", "--no-session-persistence", "--strict-mcp-config"]
ACCESS = {
    # No shell: the user's allow rules would let it write. `--setting-sources ""` would shut those out, but with
    # them the user's login, model and deny rules, and the project's CLAUDE.md.
    "read": [
        "--permission-mode=dontAsk",
        "--tools=Read,Grep,Glob",
        "--allowedTools=Read",  # the run's files may lie outside the tree
        '--settings={"disableAllHooks":true}',
    ],
    "write": [
        "--permission-mode=acceptEdits",
        "--tools=Read,Grep,Glob,Edit,Write,NotebookEdit,Bash,Skill",
        "--allowedTools=Read,Bash",
    ],
}

KINDS: dict[str, FailureKind] = {"authentication_failed": "login", "rate_limit": "limit", "billing_error": "limit"}
INPUT_TOKENS = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
# Claude renews its token after the first refusal, and would then go on retrying for three minutes.
LOGIN_ATTEMPTS = 2


class Agent(HostAgent):
    def ask(self) -> Reply:
        self.argv += ALWAYS + ACCESS[self.call.access]
        self.env["CLAUDE_CODE_DISABLE_BACKGROUND_TASKS"] = "1"  # with them, a result need not be the last
        self.proposed: dict[str, str] = {}  # the path of each edit that awaits its result
        self.kind: FailureKind = "error"
        self.resets: float | None = None
        return super().ask()

    def handle(self, event: object) -> None:
        match event:
            case {"type": "assistant", "error": str(error)}:
                self.kind = KINDS.get(error, "error")
            case {"type": "assistant" | "user", "message": {"content": list(blocks)}}:
                for block in blocks:
                    self._block(block)
            case {"type": "rate_limit_event", "rate_limit_info": {"status": "rejected", "resetsAt": int(resets)}}:
                self.resets = resets
            case {"subtype": "api_retry", "error": str(error), "attempt": int(attempt)}:
                self.show(f"retrying after {error}")
                if KINDS.get(error) == "login" and attempt >= LOGIN_ATTEMPTS:
                    self.settle(Failure("login", f"{error}. Run `claude auth login`, or check the API key."))
            case {"type": "result", **result}:
                self._result(result)

    def _block(self, block: object) -> None:
        match block:
            case {"name": "Bash", "input": {"command": str(command)}}:
                self.show(f"running {command}")
            case {"name": "Read", "input": {"file_path": str(path)}}:
                self.reading(path)
            case {"name": "Grep" | "Glob", "input": {"pattern": str(pattern)}}:
                self.show(f"searching for {pattern}")
            case {"id": str(use), "input": {"file_path": str(path)} | {"notebook_path": str(path)}}:
                self.proposed[use] = path
            case {"tool_use_id": str(use), **result} if use in self.proposed and not result.get("is_error"):
                self.edited(self.proposed.pop(use))

    def _result(self, result: dict[Any, Any]) -> None:
        match result:
            case {"usage": {"output_tokens": int(written), **usage}, "total_cost_usd": int(usd) | float(usd)}:
                self.reply.input_tokens = sum(count for key in INPUT_TOKENS if isinstance(count := usage.get(key), int))
                self.reply.output_tokens, self.reply.usd = written, usd
        text = str(result.get("result") or "")
        if result.get("is_error"):  # `subtype` says "success" even then
            words = text or str(result.get("errors") or result.get("subtype"))
            self.settle(Failure(self.kind, words, self.resets if self.kind == "limit" else None))
        else:
            self.reply.text = text
            self.settle(None)
