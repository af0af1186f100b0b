"""`kaizen demo`: the first thing that a newcomer runs."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from kaizen.hosts.table import HOSTS
from tests.support.programs import git

DERAILING = """\
mode: auto
approvals: {review: true}
agent: {review: codex}
auto_fix: {enabled: false}
budget: {minutes: 0.0001}
state: {dir: elsewhere}
git: {auto_commit: maybe}
"""


def sample_says(folder, expression):
    command = [sys.executable, "-Bc", f"import bill; print({expression})"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout.strip()


def test_demo_without_a_terminal_tells_the_whole_story(project, home, tmp_path):
    (home / ".gitconfig").write_text("[user]\nuseConfigOnly = true\n[commit]\ngpgSign = true\n")
    folder = tmp_path / "My Demo (é)"
    text = project.kaizen("demo", str(folder))
    for told in (
        "answers are scripted",
        "Q1: Who pays",
        "approves its own sample",
        "reported G-01 as PASS, and the runner measured FAIL",
        "## Fixed\n1. bill.py:12: high",
        f"cd '{folder}'",
        f"`kaizen demo --agent NAME` ({', '.join(HOSTS)})",
    ):
        assert told in text
    assert sample_says(folder, "bill.split(1001, 3)") == "[334, 334, 333]"
    assert not (project.root / ".kaizen/runs").exists()

    assert "+def split(" in project.kaizen("diff", cwd=folder)
    assert "split_with_tip" in project.kaizen("backlog", cwd=folder)
    project.kaizen("undo", cwd=folder)
    assert git(folder, "status", "--porcelain") == ""
    assert "knows only the demo's request" in project.kaizen("Do something else", cwd=folder, code=4)


def test_demo_needs_only_git_and_a_shell_on_the_path(tmp_path):
    for name in ("git", "sh"):
        (tmp_path / name).symlink_to(shutil.which(name))
    command = [sys.executable, "-m", "kaizen", "demo", str(tmp_path / "demo")]
    done = subprocess.run(command, env=os.environ | {"PATH": str(tmp_path)}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "alias kaizen=" in done.stdout


def test_users_settings_do_not_reach_the_demo_and_json_is_one_object(project, home, tmp_path):
    (home / ".kaizen").mkdir()
    (home / ".kaizen/config.yml").write_text(DERAILING)
    answer = project.kaizen("demo", "--json", env=os.environ | {"TMPDIR": str(tmp_path), "PYTHONIOENCODING": "ascii"})
    assert (answer["status"], answer["iteration"], answer["scripted"]) == ("done", 1, True)
    assert Path(answer["folder"]).parent == tmp_path
    assert "kaizen demo" in Path(answer["folder"], ".kaizen/runs", answer["run"], "02-approval.md").read_text()


def test_persons_choices_shape_the_sample(terminal, tmp_path):
    person = terminal("demo", str(tmp_path / "demo"))
    person.picks("Change something")
    person.picks("Tick")
    person.ticks(2, 3)
    person.picks("Yes")
    person.picks("The first person")
    assert "approves its own sample" not in person.ends(0)
    assert sample_says(tmp_path / "demo", "bill.split_with_tip(1001, 0, 3)") == "[335, 333, 333]"
    assert "split" not in (tmp_path / "demo/README.md").read_text()


def test_demo_left_for_later_says_where_it_is(terminal, tmp_path):
    person = terminal("demo", str(tmp_path / "demo"))
    person.picks("Decide later")
    text = person.ends(3)
    assert f"cd {tmp_path}/demo" in text and "kaizen approve --recommended" in text


@pytest.mark.parametrize(
    ("args", "why"),
    [(["."], "overwrites nothing"), (["price.py"], "overwrites nothing"), (["new", "--agent", "codex"], "npm install")],
)
def test_refusal_leaves_nothing_behind(args, why, project):
    before = sorted(project.root.iterdir())
    assert why in project.kaizen("demo", *args, code=1)
    assert sorted(project.root.iterdir()) == before
