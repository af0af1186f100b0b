"""Real hosts and the real `kaizen` command together, against a scripted model."""

import pytest

from tests.support.mock_model import INPUT_TOKENS, MockModel, Read, Say, Shell, Write
from tests.support.project import CLEAN, HALVED, PLAN, REPORT, REQUEST, TESTED
from tests.support.real_hosts import REAL_HOSTS, drive, host_env

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("host", [*REAL_HOSTS, "agy"])
def test_host_plans_builds_and_reviews(host, project, home):
    project.configure({"agent.default": None}).write({"AGENTS.md": "Indent with three spaces."})
    build = [Write("price.py", HALVED), Write("test_price.py", TESTED), Write("extra.txt", "x\n"), Say(REPORT)]
    steps = iter([[Read(str(project.root / "price.py")), Say(PLAN)], build, [Say(CLEAN)]])
    with MockModel(lambda prompt: next(steps)) as model:
        env = host_env([host], model, home)
        project.kaizen("start", REQUEST, env=env, code=3)
        project.kaizen("approve", env=env)
    assert (project.state["stage"], project.state["agent"], project.read("price.py")) == ("done", host, HALVED)
    assert [call["input_tokens"] / INPUT_TOKENS for call in project.state["engine"]["calls"]] == [2, 4, 1]
    assert "extra.txt" in project.artifact("06-backlog.md")  # only the edit event says that this is the run's
    assert all("Indent with three spaces." in request.text for request in model.requests)
    assert "def halve" in model.requests[-1].prompt


@pytest.mark.parametrize("host", REAL_HOSTS)
def test_kaizen_knows_that_a_host_is_calling(host, project, home):
    project.configure({"agent.default": None})
    (home / "plan.md").write_text(PLAN)
    actions = [
        Shell(f"kaizen start '{REQUEST}' && kaizen next"),
        Read(str(project.root / "price.py")),
        Shell("kaizen submit < ~/plan.md"),
        lambda request: Say(request.outputs[-1]),
    ]
    with MockModel(lambda prompt: actions) as model:
        drive(host, "Use kaizen.", project.root, host_env([host], model, home))
    brief, source, decision = model.requests[-1].outputs
    assert (REQUEST in brief, "def double" in source, "kaizen approve" in decision) == (True, True, True)
    assert (project.state["agent"], project.state["awaiting"]) == ("self", "approvals.plan")
