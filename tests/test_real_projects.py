"""Whole runs, and their undoing, in the kinds of folder that people have."""

import os
import random
import sys

import pytest

from tests.support.folders import lay_out
from tests.support.programs import git
from tests.support.project import HALVED, PLAN, PRICE, REPORT, REQUEST, Project, built


def run_through(project, cwd=None, request=REQUEST):
    report = project.kaizen("auto", request, cwd=cwd)
    assert project.steps == ["plan", "build", "review"]
    assert "+def halve" in project.brief("review")
    assert "+def double" not in project.brief("review")
    assert "Unattributed" not in report
    assert project.read("price.py") == HALVED
    project.kaizen("undo", cwd=cwd)
    assert project.read("price.py") == PRICE
    return report


def committed(folder):
    for command in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Start"]):
        git(folder, *command)


def test_a_plain_folder_with_an_awkward_name_below_the_users_own_settings(home):
    lay_out(home, {".kaizen/config.yml": "auto_fix:\n  max_iterations: 1\n"})
    project = Project(home, repository=False, name="My App (old)")
    run_through(project)
    assert os.listdir(home / ".kaizen") == ["config.yml"]


def test_a_repository_with_no_commit(tmp_path):
    project = Project(tmp_path, repository=False)
    project.git("init", "-q")
    run_through(project)


def test_a_dirty_tree_stays_as_it_was(project):
    project.write({"staged.txt": "a\n", "loose.txt": "b\n"})
    project.git("add", "staged.txt")
    before = project.git("status", "--short")
    run_through(project)
    assert project.git("status", "--short") == before


def test_a_subfolder_of_a_monorepo_from_a_deeper_folder(tmp_path):
    project = Project(tmp_path / "mono/apps", repository=False)
    project.write({"docs/a.md": "a\n"})
    (tmp_path / "mono/.gitignore").write_text("*.agent/\n")
    committed(tmp_path / "mono")
    run_through(project, cwd=project.root / "docs")
    assert not (tmp_path / "mono/.kaizen").exists()


def test_a_linked_worktree_has_runs_of_its_own(project, tmp_path):
    project.git("worktree", "add", "-q", str(tmp_path / "linked"))
    run_through(Project(tmp_path, repository=False, name="linked"))
    assert project.kaizen("status", "--json")["runs"] == []


def test_an_edit_inside_a_submodule(project, tmp_path):
    committed(lay_out(tmp_path / "library", {"lib.py": "A = 1\n"}))
    project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(tmp_path / "library"), "lib")
    project.git("commit", "-qm", "Add the library")
    plan = PLAN.replace("## File manifest\n", "## File manifest\n- `lib/lib.py` (change)\n")

    run_through(project.script(plan=plan, build=built(shell="echo 'A = 2' > lib/lib.py")))

    assert "+A = 2" in project.brief("review")
    assert project.read("lib/lib.py") == "A = 1\n"


def test_a_large_binary_file_is_restored_and_never_quoted(project):
    content = random.Random(1).randbytes(6 << 20)
    project.write({"film.bin": content})
    plan = PLAN.replace("## File manifest\n", "## File manifest\n- `film.bin` (change)\n")

    run_through(project.script(plan=plan, build=built(shell="echo more >> film.bin")))

    assert len(project.brief("review")) < 20_000
    assert (project.root / "film.bin").read_bytes() == content


def test_names_and_requests_in_any_script(project):
    name, request = "価格/цена ½.txt", "値段を半分にして"
    build = built(say=REPORT.replace("## Changed\n", f"## Changed\n- `{name}`: new\n"))
    build["write"][name] = "نصف\n"

    assert name in run_through(project.script(build=build), request=request)

    assert project.artifact("00-request.md") == request
    assert not (project.root / "価格").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_names_that_are_not_utf8(project):
    old, new = (project.root / "old" / os.fsdecode(name) for name in (b"caf\xe9.txt", b"th\xe9.txt"))
    lay_out(old.parent, {old.name: "old\n"})
    plan = PLAN.replace("## File manifest\n", "## File manifest\n- `old/` (change)\n")
    shell = r"""echo new | tee old/caf* > "old/th$(printf '\351').txt" """

    run_through(project.script(plan=plan, build=built(shell=shell)))

    assert (old.read_text(), new.exists()) == ("old\n", False)


def test_a_project_that_moves_in_the_middle_of_a_run(project, tmp_path):
    project.script(review=[{"exit": 1}, "No findings."]).approved(code=4)
    project.root = project.root.rename(tmp_path / "moved")

    project.kaizen("run")
    project.kaizen("undo")

    assert project.read("price.py") == PRICE


@pytest.mark.parametrize("folder", ["../elsewhere", "var/kaizen"])
def test_run_data_in_another_folder(project, folder):
    run_through(project.configure({"state.dir": folder}))

    assert list((project.root / folder).glob("runs/*/state.json"))
    assert not (project.root / ".kaizen/runs").exists()
    assert project.git("status", "--short").split() == ["??", ".kaizen/"]
