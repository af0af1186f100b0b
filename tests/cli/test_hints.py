"""Where a command has nothing to do, it says what to type instead."""

import json
import shutil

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


def test_show_takes_any_name_that_it_lists_and_no_other_path(project):
    project.approved()
    assert "Offer thirds" in project.kaizen("show", "backlog") and "PASS" in project.kaizen("show", "04-review.md")
    project.write({"notes.md": "Mine"})
    assert "Mine" not in project.kaizen("show", "../../../notes.md", code=1)


def test_status_says_that_unattended_work_is_paused(project):
    project.kaizen("pause")
    assert "kaizen resume lets it go on" in project.kaizen("status")
    project.kaizen("resume")
    assert "paused" not in project.kaizen("status").partition("\n")[2]
    project.write({".kaizen/runs/.schedule.json": "{"})
    assert "is damaged" in project.kaizen("status")


def test_a_note_for_a_run_that_is_with_the_workers_is_refused(project):
    project.start()
    (project.run / "state.json").write_text(json.dumps(project.state | {"remote": {"temporal": "localhost:7233"}}))
    assert "approve --note" in project.kaizen("steer", "Keep it short", code=1)


def test_config_says_what_it_did_not_read_and_what_it_set_beside_a_fault(project):
    project.write({".kaizen/config.yaml": "mode: auto\n"})
    assert "config.yaml is not read" in project.kaizen("config")
    assert "trust is set, but" in project.configure({"mode": "atuo"}).kaizen("config", "trust", "prudent", code=1)


def test_a_first_run_below_the_top_of_a_repository_says_where_the_project_is(project):
    shutil.rmtree(project.root / ".kaizen")
    project.write({"src/a.py": ""})
    told = project.kaizen("start", "Add a b", "--agent", "self", cwd=project.root / "src")
    assert "a project of its own" in told and f"start in `{project.root}`" in told
