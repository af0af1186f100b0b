"""GitHub Copilot CLI, through `copilot --output-format=json`."""

import json
from pathlib import Path

from kaizen.hosts.call import Failure, FailureKind, Reply
from kaizen.hosts.events import HostAgent, refusal

ALWAYS = [
    "--output-format=json",
    "--no-ask-user",
    "--disable-builtin-mcps",
    "--allow-all-paths",  # or it refuses the run's files, and even an interpreter, that lie outside the tree
]
# Which of these exist depends on the model.
READING = "view,glob,grep,rg"
WRITING = "create,edit,apply_patch,bash,read_bash,stop_bash,list_bash,powershell,skill"
ACCESS = {
    "read": [f"--available-tools={READING}"],
    # A narrower leave refuses a command that redirects its output.
    "write": [f"--available-tools={READING},{WRITING}", "--allow-all-tools"],
}
KINDS: dict[str, FailureKind] = {"authentication": "login", "rate_limit": "limit", "quota": "limit"}


class Agent(HostAgent):
    def ask(self) -> Reply:
        import tempfile

        self.argv += ALWAYS + ACCESS[self.call.access]
        with tempfile.TemporaryDirectory(prefix="kaizen-") as scratch:
            usage = Path(scratch, "usage.json")  # the stream has no token counts
            self.argv.append(f"--usage-output-file={usage}")
            reply = super().ask()
            self._count(usage)
        return reply

    def handle(self, event: object) -> None:
        match event:
            case {"type": "assistant.message", "data": {"content": str(text)}}:
                self.reply.text = text
            case {"type": "tool.execution_start", "data": tool}:
                self._use(tool)
            case {"type": "tool.execution_complete", "data": {"success": True, "fileEdits": list(edits)}}:
                self.edited_each(edits, "path")
            case {"type": "assistant.turn_retry", "data": {"reason": str(reason)}}:
                self.show(f"retrying after {reason}")
            case {"type": "session.error", "data": {"errorType": str(kind), "message": str(message), **rest}}:
                known = KINDS.get(kind)
                self.reply.failure = Failure(known, message) if known else refusal(rest.get("statusCode"), message)
            case {"type": "result", "exitCode": 0}:
                self.settle(None)
            case {"type": "result"} if self.reply.failure:
                self.settle(self.reply.failure)

    def _use(self, tool: object) -> None:
        match tool:
            case {"arguments": {"command": str(command)}}:
                self.show(f"running {command}")
            case {"toolName": "view", "arguments": {"path": str(path)}}:
                self.reading(path)
            case {"arguments": {"pattern": str(pattern)}}:
                self.show(f"searching for {pattern}")

    def _count(self, usage: Path) -> None:
        try:
            models = json.loads(usage.read_bytes())["modelMetrics"].values()
        except (OSError, ValueError, KeyError):  # it was ended before it wrote them
            return
        for model in models:
            match model:
                case {"usage": {"inputTokens": int(read), "outputTokens": int(written)}}:
                    self.spent(read, written)
