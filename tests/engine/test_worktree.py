import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from tests.support.programs import git
from tests.support.project import CHECK, HALVED, PLAN, PRICE, REQUEST, Project


def tree(project):
    return project.root / project.state["worktree"]


def test_the_work_is_committed_on_a_branch_of_its_own_and_the_checkout_is_left_alone(project):
    project.write({"price.py": PRICE + "# mine\n"})
    shown = project.start("--worktree")
    assert f"`{project.run}/01-plan.md`" in shown
    (tree(project) / "deep").mkdir()
    assert f"kaizen land --run {project.run.name}" in project.kaizen("approve", cwd=tree(project) / "deep")
    state = project.state
    assert state["worktree"] == f".kaizen/worktrees/{state['id']}"
    assert (state["base_branch"], state["base_sha"]) == ("main", project.git("rev-parse", "HEAD").strip())
    assert project.git("show", f"{state['branch']}:price.py") == HALVED
    assert project.git("branch", "--show-current") == "main\n"
    assert project.read("price.py") == PRICE + "# mine\n"
    assert "+def halve" in project.kaizen("diff", cwd=tree(project))
    project.kaizen("undo")
    assert (tree(project) / "price.py").read_text() == PRICE
    assert project.read("price.py") == PRICE + "# mine\n"


def test_an_agent_that_drives_is_told_where_to_work(project):
    project.start("--worktree", "--agent", "self", code=0)
    assert f"worktree of its own: `{tree(project)}`" in project.kaizen("next")
    project.kaizen("submit", stdin=PLAN, cwd=tree(project))
    assert str(tree(project)) not in project.artifact("workflow.yml")


@pytest.mark.parametrize(
    ("command", "words"),
    [("rm -rf .git", "needs git"), ("git checkout -q --orphan new", "none yet"), ("git checkout -qd", "detached")],
)
def test_without_a_base_no_run_is_made(project, command, words):
    subprocess.run(command, shell=True, cwd=project.root, check=True)
    assert words in project.start("--worktree", code=1)
    assert not list(project.root.glob(".kaizen/runs/*"))


def test_a_check_that_needs_an_ignored_file_stops_the_run_until_the_set_up_makes_it(project):
    project.write({".git/info/exclude": ".venv\n", ".venv/bin/activate": "", "agent.sh": 'exec "$@"\n'})
    mine = ["sh", "agent.sh", *project.settings["agent.commands"]["mine"]]
    project.configure({"checks.commands": [f". .venv/bin/activate && {CHECK}"], "agent.commands": {"mine": mine}})
    assert "needs `.venv/bin/activate`" in project.kaizen("auto", REQUEST, "--worktree", code=1)
    project.configure({"worktree.setup": "echo no network; exit 7"})
    assert "failed with exit 7" in (told := project.kaizen("run", code=1)) and "no network" in told
    assert project.steps == []
    project.configure({"worktree.setup": 'ln -s "$KAIZEN_ROOT/.venv" .venv'}).kaizen("run")
    assert [event["status"] for event in project.events("checked")] == ["pass", "pass"]


def test_a_kill_during_the_set_up_is_mended_by_starting_it_again(project):
    project.configure({"worktree.setup": "touch half; echo go >&2; kill -KILL $PPID"})
    project.start("--worktree", code=-signal.SIGKILL)
    project.configure({"worktree.setup": "test ! -e half && echo once >> $KAIZEN_ROOT/count"}).kaizen("run", code=3)
    project.kaizen("abort")
    assert project.read("count") == "once\n"


def test_a_deleted_worktree_comes_back_with_its_edits_and_a_moved_one_is_relinked(project):
    project.configure({"approvals.review": True, "approvals.plan": False}).start("--worktree")
    shutil.rmtree(tree(project))
    project.kaizen("run", code=3)
    assert (tree(project) / "price.py").read_text() == HALVED
    project.root = Path(shutil.move(project.root, project.root.with_name("My App (old)")))
    project.kaizen("approve")
    assert project.git("show", f"{project.state['branch']}:price.py") == HALVED


def test_a_worktree_that_lost_its_link_never_commits_to_the_main_checkout(project):
    project.start("--worktree")
    os.remove(tree(project) / ".git")
    shutil.rmtree(project.root / ".git/worktrees")
    assert "no worktree of this repository any more" in project.kaizen("approve", code=1)


def test_a_project_in_a_subfolder_works_in_that_folder_of_the_worktree(tmp_path):
    project = Project(tmp_path / "repository/apps", repository=False)
    for command in ("init -q", "add apps/project", "commit -qm Start"):
        git(tmp_path / "repository", *command.split())
    project.start("--worktree")
    project.kaizen("approve", cwd=tree(project))
    assert project.state["worktree"].endswith("/apps/project")
    assert project.git("show", f"{project.state['branch']}:./price.py") == HALVED
