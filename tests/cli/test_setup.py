import os
from pathlib import Path

import pytest

from tests.support.folders import lay_out
from tests.support.project import PLAN, REQUEST

SKILL, LINK = ".agents/skills/kaizen/SKILL.md", ".claude/skills/kaizen"


def test_with_no_host_found_the_neutral_files_are_installed(project):
    done = project.kaizen("init", "--json")
    assert (done["hosts"], done["written"][-3:-1]) == ([], ["AGENTS.md", SKILL])


def test_a_host_is_found_without_being_started(project, tmp_path):
    lay_out(tmp_path, {"bin/claude": "#!/bin/sh\ntouch started\n"}).joinpath("bin/claude").chmod(0o755)
    text = project.kaizen("init", env=os.environ | {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}"})
    assert "or in Claude Code: `/kaizen what you want done`" in text
    assert (project.root / LINK).is_symlink()
    assert not (project.root / "started").exists()


def test_a_terminal_offers_the_hosts_with_those_found_ticked(project, terminal):
    project.write({"CLAUDE.md": "Ours\n"})
    person = terminal("init")
    person.ticks(1)
    assert "or in Codex: " in person.ends(0)
    assert (project.root / LINK).is_symlink()
    assert not (project.root / ".gemini").exists()


def test_end_of_input_at_the_list_installs_nothing(project, terminal):
    person = terminal("init")
    person.sees("»")
    person.presses("\x04")
    assert "Nothing was set up" in person.ends(1)
    assert not (project.root / "AGENTS.md").exists()


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--host", "vim"], "Use one of codex, claude"),
        (["--mcp"], "--host NAME"),
        (["--mcp", "--global", "--host", "codex"], "without --global"),
    ],
)
def test_what_cannot_be_meant_is_refused_before_anything_is_written(project, home, flags, words):
    assert words in project.kaizen("init", *flags, code=1)
    assert not (project.root / "AGENTS.md").exists()
    assert os.listdir(home) == [".gitconfig"]


def test_global_leaves_the_current_folder_alone(project, home, tmp_path_factory):
    here = tmp_path_factory.mktemp("here")
    assert f"~/{SKILL}" in project.kaizen("init", "--global", "--host", "claude", cwd=here)
    assert (home / LINK / "SKILL.md").is_file()
    assert os.listdir(here) == []
    project.kaizen("uninstall", "--global", cwd=here)
    assert os.listdir(home) == [".gitconfig"]


def test_settings_with_comments_fail_init_and_doctor_until_the_snippet_can_go_in(project):
    project.write({".gemini/settings.json": "{\n  // ours\n}\n"})
    assert '"AGENTS.md"' in project.kaizen("init", code=1)
    [problem] = project.kaizen("doctor", "--json", code=1)["problems"]
    assert (problem["area"], '"AGENTS.md"' in problem["fix"]) == ("adapters", True)
    project.write({".gemini/settings.json": "{}\n"})
    assert "**Fix:** Run `kaizen init`" in project.kaizen("doctor", code=1)
    project.kaizen("init")
    assert "No problem found" in project.kaizen("doctor")


def test_uninstall_keeps_the_run_and_the_users_config(project):
    project.kaizen("init", "--host", "claude", "--host", "gemini", "--mcp")
    project.start()
    text = project.kaizen("uninstall")
    assert "**Left as you have them:** .kaizen/config.yml" in text
    assert project.position == ("plan", "approvals.plan", 0)
    assert project.git("status", "--porcelain", "-uall") == "?? .kaizen/.gitignore\n?? .kaizen/config.yml\n"


def test_a_hosts_agent_is_told_where_the_brief_is_and_next_prints_it(project):
    inside = os.environ | {"CLAUDECODE": "1"}
    started = project.kaizen("start", REQUEST, "--agent", "self", env=inside)
    due = project.kaizen("next", "--json", env=inside)
    assert Path(due["brief_file"]).read_text() == due["brief"]
    assert (due["brief_file"] in started, "# Planner" in started) == (True, False)
    assert due["brief"] in project.kaizen("next", env=inside)
    assert "Only the person decides" in project.kaizen("submit", stdin=PLAN, env=inside)
