import json
import os
import sys

import pytest

from kaizen.install.diagnosis import diagnose
from kaizen.install.setup import init
from kaizen.install.startable import obstacle
from kaizen.store.specs import digest
from tests.support.folders import configured, fingerprints, lay_out

SKILL = ".agents/skills/kaizen/SKILL.md"
OLD = {SKILL: "old", ".kaizen/installed.json": json.dumps({SKILL: digest("old")})}


def problems(root):
    return [f"{line.area}: {line.text} => {line.fix}" for line in diagnose(root) if line.fix]


def test_a_fresh_set_up_has_no_problem_and_nothing_is_written_or_run(tmp_path):
    init(configured(tmp_path, "checks.commands: [touch ran]"), hosts=["claude", "gemini", "codex"], options=["mcp"])
    before = fingerprints(tmp_path)
    assert problems(tmp_path) == []
    assert fingerprints(tmp_path) == before


@pytest.mark.parametrize(
    ("files", "problem", "fix"),
    [
        ({".kaizen/config.yml": "mode: fast"}, "config: ", "Correct that"),
        ({".kaizen/config.yml": "checks.commands: [nope -q]"}, "nope is not on PATH", "kaizen config checks.commands"),
        ({".kaizen/config.yml": "agent.review: codex"}, "agent.review is codex, which is not on PATH", "@openai/codex"),
        ({".kaizen/config.yml": "agent.plan: who"}, "which is no agent", "kaizen config agent.plan"),
        ({".kaizen/config.yml": "agent: {default: a, commands: {a: [./a]}}"}, "./a is not found", "Install it"),
        ({".gitignore": ".kaizen/"}, "hides files", "Remove that line"),
        ({"AGENTS.md": "Ours"}, "AGENTS.md: kaizen's part is missing", "`kaizen init`"),
        ({"CLAUDE.md": "Ours"}, "CLAUDE.md: kaizen's part is missing", "`kaizen init`"),
        ({".gemini/settings.json": "// ours"}, "cannot be checked", '"fileName"'),
        ({".kaizen/installed.json": "<<<"}, "is damaged", "delete it"),
        (OLD, f"{SKILL}: from another version", "`kaizen init`"),
    ],
)
def test_each_problem_comes_with_its_fix(tmp_path, files, problem, fix):
    init(tmp_path, hosts=["claude", "gemini"])
    [found] = problems(lay_out(tmp_path, files))
    assert problem in found.partition(" => ")[0]
    assert fix in found.partition(" => ")[2]


def test_the_global_skill_is_checked_too(tmp_path, home):
    lay_out(home, OLD)
    assert problems(tmp_path) == [f"adapters: ~/{SKILL}: from another version of kaizen => Run `kaizen init --global`"]


def test_git_and_kaizen_must_be_on_the_path(tmp_path, monkeypatch):
    init(tmp_path)
    monkeypatch.setenv("PATH", os.devnull)
    git, kaizen = problems(tmp_path)
    assert "Install git" in git
    assert "`kaizen` is not on PATH" in kaizen


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("CI=1 python3 -m pytest -q", ""),
        ("cd sub && nope", ""),
        ("$RUNNER test", ""),
        ("PATH=bin nope", ""),
        ("sh build.sh && ./out/test", ""),
        ("CI=1 nope", "nope is not on PATH"),
        ("./build.sh", "./build.sh is missing or not executable"),
        ("python3 test_gone.py", "there is no test_gone.py"),
        ("bare/bin/python -m pytest", "pytest is not installed for bare/bin/python"),
        ("npm run lint", ""),
        ("npm test", "package.json has no script 'test'"),
        ("make test", "there is no makefile"),
    ],
)
def test_a_check_is_judged_by_its_first_program(tmp_path, monkeypatch, command, reason):
    files = {"build.sh": "", "package.json": '{"scripts": {"lint": "x"}}'}
    lay_out(tmp_path, files | {"bare/pyvenv.cfg": "include-system-site-packages = false\n"})
    (tmp_path / "bare/bin").mkdir()
    for name in ("python", "npm", "make"):
        (tmp_path / "bare/bin" / name).symlink_to(sys.executable)
    monkeypatch.setenv("PATH", os.environ["PATH"] + os.pathsep + str(tmp_path / "bare/bin"))
    assert obstacle(tmp_path, command) == reason
