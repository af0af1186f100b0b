"""Gemini CLI, through `gemini --output-format=stream-json`."""

import io
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from kaizen.hosts.call import Failure, FailureKind, Reply
from kaizen.hosts.events import HostAgent
from kaizen.process import Exit

ALWAYS = [
    "--output-format=stream-json",
    "--skip-trust",  # it runs, yet loads the project's hooks and settings only if the user has trusted the folder
    "--allowed-mcp-server-names=kaizen-allows-none",
]
# No approval mode is read-only: the model may leave the plan mode, and then has every right.
READ_POLICY = Path(__file__).with_name("gemini-read.toml")
# `auto_edit` has no shell, and a policy of ours would take the place of the user's deny rules.
WRITE = "--approval-mode=yolo"

INSTRUCTIONS_LIMIT = 32_000
ESCAPED = "Each \\@ in this message is an escaped at sign. The real text and the files have no backslash there."

# It exits with 41 when it has no login, and otherwise with the last byte of the HTTP status.
KINDS: dict[int, FailureKind] = {41: "login", 401 % 256: "login", 429 % 256: "limit"}
RETRY = r"Attempt (\d\d?) failed(?: with status 429|: .*(?:[Qq]uota|capacity|Suggested retry|retry in))"
# Enough for a limit by the minute to pass, where the server names the delay. It would go on for four minutes.
LIMIT_ATTEMPTS = 4


class Agent(HostAgent):
    reads_stderr = True

    def ask(self) -> Reply:
        self.argv += ALWAYS
        self.env |= {"GEMINI_CLI_IN_SHELL": "", "GEMINI_CLI_NESTED_SESSION": ""}  # it refuses to start inside itself
        if outside := not self.call.folder.is_relative_to(self.call.tree):
            self.argv.append(f"--include-directories={self.call.folder}")
        if self.call.access == "write":
            self.argv.append(WRITE)
            return self._ask()
        if "," in str(READ_POLICY):  # it would split the path, and run with no policy
            return Reply(failure=Failure("error", f"Install kaizen in a path with no comma, not {READ_POLICY.parent}."))
        self.argv.append(f"--policy={READ_POLICY}")
        return self._ask() if outside else self._ask_with_copy()

    def _ask_with_copy(self) -> Reply:
        """Its tools refuse what git ignores, and a reader has no shell to get at the run's files."""
        import shutil
        import tempfile

        with tempfile.TemporaryDirectory(prefix="kaizen-") as copy:
            with suppress(OSError):  # most steps need none of them
                shutil.copytree(self.call.folder, copy, symlinks=True, dirs_exist_ok=True)
            self.argv.append(f"--include-directories={copy}")
            folder = self.call.folder.relative_to(self.call.tree)
            return self._ask(f"To read a file of `{folder}`, open its copy in `{copy}`.\n\n")

    def _ask(self, note: str = "") -> Reply:
        self.call = replace(self.call, brief=_escaped(note + _instructions(self.call.tree) + self.call.brief))
        self.proposed: dict[str, str] = {}  # the path of each edit that awaits its result
        self.complaint = ""
        return super().ask()

    def handle(self, event: object) -> None:
        match event:
            case {"type": "message", "role": "assistant", "content": str(text)}:
                self.say(text)
            case {"type": "tool_use"}:
                self.said = io.StringIO()
                self._use(event)
            case {"type": "tool_result", "tool_id": str(use), "status": "success"} if use in self.proposed:
                self.edited(self.proposed.pop(use))
            case {"type": "error", "message": str(message)}:  # the result that follows may give no reason
                self.complaint = message
            case {"type": "result", **result}:
                self._result(result)

    def _result(self, result: object) -> None:
        match result:
            case {"stats": {"input_tokens": int(read), "total_tokens": int(total)}}:
                self.spent(read, total - read)  # thinking is counted only in the total
        match result:
            case {"status": "success"}:
                self.reply.text = self.said.getvalue()
                self.settle(None)
            case {"error": {"message": str(message)}}:
                self.reply.failure = Failure("error", message)
            case _:
                self.reply.failure = Failure("error", self.complaint or "it failed, and gave no reason")

    def _use(self, event: object) -> None:
        match event:
            case {"tool_name": "run_shell_command", "parameters": {"command": str(command)}}:
                self.show(f"running {command}")
            case {"tool_name": "read_file", "parameters": {"file_path": str(path)}}:
                self.reading(path)
            case {"tool_name": "grep_search" | "glob", "parameters": {"pattern": str(pattern)}}:
                self.show(f"searching for {pattern}")
            case {"tool_name": "write_file" | "replace", "tool_id": str(use), "parameters": {"file_path": str(path)}}:
                self.proposed[use] = path

    def remark(self, line: str) -> None:
        if retry := re.match(RETRY, line):
            self.show("retrying after a rate limit")
            if int(retry[1]) >= LIMIT_ATTEMPTS:
                self.settle(Failure("limit", line))

    def outcome(self, ended: Exit) -> Failure | None:
        failure = self.reply.failure or super().outcome(ended)
        if not failure or ended.timed_out:
            return failure
        if "API key not valid" in failure.words:  # Google answers that with a 400
            return replace(failure, kind="login")
        return replace(failure, kind=KINDS.get(ended.code, "error"))


def _instructions(tree: Path) -> str:
    """Gemini reads AGENTS.md only where a settings file tells it to."""
    try:
        with (tree / "AGENTS.md").open(encoding="utf-8-sig", errors="replace") as file:
            text = file.read(INSTRUCTIONS_LIMIT)
            rest = "\n\n(Cut here. Read the rest in AGENTS.md.)" if file.read(1) else ""
    except OSError:
        return ""
    return f"<project-instructions file='AGENTS.md'>\n{text}{rest}\n</project-instructions>\n\n"


def _escaped(prompt: str) -> str:
    """For each `@word`, as in any diff, Gemini would search the tree, attach a file and rewrite the word."""
    return f"{ESCAPED}\n\n" + prompt.replace("@", "\\@") if "@" in prompt else prompt
