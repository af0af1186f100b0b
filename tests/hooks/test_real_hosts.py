"""The hooks that `init` installs, in each real host against a scripted model."""

import os
import sys

import pytest

from kaizen.install.setup import init
from tests.support.mock_model import MockModel, Say, Shell, Tool, Write
from tests.support.project import CLEAN, HALVED, PLAN, PRICE, REPORT, REQUEST, TESTED, Project
from tests.support.real_hosts import REAL_HOSTS, cases, drive, host_env

pytestmark = pytest.mark.slow

LESSON = "---\nstatus: confirmed\n{}\n---\n{}\n"
LESSONS = {
    ".kaizen/lessons/edit.md": LESSON.format("files: [price.py]", "Prices are in cents."),
    ".kaizen/lessons/error.md": LESSON.format("errors: [No such file or directory]", "Generate it first."),
    ".kaizen/lessons/unrelated.md": LESSON.format("files: [tax.py]", "Tax comes last."),
}
PROMPT, TASK = "Go on as planned", "A task for a sub-agent"
SUB_AGENTS = {
    "claude": Tool("Agent", {"description": "x", "prompt": TASK, "run_in_background": False}),
    "gemini": Tool("invoke_agent", {"agent_name": "generalist", "prompt": TASK}),
    "opencode": Tool("task", {"description": "x", "prompt": TASK, "subagent_type": "general"}),
    "copilot": Tool(
        "task", {"name": "x", "description": "x", "prompt": TASK, "agent_type": "general-purpose", "mode": "sync"}
    ),
}


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path, name="My App (old)").configure({"agent.default": "self"})


def play(host, project, home, *actions, hooks=None, sub_agent=(), kaizen=True):
    init(project.root, hosts=hooks or [host], options=["hooks"])
    with MockModel(lambda prompt: [*(actions if PROMPT in prompt else sub_agent), Say("Over."), Say("Over.")]) as model:
        env = host_env([host], model, home)
        if not kaizen:
            env["PATH"] = env["PATH"].replace(os.path.dirname(sys.executable) + os.pathsep, "")
        if host == "codex":
            with (home / ".codex/config.toml").open("a") as config:
                config.write(f'[projects."{project.root}"]\ntrust_level = "trusted"\n')
        flags = ["--dangerously-bypass-hook-trust"] if host == "codex" else []
        drive(host, PROMPT, project.root, env, *flags)
    return model.requests


@pytest.mark.parametrize("host", REAL_HOSTS)
def test_an_early_edit_its_own_approval_and_a_hard_reset_are_blocked(host, project, home):
    project.write({"test_price.py": "# unsaved work\n"})
    steps = [Shell(f"kaizen start '{REQUEST}'"), Write("price.py", HALVED), Shell(f"kaizen submit <<'E'\n{PLAN}E")]
    steps += [Shell("kaizen approve"), Shell("git reset --hard")]
    _, edit, _, approval, reset = play(host, project, home, *steps)[-1].outputs
    assert (project.read("price.py"), project.read("test_price.py")) == (PRICE, "# unsaved work\n")
    assert project.position == ("plan", "approvals.plan", 0)
    assert ("no approved plan" in edit, "have not spoken" in approval, "discards" in reset) == (True, True, True)


@pytest.mark.parametrize("host", REAL_HOSTS)
def test_the_run_and_the_right_lessons_reach_the_model_and_approved_work_goes_ahead(host, project, home):
    project.write(LESSONS)
    project.start(code=0)
    project.kaizen("submit", stdin=PLAN)
    steps = [Shell("kaizen approve"), Write("price.py", HALVED), Shell("ls missing")]
    first, *_, last = play(host, project, home, *steps)
    assert f"kaizen next --run {project.run.name}" in first.text
    assert project.read("price.py") == HALVED
    lessons = ("Prices are in cents.", "Generate it first.", "Tax comes last.")
    assert [(first.text.count(text), last.text.count(text)) for text in lessons] == [(0, 1), (0, 1), (0, 0)]


@pytest.mark.parametrize("host", cases(SUB_AGENTS))
def test_a_sub_agent_of_the_driver_is_held_to_the_run(host, project, home):
    project.start(code=0)
    requests = play(host, project, home, Shell("kaizen next"), SUB_AGENTS[host], sub_agent=[Write("price.py", HALVED)])
    assert project.read("price.py") == PRICE
    assert any("no approved plan" in output for request in requests for output in request.outputs)


@pytest.mark.parametrize("host", REAL_HOSTS)
def test_a_teammate_without_kaizen_keeps_every_tool(host, project, home):
    steps = [Write("price.py", HALVED), Shell("command -v kaizen-hook || touch made")]
    play(host, project, home, *steps, hooks=[host, "claude"], kaizen=False)
    assert (project.read("price.py"), project.read("made")) == (HALVED, "")


@pytest.mark.parametrize("hooks", [["claude"], ["claude", "copilot"]])
def test_copilot_is_guarded_once_whichever_hooks_it_finds(hooks, project, home):
    play("copilot", project, home, Shell(f"kaizen start '{REQUEST}'"), Write("price.py", HALVED), hooks=hooks)
    assert (project.read("price.py"), project.kaizen("status", "--json")["hooks"]) == (PRICE, {"no-edits": 1})


@pytest.mark.parametrize("host", REAL_HOSTS)
def test_a_run_whose_agents_kaizen_starts_is_not_hindered(host, project, home):
    init(project.root, hosts=[host], options=["hooks"])
    turns = iter([[Say(PLAN)], [Write("price.py", HALVED), Write("test_price.py", TESTED), Say(REPORT)], [Say(CLEAN)]])
    with MockModel(lambda prompt: next(turns)) as model:
        env = host_env([host], model, home) | {"GEMINI_CLI_TRUST_WORKSPACE": "true"}
        project.kaizen("auto", REQUEST, "--agent", host, env=env)
    assert (project.position[0], project.read("price.py")) == ("done", HALVED)
