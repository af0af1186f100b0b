"""An agent drives the run itself, with `next` and `submit`."""

import shutil
import subprocess

import pytest

from tests.support.project import BROKEN, CLEAN, CLOSED, FINDINGS, FLOORED, HALVED, PLAN, REPORT, REQUEST, built


def submit(project, answer, *flags, code=0):
    return project.kaizen("submit", "--json", *flags, stdin=answer, code=code)


@pytest.fixture
def inside(project):
    return project.configure({"agent.default": "self"})


def test_one_context_gets_the_same_gates_and_is_said_not_to_be_independent(inside):
    first = inside.kaizen("start", REQUEST, "--json")
    assert (first["step"], first["access"]) == ("plan", "read") and REQUEST in first["brief"]
    asked = submit(inside, PLAN, "--ticket", first["ticket"])
    assert asked["decision"]["kind"] == "plan"
    assert "not waiting for an agent" in inside.kaizen("submit", stdin=REPORT, code=1)
    assert "stale" in inside.kaizen("approve", "--ticket", first["ticket"], code=1)
    build = inside.kaizen("approve", "--ticket", asked["ticket"], "--json")
    assert "relayed by the agent" in inside.artifact("02-approval.md")

    inside.write(built(BROKEN)["write"])
    assert "Mend them" in submit(inside, REPORT)["brief"]
    inside.write(built(FLOORED)["write"])
    assert "stale" in inside.kaizen("submit", "--ticket", build["ticket"], stdin=REPORT, code=1)
    assert submit(inside, REPORT)["step"] == "review"
    assert submit(inside, FINDINGS)["step"] == "fix"
    inside.write(built()["write"])
    submit(inside, REPORT)
    assert "not independent" in submit(inside, CLOSED)["report"]
    assert inside.state["runner"] == "lite" and inside.findings == {1: "fixed", 2: "backlog"} and not inside.calls


def test_a_fresh_reviewer_is_independent_and_a_short_answer_is_refused_twice(inside):
    inside.kaizen("auto", REQUEST)
    submit(inside, PLAN)
    inside.write(built()["write"])
    submit(inside, REPORT)
    assert submit(inside, "", "--fresh", code=1)["problems"] == ["The answer is empty."]
    submit(inside, "All good.", "--fresh", code=1)
    assert submit(inside, "Truly.", "--fresh", code=4)["status"] == "paused"
    assert "not independent" not in submit(inside, CLEAN, "--fresh")["report"]
    assert inside.state["runner"] == "full"


def test_a_ticket_does_not_outlive_the_plan_and_a_build_does_not_outlive_its_approval(project):
    ticket = project.kaizen("start", REQUEST, "--json", code=3)["ticket"]
    (project.run / "01-plan.md").write_text(PLAN.replace("one call", "a call"))
    assert "stale" in project.kaizen("approve", "--ticket", ticket, code=1)
    project.kaizen("approve", "--agent", "self")
    (project.run / "01-plan.md").write_text(PLAN)
    project.write(built()["write"])
    project.kaizen("submit", stdin=REPORT, code=1)
    assert project.position == ("plan", "approvals.plan", 0) and not (project.run / "03-impl.md").exists()


def test_an_answer_outlives_a_runner_that_is_killed_in_its_checks(inside):
    inside.configure({"checks.commands": ["if test -e ../kill; then rm ../kill; kill -9 $(cat ../pid); fi"]})
    inside.kaizen("auto", REQUEST)
    submit(inside, PLAN)
    inside.write(built()["write"] | {"../kill": "", "../report": REPORT})
    assert (
        subprocess.run("echo $$ > ../pid; exec kaizen submit ../report", shell=True, cwd=inside.root).returncode == -9
    )
    assert inside.kaizen("next", "--json")["step"] == "review"
    assert "after, passed" in inside.artifact("03-impl.md")


@pytest.mark.parametrize(("build", "code"), [(built(), 3), (built(exit=1), 4)], ids=["reviewed", "half built"])
def test_a_run_whose_snapshots_are_lost_can_be_abandoned(project, build, code):
    project.write({"notes.txt": "not committed\n"})
    project.configure({"approvals.review": True}).script(build=build).approved(code)
    shutil.rmtree(project.root / ".kaizen/snapshots")

    shown = project.kaizen("abort")

    assert "its snapshot is lost" in shown
    assert (project.state["stage"], project.read("price.py")) == ("abandoned", HALVED)


def test_edits_that_could_not_be_recorded_are_owned_up_to_at_an_abort(project):
    project.write({"notes.txt": "not committed\n"})
    project.configure({"agent.build": "self"}).approved()
    project.write({"price.py": HALVED})
    assert "not shown yet" in project.kaizen("diff")
    shutil.rmtree(project.root / ".kaizen/snapshots")

    assert "could not be recorded" in project.kaizen("abort")
