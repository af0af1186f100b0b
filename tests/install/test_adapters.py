import json
import os
import re
import tomllib

import pytest

from kaizen.cli.commands import COMMANDS, EVERYDAY
from kaizen.hosts.table import HOSTS
from kaizen.install import adapters
from kaizen.install.place import Place
from kaizen.install.removal import uninstall
from kaizen.install.setup import init
from kaizen.resources import shipped
from tests.support.folders import fingerprints, lay_out
from tests.support.programs import git

SKILL = ".agents/skills/kaizen/SKILL.md"
EVERYTHING = {"hosts": list(adapters.hosts()), "options": ["mcp", "hooks"]}
LIVED_IN = {
    "AGENTS.md": "\ufeff# Ours\r\nBe kind.",
    "CLAUDE.md": "Be brief.\n",
    ".claude/skills/mine/SKILL.md": "mine",
    ".codex/config.toml": '# ours\nmodel = "x"\n[mcp_servers.db]\ncommand = "db"',
    ".gemini/settings.json": '{\n\t"z": 1,\n\t"context": {"fileName": "OURS.md"},\n\t"mcpServers": {}\n}',
    ".mcp.json": '{"mcpServers":{"db":{"command":"db"}}}',
    "opencode.json": "",
    ".git/hooks/pre-commit": "#!/bin/sh\nlint\n",
    ".claude/settings.json": '{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "lint"}]}]}}',
    ".codex/hooks.json": '{\n  "hooks": {}\n}\n',
    ".cursor/hooks.json": '{"version": 1, "hooks": {"stop": [{"command": "say"}], "preToolUse": []}}',
}


def contents(folder):
    def content(path):
        return os.readlink(path) if path.is_symlink() else path.read_bytes() if path.is_file() else None

    return {path.relative_to(folder).as_posix(): content(path) for path in folder.rglob("*")}


def test_the_block_and_the_skill_stay_under_three_kilobytes(tmp_path):
    init(tmp_path)
    assert sum((tmp_path / name).stat().st_size for name in ("AGENTS.md", SKILL)) < 3000


def test_the_skill_names_every_everyday_command():
    named = set(re.findall(r"(?:`|kaizen )(\w+)", (shipped("adapters") / "SKILL.md").read_text()))
    assert {"retro", *(name for name, command in COMMANDS.items() if command.group in EVERYDAY)} - named == set()


def test_the_table_knows_every_host_and_gives_each_piece_its_own_key(tmp_path):
    pieces = adapters.pieces(Place(tmp_path))
    assert set(adapters.hosts()) >= {*HOSTS, *(name for piece in pieces for name in piece.row.get("hosts", []))}
    assert len({piece.key for piece in pieces}) == len(pieces)


@pytest.mark.parametrize("files", [{}, LIVED_IN], ids=["empty", "lived in"])
def test_twice_changes_nothing_and_uninstall_gives_the_old_bytes_back(tmp_path, files):
    (lay_out(tmp_path, files) / ".agents").mkdir()
    before = contents(tmp_path)
    assert not init(tmp_path, **EVERYTHING).problems
    assert not any(str(tmp_path) in str(content) for content in contents(tmp_path).values())
    assert {name for name in contents(tmp_path) if name.startswith(".git/")} <= before.keys()
    installed = fingerprints(tmp_path)
    assert not any(init(tmp_path, **EVERYTHING))
    assert not any(init(tmp_path))
    assert fingerprints(tmp_path) == installed
    removal = uninstall(tmp_path)
    assert (removal.kept, removal.problems) == ([], [])
    assert contents(tmp_path) == before
    assert not any(uninstall(tmp_path))


def test_the_server_is_registered_on_request_only_and_for_the_hosts_named(tmp_path):
    init(lay_out(tmp_path, LIVED_IN), hosts=adapters.hosts())
    assert not any('"mcp"' in str(content) for content in contents(tmp_path).values())
    assert init(tmp_path, hosts=["codex", "copilot"], options=["mcp"]).written == [".codex/config.toml", ".mcp.json"]
    for servers in (
        tomllib.loads((tmp_path / ".codex/config.toml").read_text())["mcp_servers"],
        json.loads((tmp_path / ".mcp.json").read_text())["mcpServers"],
    ):
        assert [(name, each["command"]) for name, each in servers.items()] == [("db", "db"), ("kaizen", "kaizen")]


@pytest.mark.parametrize(
    ("files", "imports"),
    [({}, 0), ({"CLAUDE.md": "Hi"}, 1), ({"CLAUDE.local.md": "Hi"}, 1), ({"CLAUDE.md": "See @AGENTS.md\n"}, 1)],
)
def test_claude_gets_an_import_only_where_it_needs_one(tmp_path, files, imports):
    before = contents(lay_out(tmp_path, files))
    init(tmp_path, hosts=["claude"])
    assert contents(tmp_path).get("CLAUDE.md", b"").count(b"@AGENTS.md") == imports
    assert (tmp_path / ".claude/skills/kaizen/SKILL.md").read_text() == (shipped("adapters") / "SKILL.md").read_text()
    uninstall(tmp_path)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("link", "target"), [("CLAUDE.md", "AGENTS.md"), ("AGENTS.md", "CLAUDE.md"), (".claude", ".agents")]
)
def test_links_between_the_hosts_files_are_kept_and_served_once(tmp_path, link, target):
    lay_out(tmp_path, {target if target.endswith(".md") else f"{target}/mine": "Ours"})
    (tmp_path / link).symlink_to(target)
    before = contents(tmp_path)
    outcome = init(tmp_path, hosts=["claude"])
    assert (outcome.kept, outcome.problems) == ([], [])
    assert (tmp_path / "AGENTS.md").read_text().count("kaizen:begin") == 1
    uninstall(tmp_path)
    assert contents(tmp_path) == before


def test_no_linked_folder_leads_a_write_out_of_the_project(tmp_path, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    for name in (".agents", ".claude", ".gemini", ".codex", "AGENTS.md"):
        (tmp_path / name).symlink_to(outside)
    assert all("out of the project" in problem for problem in init(tmp_path, **EVERYTHING).problems)
    assert list(outside.iterdir()) == []


@pytest.mark.parametrize(
    ("name", "text", "snippet"),
    [
        (".gemini/settings.json", "{\n// ours\n}", '"AGENTS.md"'),
        (".claude/settings.json", "{\n// ours\n}", "kaizen-hook --host claude"),
        (".codex/config.toml", "a = ", "[mcp_servers.kaizen]"),
    ],
)
def test_a_file_that_cannot_be_parsed_is_left_alone_with_the_snippet(tmp_path, name, text, snippet):
    outcome = init(lay_out(tmp_path, {name: text}), **EVERYTHING)
    assert outcome.problems[0].startswith(f"{name} was left alone")
    assert snippet in outcome.problems[0]
    assert SKILL in outcome.written
    assert not uninstall(tmp_path).problems
    assert (tmp_path / name).read_text() == text


def test_uninstall_can_be_tried_again_once_a_file_is_mended(tmp_path):
    init(tmp_path, hosts=["gemini"])
    settings = (tmp_path / ".gemini/settings.json").read_text()
    [problem] = uninstall(lay_out(tmp_path, {".gemini/settings.json": "// ours\n" + settings})).problems
    assert problem.startswith(".gemini/settings.json was left alone")
    uninstall(lay_out(tmp_path, {".gemini/settings.json": settings}))
    assert contents(tmp_path) == {}


def test_hooks_that_the_user_added_since_keep_the_version_that_cursor_requires(tmp_path):
    init(tmp_path, hosts=["cursor"], options=["hooks"])
    path = tmp_path / ".cursor/hooks.json"
    settings = json.loads(path.read_text())
    settings["hooks"]["stop"] = [{"command": "say"}]
    path.write_text(json.dumps(settings))
    uninstall(tmp_path)
    assert json.loads(path.read_text()) == {"version": 1, "hooks": {"stop": [{"command": "say"}]}}


def test_a_hook_that_the_user_put_in_kaizens_group_is_all_that_stays(tmp_path):
    init(tmp_path, hosts=["claude"], options=["hooks"])
    path, mine = tmp_path / ".claude/settings.json", {"type": "command", "command": "kaizen status"}
    settings = json.loads(path.read_text())
    [group] = settings["hooks"]["PreToolUse"]
    group["hooks"].insert(0, mine)
    path.write_text(json.dumps(settings))
    assert not any(init(tmp_path))
    removal = uninstall(tmp_path)
    assert (".claude/settings.json" in removal.removed, removal.kept) == (True, [])
    assert json.loads(path.read_text()) == {"hooks": {"PreToolUse": [group | {"hooks": [mine]}]}}


def test_what_the_user_had_is_not_kaizens_to_replace_or_remove(tmp_path):
    theirs = {
        SKILL: "another tool's",
        ".claude/skills/kaizen/SKILL.md": "another tool's",
        ".gemini/settings.json": '{"context": {"fileName": ["AGENTS.md"]}, "mcpServers": {"kaizen": {"command": "x"}}}',
    }
    before = contents(lay_out(tmp_path, theirs))
    assert init(tmp_path, **EVERYTHING).kept == [SKILL, ".claude/skills/kaizen", ".gemini/settings.json"]
    uninstall(tmp_path)
    assert contents(tmp_path) == before


def test_edited_files_stay_and_so_do_the_runs_ignored(tmp_path):
    git(tmp_path, "init")
    init(tmp_path)
    block = (tmp_path / "AGENTS.md").read_text().replace("Non-trivial", "All")
    edited = {".kaizen/config.yml": "mode: auto\n", "AGENTS.md": block, SKILL: "mine", ".kaizen/spec.md": "mine"}
    lay_out(tmp_path, edited | {".kaizen/runs/one/state.json": "{}"})
    assert sorted(init(tmp_path).kept) == sorted(edited)
    removal = uninstall(tmp_path)
    assert (removal.kept, removal.data) == (list(edited), [".kaizen/runs"])
    assert (tmp_path / ".kaizen/runs/one/state.json").exists()
    assert git(tmp_path, "ls-files", "--others", "--exclude-standard").split() == sorted(
        [*edited, ".kaizen/.gitignore"]
    )


def test_what_start_set_up_is_removed_too(tmp_path):
    init(lay_out(tmp_path, {"go.mod": ""}), minimal=True)
    uninstall(tmp_path)
    assert list(contents(tmp_path)) == ["go.mod"]


def test_the_home_folder_gets_the_skill_alone_through_its_own_links(home, tmp_path):
    (home / ".claude").symlink_to(tmp_path)
    before = contents(home)
    assert f"~/{SKILL}" in init(home, hosts=["claude", "codex"], everywhere=True).written
    assert (tmp_path / "skills/kaizen/SKILL.md").read_text().startswith("---\nname: kaizen\n")
    assert {name.split("/")[0] for name in contents(home).keys() - before} == {".agents", ".kaizen"}
    uninstall(home, everywhere=True)
    assert (contents(home), contents(tmp_path)) == (before, {})
