"""The engine knows kinds of step, and nothing of the default workflow."""

import pytest
import yaml

from kaizen.engine.opening import start_run
from kaizen.engine.run import Site
from kaizen.engine.workflow import compiled, dump_workflow, load_workflow
from kaizen.errors import KaizenError
from kaizen.store.config import load_config
from kaizen.store.home import Home
from tests.support.project import BROKEN, FINDINGS, FLOORED, HALVED, REQUEST, TESTED, built

WRITER = "kind: agent, stage: build, access: write, prompt: spec-build.md, answer: report"
RED_FIRST = f"""\
name: red-first
start: look
steps:
  look: {{kind: check, stage: build, baseline: true, expect: any, next: {{pass: provoke}}}}
  provoke: {{{WRITER}, artifact: provoked.md, next: {{done: red}}}}
  red: {{kind: check, stage: build, expect: fail, next: {{pass: cure, fail: {{to: provoke, max: 1}}}}}}
  cure: {{{WRITER}, artifact: cured.md, next: {{done: green}}}}
  green: {{kind: check, stage: build, expect: pass, next: {{pass: nod}}}}
  nod: {{kind: decision, stage: review, asks: final, next: {{approve: done}}}}
"""


def begin(project, workflow):
    source = project.desk / "workflow.yml"
    source.write_text(workflow)
    with start_run(
        Site(Home(project.root), load_config(project.root)[0]), REQUEST, "approve", workflow=load_workflow(source)
    ) as run:
        run.save()
    source.unlink()  # the run has its own copy


def wrote(path, content):
    return {"write": {path: content}, "say": f"## Changed\n- `{path}`: as asked.\n"}


def test_a_workflow_of_another_shape_can_demand_a_failing_test_first(project):
    key = "ghp_" + "k3Jq9ZxW1bT7" * 3
    project.script(provoke=[wrote("idle.txt", key), wrote("test_price.py", TESTED)], cure=wrote("price.py", HALVED))
    begin(project, RED_FIRST)
    project.kaizen("run", code=3)
    assert project.steps == ["provoke", "provoke", "cure"] and project.position == ("review", "approvals.review", 0)
    assert "has to fail" in project.brief("provoke") and "no attribute 'halve'" in project.brief("cure")
    assert "critical: a credential" in project.kaizen("approve")
    assert "after, passed" in project.artifact("cured.md")


def test_an_edge_with_no_way_out_abandons_the_run_at_its_limit(project):
    begin(project.script(provoke=wrote("idle.txt", "x")), RED_FIRST)
    project.kaizen("run")
    assert project.steps == ["provoke", "provoke"] and project.position == ("abandoned", None, 0)


def test_the_default_workflow_runs_the_same_with_every_step_renamed(project):
    workflow = yaml.safe_load(dump_workflow(compiled(project.root)))
    names = {name: f"s{n}" for n, name in enumerate(workflow["steps"])}

    def renamed(edge):
        if isinstance(edge, str):
            return names.get(edge, edge)
        return edge | {key: renamed(edge[key]) for key in ("to", "else") if key in edge}

    workflow["start"] = names[workflow["start"]]
    workflow["starts"] = {mode: names[name] for mode, name in workflow["starts"].items()}
    workflow["steps"] = {
        names[name]: step | {"next": {outcome: renamed(edge) for outcome, edge in step["next"].items()}}
        for name, step in workflow["steps"].items()
    }
    project.script(build=[built(BROKEN), built(FLOORED)], review=FINDINGS).configure({"approvals.review": True})
    project.script(**{names[name]: turns for name, turns in project.turns.items()})
    begin(project, yaml.safe_dump(workflow))
    project.kaizen("run", code=3)
    project.kaizen("approve", code=3)
    project.configure({"checks.commands": ["true"]}).kaizen("run", code=3)
    project.script(**{names["review"]: "## Findings\nNone."}).kaizen("approve", code=3)
    project.kaizen("approve")
    assert project.steps == [names[name] for name in ("plan", "build", "build", "review", "fix", "recheck", "review")]
    assert project.findings == {1: "fixed", 2: "backlog"} and project.position == ("done", None, 1)


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("start: look", "start: lock", r"workflow.yml:2: it starts at 'lock'"),
        ("done: green", "done: gren", r"workflow.yml:7: cure leads to 'gren'"),
        ("expect: fail", "expect: luck", r"workflow.yml:6: steps.red.expect"),
        ("nod", "done", r"workflow.yml:9: 'done' is how a run ends"),
    ],
)
def test_a_faulty_workflow_is_refused_with_its_line(tmp_path, old, new, said):
    (tmp_path / "workflow.yml").write_text(RED_FIRST.replace(old, new))
    with pytest.raises(KaizenError, match=said):
        load_workflow(tmp_path / "workflow.yml")
