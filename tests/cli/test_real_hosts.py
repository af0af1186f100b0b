"""Whole runs with the real Codex and Claude Code, each against a scripted model on loopback."""

import re
from contextlib import ExitStack

import pytest

from tests.support.mock_model import INPUT_TOKENS, OUTPUT_TOKENS, MockModel, Say, Shell, Write
from tests.support.project import CLOSED, FINDINGS, FLOORED, HALVED, PLAN, REPORT, REQUEST, TESTED
from tests.support.real_hosts import host_env

pytestmark = pytest.mark.slow

HALVING = {
    "plan": [Say(PLAN)],
    "build": [Write("price.py", FLOORED), Write("test_price.py", TESTED), Say(REPORT)],
    "review": [Say(FINDINGS)],
    "fix": [Write("price.py", HALVED), Say(REPORT)],
    "recheck": [Say(CLOSED)],
}


def step_of(prompt):
    return re.search(r"for the (\w+) step", prompt)[1]


@pytest.fixture
def serve(project, home):
    """Installs the hosts. Returns their model, and the environment in which kaizen finds them."""
    project.configure({"agent.default": None})
    with ExitStack() as stack:

        def serve(*hosts, script=HALVING):
            model = stack.enter_context(MockModel(lambda prompt: script[step_of(prompt)]))
            return model, host_env(hosts, model, home)

        yield serve


@pytest.mark.parametrize("host", ["codex", "claude"])
def test_the_one_installed_host_builds_and_fixes_a_finding(host, project, serve):
    model, env = serve(host)
    project.kaizen("start", REQUEST, env=env, code=3)
    report = project.kaizen("approve", "--json", env=env)["report"]
    assert (project.read("price.py"), project.read("test_price.py")) == (HALVED, TESTED)
    assert (project.state["agent"], project.findings) == (host, {1: "fixed", 2: "backlog"})
    [total] = [line for line in report.splitlines() if "total:" in line]
    assert f"{len(model.requests) * (INPUT_TOKENS + OUTPUT_TOKENS):,} tokens" in total
    assert re.search(r"\$0\.\d+$" if host == "claude" else "cost unknown$", total)


def test_one_host_builds_and_the_other_reviews_with_a_model_for_each_stage(project, serve):
    model, env = serve("codex", "claude")
    project.configure({"agent.default": "claude", "agent.review": "codex"})
    project.configure({"model.plan": "thinker", "model.build": "maker", "model.review": "judge"})
    report = project.kaizen("auto", REQUEST, env=env)
    seen = {
        step_of(each.prompt): ("claude" if "messages" in each.body else "codex", each.body["model"])
        for each in model.requests
    }
    builder, reviewer = ("claude", "maker"), ("codex", "judge")
    assert seen == {
        "plan": ("claude", "thinker"),
        "build": builder,
        "review": reviewer,
        "fix": builder,
        "recheck": reviewer,
    }
    assert "review (codex judge)" in report
    assert project.read("price.py") == HALVED


def test_choice_between_hosts_is_asked_once(project, serve, terminal):
    _, env = serve("codex", "claude")
    assert "Several agents are installed: codex, claude" in project.kaizen("plan", REQUEST, env=env, code=1)
    person = terminal("plan", REQUEST, **env)
    person.picks("claude")
    person.ends(0)
    assert project.state["agent"] == "claude"
    assert project.kaizen("plan", "Another thing", "--json", env=env)["agent"] == "claude"


def test_demo_with_a_real_host(project, serve, tmp_path):
    plan = PLAN.replace("python3 -S test_price.py", "python3 -m unittest").replace("price.py", "bill.py")
    script = {
        "plan": [Say(plan)],
        "build": [Shell("echo 'split = divmod' >> bill.py"), Say(REPORT.replace("price.py", "bill.py"))],
        "review": [Say("No findings.")],
    }
    model, env = serve("codex", script=script)
    text = project.kaizen("demo", str(tmp_path / "demo"), "--agent", "codex", env=env)
    assert "# Done:" in text and "scripted" not in text
    assert "Let a table split the bill" in model.requests[0].prompt
    assert (tmp_path / "demo/bill.py").read_text().endswith("split = divmod\n")
