"""A task's run: its gate holds the criteria, and only its end settles the task."""

import os
import shutil

from tests.support.project import PLAN, REPORT, built
from tests.support.workmap import add, doing, edit, file_of, listed

CRITERION = "Half of 4 is 2"
ITEM = f"- G-03 (block): {CRITERION}\n"


def started(project, *more):
    add(project, "Halve a price", *more, criterion=CRITERION)
    return project.script(build=doing(1)).kaizen("task", "start", code=3)


def test_the_runner_adds_a_missing_criterion_and_the_run_finishes_the_task(project):
    project.write({"notes/format.md": "Prices are in cents."})
    shown = started(project, "--boundary", "No new dependency", "--reads", "notes/format.md")
    assert ITEM in project.artifact("01-plan.md") and CRITERION in shown
    assert listed(project)["001"]["state"] == "active"
    assert "is under way" in project.kaizen("task", "start", "1", code=1)
    assert "is done" in project.kaizen("approve")
    assert project.steps == ["plan", "build", "review"]
    assert all("No new dependency" in call["brief"] and "in cents" in call["brief"] for call in project.calls)
    assert f"- Status: done\n- Run: {project.run.name}\n" in file_of(project, 1).read_text()


def test_neither_an_amendment_nor_an_edit_drops_a_criterion(project):
    project.script(plan=[PLAN, PLAN.replace("- Test it in `test_price.py`\n", "")])
    started(project)
    edit(file_of(project, 1), CRITERION, "It runs")
    edit(project.run / "01-plan.md", ITEM, ITEM.replace("block", "lock").replace("G-03", "G-09"))
    project.kaizen("approve", code=1)
    assert "they were put back" in project.kaizen("next")
    project.kaizen("approve", "--drop", "2")
    assert ITEM in project.artifact("01-plan.md")
    assert listed(project)["001"]["reason"] == "Its run's gate never held: It runs"


def test_a_waived_criterion_blocks_the_task(project):
    add(project, "Halve a price", criterion=CRITERION), add(project, "Next", "--after", "1")
    project.script(build=doing(1, "FAIL")).kaizen("task", "start", "1", code=3)
    project.kaizen("approve", code=3)
    assert "is blocked" in project.kaizen("approve")
    assert f"without meeting: {CRITERION}" in project.kaizen("task", "next")


def test_a_criterion_with_a_command_is_measured(project):
    add(project, "Halve a price", criterion="There is a guide — run: `test -f guide.md`")
    project.script(build=[doing(1), doing(2) | {"shell": "touch guide.md"}]).kaizen("task", "start", code=3)
    assert "`test -f guide.md`: after, passed (measured)" in project.kaizen("approve")
    assert project.steps == ["plan", "build", "build", "review"]


def test_an_abandoned_run_leaves_its_task_open(project):
    started(project)
    assert "kaizen abort" in project.kaizen("task", "block", "1", "later", code=1)
    project.kaizen("abort")
    assert listed(project)["001"]["state"] == "ready"


def test_a_workflow_with_no_plan_has_the_gate_too_and_what_nobody_verified_is_recorded(project):
    add(project, "Halve a price", criterion=CRITERION)
    project.script(build=built(say=REPORT.replace("G-01 PASS", "G-01 CANNOT VERIFY")))
    project.kaizen("task", "start", "--workflow", "quick", code=3)
    project.kaizen("approve")
    task = listed(project)["001"]
    assert (task["status"], task["reason"]) == ("done", f"Nobody could verify: {CRITERION}")


def test_a_task_closes_its_backlog_item_even_after_the_item_has_moved(project):
    old = ".kaizen/runs/2025-01-01-old"
    project.write({f"{old}/state.json": '{"stage": "done"}', f"{old}/06-backlog.md": "- open: Offer thirds.\n"})
    assert project.kaizen("task", "add", "--from", "thirds", "--json")["title"] == "Offer thirds"
    assert "taken that item up already" in project.kaizen("task", "add", "--from", "thirds", code=1)
    shutil.rmtree(project.root / old)
    project.write({".kaizen/backlog.md": "- open: Other.\n- open: Offer thirds. | from 2025-01-01-old\n"})
    project.configure({"mode": "auto"}).script(build=doing(1)).kaizen("task", "start")
    assert project.read(".kaizen/backlog.md").startswith("- open: Other.\n- done: Offer thirds.")


def test_a_lone_run_meets_nothing_of_the_work_map(project):
    said = project.kaizen("auto", "Add a way to halve a price", env=os.environ | {"PYTHONVERBOSE": "1"})
    modules = ("engine.tasking", "engine.workmap", "engine.background", "project.tasks", "project.keeper")
    assert "import 'kaizen.engine.verbs'" in said and not [name for name in modules if f"'kaizen.{name}'" in said]
    assert "task" not in (project.artifact("report.md") + project.artifact("state.json")).lower()
    assert not list(project.root.glob(".kaizen/**/*task*"))
