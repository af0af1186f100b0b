import os
import signal

import pytest

from tests.support.programs import git
from tests.support.project import BROKEN, HALVED, PRICE, REQUEST, built

TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hJ3kL6"


def finished(project, code=0):
    project.kaizen("auto", REQUEST, "--worktree", code=code)
    return project.root / project.state["worktree"]


def commit(project, files):
    project.write(files)
    project.git("add", *files)
    project.git("commit", "-qm", "Mine", *files)


def everything(project):
    listings = ("for-each-ref", "worktree list", "status --porcelain", "diff HEAD", "stash list")
    return [project.git(*command.split()) for command in listings]


def test_landing_merges_leaves_uncommitted_work_alone_and_clears_up(project):
    tree = finished(project)
    commit(project, {"notes.txt": "one\n"})
    project.write({"notes.txt": "two\n", "new.txt": "mine\n"})
    assert "On the merged result" in project.kaizen("land", cwd=tree)
    assert [project.read(name) for name in ("price.py", "notes.txt", "new.txt")] == [HALVED, "two\n", "mine\n"]
    assert project.state["landed"] == project.git("rev-parse", "main").strip()
    assert project.git("branch") == "* main\n" and project.git("worktree", "list").count("\n") == 1
    assert os.listdir(project.root / ".kaizen/worktrees") == []
    assert "landed already" in project.kaizen("land", "--run", "halve", code=1)
    project.kaizen("undo")
    assert project.read("price.py") == PRICE


@pytest.mark.parametrize(
    ("files", "committed", "words"),
    [
        ({"price.py": PRICE + "\n\nTAX = 1\n"}, True, "conflicts with `main` in `price.py`"),
        ({"price/__init__.py": "def double(n):\n    return n * 2\n"}, True, "fails a check"),
        ({"price.py": "# mine\n" + PRICE}, False, "nothing was changed"),
    ],
)
def test_a_conflict_a_failure_or_work_in_the_way_changes_nothing(project, files, committed, words):
    project.git("config", "merge.autoStash", "true")
    tree = finished(project)
    commit(project, files) if committed else project.write(files)
    before = everything(project)
    assert words in project.kaizen("land", code=1)
    assert everything(project) == before and (tree / "price.py").read_text() == HALVED


def test_an_ignored_file_of_the_persons_is_not_written_over(project):
    project.script(build=built(shell="echo theirs > local.cfg"))
    finished(project)
    project.write({".git/info/exclude": "local.cfg\n", "local.cfg": "mine\n"})
    assert "local.cfg" in project.kaizen("land", code=1) and project.read("local.cfg") == "mine\n"


def test_a_base_that_is_not_checked_out_moves_alone(project):
    finished(project)
    project.git("switch", "-qc", "elsewhere")
    project.kaizen("land")
    assert (project.git("show", "main:price.py"), project.read("price.py")) == (HALVED, PRICE)


def test_edits_by_hand_in_the_worktree_must_be_committed_first(project):
    tree = finished(project.configure({"worktree.setup": "touch made-by-set-up"}))
    (tree / "mine.txt").write_text("by hand\n")
    assert ": `mine.txt`. Commit them" in project.kaizen("land", code=1)
    git(tree, "add", "mine.txt")
    git(tree, "commit", "-qm", "Mine")
    project.kaizen("land")
    assert project.read("mine.txt") == "by hand\n" and not (project.root / "made-by-set-up").exists()


def test_a_credential_does_not_land_even_in_the_history(project):
    project.configure({"auto_fix.enabled": False}).script(build=built(f'{HALVED}KEY = "{TOKEN}"\n'))
    tree = finished(project, code=3)
    project.kaizen("approve")
    assert "credential" in project.kaizen("land", code=1)
    git(tree, "commit", "-qam", "With it")
    (tree / "price.py").write_text(HALVED)
    git(tree, "commit", "-qam", "Without it")
    assert "adds a credential (GitHub token)" in (told := project.kaizen("land", code=1)) and TOKEN not in told
    git(tree, "reset", "-q", "--soft", "main")
    git(tree, "commit", "-qm", "Clean")
    project.kaizen("land")


@pytest.mark.parametrize("moment", ["set-up", "post-merge"])
@pytest.mark.slow
def test_a_landing_that_was_killed_is_finished_by_the_next(project, moment):
    finished(project)
    kill = f'[ -e {project.desk}/killed ] || {{ touch {project.desk}/killed; kill -9 "$(cat {project.run}/.holder)"; }}'
    if moment == "set-up":
        project.configure({"worktree.setup": kill})
    else:  # in the main checkout, when the base has just moved
        project.write({".git/hooks/post-merge": f"#!/bin/sh\n[ -d .git ] || exit 0\n{kill}\n"})
        (project.root / ".git/hooks/post-merge").chmod(0o755)
    project.kaizen("land", code=-signal.SIGKILL)
    project.kaizen("land")
    assert project.read("price.py") == HALVED and project.git("rev-list", "--count", "--all") == "2\n"
    assert os.listdir(project.root / ".kaizen/worktrees") == [] and project.git("branch") == "* main\n"


@pytest.mark.slow
def test_work_that_has_not_landed_is_never_pruned(fleet):
    fleet.configure({"state.keep_runs": 1}).task("a").task("b").work()
    assert fleet.kaizen("land", "--run", "fileb", "--json")["landed"] == [fleet.state_of("b")["id"]]
    fleet.task("c").work()
    assert sorted(path.name[-1] for path in fleet.root.glob(".kaizen/runs/[!.]*")) == ["a", "c"]


def test_a_run_that_is_unfinished_or_abandoned_does_not_land(project):
    project.start("--worktree")
    assert "is not finished" in project.kaizen("land", "--run", "halve", code=1)
    project.kaizen("abort")
    assert "git worktree remove" in project.kaizen("land", "--run", "halve", code=1)
    assert "No finished run" in project.kaizen("land", "--all")


def test_work_that_was_mended_by_hand_in_its_worktree_is_committed_and_status_offers_to_land_it(project):
    tree = finished(project.script(build=built(BROKEN)), code=3)
    (tree / "price.py").write_text(HALVED)
    assert "Committed as" in project.kaizen("run")

    assert "kaizen land --run" in project.kaizen("status")
    project.kaizen("land")
    assert project.read("price.py") == HALVED and "kaizen land" not in project.kaizen("status")
