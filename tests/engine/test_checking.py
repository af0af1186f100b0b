"""The runner runs the checks, and blames the builder only for what is the builder's."""

import os

import pytest

from tests.support.project import (
    BROKEN,
    CHECK,
    FINDINGS,
    FLOORED,
    HALVED,
    PLAN,
    PRICE,
    REPORT,
    REQUEST,
    Project,
    built,
)

SUITE = "python3 -S -m unittest -q test_suite"
RED = """\
import unittest
import price

class Prices(unittest.TestCase):
    def test_old(self):
        self.assertEqual(price.double(1), 3)

    def test_double(self):
        self.assertEqual(price.double(5), 10)
"""


def checks_run(project):
    return [event["status"] for event in project.events("checked")]


def test_a_false_pass_goes_back_twice_and_then_to_the_person_who_may_waive_it(project):
    stop = project.script(build=built(BROKEN)).kaizen("auto", REQUEST, code=3)
    assert project.steps == ["plan", "build", "build", "build"] and project.position == ("build", "blocked", 0)
    assert "failed with exit 1" in stop and "AssertionError" in project.brief("build")
    assert checks_run(project) == ["pass", "fail", "fail"]  # one rerun, and none for a tree that stayed the same
    assert "(measured; the builder said PASS)" in project.artifact("03-impl.md")
    assert "return statement (reported)" in project.artifact("03-impl.md")

    project.kaizen("reject", "Divide it", code=3)
    assert project.steps.count("build") == 4 and "Divide it" in project.brief("build")

    report = project.kaizen("approve", "--note", "Known")
    assert "Waived" in project.artifact("02-approval.md") and "(waived)" in report
    assert "reported G-01 as PASS" in report and project.steps[-1] == "review"


def test_work_that_the_person_mends_by_hand_is_measured_again(project):
    project.script(build=built(BROKEN)).kaizen("auto", REQUEST, code=3)
    project.write({"price.py": HALVED})
    assert "Things have changed" in project.kaizen("approve", code=1)
    report = project.kaizen("run")
    assert "after, passed" in report and "aived" not in report and "+    return n / 2" in project.brief("review")


def test_a_waiver_does_not_cover_a_failure_that_comes_back(project):
    still = "Finding 1 — still open: no better.\n"
    project.script(build=built(BROKEN), review=FINDINGS, fix=[built(FLOORED), built(BROKEN)], recheck=still)
    project.kaizen("auto", REQUEST, code=3)
    assert "check is failing" in project.kaizen("approve", code=3)
    assert project.position == ("build", "blocked", 2) and project.steps[-4:] == ["recheck", "fix", "fix", "fix"]


def test_an_empty_build_is_a_decision(project):
    assert "changed nothing" in project.script(build=REPORT).kaizen("auto", REQUEST, code=3)
    project.kaizen("reject", "Do it", code=3)
    assert "The build changed nothing." in project.kaizen("approve")
    assert project.steps == ["plan", "build", "build", "review"]


def test_a_builders_own_fail_goes_straight_to_the_person(project):
    report = REPORT.replace("G-02 PASS: both are one return statement", "G-02 FAIL: it is longer")
    assert "it is longer" in project.script(build=built(say=report)).kaizen("auto", REQUEST, code=3)
    assert project.steps == ["plan", "build"]


def test_a_bare_pass_is_sent_back_and_cannot_verify_is_listed(project):
    line = "G-02 PASS: both are one return statement"
    answers = [REPORT.replace(line, "G-02 PASS"), REPORT.replace(line, "G-02 CANNOT VERIFY: no style guide")]
    report = project.script(build=[built(say=answer) for answer in answers]).kaizen("auto", REQUEST)
    assert "G-02 PASS gives no evidence" in project.brief("build")
    assert "For you to verify\n- G-02: no style guide" in report


def test_a_failing_item_of_another_tier_becomes_a_finding(project):
    report = project.script(
        plan=PLAN.replace("(lock)", "(reason)").replace("proof: read both", "run: `false`")
    ).approved()
    assert "1. gate: medium: `false` failed" in report and "was graded" not in report
    assert project.steps == ["plan", "build", "review"]


def test_a_flaky_check_is_rerun_and_reported(project):
    flaky = "echo >> ../count; test $(wc -l < ../count) -ne 2"
    assert "flaky" in project.configure({"checks.commands": [flaky]}).kaizen("auto", REQUEST)
    assert project.steps == ["plan", "build", "review"]


@pytest.mark.parametrize("price", [HALVED, HALVED.replace("n * 2", "n + 2")], ids=["honest", "breaks another"])
def test_a_red_suite_is_not_the_builders_fault_and_hides_no_new_failure(project, price):
    project.write({"test_suite.py": RED})
    project.configure({"checks.commands": [SUITE]}).script(plan=PLAN.replace(CHECK, SUITE), build=built(price))
    if price == HALVED:
        assert f"G-01 PASS: `{SUITE}` failed" in project.kaizen("auto", REQUEST)
        assert project.steps == ["plan", "build", "review"]
    else:
        failing = project.kaizen("auto", REQUEST, code=3).partition("newly failing")[2]
        assert "test_double" in failing and "test_old" not in failing


@pytest.mark.parametrize("command", ["echo $((6 * 7)); false", "echo $((6 * 7)); sleep 30"], ids=["red", "slow"])
def test_without_results_for_each_test_the_reviewer_gets_both_logs(project, command):
    project.configure({"checks.commands": [command], "checks.timeout_minutes": 0.005})
    assert "not comparable" in project.kaizen("auto", REQUEST)
    assert project.brief("review").count("\n42\n") == 2 and project.steps == ["plan", "build", "review"]


def test_results_from_inside_and_outside_a_sandbox_are_not_comparable(project):
    project.script(build=[{"exit": 1}, built(BROKEN)]).kaizen("auto", REQUEST, code=4)
    assert "not comparable" in project.kaizen("run", env=os.environ | {"CODEX_SANDBOX": "seatbelt"})


def test_a_check_that_cannot_start_stops_the_run_before_the_build(project):
    project.configure({"checks.commands": ["./check"]}).script(plan=PLAN.replace(CHECK, "./check"))
    assert "could not start" in project.kaizen("auto", REQUEST, code=3)
    project.kaizen("run", code=3)
    assert project.steps == ["plan"] and checks_run(project) == ["unavailable"] * 2
    report = project.kaizen("approve")
    assert "G-01 CANNOT VERIFY" in report and "Building without a check" in project.artifact("02-approval.md")


def test_a_document_in_a_plain_folder_is_a_run_too(tmp_path):
    project = Project(tmp_path, repository=False, files={"guide.md": "# Guide\n"}).configure({"checks.commands": []})
    plan = (
        PLAN.replace("software", "writing")
        .replace("`price.py`", "`guide.md`")
        .replace(f"run: `{CHECK}`", "proof: read")
    )
    write = {"write": {"guide.md": "# Guide\nHalve it.\n"}, "say": REPORT.replace("`price.py`", "`guide.md`")}
    assert "nothing will be measured" in project.script(plan=plan, build=write).start()
    assert "Nothing was measured" in project.kaizen("approve")
    assert project.state["track"] == "writing" and not (project.root / ".git").exists()
    brief = project.brief("review")
    assert "+Halve it." in brief and "reader_usability" in brief and "test_coverage" not in brief


def test_review_only_has_no_baseline_to_blame_anyone_with(project):
    project.write({"price.py": FLOORED})
    project.configure({"checks.commands": ["false"]}).script(review=FINDINGS).kaizen("review", code=3)
    project.write({"price.py": PRICE + "# later\n"})
    project.kaizen("run", code=3)
    project.kaizen("approve", code=3)
    assert project.position == ("review", "findings", 0) and checks_run(project) == []
    assert project.steps == ["review", "review"] and "+# later" in project.brief("review")
