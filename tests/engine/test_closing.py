"""The end of a run: its commit, its report, and abandoning it."""

import json

import pytest

from tests.support.programs import git
from tests.support.project import PRICE, REQUEST


def test_a_commit_holds_the_runs_changes_and_leaves_what_the_person_staged(project):
    project.write({"staged.txt": "mine\n"})
    project.git("add", "staged.txt")
    assert "Committed as" in project.configure({"git.auto_commit": True}).kaizen("auto", REQUEST)
    assert project.git("show", "--name-only", "--format=%s").split("\n\n")[0] == "Halve a price"
    assert project.git("show", "--name-only", "--format=").split() == ["price.py", "test_price.py"]
    assert project.git("diff", "--cached", "--name-only").split() == ["staged.txt"]
    assert project.git("log", "--format=%s", "main").split() == ["Start"]


def test_an_overlap_with_the_persons_work_stops_the_commit(project):
    project.write({"price.py": f"{PRICE}# mine\n"})
    project.git("switch", "-qc", "topic")
    assert "Not committed: `price.py`" in project.configure({"git.auto_commit": True}).kaizen("auto", REQUEST)
    assert project.git("log", "--format=%s").split() == ["Start"]
    assert project.git("branch", "--show-current").strip() == "topic"


def test_a_worktree_stays_on_the_branch_that_it_was_given(project):
    project.start("--worktree")
    tree = project.root / project.state["worktree"]
    git(tree, "switch", "-qc", "mine")
    assert "branch" not in " ".join(event["text"] for event in _notes_of_the_build(project))
    assert git(tree, "branch", "--show-current").strip() == "mine"


def _notes_of_the_build(project):
    earlier = len(project.events("noted"))
    project.kaizen("approve")
    return project.events("noted")[earlier:]


@pytest.mark.parametrize("step", ["approval", "a-step-of-its-own"])
def test_a_run_whose_workflow_is_broken_can_be_abandoned_and_keeps_its_record(project, step):
    project.start()
    state = project.state
    if step != "approval":
        state["engine"]["step"] = step
    (project.run / "state.json").write_text(json.dumps(state))
    (project.run / "workflow.yml").write_text("steps: [")
    assert "workflow.yml" in project.kaizen("approve", code=1)
    project.kaizen("abort")
    assert project.position == ("abandoned", None, 0)
    assert project.state["engine"]["calls"] == state["engine"]["calls"]
    assert project.artifact("workflow.yml") == "steps: ["


def test_the_subtitle_of_a_report_leaves_out_the_usual_mode(project):
    project.start()
    assert f"\n{project.run.name} · software\n" in project.artifact("report.md")


def test_the_report_of_a_review_says_that_it_runs_no_checks(project):
    project.kaizen("review", "price.py")
    assert f"{project.run.name} · review-only" in project.artifact("report.md")
    assert "a review runs no checks" in project.artifact("report.md")
