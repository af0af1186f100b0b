"""Whose change it is, and the decisions on files."""

import pytest

from tests.support.project import (
    CHECK,
    CLEAN,
    FINDINGS,
    FLOORED,
    HALVED,
    PLAN,
    PRICE,
    REPORT,
    REQUEST,
    TEST,
    TESTED,
    built,
)

AT_DESK = "echo mine > diary.txt"  # the person, at work while the builder is


def test_each_file_is_kept_dropped_or_rejected_in_the_build_and_in_a_fix(project):
    project.configure({"approvals.each_file": True}).script(build=built(FLOORED), review=FINDINGS)
    project.script(recheck=["Finding 1 — still open: as it was.", "Finding 1 — closed: 2.5 now."])
    shown = project.kaizen("auto", REQUEST, code=3)
    assert "1. `price.py`" in shown and "+assert price.halve(4) == 2" in shown
    assert project.position == ("build", "approvals.each_file", 0)
    assert "after," not in project.artifact("03-impl.md")  # no check has seen this work yet

    assert "changed nothing" in project.kaizen("reject", "Not so", code=3)
    assert (project.read("price.py"), project.read("test_price.py")) == (PRICE, TEST)
    project.kaizen("reject", "Once more", code=3)

    assert "no file 3" in project.kaizen("approve", "--drop", "3", code=1)
    project.script(fix={"write": {"price.py": HALVED}, "say": REPORT})
    shown = project.kaizen("approve", "--drop", "2", code=3)
    assert project.read("test_price.py") == TEST and "\n- `test_price.py`" not in project.artifact("03-impl.md")
    assert project.position == ("build", "approvals.each_file", 1) and "-    return n // 2" in shown

    project.kaizen("reject", "Not that way", code=3)
    assert project.brief("recheck").count("+    return n // 2") == 1
    project.kaizen("approve")
    assert project.read("price.py") == HALVED and project.position == ("done", None, 2)


def test_a_persons_edit_is_shown_and_never_fixed_committed_or_undone(project):
    project.write({"earlier.txt": "uncommitted\n"})
    review = "## Findings\n1. diary.txt:1: high: says too little. Say more.\n"
    project.configure({"git.auto_commit": True}).script(build=built(shell=AT_DESK), review=review)
    report = project.kaizen("auto", REQUEST, code=3)
    assert "`diary.txt` added" in report.partition("Unattributed")[2] and "earlier.txt" not in report
    assert "+mine" in project.brief("review").partition("## Unattributed")[2]
    assert project.steps == ["plan", "build", "review"] and project.findings == {1: "open"}
    project.kaizen("approve")
    assert project.git("show", "--name-only", "--format=").split() == ["price.py", "test_price.py"]
    project.kaizen("undo")
    assert (project.read("price.py"), project.read("diary.txt")) == (PRICE, "mine\n")


def test_an_unattributed_file_is_undone_only_by_name_and_does_not_become_the_runs(project):
    project.configure({"approvals.each_file": True}).script(build=built(shell=AT_DESK))
    assert "3. `diary.txt` (unattributed" in project.kaizen("auto", REQUEST, code=3)
    project.kaizen("approve", "--drop", "3")
    assert "+mine" in next(project.run.glob("logs/*undone.patch")).read_text()
    project.kaizen("undo")
    assert not (project.root / "diary.txt").exists()


def test_what_checks_leave_behind_is_nobodys_even_in_a_folder_of_the_manifest(project):
    check = f"mkdir -p tests; echo $$ > tests/cache; echo $$ > tests/cache$$; {CHECK}"
    plan = PLAN.replace("## File manifest\n", "## File manifest\n- `tests/` (change)\n")
    again = "echo $$ > tests/cache"
    project.configure({"checks.commands": [check]})
    project.script(plan=plan, build=built(shell=again), review={"shell": again, "say": CLEAN})
    assert "`tests/cache" not in project.kaizen("auto", REQUEST)
    assert project.steps == ["plan", "build", "review"]


def test_a_planners_edit_is_listed_at_the_approval_and_left_alone(project):
    shown = project.script(plan={"write": {"price.py": HALVED}, "say": PLAN}).start()
    assert "being planned\n- `price.py`" in shown and project.read("price.py") == HALVED


@pytest.mark.parametrize("answer", [["approve"], ["reject", "Not yours"]], ids=["keep", "undo"])
def test_a_planners_edit_stops_a_run_that_has_no_approval(project, answer):
    shown = project.script(plan={"write": {"stray.py": "x = 1\n"}, "say": PLAN}).kaizen("auto", REQUEST, code=3)
    assert "+x = 1" in shown and project.position == ("plan", "blocked", 0)
    project.kaizen(*answer)
    assert (project.root / "stray.py").exists() == (answer == ["approve"])


@pytest.mark.parametrize(
    ("answer", "left", "checks"),
    [(["approve"], FLOORED, 3), (["approve", "--drop=1"], HALVED, 2), (["reject", "Hands off"], HALVED, 2)],
    ids=["keep", "drop", "undo"],
)
def test_a_reviewers_edit_voids_its_review(project, answer, left, checks):
    project.script(review=[{"write": {"price.py": FLOORED}, "say": CLEAN}, CLEAN])
    assert "+    return n // 2" in project.kaizen("auto", REQUEST, code=3)
    assert project.read("price.py") == FLOORED and not (project.run / "04-review.md").exists()
    project.kaizen(*answer)
    assert project.read("price.py") == left and project.steps[-2:] == ["review", "review"]
    assert len(project.events("checked")) == checks


def test_after_the_review_only_the_runs_files_and_head_matter(project):
    project.configure({"approvals.review": True}).script(review={"shell": AT_DESK, "say": CLEAN})
    assert "`diary.txt` changed during the review" in project.approved(code=3)
    project.write({"test_price.py": TESTED + "# more\n", "other.txt": "x"})
    project.kaizen("run", code=3)
    assert project.position == ("review", "blocked", 0)
    project.write({"test_price.py": TESTED})
    project.kaizen("run", code=3)
    assert project.position == ("review", "approvals.review", 0)
    project.git("commit", "-qm", "Meanwhile", "--allow-empty")
    assert "HEAD moved" in project.kaizen("run", code=3)
    project.kaizen("approve", code=3)
    project.kaizen("approve")
    assert project.steps == ["plan", "build", "review"]


def test_caches_from_the_builders_own_test_run_are_not_shown_as_changes(project):
    project.script(build=built(shell="python3 test_price.py"))
    report = project.approved()
    assert list(project.root.glob("__pycache__/*.pyc")) and "pyc" not in report + project.brief("review")
    assert "kaizen has not committed the changes." in report


def test_a_fixs_report_speaks_of_its_own_round_in_its_own_words(project):
    said = REPORT.replace("has the new function.", "true division.").replace("- `test_price.py`: has its test.\n", "")
    project.script(build=built(FLOORED), review=FINDINGS, fix=built(say=said)).approved()

    changed = project.artifact("05-iterations/01-fix.md").partition("## Left")[0]
    assert "`price.py`: true division." in changed and "test_price.py" not in changed
    assert "true division." in project.brief("recheck")


def test_all_that_the_builder_says_of_its_changes_reaches_the_reviewer(project):
    more = "- `price.py`: and its docstring.\n- New dependency `requests`: the rates need HTTP.\n\n## Left"
    project.script(build=built(say=REPORT.replace("\n## Left", more))).approved()
    assert all(words in project.brief("review") for words in ("new function", "its docstring", "rates need HTTP"))


def test_a_reported_change_to_an_ignored_file_is_said_to_be_out_of_reach(project):
    project.write({".gitignore": ".env\n", ".env": "A=1\n"})
    project.script(build={"write": {".env": "A=2\n"}, "say": "## Changed\n- `.env`: A is 2.\n"})
    assert "changed `.env`. Snapshots leave out what is ignored" in project.kaizen("quick", "Set A to 2", code=3)


def test_a_file_that_the_plan_only_reads_is_not_the_runs_unless_the_builder_names_it(project):
    project.write({"notes.md": "Cents.\n"})
    project.script(plan=PLAN.replace("## File manifest\n", "## File manifest\n- `notes.md` (read)\n"))
    shown = project.script(build=built(shell="echo Mine. >> notes.md")).approved()

    assert "`notes.md` changed" in shown.partition("## Unattributed")[2] and "in an unattributed file" in shown
    project.kaizen("undo")
    assert project.read("notes.md") == "Cents.\nMine.\n"


def test_giving_the_work_another_branch_at_the_final_approval_stops_nothing(project):
    project.configure({"approvals.review": True}).approved(3)
    project.git("switch", "-qc", "mine")
    assert "# Done" in project.kaizen("approve")
