import json
import os
import subprocess

import pytest

from tests.support.project import PLAN, REQUEST


class Chat:
    """One conversation in a host that sends Claude Code's payloads, through the real `kaizen-hook`."""

    def __init__(self, project, session="one", host="claude", env=None, **fields):
        self.project, self.host, self.env = project, host, env or {}
        self.fields = {"session_id": session, "cwd": str(project.root), **fields}

    def raw(self, data, *flags):
        argv = ["kaizen-hook", "--host", self.host, *flags]
        return subprocess.run(argv, input=data, cwd=self.project.root, env=os.environ | self.env, capture_output=True)

    def send(self, event, **fields):
        done = self.raw(json.dumps(self.fields | {"hook_event_name": event} | fields).encode())
        assert (done.returncode, done.stderr) == (0, b"")
        self.answer = json.loads(done.stdout)["hookSpecificOutput"] if done.stdout else {}
        self.reason = self.answer.get("permissionDecisionReason", "")
        self.context = self.answer.get("additionalContext", "")
        return self.answer.get("permissionDecision")

    def says(self, prompt="Yes"):
        self.send("UserPromptSubmit", prompt=prompt)

    def shell(self, command):
        """The decision on a command, which is not run."""
        return self.send("PreToolUse", tool_name="Bash", tool_input={"command": command})

    def write(self, path, content="x\n"):
        return self.send("PreToolUse", tool_name="Write", tool_input={"file_path": str(path), "content": content})

    def runs(self, command, stdin=""):
        assert self.shell(command) is None, self.reason
        done = subprocess.run(command, shell=True, cwd=self.project.root, input=stdin, capture_output=True, text=True)
        assert done.returncode in (0, 3), done.stdout + done.stderr
        self.send("PostToolUse", tool_name="Bash", tool_input={"command": command}, tool_response=done.stdout)

    def starts(self):
        self.runs(f"kaizen start --agent self '{REQUEST}'")
        return self

    def plans(self):
        self.starts().runs("kaizen submit", PLAN)
        return self

    def builds(self):
        self.plans().says()
        self.runs("kaizen approve")
        return self


@pytest.fixture
def chat(project):
    return lambda *args, **more: Chat(project, *args, **more)
