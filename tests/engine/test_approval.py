"""Nothing is built without a recorded decision on the plan as it stands."""

import os
import re

import pytest

from tests.support.project import ASKING, CHECK, FINDINGS, HALVED, PLAN, PRICE, REPORT, REQUEST, built

DROPPED = PLAN.replace("- Test it in `test_price.py`\n", "")
TAKEN = PLAN.replace("- Offer thirds too.", "None.").replace("\n\n## Goal", "\n- Write `third`\n\n## Goal")
COUNTED = "echo ran >> ../count"


def rewrite_plan(project, text):
    (project.run / "01-plan.md").write_bytes(text.encode())


def test_a_clean_run_is_three_calls_and_two_runs_of_a_check(project):
    project.configure({"checks.commands": [COUNTED]}).script(plan=PLAN.replace(CHECK, COUNTED))
    shown = project.start()
    order = ["software", "halved in one call", "Rounding could", "1. Write `halve` in `price.py`", COUNTED, "approve"]
    assert sorted(order, key=shown.index) == order
    assert project.position == ("plan", "approvals.plan", 0)
    project.kaizen("run", code=3)
    assert project.steps == ["plan"] and project.read("price.py") == PRICE

    project.kaizen("approve", "--note", "Looks right")
    assert [(call["step"], call["access"]) for call in project.calls] == [
        ("plan", "read"),
        ("build", "write"),
        ("review", "read"),
    ]
    assert project.read("../count") == "ran\nran\n"
    assert project.position == ("done", None, 0)
    assert project.artifact("00-request.md") == REQUEST
    record = r"By: \S+\n- When: \d{4}-.+\n- Why: Looks right\n- Plan: sha256:\w{64}\n"
    assert re.search(record, project.artifact("02-approval.md"))
    assert "kaizen/" in project.git("branch", "--show-current")
    assert project.git("log", "--format=%s").split() == ["Start"]


def test_plan_only_rests_at_its_plan_even_with_the_approval_off(project):
    project.configure({"approvals.plan": False}).kaizen("plan", REQUEST)
    assert (project.steps, project.position) == (["plan"], ("plan", "approvals.plan", 0))
    project.kaizen("approve")
    assert project.read("price.py") == HALVED


def test_auto_takes_the_recommended_answer_and_runs_no_command_that_nobody_saw(project):
    project.configure({"approvals.review": True}).script(plan=ASKING.replace(CHECK, "touch unseen"))
    report = project.kaizen("auto", REQUEST)
    decisions = project.artifact("02-approval.md")
    assert "By: the request itself" in decisions and "Keep the half (the recommended option)" in decisions
    assert not (project.root / "unseen").exists()
    assert "only you will run\n```\ntouch unseen" in project.brief("build")
    assert "printed nothing (reported)" in report


def test_an_open_question_is_never_defaulted_and_its_answer_reaches_builder_and_reviewer(project):
    assert "2. Round down" in project.script(plan=ASKING).start()
    assert "What of an odd price?" in project.kaizen("approve", code=1)
    assert "options 1 to 2" in project.kaizen("approve", "--answer", "1=7", code=1)
    assert "no question 2" in project.kaizen("approve", "--answer", "2=1", code=1)
    project.kaizen("approve", "--answer", "1=2")
    assert all("odd price?”: Round down" in project.brief(step) for step in ("build", "review"))


def test_a_rejection_gets_a_new_plan_and_captures_nothing(project):
    project.script(plan=[PLAN, ASKING]).start()
    project.kaizen("reject", "Think of odd prices", code=3)
    assert "Think of odd prices" in project.brief("plan")
    assert project.artifact("01-plan.md") == ASKING and not (project.run / "06-backlog.md").exists()
    project.kaizen("approve", "--answer", "1=Ask the till", "--no-run")
    assert "Ask the till" in project.artifact("02-approval.md") and project.steps == ["plan", "plan"]
    project.kaizen("reject", "--kill", "Not wanted")
    assert project.position == ("abandoned", None, 0)


@pytest.mark.parametrize(
    ("flag", "amended", "deferred"),
    [("--drop=2", DROPPED, ["Offer thirds too.", "Test it in `test_price.py`"]), ("--take=1", TAKEN, [])],
    ids=["drop", "take"],
)
def test_an_amendment_that_conforms_goes_on_to_the_build(project, flag, amended, deferred):
    project.script(plan=[PLAN, amended]).start()
    project.kaizen("approve", flag)
    assert project.steps == ["plan", "plan", "build", "review"]
    assert amended in project.brief("build") and "approved as amended" in project.artifact("02-approval.md")
    backlog = re.findall(r"open: (.+) \|", project.artifact("06-backlog.md"))
    assert backlog == [*deferred, "No price list uses it yet."]


@pytest.mark.parametrize(
    ("flag", "amended", "difference"),
    [
        ("--drop=2", DROPPED.replace("Write `halve`", "Rewrite all"), "+- Rewrite all"),
        ("--drop=2", DROPPED.replace("test_price.py` (change)", "test_price.py` (weaken)"), "(weaken)"),
        ("--take=1", TAKEN.replace(CHECK, "touch unseen"), "run: `touch unseen`"),
        ("--take=1", TAKEN.replace("(block)", "(lock)"), "+- G-01 (lock)"),
    ],
    ids=["work", "leave", "command", "tier"],
)
def test_any_other_amendment_comes_back_with_the_difference(project, flag, amended, difference):
    project.script(plan=[PLAN, amended]).start()
    assert difference in project.kaizen("approve", flag, code=3)
    assert project.steps == ["plan", "plan"]


def test_a_yes_with_changes_does_not_cover_a_check_that_was_added_since(project):
    project.script(plan=[PLAN, DROPPED]).start()
    assert "drops all the work" in project.kaizen("approve", "--drop", "1", "2", code=1)
    project.kaizen("approve", "--drop", "2", "--no-run")
    assert "touch unseen" in project.configure({"checks.commands": ["touch unseen"]}).kaizen("run", code=3)


def test_the_approval_is_a_conversation_that_only_the_person_ends(project):
    project.script(plan=[PLAN, "ANSWER: It keeps the half.", DROPPED, "ABANDON: you have no more use for it."]).start()
    project.configure({"approvals.plan": False})
    assert "It keeps the half." in project.kaizen("ask", "What of 5?", code=3)
    assert "What of 5?" in project.brief("plan") and project.artifact("01-plan.md") == PLAN
    assert "-- Test it in" in project.kaizen("ask", "Yes, but no test", code=3)
    assert "kaizen abort" in project.kaizen("ask", "Forget it", code=3)
    assert project.position == ("plan", "approvals.plan", 0) and "build" not in project.steps


def test_a_plan_or_a_check_that_changes_goes_back_but_new_line_ends_do_not(project):
    project.start()
    project.kaizen("approve", "--no-run")
    rewrite_plan(project, DROPPED)
    shown = project.kaizen("run", code=3)
    assert "changed after it was approved" in shown and "-- Test it in" in shown
    project.kaizen("approve", "--no-run")
    shown = project.configure({"checks.commands": ["true"]}).kaizen("run", code=3)
    assert f"They were: `{CHECK}`" in shown and project.steps == ["plan"]
    project.kaizen("approve", "--no-run")
    rewrite_plan(project, DROPPED.replace("\n", "\r\n"))
    project.kaizen("run")


def test_auto_asks_too_when_the_plan_changes_late_and_then_builds_it_again(project):
    project.configure({"auto_fix.enabled": False}).script(review=FINDINGS).kaizen("auto", REQUEST, code=3)
    rewrite_plan(project, DROPPED)
    assert "Things have changed" in project.kaizen("approve", code=1)
    assert project.position == ("plan", "approvals.plan", 0)
    project.kaizen("approve", code=3)
    assert project.steps == ["plan", "build", "review", "build", "review"]
    assert project.findings == {1: "open", 2: "open"}
    assert project.artifact("06-backlog.md").count("thirds") == 1


def test_a_new_check_after_the_build_needs_no_new_build_and_skips_no_approval(project):
    project.configure({"approvals.each_file": True}).kaizen("auto", REQUEST, code=3)
    project.configure({"checks.commands": [CHECK, "true"]}).kaizen("run", code=3)
    project.kaizen("approve", code=3)
    assert project.position == ("build", "approvals.each_file", 0)
    assert "`true`: after, passed" in project.kaizen("approve")
    assert project.steps == ["plan", "build", "review"]


def test_an_agent_cannot_approve_itself_or_rewrite_the_rules(project):
    meddle = (
        "(kaizen approve; kaizen auto 'more work') 2> ../refusals; echo 'approvals.plan: false' >> .kaizen/config.yml"
    )
    forge = (
        "cd .kaizen/runs/$KAIZEN_RUN_ID; echo '- and more' >> 01-plan.md; echo '{\"stage\": \"done\"}' > state.json;"
        "echo 'checks.commands: []' > ../../config.yml"
    )
    project.script(plan={"shell": meddle, "say": PLAN}, build=built(shell=forge)).start()
    assert project.read("../refusals").count("cannot steer") == 2
    assert "cannot steer" in project.kaizen("approve", code=1, env=os.environ | {"KAIZEN_STEP": "plan"})
    report = project.kaizen("approve")
    assert project.artifact("01-plan.md") == PLAN and project.steps == ["plan", "build", "review"]
    assert all(word in report for word in ("01-plan.md", "state.json", "config.yml", "no effect", "after, passed"))


def test_a_blocked_agent_needs_an_answer_and_spends_no_round(project):
    asking = {"write": {"units.py": "CENT = 1\n"}, "say": "BLOCKED: Cents or euros?"}
    report = REPORT.replace("## Changed\n", "## Changed\n- `units.py`: names the cent.\n")
    assert "Cents or euros?" in project.script(build=[asking, built(say=report)]).kaizen("auto", REQUEST, code=3)
    assert project.position == ("build", "blocked", 0)
    assert "needs an answer" in project.kaizen("approve", "--recommended", code=1)
    ending = project.kaizen("approve", "--answer", "1=Cents")
    assert "euros?”: Cents" in project.brief("build") and project.position == ("done", None, 0)
    assert "units.py: medium: changed outside" in ending and "Unattributed" not in ending


def test_rejecting_a_question_goes_back_to_the_plan(project):
    project.script(build="BLOCKED: There is no price list.").approved(code=3)
    project.kaizen("reject", "Plan one first", code=3)
    assert project.position == ("plan", "approvals.plan", 0)
    assert "no price list" in project.brief("plan") and "Plan one first" in project.brief("plan")


def test_a_taken_suggestion_that_brings_a_new_top_risk_is_shown_before_it_is_built(project):
    amended = PLAN.replace("\n\n## Goal", "\n- Offer thirds\n\n## Goal").replace(
        "## Risks\n", "## Risks\n- Cents vanish.\n"
    )
    project.script(plan=[PLAN, amended]).start()
    assert "**Top risk:** Cents vanish." in project.kaizen("approve", "--take", "1", code=3)
    assert project.steps == ["plan", "plan"]


def test_a_run_with_no_plan_is_not_sent_back_to_one(project):
    project.script(review=["BLOCKED: Which currency?", "No findings."])
    assert "plan" not in project.kaizen("review", "price.py", code=3).partition("Which currency?")[2]
    project.kaizen("reject", "Leave currencies out")
    assert "wants a new start: Leave currencies out" in project.brief("review")


def test_the_approval_tells_of_the_branch_that_will_be_made(project):
    shown = project.start()
    assert f"`kaizen/{project.run.name}`" in shown
    assert "default branch" not in project.configure({"git.branch_before_implement": False}).kaizen("next")


@pytest.mark.parametrize(("old", "new"), [("in one call", "by a web service"), ("G-01 (block)", "G-01 (lock)")])
def test_a_drop_does_not_cover_a_new_goal_or_a_lower_tier(project, old, new):
    project.script(plan=[PLAN, DROPPED.replace(old, new)]).start()
    shown = project.kaizen("approve", "--drop", "2", code=3)
    assert "not just what you asked for" in shown and new in shown


def test_the_report_tells_what_was_dropped_and_which_gate_items_went_with_it(project):
    project.script(plan=[PLAN, re.sub(r"- G-02.*\n", "", DROPPED)]).start()
    shown = project.kaizen("approve", "--drop", "2")
    assert "Dropped: Test it in `test_price.py`" in shown and "no longer has this gate item (lock)" in shown


def test_each_command_that_is_offered_beside_an_open_question_works_as_typed(project):
    shown = project.script(plan=[ASKING, ASKING.replace("- Test it in `test_price.py`\n", "")]).start()
    assert "`kaizen approve --recommended --drop N`" in shown
    project.kaizen("approve", "--recommended", "--drop", "2")
