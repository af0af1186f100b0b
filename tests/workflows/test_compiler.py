"""What a short file compiles to, and what is said of one with mistakes."""

import re
from pathlib import Path

import pytest

from kaizen.engine.workflow import Workflow
from kaizen.errors import KaizenError
from kaizen.resources import shipped
from kaizen.workflows.compiler import compile_workflow
from kaizen.workflows.graph import arrows
from tests.support.folders import lay_out

JUDGE = "---\noutcomes: [fine, rough, hopeless]\n---\nJudge it.\n"
WRITE = "---\naccess: write\n---\nWrite it.\n"


def ways(graph, name):
    """As `outcome>target`; a star is followed by the limit, and a bang marks where it leads once that is used up."""
    said = []
    for arrow in arrows(graph, name):
        bang = "!" if arrow.exhausted else ""
        limit = "" if arrow.max is None else f"*{arrow.max}"
        said.append(f"{arrow.outcome}{bang}>{arrow.target}{limit}")
    return " ".join(said)


def test_four_names_become_the_whole_standard_run(compiled):
    graph = compiled("steps: [plan, build, verify, review]")
    judged = "clean>final fix>fix-baseline*auto_fix.max_iterations fix!>findings ask>findings"
    assert {name: ways(graph, name) for name in graph["steps"]} == {
        "plan": "done>approval",
        "approval": "approve>baseline reject>plan stale>files",
        "baseline": "pass>build",
        "build": "done>files empty>failing",
        "files": "approve>verify empty>failing",
        "verify": "pass>review fail>build*2 fail!>failing stuck>failing",
        "failing": "approve>review reject>build stale>verify",
        "review": f"{judged} stale>verify",
        "fix-baseline": "pass>fix",
        "fix": "done>fix-files empty>fix-files",
        "fix-files": "approve>fix-verify empty>fix-verify",
        "fix-verify": "pass>recheck fail>fix*2 fail!>fix-failing stuck>fix-failing",
        "fix-failing": "approve>recheck reject>fix stale>fix-verify",
        "recheck": f"{judged} stale>fix-verify",
        "findings": "approve>done reject>fix-baseline stale>verify",
        "final": "approve>done reject>fix-baseline stale>verify",
    }
    assert (graph["start"], graph["starts"]) == ("plan", {"review-only": "review"})


def test_the_default_workflow_is_those_four_names(compiled, tmp_path):
    assert compile_workflow(tmp_path, "default")["steps"] == compiled("steps: [plan, build, verify, review]")["steps"]


def test_a_unit_gets_its_card_and_decisions_and_leaves_the_gate_to_the_end(compiled):
    graph = compiled("steps: [plan, {unit: {max: 3, steps: [apply, verify]}}, verify, review]")
    assert ways(graph, "approval") == "approve>baseline reject>plan stale>verify"
    assert ways(graph, "card") == "more>risk*3 more!>limit done>verify"
    assert ways(graph, "unit") == "approve>card last>verify reject>apply"
    assert ways(graph, "unit-failing") == "approve>unit reject>apply stale>unit-verify smaller>card"
    assert [graph["steps"][name].get("uses") for name in ("unit-verify", "verify")] == ["checks", None]
    assert graph["steps"]["apply"]["artifact"] == "units/UU-apply.md"


def test_a_step_off_the_line_returns_to_the_first_check(compiled):
    graph = compiled("steps: [build, verify, {green: {fail: mend, max: 5}}]", mend=WRITE)
    assert ways(graph, "green").startswith("pass>final fail>mend*5")
    assert ways(graph, "mend-files") == "approve>verify empty>verify"


def test_a_step_that_is_used_twice_gets_a_second_name_and_file(compiled):
    steps = compiled("steps: [build, verify, build, verify]")["steps"]
    assert [steps[name]["artifact"] for name in ("build", "build-2")] == ["03-impl.md", "steps/build-2.md"]
    assert steps["verify-2"]["next"]["fail"]["to"] == "build-2"


def test_outcomes_lead_on_back_or_out(compiled):
    text = "steps: [build, verify, {judge: {rough: build, max: 4, hopeless: abandoned}}]"
    graph = compiled(text, judge=JUDGE)
    assert ways(graph, "judge") == "fine>final rough>build*4 rough!>unsettled hopeless>abandoned"
    assert ways(graph, "unsettled") == "approve>final reject>build"


def test_a_gate_waits_for_the_checks_and_spares_a_second_look(compiled):
    graph = compiled("steps: [{apply: {gate: true}}, verify]")
    assert ways(graph, "verify").startswith("pass>gate ")
    assert ways(graph, "gate") == "approve>final reject>apply*3 reject!>gate"
    assert graph["steps"]["final"]["when"] == "approvals.review"
    assert "when" not in compiled("steps: [apply, verify]")["steps"]["final"]


def test_may_change_reaches_every_writer_that_does_not_say_otherwise(compiled):
    text = "may_change: code\nsteps: [reproduce, red, build, verify, {apply: {may_change: any}}, verify, review]"
    steps = compiled(text)["steps"]
    assert {name: step["may_change"] for name, step in steps.items() if "may_change" in step} == {
        "reproduce": "tests",
        "build": "code",
        "apply": "any",
        "fix": "code",
    }


def test_a_fix_must_pass_the_checks_of_the_finished_work(compiled):
    steps = compiled("steps: [reproduce, red, build, {steady: {repeat: 7}}, verify, review]")["steps"]
    checks = {name: step.get("repeat") for name, step in steps.items() if step["kind"] == "check" and "fix-" in name}
    assert checks == {"fix-baseline": None, "fix-steady": 7, "fix-verify": None}


def test_a_step_before_the_plan_needs_no_approval(compiled):
    graph = compiled("steps: [look, plan, build, verify]", look="Look around.\n\n---\n\nThen say what is there.")
    assert (graph["steps"]["look"]["stage"], graph["steps"]["look"]["access"]) == ("plan", "read")
    assert graph["steps"]["look"]["text"].endswith("---\n\nThen say what is there.")


def test_the_project_outranks_the_user_who_outranks_what_ships(tmp_path, home):
    def said():
        return compile_workflow(tmp_path, "feature")["steps"]["apply"]["text"]

    assert said().startswith("# Carry out the card")
    for base, text in ((home, "The user's."), (tmp_path, "The project's.")):
        lay_out(base, {".kaizen/steps/apply.md": f"---\naccess: write\n---\n{text}"})
        assert said() == text


@pytest.mark.parametrize("name", ["../outside", "/etc/passwd", "", "a\0b", "x" * 5000, "outside"])
def test_a_name_is_never_a_path(tmp_path, name):
    lay_out(tmp_path, {".kaizen/outside.yml": "steps: [review]", ".kaizen/workflows/.keep": ""})
    with pytest.raises(KaizenError, match=r"is no workflow\. There are: api-endpoint, .* tdd, update-contract\.$"):
        compile_workflow(tmp_path, name)


@pytest.mark.parametrize(
    "typed",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\n\n" + text.replace("\n", "  \n\n"),
        str.upper,
        str.title,
    ],
)
def test_the_way_a_file_was_typed_makes_no_difference(compiled, typed):
    workflow = "may_change: code\nweights: {logic: 0.50}\nsteps:\n- plan\n- unit: [own, {verify: {fail: own}}]\n"
    step = "---\nstage: build\naccess: write\ngate: true\noutcomes: [done]\n---\n1 + 1\n"
    assert compiled(typed(workflow), own=typed(step)) == compiled(workflow, own=step)


def test_a_file_is_found_in_any_letter_case_and_by_either_suffix(tmp_path):
    lay_out(tmp_path, {".kaizen/workflows/Mine.YAML": "steps: [review]"})
    assert compile_workflow(tmp_path, "MINE")["name"] == "mine"


@pytest.mark.parametrize(
    ("steps", "said"),
    [
        ("- biuld\n- verify", "3: 'biuld' is no step. There are: adr-challenge, "),
        ("- build\n- verfy", "4: 'verfy' is no step"),
        ("- build\n- verify: {fail: mend}", "4: 'mend' is no step"),
        ("- ../build", "3: '../build' cannot be a name"),
        ("- review\nstpes: []", "4: 'stpes' is no key here. There are: description, "),
        ("- build\n- verify:\n    on: build", "5: 'on' is no key here. There are: fail, max, repeat."),
        ("- build\n- verify:\n  max: 2", "5: 'max' stands beside 'verify'. Indent it further"),
        ("- build\n- verify: {max: many}", "4: `max` takes a whole number from 0 to 100, not 'many'."),
        ("- review\nweights: {lgoic: 0.5}", "4: 'lgoic' is no key here. There are: format, "),
        ("- review\nweights: {logic: 2}", "4: `logic` takes a number from 0 to 1, not '2'."),
        ("- review\nrules:\n- Mind this: it has a colon", "5: `rules` takes text (put it in quotes"),
        ("- judge: {rough: done}", "3: judge may answer 'hopeless', which leads nowhere. Add `hopeless: STEP`."),
        ("- judge: {rough: judge, hopeless: next}", "3: 'rough' may lead to judge and back without end"),
        ("- judge: {fine: done, rough: done, hopeless: done}\n- review", "4: nothing leads to review"),
        ("- build\n- review", "3: nothing checks what build writes"),
        ("- unit:\n  - apply\n- verify", "4: nothing checks what apply writes"),
        ("- build\n- judge: {rough: review, hopeless: next}\n- verify\n- review", "3: nothing checks what build"),
        ("- build\n- plan\n- review\n", "3: build comes before the plan is approved"),
        ("- judge: {rough: build, hopeless: done}\n- plan\n- build\n- verify", "3: this skips the approval"),
        ("- plan\n- verify: {fail: plan}", "4: a failure of verify goes to plan, which cannot write"),
        ("- build\n- verify\n- green-baseline", "5: green-baseline measures the tree before any edit"),
        ("- review\n- verify", "4: verify comes after the review"),
        ("- plan\n- plan", "4: a workflow has one plan"),
        ("- unit: [build, verify]", "3: build speaks of the whole run"),
        ("- unit: [verify]", "3: nothing in this unit writes"),
        ("- card", "3: card belongs first in a unit"),
        ("", "2: there must be a list of `steps`"),
        ("- review\n" * 201, "2: there must be a list of `steps` here, with 1 to 200"),
        ("- [", "3: not valid YAML"),
    ],
)
def test_a_mistake_in_a_workflow_gets_its_file_and_line(compiled, steps, said):
    with pytest.raises(KaizenError, match=re.escape(f"mine.yml:{said}")):
        compiled(f"description: Mine.\nsteps:\n{steps}", judge=JUDGE)


@pytest.mark.parametrize(
    ("step", "said"),
    [
        ("---\nacess: write\n---\nDo it.", "2: 'acess' is no key here"),
        ("\n---\naccess: all\n---\nDo it.", "3: `access` takes read or write, not 'all'."),
        ("---\ngate: maybe\n---\nDo it.", "2: `gate` takes true or false"),
        ("---\ngate: true\nGate: false\n---\nDo it.", "3: 'Gate' is already set"),
        ("---\noutcomes: [ok, abandon]\n---\nDo it.", "2: 'abandon' means something to the runner"),
        ("---\nanswer: plan\naccess: write\n---", "3: `access` takes read, not 'write'."),
        ("---\nmay_change: tests\n---\nDo it.", "2: only a step that writes has `may_change`"),
        ("---\nexpect: pass\nuses: own\n---", "3: `uses: own` and `commands` go together"),
        ("---\ncommands:\n  /src/**.py: lint\n---", "3: write this glob from the project's folder"),
        ("---\nexpect: fail\nbaseline: true\n---", "3: nothing is newly failing in a baseline"),
        ("---\naccess: read\n---\n", "2: this step tells the agent nothing"),
        ("---\naccess: write\nDo it.", "1: the front matter never ends"),
    ],
)
def test_a_mistake_in_a_step_gets_its_file_and_line_and_no_other_blame(compiled, step, said):
    with pytest.raises(KaizenError, match=re.escape(f"own.md:{said}")) as raised:
        compiled("steps: [own]", own=step)
    assert "mine.yml" not in str(raised.value)


def test_an_override_of_a_step_that_is_added_must_keep_its_kind(compiled):
    with pytest.raises(KaizenError, match=r"needs the step fix, and \S+fix.md lacks `answer: report`"):
        compiled("steps: [review]", fix="Mend it.")


@pytest.mark.parametrize("path", sorted(shipped("spec/workflows").iterdir()), ids=lambda path: path.stem)
def test_a_shipped_workflow_is_short_described_and_accepted_by_the_engine(tmp_path, path):
    workflow = Workflow.model_validate(compile_workflow(tmp_path, path.stem))
    assert workflow.description and workflow.category and len(path.read_text().splitlines()) <= 20


def test_the_example_in_the_docs_compiles(tmp_path):
    page = (Path(__file__).parents[2] / "docs/workflows.md").read_text()
    lay_out(tmp_path, dict(re.findall(r"(?s)`(\.kaizen/\S+)`:\n\n```\w+\n(.*?)```", page)))
    assert ways(compile_workflow(tmp_path, "house"), "proofread").startswith("clear>review unclear>log-it*1")
