"""Real hosts drive a run from inside, as the skill tells them to."""

import re
import shlex

import pexpect
import pytest

from kaizen.install.setup import init
from tests.support.mock_model import MockModel, Say, Shell, Tool, Write
from tests.support.project import CHECK, CLEAN, HALVED, PLAN, REPORT, REQUEST, TESTED
from tests.support.real_hosts import PINNED, drive, host_env

pytestmark = pytest.mark.slow

EDITS = [Write("price.py", HALVED), Write("test_price.py", TESTED)]


@pytest.fixture
def set_up(project):
    project.configure({"agent.default": None, "agent.commands": None})
    init(project.root, hosts=["codex", "claude"])
    project.git("add", "-A")
    project.git("commit", "-qm", "Set kaizen up")
    return project


def piped(command, text):
    return Shell(f"{command} <<'KAIZEN_END'\n{text.rstrip()}\nKAIZEN_END")


def submit(answer, flag=""):
    """With the line that kaizen printed last."""

    def action(request):
        return piped(re.findall(r"`(kaizen submit --ticket [^`]+)`", "".join(request.outputs))[-1] + flag, answer)

    return action


def read_the_brief(request):
    return Shell(f"cat {shlex.quote(re.search(r'brief is in `(.+?)`', request.outputs[-1])[1])}")


def patiently(action):
    """Codex hands a command back after ten seconds, which a busy machine can take."""

    def act(request):
        made = action(request) if callable(action) else action
        if isinstance(made, Shell):
            return Tool("exec_command", {"cmd": made.command, "login": False, "yield_time_ms": 30_000})
        return made

    return act


def play(host, project, home, *actions, reviewer=()):
    """What each of the host's tool calls printed. `reviewer` is played by a Codex that kaizen starts."""
    own = [*(map(patiently, actions) if host == "codex" else actions), Say("Over to you.")]
    with MockModel(lambda prompt: reviewer if prompt.startswith("This is a brief from kaizen") else own) as model:
        env = host_env([host, "codex"], model, home)
        if reviewer:  # it inherits the model's network namespace, and cannot enter it twice
            (home / "hosts/codex").write_text(f'#!/bin/sh\nexec {shlex.quote(str(PINNED / "codex"))} "$@"\n')
        drive(host, "Use kaizen", project.root, env)
    return model.requests[-1].outputs


def test_codex_plans_in_its_sandbox_the_terminal_approves_and_claude_finishes(set_up, home):
    request = f"{REQUEST}, as in `touch x` or $(touch y)"
    started, brief, asked = play(
        "codex", set_up, home, piped("kaizen start -", request), Shell("kaizen next"), submit(PLAN)
    )
    assert "# Planner" not in started
    assert "# Planner" in brief
    assert "Only the person decides" in asked
    assert set_up.artifact("00-request.md") == request + "\n"
    assert set_up.position == ("plan", "approvals.plan", 0)

    assert pexpect.run("kaizen approve --no-run", cwd=set_up.root, withexitstatus=True)[1] == 0
    steps = [Shell("kaizen next"), *EDITS, submit(REPORT), read_the_brief, submit(CLEAN, " --fresh")]
    *_, review, report = play("claude", set_up, home, *steps)
    assert "+def halve(n):" in review
    assert "not independent" not in report
    assert (set_up.state["stage"], set_up.state["runner"]) == ("done", "full")
    assert "relayed" not in set_up.artifact("02-approval.md")
    assert set_up.git("branch", "--show-current").startswith("kaizen/")


def test_codex_drives_a_whole_run_in_its_sandbox(set_up, home):
    set_up.configure({"git.auto_commit": True})
    head = set_up.git("rev-parse", "HEAD")
    steps = [piped("kaizen start -", REQUEST), submit(PLAN), Shell("kaizen approve"), *EDITS, submit(REPORT)]
    *_, report = play("codex", set_up, home, *steps, submit(CLEAN))
    assert (set_up.state["stage"], set_up.state["runner"]) == ("done", "lite")
    assert all(words in report for words in (CHECK, "git switch -c", "Not committed", "not independent"))
    assert "G-01 PASS" in set_up.artifact("03-impl.md")
    assert "relayed by the agent (codex)" in set_up.artifact("02-approval.md")
    assert (set_up.git("rev-parse", "HEAD"), set_up.git("branch", "--show-current")) == (head, "main\n")
    assert set_up.read("price.py") == HALVED


def test_claude_builds_and_has_codex_review(set_up, home):
    set_up.configure({"agent.review": "codex"})
    steps = [piped("kaizen start -", REQUEST), submit(PLAN), Shell("kaizen approve"), *EDITS, submit(REPORT)]
    *_, handed, _ = play("claude", set_up, home, *steps, Shell("kaizen run"), reviewer=[Say(CLEAN)])
    assert "given to codex: `kaizen run`" in handed
    assert [call["agent"] for call in set_up.events("called")] == ["self", "self", "codex"]
    assert (set_up.state["stage"], set_up.state["runner"]) == ("done", "full")


def test_in_codexs_sandbox_the_ways_round_are_given(set_up, home):
    set_up.configure({"agent.review": "claude"})
    steps = [piped("kaizen start -", REQUEST), submit(PLAN), Shell("kaizen approve"), *EDITS, submit(REPORT)]
    steps += [Shell("kaizen init --host codex --mcp"), Shell("kaizen next --agent self"), submit(CLEAN)]
    *_, handed, refused, _, _ = play("codex", set_up, home, *steps)
    assert "cannot be started in this sandbox" in handed
    assert ".codex/config.toml was left alone" in refused
    assert "in a terminal" in refused
    assert set_up.state["stage"] == "done"


def test_a_check_that_dies_with_codexs_turn_is_resumed_by_the_next(set_up, home):
    set_up.configure({"checks.commands": [CHECK, "! grep -q halve price.py || test -e go || sleep 100"]})

    def hurriedly(request):
        return Tool("exec_command", {"cmd": submit(REPORT)(request).command, "login": False})

    steps = [piped("kaizen start -", REQUEST), submit(PLAN), Shell("kaizen approve"), *EDITS, hurriedly]
    assert "Process running with session ID" in play("codex", set_up, home, *steps)[-1]
    set_up.write({"go": ""})
    play("codex", set_up, home, Shell("kaizen next"), submit(CLEAN))
    assert set_up.state["stage"] == "done"
    assert [call["step"] for call in set_up.events("called")] == ["plan", "build", "review"]
