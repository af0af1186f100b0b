import json
import subprocess
import sys

import pytest

from kaizen.errors import KaizenError
from kaizen.install.setup import init
from kaizen.resources import shipped
from kaizen.store.config import load_config
from kaizen.store.specs import digest, spec_text
from tests.support.folders import configured, fingerprints, lay_out
from tests.support.programs import git

PLAN = ".kaizen/spec-plan.md"
SHIPPED_PLAN = (shipped("spec") / "spec-plan.md").read_text()
SPECS = [f".kaizen/{name}.md" for name in ("spec-build", "spec-main", "spec-plan", "spec-review", "spec")]


def as_an_older_kaizen_left_it(root, text):
    return lay_out(root, {PLAN: text, ".kaizen/installed.json": json.dumps({PLAN: digest("old\n")})})


def test_init_writes_the_folder_with_the_checks_found(tmp_path):
    outcome = init(lay_out(tmp_path, {"go.mod": ""}))
    neutral = ["AGENTS.md", ".agents/skills/kaizen/SKILL.md"]
    assert outcome.written == [".kaizen/config.yml", ".kaizen/.gitignore", *SPECS, *neutral, ".kaizen/installed.json"]
    assert (outcome.refreshed, outcome.kept, outcome.notes) == ([], [], [])
    config, warnings = load_config(tmp_path)
    assert config.checks.commands == outcome.checks == ["go test ./..."]
    assert warnings == []


def test_a_second_init_reports_the_checks_and_a_start_does_nothing(tmp_path):
    init(lay_out(tmp_path, {"go.mod": ""}))
    before = fingerprints(tmp_path)
    assert init(tmp_path) == ([], [], [], ["go test ./..."], [], [])
    assert init(tmp_path, minimal=True) == ([], [], [], [], [], [])
    assert fingerprints(tmp_path) == before


def test_minimal_copies_no_spec_and_leaves_the_users_checks_in_force(tmp_path, home):
    configured(home, "checks.commands: [make]")
    assert init(tmp_path, minimal=True).written == [".kaizen/config.yml", ".kaizen/.gitignore"]
    assert load_config(tmp_path)[0].checks.commands == ["make"]


def imported_by_init(root, *, minimal):
    call = f"setup.init(pathlib.Path.cwd(), minimal={minimal})"
    code = f"import sys, pathlib; from kaizen.install import setup; {call}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", code], cwd=root, text=True).split())


def test_a_first_init_imports_nothing_heavy_and_a_later_start_next_to_nothing(tmp_path):
    heavy = {"pydantic", "yaml", "subprocess"}
    assert not heavy & imported_by_init(tmp_path, minimal=False)
    assert not {*heavy, "hashlib", "tomllib", "kaizen.install.detect"} & imported_by_init(tmp_path, minimal=True)


def test_git_ignores_the_run_data_and_nothing_else(tmp_path):
    git(tmp_path, "init")
    init(tmp_path, minimal=True)
    data = {f".kaizen/{name}/a": "" for name in ("runs", "snapshots", "worktrees", "cache", "locks")}
    lay_out(tmp_path, {**data, ".kaizen/memory.md": "", ".kaizen/workflows/cache/a.yml": ""})
    shared = [".gitignore", "config.yml", "memory.md", "workflows/cache/a.yml"]
    assert git(tmp_path / ".kaizen", "ls-files", "--others", "--exclude-standard").split() == shared


@pytest.mark.parametrize("text", ["old\n", "\ufeffold\r\n"])
def test_an_unedited_old_spec_is_outranked_and_refreshed(tmp_path, text):
    assert spec_text(as_an_older_kaizen_left_it(tmp_path, text), "spec-plan.md") == SHIPPED_PLAN
    assert PLAN in init(tmp_path).refreshed
    assert (tmp_path / PLAN).read_text() == SHIPPED_PLAN


def test_an_edited_spec_is_kept_and_used(tmp_path):
    assert init(as_an_older_kaizen_left_it(tmp_path, "mine\n")).kept == [PLAN]
    assert spec_text(tmp_path, "spec-plan.md") == "mine\n"


@pytest.mark.parametrize("text", [b"theirs\n", b"\xff"])
def test_another_tools_spec_is_kept_and_not_used(tmp_path, text):
    outcome = init(lay_out(tmp_path, {PLAN: text}))
    assert outcome.kept == [PLAN]
    assert "uses its own text" in outcome.notes[0]
    assert (tmp_path / PLAN).read_bytes() == text
    assert spec_text(tmp_path, "spec-plan.md") == SHIPPED_PLAN


def test_a_damaged_record_never_drops_an_edit_in_silence(tmp_path):
    lay_out(tmp_path, {PLAN: "mine", ".kaizen/installed.json": "<<<<<<< HEAD"})
    for call in (lambda: init(tmp_path), lambda: spec_text(tmp_path, "spec-plan.md")):
        with pytest.raises(KaizenError, match=r"installed.json is damaged"):
            call()


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("mode: auto\r\n", """kaizen config checks.commands '["go test ./..."]'"""),
        ("mode: [", "config.yml:1: not valid YAML"),
        ("version: 1\nrun: {a: 1}", "another product"),
    ],
)
def test_a_config_that_is_there_stays(tmp_path, text, note):
    outcome = init(lay_out(configured(tmp_path, text), {"go.mod": ""}))
    assert (outcome.kept, outcome.checks) == ([".kaizen/config.yml"], [])
    assert note in outcome.notes[0]
    assert (tmp_path / ".kaizen/config.yml").read_bytes() == text.encode()


@pytest.mark.parametrize(("rule", "notes"), [(".kaizen/*", 1), ("/.kaizen/", 1), (".kaizen", 1), (".kaizen/runs/", 0)])
def test_a_rule_that_hides_the_shared_files_is_reported(tmp_path, rule, notes):
    outcome = init(lay_out(tmp_path, {".gitignore": f"dist\r\n{rule}\r\n"}))
    assert [note.split(" hides")[0] for note in outcome.notes] == [f".gitignore:2: `{rule}`"] * notes


def test_no_link_leads_a_write_out_of_the_project(tmp_path):
    root = tmp_path / "project"
    (root / ".kaizen").mkdir(parents=True)
    for name in ("config.yml", ".gitignore", "spec.md", "installed.json"):
        (root / ".kaizen" / name).symlink_to(tmp_path / name)
    init(root)
    assert list(tmp_path.iterdir()) == [root]


def test_a_file_in_the_folders_place_is_refused(tmp_path):
    with pytest.raises(KaizenError, match="is not a folder"):
        init(lay_out(tmp_path, {".kaizen": ""}))
