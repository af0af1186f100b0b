"""Codex CLI, through `codex exec --json`."""

import re
import shlex
from datetime import date, datetime
from pathlib import Path

from kaizen.hosts.call import Failure, Reply
from kaizen.hosts.events import HostAgent

ALWAYS = ["exec", "--json", "--ephemeral", "-c", 'approval_policy="never"']
WRITE = ["--sandbox", "workspace-write"]
READ = [
    "--ignore-rules",  # a command that a rule allows would run outside the sandbox
    # The plain read-only mode has no temporary folder, which most test runners need. This profile outranks it.
    *("-c", 'sandbox_mode="read-only"'),
    *("-c", 'default_permissions="kaizen"'),
    *("-c", 'permissions.kaizen.filesystem={":root"="read",":tmpdir"="write"}'),
]
# The sandbox mounts over empty folders of its own making, and leaves them when it is ended mid-command.
PLACEHOLDERS = (".agents", ".aws", ".codex", ".git")

# A failed turn has no code, only Codex's own sentence.
LOGIN = r"status:? 401\b|Missing environment variable|sign in again"
LIMIT = r"status:? 429\b|[Uu]sage limit|Quota exceeded|out of credits"
RESET = r"[Tt]ry again at (?:(\w{3} \d\d?)\w\w, (\d{4}) )?(\d\d?:\d\d [AP]M)"


class Agent(HostAgent):
    def ask(self) -> Reply:
        self.argv += ALWAYS
        if not _in_git(self.call.tree):
            self.argv.append("--skip-git-repo-check")
        if self.call.access == "write":
            self.argv += WRITE
            self.litter = [path for name in PLACEHOLDERS if not (path := self.call.tree / name).exists()]
            return super().ask()
        return self._ask_read_only()

    def _ask_read_only(self) -> Reply:
        import tempfile

        # A folder of its own, because the project may itself lie in the system's.
        with tempfile.TemporaryDirectory(prefix="kaizen-", ignore_cleanup_errors=True) as scratch:
            self.argv += READ
            self.env["TMPDIR"] = scratch
            return super().ask()

    def handle(self, event: object) -> None:
        match event:
            case {"type": "item.started", "item": {"type": "command_execution", "command": str(command)}}:
                self.show(f"running {_without_shell(command)}")
            case {"item": {"type": "file_change", "status": "completed", "changes": list(changes)}}:
                self.edited_each(changes, "path")
            case {"type": "item.completed", "item": {"type": "agent_message", "text": str(text)}}:
                self.reply.text = text
            case {"type": "error", "message": str(message)}:  # Codex may yet recover
                self.show(message)
            case {"type": "turn.completed", "usage": {"input_tokens": int(read), "output_tokens": int(written)}}:
                self.reply.input_tokens, self.reply.output_tokens = read, written
                self.settle(None)
            case {"type": "turn.failed", "error": {"message": str(message)}}:
                self.settle(_failure(message))


def _in_git(tree: Path) -> bool:
    tree = tree.resolve()
    return any((folder / ".git").is_file() or (folder / ".git/HEAD").exists() for folder in (tree, *tree.parents))


def _without_shell(command: str) -> str:
    """`bash -lc 'pytest -q'` as `pytest -q`. Only the start is shown, and shlex is slow on long text."""
    try:
        _shell, _flag, script = shlex.split(command[:2000])
    except ValueError:
        return command
    return script


def _failure(message: str) -> Failure:
    if re.search(LOGIN, message):
        return Failure("login", message)
    if re.search(LIMIT, message):
        return Failure("limit", message, _reset(message))
    return Failure("error", message)


def _reset(message: str) -> float | None:
    """Codex gives local time without the seconds, and no date when it is today's."""
    if not (found := re.search(RESET, message)):
        return None
    day = f"{found[1]} {found[2]}" if found[1] else f"{date.today():%b %d %Y}"
    try:
        return datetime.strptime(f"{day} {found[3]}", "%b %d %Y %I:%M %p").timestamp() + 60
    except ValueError:
        return None
