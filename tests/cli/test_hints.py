"""Where a command has nothing to do, it says what to type instead."""

from kaizen.driver.agents import HOW_TO_GET_ONE
from kaizen.hosts.table import HOSTS
from tests.support.project import HALVED


def test_a_run_that_only_reviewed_is_no_candidate_for_undo(project):
    project.write({"price.py": HALVED})
    project.kaizen("review")
    assert "No run has edits to undo" in project.kaizen("undo", code=1)


def test_resume_with_nothing_paused_points_at_run(project):
    assert "No unattended work was paused. To carry a run on: `kaizen run`" in project.kaizen("resume")
    project.kaizen("pause")
    assert "is resumed" in project.kaizen("resume")


def test_the_hint_for_getting_an_agent_names_every_host():
    assert ", ".join(HOSTS) in HOW_TO_GET_ONE and HOSTS["codex"].install in HOW_TO_GET_ONE
