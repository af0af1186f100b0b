"""A real MCP client and the real `kaizen mcp`, over stdio."""

import getpass
import json
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest
from mcp.types import Implementation

from tests.support.project import ASKING, CLOSED, FINDINGS, FLOORED, HALVED, LOW, PLAN, REPORT, REQUEST, built

NAME = getpass.getuser()


def build(project, session, price):
    project.write(built(price)["write"])
    return session.call("submit", answer=REPORT)


def deciders(project):
    return [(event["decision"], event["by"]) for event in project.events("decided")]


def test_without_forms_a_run_with_a_fix_round_is_relayed(project, connect):
    session = connect()
    tools = session.portal.call(session.client.list_tools).tools
    assert [tool.name for tool in tools] == ["start", "next", "submit", "decide", "status", "backlog"]
    assert len(json.dumps([tool.model_dump(exclude_none=True) for tool in tools])) < 3000

    assert "No run is under way" in session.call("next", error=True)
    assert "The request is empty" in session.call("start", error=True, request=" ")
    assert "bugfix" in session.call("start", error=True, request=REQUEST, workflow="nope")
    assert "The plan step is due" in session.call("start", request=REQUEST)
    assert "brief" not in session.data
    assert REQUEST in (project.root / session.data["brief_file"]).read_text()
    assert REQUEST in session.call("next")
    assert REQUEST in session.data["brief"]

    assert "sent back" in session.call("submit", error=True, answer="# No plan")
    assert (session.data["status"], bool(session.data["problems"])) == ("refused", True)
    stale = session.ticket
    assert "1. Keep the half (recommended): exact" in session.call("submit", answer=ASKING)
    assert session.data["decision"]["questions"][0]["text"] == "What of an odd price?"
    assert "give their choice as `action`" in session.call("decide", error=True)
    assert "ticket is stale" in session.call("decide", error=True, action="approve", recommended=True, ticket=stale)
    assert "The plan has open questions" in session.call("decide", error=True, action="approve")
    assert "`fix` does not apply here" in session.call("decide", error=True, action="fix", fix=[1])
    assert project.position == ("plan", "approvals.plan", 0)

    session.call("decide", action="approve", answers={"1": "2"})
    assert "ticket is stale" in session.call("submit", error=True, answer=REPORT, ticket=stale)
    build(project, session, FLOORED)
    assert "The fix step is due" in session.call("submit", answer=FINDINGS, fresh=True)
    build(project, session, HALVED)
    assert "# Done" in session.call("submit", answer=CLOSED, fresh=True)

    assert (project.position, project.state["agent"], project.state["runner"]) == (("done", None, 1), "self", "full")
    assert (deciders(project)[0][1], project.calls) == (f"{NAME}, relayed by the agent", [])
    assert "Round down" in project.artifact("02-approval.md")
    assert json.loads(session.call("status"))["runs"] == {project.run.name: "done"}
    assert LOW in " ".join(json.loads(session.call("backlog"))["items"].values())


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_with_forms_only_the_person_decides(mode, project, connect):
    project.configure({"auto_fix.min_severity": "critical", "approvals.review": True})
    session = connect(forms=True, env={"CLAUDECODE": "1"}, mode=mode)
    session.call("start", request=REQUEST)
    session.call("submit", answer=ASKING.replace("Rounding", "\x1b[2JRounding"))

    for person in ("decline", "cancel", {}):
        assert "Nothing was decided" in session.ask(person, error=True, action="approve", recommended=True)
    assert "The plan has open questions" in session.ask({"action": "Approve"}, error=True, recommended=True)
    assert "ticket is stale" in session.call("decide", error=True, ticket="")
    assert (project.position, deciders(project)) == (("plan", "approvals.plan", 0), [])
    assert "\\x1b[2JRounding could go unseen" in session.forms[0].message

    def meanwhile():
        assert "What of an odd price?" in project.kaizen("next")  # which needs the run's lock
        (project.run / "01-plan.md").write_text(ASKING)
        return {"action": "Approve", "q1": "1."}

    assert "ticket is stale" in session.ask(meanwhile, error=True)
    session.call("next")
    session.ask({"action": "Approve", "q1_words": "2"}, action="kill", answers={"1": "1"})
    assert 'odd price?”: "2"' in project.artifact("02-approval.md")

    assert "awaits no decision" in session.call("decide", error=True)
    session.ask("decline", error=True, action="kill")
    assert session.forms[-1].message.startswith("# Abandon the run")
    build(project, session, FLOORED)
    session.call("submit", answer=FINDINGS)
    assert "The fix step is due" in session.ask({"action": "Fix", "fix": ["1."]})
    build(project, session, HALVED)
    session.call("submit", answer=CLOSED)
    assert "# Done" in session.ask({"action": "Approve"})
    assert (project.position, project.findings[1]) == (("done", None, 1), "fixed")
    assert {by for _, by in deciders(project)} == {NAME}


def test_codex_is_given_no_multiple_choice(project, connect):
    session = connect(forms=True, client_info=Implementation(name="codex-mcp-client", version="1"))
    project.configure({"agent.plan": "other"})
    assert "given to other: the command `kaizen run` starts it" in session.call("start", request=REQUEST)
    session.call("submit", answer=PLAN)
    session.ask({"action": "Abandon"})
    assert {field["type"] for field in session.forms[0].requested_schema["properties"].values()} == {"string"}
    assert project.position[0] == "abandoned"


def test_an_agent_that_kaizen_started_may_only_look(project, connect):
    project.start()
    session = connect(env={"KAIZEN_STEP": "build"})
    calls = {"start": {"request": "More"}, "next": {}, "submit": {"answer": PLAN}, "decide": {"action": "approve"}}
    for tool, arguments in calls.items():
        assert "An agent that kaizen started" in session.call(tool, error=True, **arguments)
    assert "approvals.plan" in session.call("status")


def until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def slow_check(project):
    """Leaves a run at its approval. The check after that notes its process, and waits for the file `go`."""
    (project.desk / "check").write_text(f"cd {project.desk}; echo $$ >pid; until [ -e go ]; do sleep 0.05; done")
    project.configure({"checks.commands": [f"sh {project.desk}/check"]}).start()
    return project.desk / "pid"


def test_a_long_check_reports_progress_and_outlasts_a_call_that_is_given_up(project, connect):
    slow_check(project)
    session, heard = connect(), []

    async def hear(_done, _total, message):
        heard.append(message)

    approval = session.begin("decide", hear, action="approve")
    until(lambda: f"baseline: sh {project.desk}/check" in heard)
    assert "running" in session.call("status")
    approval.cancel()
    again = session.begin("next")
    session.call("status")
    (project.desk / "go").touch()
    assert again.result(30).structured_content["step"] == "build"
    assert len(project.events("checked")) == 1


@pytest.mark.parametrize("end", ["input", "signal"])
def test_a_check_ends_with_the_server_and_stdout_holds_only_protocol(end, project):
    noted = slow_check(project)
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "by hand", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {
            "id": 2,
            "method": "tools/call",
            "params": {"name": "decide", "arguments": {"ticket": "", "action": "approve"}},
        },
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(["kaizen", "mcp"], cwd=project.root, **pipes) as server:
        print(*(json.dumps({"jsonrpc": "2.0", **each}) for each in messages), sep="\n", file=server.stdin, flush=True)
        until(lambda: noted.exists() and noted.read_text())
        check = psutil.Process(int(noted.read_text()))
        server.stdin.close() if end == "input" else os.kill(server.pid, signal.SIGTERM)
        server.wait(10)
        assert {json.loads(line)["jsonrpc"] for line in server.stdout} == {"2.0"}
    until(lambda: not check.is_running() or check.status() == psutil.STATUS_ZOMBIE)
    (project.desk / "go").touch()
    assert project.kaizen("next", "--json")["step"] == "build"


def test_without_the_extra_it_names_the_install_command():
    code = "import sys; sys.modules['mcp'] = None; from kaizen.cli.main import script; script()"
    done = subprocess.run([sys.executable, "-c", code, "mcp"], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "")
    assert 'pipx install --force "/path/to/your/clone[mcp]"' in done.stderr and "kaizen-runner" not in done.stderr
