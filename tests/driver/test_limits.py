"""Time-outs, usage limits, budgets and memory."""

import os
import subprocess
import sys
import time

import psutil
import pytest

from tests.support.crashes import soon
from tests.support.mock_model import INPUT_TOKENS, OUTPUT_TOKENS, HttpError, MockModel, Say, Shell
from tests.support.project import CHECK, CLEAN, FINDINGS, FLOORED, PLAN, REPORT, REQUEST, Project, built
from tests.support.real_hosts import host_env

TOO_MANY = HttpError(429, headers={"x-should-retry": "false"})


def gone(path):
    try:
        return psutil.Process(int(path.read_text())).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize(
    ("key", "work"), [("timeout_minutes", "while sleep 0.1; do echo .; done"), ("idle_minutes", "wait")]
)
def test_hung_agent_is_ended_with_its_children(project, key, work):
    project.start()
    project.script(build=[built(shell=f"sleep 600 & echo $! > {project.desk}/child; {work}"), built()])
    project.configure({f"agent.{key}": 0.015})
    assert f"agent.{key}" in project.kaizen("approve", code=4)
    assert soon(lambda: gone(project.desk / "child"), 5)
    project.configure({f"agent.{key}": None}).kaizen("run")
    assert "cut short" in project.brief("build")
    assert project.position == ("done", None, 0)


def test_hung_check_is_ended_with_its_children(project):
    hangs = f"sleep 600 & echo $! > {project.desk}/child; wait"
    project.configure({"checks.commands": [hangs], "checks.timeout_minutes": 0.005})
    project.script(plan=PLAN.replace(f"run: `{CHECK}`", "proof: run it")).approved()
    assert "ran out of time" in project.artifact("03-impl.md")
    assert soon(lambda: gone(project.desk / "child"), 5)


def test_answer_is_kept_when_a_grandchild_holds_stdout(project):
    (project.desk / "plan").write_text(PLAN)
    script = f"sleep 600 & echo $! > {project.desk}/child; cat {project.desk}/plan"
    project.configure({"agent.commands": {"mine": ["sh", "-c", script]}}).start()
    assert project.artifact("01-plan.md") == PLAN
    assert soon(lambda: gone(project.desk / "child"), 5)


@pytest.mark.parametrize("host", ["codex", "claude"])
def test_limit_during_a_recheck_spends_no_round_and_another_agent_carries_on(project, home, host):
    project.configure({"agent.review": host, "model.review": "theirs"}).script(build=built(FLOORED)).start()
    with MockModel(lambda prompt: [TOO_MANY if "recheck step" in prompt else Say(FINDINGS)]) as model:
        paused = project.kaizen("approve", "--json", code=4, env=host_env([host], model, home))
    assert (paused["pause"]["kind"], paused["step"], project.position) == ("limit", "recheck", ("review", None, 1))
    assert "429" in paused["pause"]["reason"]
    assert {request.body["model"] for request in model.requests} == {"theirs"}
    project.kaizen("run", "--agent", "other")
    assert project.position == ("done", None, 1)
    assert [project.calls[-1][key] for key in ("step", "agent", "model")] == ["recheck", "other", None]


def test_model_stays_with_the_first_agent_where_none_is_configured(project):
    project.configure({"agent.default": None, "model.default": "big"}).script(build=[{"exit": 1}, built()])
    project.start("--agent", "mine")
    project.kaizen("approve", code=4)
    project.kaizen("run", "--agent", "other")
    assert [(call["agent"], call["model"]) for call in project.calls] == [("mine", "big")] * 2 + [("other", None)] * 2


def test_wait_sits_the_limit_out(project, home):
    resets = []

    def script(prompt):
        if resets:
            return [Say(PLAN)]
        resets.append(int(time.time()) + 2)
        limit = {"status": "rejected", "reset": resets[0], "representative-claim": "five_hour"}
        headers = {f"anthropic-ratelimit-unified-{name}": value for name, value in limit.items()}
        return [HttpError(429, headers=headers)]

    with MockModel(script) as model:
        env = host_env(["claude"], model, home)
        env["CLAUDE_CODE_OAUTH_TOKEN"] = env.pop("ANTHROPIC_API_KEY")  # only a subscription has such limits
        said = project.kaizen("start", REQUEST, "--agent", "claude", "--wait", code=3, env=env)
    assert "hit your" in said and "Waiting until" in said
    assert time.time() > resets[0]
    assert [event["kind"] for event in project.events("paused")] == ["limit"]


def test_words_about_a_limit_pause_nothing(project):
    project.script(build=built(say=f"You've hit your usage limit. Status 429.\n\n{REPORT}")).approved()
    assert project.events("paused") == []


def test_token_and_money_budgets_stop_between_steps(project, home):
    project.configure({"agent.plan": "claude", "budget.tokens": INPUT_TOKENS})
    with MockModel(lambda prompt: [Say(PLAN)]) as model:
        project.kaizen("start", REQUEST, code=3, env=host_env(["claude"], model, home))
    assert f"{INPUT_TOKENS + OUTPUT_TOKENS} of {INPUT_TOKENS} tokens" in project.kaizen("approve", code=4)
    assert "budget.usd" in project.configure({"budget.tokens": 0, "budget.usd": 0.0001}).kaizen("run", code=4)
    assert project.steps == []
    project.configure({"budget.usd": 5}).kaizen("run")
    assert "`budget.usd` does not count the work of mine" in project.artifact("report.md")


def test_time_budget_lets_the_step_finish(project):
    project.script(build=built(sleep=0.3)).start()
    spent = project.state["engine"]["calls"][0]["seconds"]
    project.configure({"budget.minutes": (spent + 0.3) / 60, "checks.commands": []})
    assert "budget.minutes" in project.kaizen("approve", code=4)
    assert (project.steps, project.position) == (["plan", "build"], ("review", None, 0))


def test_kill_during_a_codex_build_leaves_no_placeholders(tmp_path, home):
    project = Project(tmp_path, repository=False)
    (project.root / ".agents").mkdir()
    project.start()
    with MockModel(lambda prompt: [Shell("touch began; sleep 600"), Say(CLEAN)]) as model:
        command, env = ["kaizen", "approve", "--agent", "codex"], host_env(["codex"], model, home)
        with subprocess.Popen(command, cwd=project.root, env=env, stdin=subprocess.DEVNULL) as runner:
            began = soon((project.root / "began").exists, 60)
            runner.kill()
        assert began
        project.kaizen("run", "--agent", "mine")
    assert sorted(os.listdir(project.root)) == [".agents", ".kaizen", "began", "price.py", "test_price.py"]
    assert "`began`" in project.brief("build")


PEAK = """
import resource, subprocess, sys
code = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
print(code, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // (2**20 if sys.platform == "darwin" else 2**10))
"""
ENDLESS = "head -c 200000000 /dev/zero"


@pytest.mark.parametrize(
    ("settings", "code"),
    [
        ({"checks.commands": [f"{ENDLESS}; yes $(printf %0900d 0) | head -c 30000000"]}, 0),
        ({"agent.commands": {"mine": ["sh", "-c", f"{ENDLESS} >&2; {ENDLESS}"]}}, 4),
    ],
)
def test_memory_stays_small_whatever_is_printed(project, settings, code):
    project.configure(settings)
    done = subprocess.run(
        [sys.executable, "-Sc", PEAK, "kaizen", "auto", REQUEST], cwd=project.root, capture_output=True
    )
    exit_code, megabytes = map(int, done.stdout.split())
    assert exit_code == code, done.stderr
    assert megabytes < 100


def test_a_program_that_fails_with_its_reason_on_stdout_is_quoted(project):
    assert "Resets at 3pm" in project.script(plan={"say": "Usage limit. Resets at 3pm", "exit": 1}).start(code=4)
