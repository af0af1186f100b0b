"""Units, risk and trust, through a shipped workflow."""

import pytest

from tests.support.project import BROKEN, HALVED, PRICE, TESTED, built


def card(actions="logic", files=("price.py", "test_price.py"), last="yes", intent="A price can be halved."):
    listed = "".join(f"- `{path}` (change)\n" for path in files)
    return f"Outcome: more\nIntent: {intent}\nActions: {actions}\nLast: {last}\n\n## Files\n{listed}"


def wrote(files, notes=""):
    changed = "".join(f"- `{path}`: as planned.\n" for path in files)
    return {"write": files, "say": f"## Changed\n{changed}\n## Notes\n{notes}\n"}


WORK = {"price.py": HALVED, "test_price.py": TESTED}


def feature(project, *start, approve=(), code=0, **steps):
    project.script(**{"card": card(), "apply": wrote(WORK)} | steps)
    project.start("--workflow", "feature", *start)
    return project.kaizen("approve", *approve, code=code)


def test_each_unit_is_checked_and_committed_and_its_notes_reach_later_steps(project):
    project.git("switch", "-qc", "mine")
    cards = [card(files=["price.py"], last="no"), card("format", ["test_price.py"], "no", "Test it."), "Outcome: done"]
    units = [wrote({"price.py": HALVED}, "True division."), wrote({"test_price.py": TESTED})]
    report = feature(project, approve=["--commit"], card=cards, apply=units)
    assert project.steps == ["plan", "card", "apply", "card", "apply", "card", "review"]
    assert "True division." in project.brief("apply") and "True division." in project.brief("review")
    assert project.git("branch", "--show-current").strip() == f"kaizen/{project.run.name}"
    assert project.git("log", "--format=%s").splitlines() == ["Test it.", "A price can be halved.", "Start"]
    assert project.git("log", "-1", "--format=%(trailers)", "HEAD~").split("\n")[:5] == [
        f"Kaizen-Run: {project.run.name}",
        "Kaizen-Unit: 1",
        "Kaizen-Risk: 0.4 (it declares logic)",
        "Kaizen-Decision: soft",
        "Kaizen-Checks: `python3 -S test_price.py` passed",
    ]
    assert "Unit 1" in report.partition("## Units worth a look")[2] and "G-01 PASS" in report


@pytest.mark.parametrize(("trust", "actions", "stops"), [("prudent", "logic", True), ("aggressive", "api", False)])
def test_trust_decides_whether_a_declared_risk_stops_before_the_work(project, trust, actions, stops):
    said = feature(project, "--trust", trust, card=card(actions), code=3 if stops else 0)
    assert f"it declares {actions}" in said and ("apply" not in project.steps) == stops
    assert project.git("log", "--format=%s").split() == ["Start"]


def test_the_diff_raises_a_risk_that_the_card_played_down(project):
    said = feature(project, card=card("format", ["price.py"]), code=3)
    assert "`test_price.py`, outside its files" in said and "+assert price.halve(4) == 2" in said
    assert "Risk 0.8, blocking" in project.kaizen("approve")


def test_a_risk_that_the_person_passed_is_not_asked_again_unless_there_is_more(project):
    project.write({"old.py": "x = 1\n" * 40})
    files = WORK | {"old.py": None}
    feature(project, card=[card("api"), card("delete", files)], apply=wrote(files), code=3)
    project.kaizen("reject", "Keep the interface", code=3)
    assert "Keep the interface" in project.brief("card")
    project.kaizen("approve")


def test_the_same_failure_twice_earns_one_smaller_attempt_and_then_a_decision(project):
    broken = wrote(WORK | {"price.py": BROKEN})
    seen = broken | {"shell": f"cp test_price.py {project.desk}/seen"}
    cards = [card(), {"say": card(intent="Only the function."), "shell": f"cp price.py {project.desk}/fresh"}]
    said = feature(project, card=cards, apply=seen, build=built(), code=3)
    assert project.steps == ["plan", "card", "apply", "apply", "card", "apply", "apply"]
    assert (project.desk / "fresh").read_text() == PRICE and "has been undone" in project.brief("card")
    assert "Unit 1: A price can be halved." in said and "Unit 2: Only the function." in said


def test_a_card_that_names_everything_or_an_unknown_action_is_sent_back(project):
    feature(project, card=[card("tweak", ["**/*.py"]), card()])
    assert "one or more of these words" in project.brief("card") and "`**/*.py` is no file" in project.brief("card")


def test_a_passing_check_does_not_make_the_next_one_forget_its_failure(project):
    project.write({".kaizen/workflows/feature.yml": "steps: [plan, {unit: [apply, lint, verify]}, verify, review]"})
    project.write({".kaizen/steps/lint.md": "---\ncommands: 'true'\n---"})
    said = feature(project, apply=wrote(WORK | {"price.py": BROKEN}), code=3)
    assert project.steps == ["plan", *["card", "apply", "apply"] * 2] and "What was tried" in said


def test_trust_comes_from_the_config(project):
    assert "blocking under prudent trust" in feature(project.configure({"trust": "prudent"}), code=3)


def test_a_run_does_not_go_on_from_a_branch_that_lacks_its_finished_units(project):
    project.git("branch", "-M", "main")
    cards = [card(files=["price.py"], last="no"), card("api", ["test_price.py"])]
    units = [wrote({"price.py": HALVED}), wrote({"test_price.py": TESTED})]
    feature(project, approve=["--commit"], code=3, card=cards, apply=units)

    project.git("switch", "-q", "main")
    assert f"`git switch kaizen/{project.run.name}` goes back" in project.kaizen("approve", code=1)

    project.git("switch", "-q", "-")
    assert "Unit 2 is risky" in project.kaizen("run", code=3)
    assert "# Done" in project.kaizen("approve") and project.read("price.py") == HALVED
