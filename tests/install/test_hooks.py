"""The hook commands as `init` writes them, run by a shell. Hosts that cannot be run get documented payloads."""

import json
import os
import subprocess

import pexpect
import pytest

from kaizen.hooks.dialects import DIALECTS
from kaizen.hooks.event import moment_of
from kaizen.install import adapters
from kaizen.install.diagnosis import diagnose
from kaizen.install.place import Place
from kaizen.install.setup import init
from tests.support.folders import fingerprints, lay_out

RESET = "git reset --hard"
CLAUDE = {"tool_name": "Bash", "tool_input": {"command": RESET}}
# The payload, how the answer starts, and the exit code.
CONTRACTS = {
    "agy": ({"toolCall": {"name": "run_command", "args": {"CommandLine": RESET}}}, '{"decision": "force_ask", "rea', 0),
    "cursor": (CLAUDE | {"tool_name": "Shell"}, '{"permission": "deny", "user_message": "kaizen', 0),
    "openclaude": (CLAUDE, '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "ask"', 0),
    "copilot": ({"toolName": "bash", "toolArgs": {"command": RESET}}, '{"permissionDecision": "ask"', 0),
    "bob": (CLAUDE | {"tool_name": "execute_command"}, "kaizen: git reset", 2),
}


def commands(root, host):
    """By event."""
    rows = [piece.row for piece in adapters.pieces(Place(root)) if "events" in piece.row]
    handlers = {row["at"][-1]: row["item"].get("hooks", [row["item"]])[0] for row in rows if row["hosts"] == [host]}
    return {event: handler.get("command") or handler["bash"] for event, handler in handlers.items()}


def run(command, root, payload, **env):
    return subprocess.run(
        ["/bin/sh", "-c", command], cwd=root, env=os.environ | env, input=payload, capture_output=True, text=True
    )


def test_every_host_has_a_dialect_and_every_event_a_moment(tmp_path):
    assert DIALECTS.keys() == adapters.hosts().keys()
    assert all(moment_of(event) for host in DIALECTS for event in commands(tmp_path, host))


@pytest.mark.parametrize("host", CONTRACTS)
def test_a_verdict_is_spoken_in_the_hosts_dialect_and_silence_is_empty(tmp_path, host):
    payload, start, code = CONTRACTS[host]
    [command] = [command for event, command in commands(tmp_path, host).items() if event.lower() == "pretooluse"]
    done = run(command, tmp_path, json.dumps(payload))
    assert ((done.stdout + done.stderr).startswith(start), done.returncode) == (True, code)
    done = run(command, tmp_path, json.dumps(payload).replace(RESET, "ls"))
    assert (done.stdout, done.returncode, os.listdir(tmp_path)) == ("", 0, [])


@pytest.mark.parametrize("files", [{}, {"kaizen-hook": "#!/bin/sh\nexit 1\n"}], ids=["missing", "broken"])
def test_a_teammate_without_kaizen_loses_no_tool(tmp_path, files):
    for program in lay_out(tmp_path, files).iterdir():
        program.chmod(0o755)
    for command in (command for host in DIALECTS for command in commands(tmp_path, host).values()):
        done = run(command, tmp_path, "{}", PATH=str(tmp_path))
        assert (done.stdout, done.returncode) == ("", 0)


def test_under_copilot_claudes_hook_stands_in_only_where_copilot_has_none(tmp_path):
    command, env = commands(tmp_path, "claude")["PreToolUse"], {"COPILOT_PROJECT_DIR": str(tmp_path)}
    assert '"ask"' in run(command, tmp_path, json.dumps(CLAUDE), **env).stdout
    init(tmp_path, hosts=["copilot"], options=["hooks"])
    assert run(command, tmp_path, json.dumps(CLAUDE), **env).stdout == ""


def test_doctor_proves_that_the_hook_answers_and_tells_of_codexs_trust(tmp_path, monkeypatch):
    [note] = init(tmp_path, hosts=["codex", "bob"], options=["hooks"]).notes[:1]
    before, lines = fingerprints(tmp_path), [line for line in diagnose(tmp_path) if line.area == "hooks"]
    assert [line.text.partition(" answers")[0] for line in lines[:2]] == ["codex: `kaizen-hook`", "bob: `kaizen-hook`"]
    assert (lines[2].text, "`/hooks`" in note, any(line.fix for line in lines)) == (note, True, False)
    assert fingerprints(tmp_path) == before

    lay_out(tmp_path, {"bin/kaizen-hook": "#!/bin/sh\n"}).joinpath("bin/kaizen-hook").chmod(0o755)
    for path, words in ((tmp_path / "bin", "did not object"), (tmp_path, "not on PATH")):
        monkeypatch.setenv("PATH", str(path))
        assert words in next(line.text for line in diagnose(tmp_path) if line.area == "hooks" and line.fix)


def test_hooks_come_on_request_and_the_pick_list_offers_them(project):
    project.kaizen("init", "--host", "claude")
    assert not (project.root / ".claude/settings.json").exists()
    person = pexpect.spawn("kaizen init", cwd=project.root, encoding="utf-8", env=os.environ | {"TERM": "dumb"})
    person.expect(r"(\d+)\W+With hooks")
    person.sendline(f"2 {person.match[1]}")
    person.expect(pexpect.EOF)
    assert "kaizen-hook --host claude" in project.read(".claude/settings.json")
