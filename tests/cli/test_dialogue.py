"""Decisions, taken by a person at a pseudo-terminal."""

import pytest

from tests.support.project import ASKING, BROKEN, FINDINGS, FLOORED, PLAN, PRICE, REQUEST, TESTED, built

CTRL_C, CTRL_D = "\x03", "\x04"
AT_THE_PLAN = ("plan", "approvals.plan", 0)


def test_approval_shows_the_plan_and_asks_each_question(project, terminal):
    more = "\nQ2: Which coins?\n- Euro (recommended)\n- Pound\n\n## Out of"
    project.script(plan=ASKING.replace("\n\n## Out of", more))
    person = terminal("start", REQUEST)
    person.picks("Approve")
    person.picks("Round down")
    person.picks("Something else")
    person.types("Your answer:", "2")
    text = person.ends(0)
    for shown in ("Rounding could go unseen.", "1. Write halve in price.py", "python3 -S test_price.py", "Done: Halve"):
        assert shown in text
    assert "“What of an odd price?”: Round down" in project.brief("build")
    assert '“Which coins?”: "2"' in project.brief("build")


def test_conversation_with_the_planner(project, terminal):
    amended = PLAN.replace("in one call", "in one short call")
    project.script(plan=[PLAN, "ANSWER: Nothing is stored.", amended, PLAN.replace("Halve a price", "Second try")])
    person = terminal("start", REQUEST)
    person.picks("Ask the planner")
    person.types("Your question:", "what if it fails halfway?")
    person.sees("Nothing is stored.")
    assert "Work list" not in person.sees("What now?")
    person.picks("Change something")
    person.picks("own words")
    person.types("What should change?", "keep it short")
    person.sees("+A price can be halved in one short call.")
    person.picks("Read the whole plan")
    person.sees("File manifest")
    person.picks("Send it back")
    person.types("What should be different?", "start again")
    person.sees("Plan: Second try")
    person.picks("Decide later")
    assert "kaizen approve builds it" in person.ends(3)
    for turn, said in enumerate(["what if it fails halfway?", "keep it short", "start again"], 1):
        assert said in project.brief("plan", turn)
    assert project.steps == ["plan"] * 4


def test_ticking_drops_work_and_takes_a_suggestion(project, terminal):
    project.script(plan=[PLAN, PLAN.replace("- Test it in `test_price.py`", "- Offer thirds")])
    person = terminal("start", REQUEST)
    person.picks("Change something")
    person.picks("Tick")
    person.ticks(2, 3)
    person.picks("Yes")
    assert "amended as you asked" in person.ends(0)
    assert "Drop: Test it in `test_price.py`" in project.brief("plan")
    assert "Take: Offer thirds too." in project.brief("plan")


def test_edited_plan_is_shown_again_and_built(project, terminal):
    person = terminal("start", REQUEST, EDITOR="sed -i.old 's/in one call/by hand/'")
    person.picks("Edit the plan")
    person.sees("halved by hand")
    person.picks("Approve")
    person.ends(0)
    assert "halved by hand" in project.brief("build")


def test_missing_editor_is_told_and_abandoning_is_confirmed(project, terminal):
    person = terminal("start", REQUEST, EDITOR="no-such-editor")
    person.picks("Edit the plan")
    person.sees("does not start")
    for answer in ("No", "Yes"):
        person.picks("Abandon the run")
        person.picks(answer)
    person.ends(0)
    assert (project.state["stage"], project.steps) == ("abandoned", ["plan"])


def test_plan_that_changes_behind_the_pick_list_is_not_approved(project, terminal):
    person = terminal("start", REQUEST)
    person.sees("What now?")
    (project.run / "01-plan.md").write_text(PLAN.replace("in one call", "by stealth"))
    person.picks("Approve")
    person.sees("was not taken")
    person.sees("by stealth")
    person.picks("Decide later")
    person.ends(3)
    assert project.position == AT_THE_PLAN


def test_keys_typed_ahead_approve_nothing(project, terminal):
    project.script(plan=[{"say": PLAN, "sleep": 0.3}, "ANSWER: No."])
    person = terminal("start", REQUEST)
    person.presses("\r\r")
    person.picks("Ask the planner")
    person.types("Your question:", "really?\r")
    person.sees("No.")
    person.picks("Decide later")
    person.ends(3)
    assert project.position == AT_THE_PLAN


@pytest.mark.parametrize(("key", "code"), [(CTRL_C, 130), (CTRL_D, 3)])
def test_leaving_any_prompt_approves_nothing(key, code, project, terminal):
    project.script(plan=ASKING).start()
    prompts = {
        "What now?": [],
        "Keep the half": ["Approve"],
        "Your answer:": ["Approve", "Something else"],
        "Space ticks": ["Change something", "Tick"],
    }
    for prompt, way_there in prompts.items():
        person = terminal("run")
        for label in way_there:
            person.picks(label)
        person.sees(prompt)
        person.presses(key)
        assert "kaizen " in person.ends(code).splitlines()[-1]
        assert project.position == AT_THE_PLAN


def test_files_then_findings_then_the_final_approval(project, terminal):
    project.configure({"approvals.each_file": True, "approvals.review": True, "auto_fix.enabled": False})
    first = built(FLOORED)
    first["write"]["notes.txt"] = "scribbles\n"
    project.script(plan=PLAN.replace("(change)\n\n", "(change)\n- `notes.txt` (new)\n\n"), build=first, review=FINDINGS)
    person = terminal("start", REQUEST)
    person.picks("Approve")
    person.picks("Go through the files")
    person.sees("+scribbles")
    for verdict in ("Undo", "Keep", "Keep"):
        person.picks(verdict)
    person.picks("Pick the findings")
    person.ticks(1)
    person.picks("Keep them all")
    person.sees("final approval")
    person.picks("Approve")
    person.ends(0)
    assert project.findings == {1: "fixed", 2: "backlog"}
    assert (project.read("test_price.py"), (project.root / "notes.txt").exists()) == (TESTED, False)


def test_agents_question_is_shown_and_enter_does_not_waive_a_check(project, terminal):
    project.script(build=["BLOCKED: Which currency?", built(BROKEN)])
    person = terminal("start", REQUEST)
    person.picks("Approve")
    person.sees("Which currency?")
    person.picks("Answer it")
    person.types("Which currency?", "euros")
    person.sees("A check is failing")
    person.sees("What now?")
    assert "euros" in project.brief("build", 1)
    project.script(build=built())
    person.presses("\r")
    person.types("Your reason:", "divide by two")
    assert "waived" not in person.ends(0)
    assert "divide by two" in project.brief("build")


def test_numbered_list_stands_in_for_a_broken_picker(project, terminal, tmp_path):
    (tmp_path / "questionary.py").write_text("raise RuntimeError('no console')\n")
    project.configure({"auto_fix.enabled": False}).script(plan=ASKING, build=built(FLOORED), review=FINDINGS)
    project.start()
    for key, code in ((CTRL_C, 130), (CTRL_D, 3)):
        person = terminal("run", PYTHONPATH=str(tmp_path))
        person.sees("Number: ")
        person.presses(key)
        person.ends(code)
    person = terminal("run", PYTHONPATH=str(tmp_path))
    for wrong in ("", "yes", "9", "1 2"):
        person.types("Number: ", wrong)
    person.sees("Number: ")
    assert project.position == AT_THE_PLAN
    person.presses("1\r")
    person.types("Number: ", "2")
    person.types("Number: ", "1")
    person.types("(Enter: none): ", "1")
    person.ends(0)
    assert "Round down" in project.artifact("02-approval.md")
    assert project.findings == {1: "fixed", 2: "backlog"}


@pytest.mark.parametrize(("key", "code"), [(CTRL_C, 130), (CTRL_D, 3)])
def test_dumb_terminal_gets_numbers_and_no_escape_sequence(key, code, project, terminal):
    person = terminal("start", REQUEST, TERM="dumb")
    person.sees("Number: ")
    person.presses(key)
    person.ends(code)
    assert "\x1b" not in person.raw
    assert (project.position, project.read("price.py")) == (AT_THE_PLAN, PRICE)


@pytest.mark.parametrize(
    ("args", "variables", "code"),
    [(["start", "--no-input"], {}, 3), (["start"], {"CLAUDECODE": "1"}, 3), (["plan"], {}, 0)],
)
def test_idle_terminal_is_not_asked(args, variables, code, terminal):
    assert "kaizen approve builds it" in terminal(*args, REQUEST, **variables).ends(code)
