"""`kaizen workflow list`, `show` and `check`."""

import re

from tests.support.folders import lay_out

SHIPPED = """api-endpoint architecture-decision bugfix ci-repair default deps-upgrade enforce-architecture-rule feature
fix-flaky-tests legacy-refactor legacy-tests quick refactor remove-dead-code spec-first-feature tdd update-contract"""

FAULTY = """\
description: Everything is wrong.
colour: red
steps:
  - biuld
  - judge: {fine: apply, rough: judge}
  - verify
  - apply
"""
JUDGE = "---\noutcomes: [fine, rough, hopeless]\n---\nJudge it.\n"


def test_list_names_what_ships_and_what_is_ones_own(project):
    project.write({".kaizen/workflows/mine.yml": "steps: [review]", ".kaizen/workflows/broken.yml": "steps: ["})
    listed = {each["name"]: each for each in project.kaizen("workflow", "list", "--json")["workflows"]}
    assert set(listed) >= {*SHIPPED.split(), "mine", "broken"}
    assert [(listed[name]["origin"], listed[name]["valid"]) for name in ("tdd", "mine", "broken")] == [
        ("shipped", True),
        ("project", True),
        ("project", False),
    ]
    said = project.kaizen("workflow")
    assert "- `quick`: A small change" in said and "`broken` (project): Has problems" in said


def test_show_draws_each_step_and_where_a_failure_goes(project):
    said = project.kaizen("workflow", "show", "bugfix")
    assert re.search(r"reproduce +agent: writes tests only", said) and re.search(r"red +check: something newly", said)
    assert "fail (max 2) -> reproduce" in said and "- Mend the cause" in said


def test_show_draws_mermaid_in_which_no_name_is_a_keyword(project):
    project.write({".kaizen/workflows/mine.yml": "steps: [end]", ".kaizen/steps/end.md": "Sum it up."})
    assert project.kaizen("workflow", "show", "mine", "--mermaid") == (
        'flowchart TD\n  s0["end<br>agent: reads"]\n  done([done])\n  s0 -->|"done"| done\n'
    )


def test_an_unknown_name_lists_the_known_ones(project):
    for action in ("show", "check"):
        assert "'bugfx' is no workflow. There are: api-endpoint" in project.kaizen("workflow", action, "bugfx", code=1)


def test_check_reports_every_problem_at_once(project):
    project.write({".kaizen/workflows/mine.yml": FAULTY, ".kaizen/steps/judge.md": JUDGE})
    project.write({".kaizen/steps/unused.md": "---\naccess: all\n---\nDo it.", ".kaizen/steps/my step.md": "Do it."})
    problems = project.kaizen("workflow", "check", "--json", code=1)["problems"]
    assert [re.search(r"([^/]+:\d+: .*?)\. ", problem + " ")[1] for problem in problems] == [
        "my step.md:1: rename this file",
        "unused.md:2: `access` takes read or write, not 'all'",
        "mine.yml:2: 'colour' is no key here",
        "mine.yml:4: 'biuld' is no step",
        "mine.yml:5: 'rough' may lead to judge and back without end",
        "mine.yml:5: judge may answer 'hopeless', which leads nowhere",
        "mine.yml:7: nothing checks what apply writes",
    ]
    assert "Checked `tdd`: no problems." in project.kaizen("workflow", "check", "tdd")


def test_check_reports_every_override(project, home):
    lay_out(home, {".kaizen/workflows/quick.yml": "steps: [build, green]"})
    project.write(
        {".kaizen/workflows/quick.yml": "steps: [build, verify]", ".kaizen/steps/red.md": "---\nexpect: fail\n---"}
    )
    said = project.kaizen("workflow", "check")
    assert re.findall(r"/project/\.kaizen/\S+ overrides the (\w+ \w+ \w+)", said) == [
        "user workflow quick",
        "shipped workflow quick",
        "shipped step red",
    ]
    assert said.endswith("no problems.\n")
