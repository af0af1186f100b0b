"""What `init` installs reaches the model of each real host."""

import subprocess

import pytest

from kaizen.install.setup import init
from tests.support.folders import lay_out
from tests.support.mock_model import MockModel, Say, Tool
from tests.support.programs import git
from tests.support.real_hosts import REAL_HOSTS, drive, host_env

BLOCK, SKILL = "Non-trivial work here goes through kaizen", "Pass it word for word on stdin"
WORDS = "halve a price"

# What the person types, further arguments, and what the model has to call to be given the skill's text.
CALLS = {
    "codex": (f"$kaizen {WORDS}", [], []),
    "claude": (f"/kaizen {WORDS}", [], []),
    "gemini": (f"/kaizen {WORDS}", [], [Tool("activate_skill", {"name": "kaizen"})]),
    "opencode": (WORDS, ["--command=kaizen"], []),
    "copilot": (f"/kaizen {WORDS}", [], [Tool("skill", {"skill": "kaizen"})]),
}


def sent(host, folder, home):
    typed, arguments, tools = CALLS[host]
    git(folder, "init")
    with MockModel(lambda prompt: [*tools, Say("ok")]) as model:
        drive(host, typed, folder, host_env([host], model, home), *arguments)
    return model.requests[-1].text


@pytest.mark.parametrize("host", REAL_HOSTS)
def test_the_block_the_skill_and_the_persons_words_arrive(host, tmp_path, home):
    init(lay_out(tmp_path, {"GEMINI.md": "Our own rule.\n"}), hosts=[host])
    text = sent(host, tmp_path, home)
    assert (text.count(BLOCK), text.count(SKILL), WORDS in text) == (1, 1, True)
    if host == "gemini":
        assert "Our own rule." in text
        assert "Activate the skill `kaizen`" in text


@pytest.mark.parametrize("host", REAL_HOSTS)
def test_the_global_skill_arrives_in_a_new_project(host, tmp_path, home):
    init(home, hosts=[host], everywhere=True)
    text = sent(host, tmp_path, home)
    assert (SKILL in text, WORDS in text) == (True, True)


@pytest.mark.parametrize(
    ("host", "name", "lines"),
    [
        ("claude", "CLAUDE.md", 1),
        ("claude", "CLAUDE.local.md", 1),
        ("claude", ".claude/CLAUDE.md", 1),
        ("codex", "AGENTS.md", 3000),
    ],
)
def test_the_block_arrives_beside_the_projects_own_instructions(host, name, lines, tmp_path, home):
    init(lay_out(tmp_path, {name: "Our own rule.\n" * lines}), hosts=[host])
    text = sent(host, tmp_path, home)
    assert (text.count(BLOCK), "Our own rule." in text) == (1, True)


def test_codex_understands_the_servers_registration(tmp_path, home):
    git(tmp_path, "init")
    init(tmp_path, hosts=["codex"], options=["mcp"])
    with MockModel(lambda prompt: []) as model:
        env = host_env(["codex"], model, home)
        with (home / ".codex/config.toml").open("a") as config:
            config.write(f'[projects."{tmp_path}"]\ntrust_level = "trusted"\n')
        shown = subprocess.check_output(["codex", "mcp", "get", "kaizen"], cwd=tmp_path, env=env, text=True)
    assert all(words in shown for words in ("command: kaizen", "args: mcp", "KAIZEN_STEP", "tool_timeout_sec: 3600"))
