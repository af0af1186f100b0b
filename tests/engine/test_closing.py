"""The end of a run: its commit, its report, and abandoning it."""

import json

import pytest

from tests.support.programs import git
from tests.support.project import BROKEN, CHECK, CLEAN, FINDINGS, HALVED, PLAN, PRICE, REPORT, REQUEST, built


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


@pytest.mark.parametrize("switch", ["git switch -q main", "git switch -q --detach"])
def test_a_reviewer_that_leaves_the_branch_stops_the_run_and_nothing_is_committed_there(project, switch):
    project.git("branch", "-M", "main")
    project.configure({"git.auto_commit": True}).script(review={"shell": switch, "say": CLEAN})

    assert "HEAD moved" in project.approved(3)
    assert "Not committed: the work began on `kaizen/" in project.kaizen("approve")
    assert project.git("log", "--all", "HEAD", "--format=%s").split() == ["Start"]


def test_a_waived_failure_is_left_in_the_backlog(project):
    project.script(build=built(BROKEN)).approved(3)

    assert "`kaizen backlog`" in project.kaizen("approve")
    assert f"Mend the check: `{CHECK}` failed" in project.kaizen("backlog", "list")


def test_without_a_backlog_no_finding_is_said_to_be_in_it(project):
    project.configure({"backlog.enabled": False, "auto_fix.enabled": False}).script(review=FINDINGS)
    assert "backlog" not in project.approved(3) + project.kaizen("approve")


def test_results_are_marked_stale_while_the_work_is_changed_again(project):
    project.configure({"approvals.review": True}).script(fix=built(BROKEN, exit=1)).approved(3)
    assert "Stale" not in project.kaizen("show")

    project.kaizen("reject", "Once more", code=4)
    assert "**Stale:**" in project.kaizen("show")


def test_the_builder_is_not_blamed_for_what_the_person_broke(project):
    project.configure({"approvals.review": True}).approved(3)
    project.write({"price.py": BROKEN})
    project.kaizen("run", code=3)
    assert "**Stale:**" in project.kaizen("show")

    assert "A check is failing" in project.kaizen("approve", code=3)
    assert "G-01 FAIL" in (shown := project.kaizen("show")) and "the builder" not in shown.partition("## Gate")[2]


def test_a_runs_id_is_not_taken_for_the_reason_to_abandon_another(project):
    project.approved()
    project.kaizen("start", "Offer thirds", code=3)

    assert "--run" in project.kaizen("abort", "halve-price", code=2)
    assert "Waiting on you" in project.kaizen("status")


def test_work_that_is_mended_by_hand_on_a_new_branch_goes_on_unasked(project):
    project.script(build=built(BROKEN)).approved(3)
    project.git("switch", "-qc", "mine")
    project.write({"price.py": HALVED})
    assert "# Done" in project.kaizen("run")


def test_a_branch_that_is_named_after_the_run_takes_its_commit(project):
    project.configure({"git.auto_commit": True, "git.branch_before_implement": False, "approvals.review": True})
    project.approved(3)
    project.git("switch", "-qc", f"kaizen/{project.run.name}")
    assert "Committed as" in project.kaizen("approve")


def test_a_worktrees_commit_holds_nothing_of_the_set_ups_or_a_checks(project):
    project.write({"stamp.txt": ""})
    project.git("add", "stamp.txt")
    project.git("commit", "-qm", "Stamp")
    project.script(plan=PLAN.replace("## File manifest\n", "## File manifest\n- `stamp.txt` (read)\n"))
    project.configure({"checks.commands": [CHECK, "echo stamped >> stamp.txt"]})
    assert "Committed as" in project.kaizen("auto", "Halve", "--worktree")

    project.configure({"worktree.setup": "echo '# local' >> price.py"})
    project.script(build={"shell": "echo 'HALF = 0.5' >> price.py", "say": REPORT})
    assert "Not committed" in project.kaizen("auto", "Name a half", "--worktree")
    assert not any(words in project.git("log", "-p", "--all") for words in ("stamped", "# local"))
