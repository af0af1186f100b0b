"""Whether the `kaizen-hook` that a host would find really stops something. The command is only shown to it."""

import json
import os
import subprocess
import tempfile

COMMAND = "git reset --hard"
_SECONDS = 20


def fault(host: str) -> str:
    """Empty where there is none. It is asked in an empty folder, so the project's ledger stays as it is."""
    env = {name: value for name, value in os.environ.items() if not name.endswith("_PROJECT_DIR")}
    payload = json.dumps({"tool_name": "Bash", "tool_input": {"command": COMMAND}})
    argv = ["kaizen-hook", "--host", host, "--event", "PreToolUse"]
    with tempfile.TemporaryDirectory() as folder:
        try:
            done = subprocess.run(
                argv, input=payload, cwd=folder, env=env, capture_output=True, errors="replace", timeout=_SECONDS
            )
        except subprocess.TimeoutExpired:
            return f"`kaizen-hook` gave no answer in {_SECONDS} seconds"
        except OSError:
            return "`kaizen-hook` is not on PATH, or cannot be started"
    said = (done.stdout + done.stderr).strip()
    if "git reset discards" in said:
        return ""
    last_line = said.splitlines()[-1][:200] if said else "it said nothing"
    return f"`kaizen-hook` did not object to `{COMMAND}` ({last_line})"
