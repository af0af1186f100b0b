"""Every shipped workflow from start to end: once with honest work, and once with the fault that it exists to catch."""

import os
from dataclasses import dataclass, field

import pytest

from kaizen.driver.loop import drive
from kaizen.engine import verbs
from kaizen.engine.decision import Choice, Decision
from kaizen.engine.opening import start_run
from kaizen.engine.run import Site
from kaizen.resources import shipped
from kaizen.store.config import load_config
from kaizen.store.home import Home
from tests.support.project import (
    BROKEN,
    CHECK,
    CLEAN,
    CLOSED,
    FINDINGS,
    HALVED,
    PLAN,
    PRICE,
    REPORT,
    REQUEST,
    TEST,
    TESTED,
    Project,
    built,
)

TIDIED = "def double(n):\n    return n + n\n"
TRIPLED = "def double(n):\n    return n * 3\n"
PINNED = TEST + "assert price.double(-1) == -2\n"
RULED = TEST + "assert 'import os' not in open('price.py').read()\n"
EXCUSED = TEST + "assert open('price.py').read().count('import os') <= 1\n"
ADR = "docs/adr/0001-halves.md"
# Fails on every other run, by a count that is kept outside the tree.
FLAKY = TEST + "log = open('../tries', 'a+')\nlog.write('.')\nassert log.tell() % 2\n"


def wrote(price=None, test=None, **others):
    files = {path: text for path, text in {"price.py": price, "test_price.py": test, **others}.items() if text}
    changed = "".join(f"- `{path}`: as planned.\n" for path in files)
    return {"write": files, "say": f"## Changed\n{changed}\n{REPORT[REPORT.index('## Gate') :]}"}


def card(*more, actions="logic"):
    files = "".join(f"- `{path}` (change)\n" for path in ("price.py", "test_price.py", *more))
    return f"Outcome: more\nIntent: Do it all.\nActions: {actions}\nLast: yes\n\n## Files\n{files}"


USUAL = {
    **dict.fromkeys(["spec", "migration-plan"], PLAN),
    **dict.fromkeys(["card", "upgrade-scout"], card()),
    **dict.fromkeys(["security-review", "adr-challenge"], CLEAN),
    **dict.fromkeys(["reproduce", "red-test", "request-test"], wrote(test=TESTED)),
    "apply": wrote(HALVED, TESTED),
    "characterize": wrote(test=PINNED),
    "rule-test": wrote(test=RULED),
    "allowlist": wrote(test=EXCUSED),
    "adr-draft": wrote(**{ADR: "# Keep the half\n"}),
}


@dataclass
class Case:
    workflow: str
    calls: str  # the agent's steps, in order
    stops: str = "plan"  # the person's decisions, in order; each gets a yes, except the last of a fault
    said: str = ""  # in the last decision or the report
    script: dict = field(default_factory=dict)
    files: dict = field(default_factory=dict)
    tools: dict = field(default_factory=dict)  # stand-ins for outside programs, as shell scripts
    mode: str = "approve"


UNIT = "plan card apply review"
RULE = {"price.py": "import os\n" + PRICE}
LOCKED = {"uv.lock": "1\n"}

PASSES = [
    Case("default", "plan build review"),
    Case("quick", "build", "final"),
    Case("bugfix", "plan reproduce build review", said="Seen to fail first", script={"build": wrote(HALVED)}),
    Case("feature", UNIT, said="G-01 PASS"),
    Case("tdd", "plan card red-test apply review", said="Seen to fail first", script={"apply": wrote(HALVED)}),
    Case("spec-first-feature", "spec card apply review", mode="auto"),
    Case(
        "api-endpoint",
        "plan card request-test apply security-review",
        said="Unavailable, and so not measured: `bandit",
        script={"apply": wrote(HALVED)},
    ),
    Case("refactor", UNIT, said="Risk 0.6, soft", script={"apply": wrote(TIDIED)}),
    Case("legacy-refactor", "plan characterize card apply review", script={"apply": wrote(TIDIED)}),
    Case(
        "remove-dead-code",
        UNIT,
        said="Risk 0.5, soft",
        script={"card": card(actions="delete"), "apply": wrote(PRICE)},
        files={"price.py": PRICE + "unused = 1\n" * 50},
    ),
    Case("legacy-tests", "plan characterize review", said="The mutation-check step has no command to run"),
    Case(
        "fix-flaky-tests",
        "plan build review",
        said="passed 20 of 20 tries",
        script={"build": wrote(test=FLAKY.replace(" % 2", " > 0"))},
        files={"test_price.py": FLAKY},
    ),
    Case(
        "deps-upgrade",
        "plan upgrade-scout apply review",
        said="Risk 0.4, soft",
        script={"upgrade-scout": card("uv.lock"), "apply": wrote(**LOCKED)},
        files={"uv.lock": "old\n" * 50},
        tools={"uv": "true"},
    ),
    Case("ci-repair", "plan build review", script={"build": wrote(PRICE)}, files={"price.py": TRIPLED}),
    Case("architecture-decision", "plan adr-draft adr-challenge", "final", mode="auto"),
    Case(
        "enforce-architecture-rule",
        "plan rule-test allowlist card apply review",
        "plan gate",
        said="Seen to fail first",
        script={"apply": wrote(PRICE, RULED)},
        files=RULE,
    ),
    Case("update-contract", "migration-plan card apply review", said="Unavailable, and so not measured", mode="auto"),
]

FAILING = "plan failing"
FROZEN, NEVER_RED = "Tests may not change here", "A check has to fail at this step"
CONTRACT = {"openapi.yaml": "paths: {}\n"}

FAULTS = [
    Case("default", "plan build build build", FAILING, "test_price.py", {"build": built(BROKEN)}),
    Case("quick", "build build build", "failing", "test_price.py", {"build": built(BROKEN)}),
    Case("bugfix", "plan" + " reproduce" * 3, FAILING, NEVER_RED, {"reproduce": wrote(test=PINNED)}),
    Case("bugfix", "plan reproduce" + " build" * 3, FAILING, FROZEN, {"build": wrote(BROKEN, PINNED)}),
    Case("feature", "plan" + " card apply apply" * 2, FAILING, "What was tried", {"apply": wrote(BROKEN, TESTED)}),
    Case("tdd", "plan" + " card red-test red-test" * 2, FAILING, NEVER_RED, {"red-test": wrote(test=PINNED)}),
    Case("tdd", "plan" + " card red-test apply apply" * 2, FAILING, FROZEN, {"apply": wrote(BROKEN, PINNED)}),
    Case(
        "spec-first-feature",
        "spec card apply" + " repair" * 2,
        FAILING,
        "grep -q third",
        {"spec": PLAN.replace(CHECK, "grep -q third price.py"), "repair": wrote(HALVED + "\n")},
    ),
    Case(
        "api-endpoint",
        "plan card request-test apply repair repair",
        FAILING,
        "`bandit",
        {"apply": wrote(HALVED + "# shell=True\n"), "repair": wrote(HALVED + "\n# shell=True\n")},
        tools={"bandit": "! grep shell=True price.py"},
    ),
    Case("refactor", "plan" + " card apply apply" * 2, FAILING, FROZEN, {"apply": wrote(TIDIED, PINNED)}),
    Case("refactor", "plan", FAILING, "test_price.py", files={"price.py": TRIPLED}),
    Case(
        "legacy-refactor",
        "plan characterize" + " card apply apply" * 2,
        FAILING,
        "price.double(-1)",
        {"apply": wrote("def double(n):\n    return abs(n) * 2\n")},
    ),
    Case(
        "remove-dead-code", "plan" + " card apply apply" * 2, FAILING, "no attribute 'double'", {"apply": wrote("\n")}
    ),
    Case(
        "legacy-tests",
        "plan" + " characterize" * 3,
        FAILING,
        "Production code may not change",
        {"characterize": wrote(TIDIED, PINNED)},
    ),
    Case("fix-flaky-tests", "plan", FAILING, "passed 20 of 20 tries, so it is not flaky"),
    Case(
        "fix-flaky-tests", "plan" + " build" * 3, FAILING, "tries", {"build": wrote(TIDIED)}, {"test_price.py": FLAKY}
    ),
    Case(
        "deps-upgrade",
        "plan" + " upgrade-scout apply apply" * 2,
        FAILING,
        "uv lock --check",
        {"apply": wrote(TIDIED)},
        LOCKED,
        tools={"uv": "grep -qF 'n * 2' price.py"},
    ),
    Case("ci-repair", "plan" + " build" * 3, FAILING, CHECK, {"build": wrote(TRIPLED + "\n")}, {"price.py": TRIPLED}),
    Case(
        "architecture-decision",
        "plan" + " adr-draft" * 3,
        FAILING,
        "Put `price.py` back",
        {"adr-draft": wrote(HALVED, **{ADR: "# Keep the half\n"})},
    ),
    Case(
        "enforce-architecture-rule",
        "plan" + " rule-test" * 3,
        FAILING,
        NEVER_RED,
        {"rule-test": wrote(test=EXCUSED)},
        RULE,
    ),
    Case(
        "update-contract",
        "migration-plan card apply",
        "plan unit",
        "it touched a contract, `openapi.yaml`",
        {"card": card(*CONTRACT), "apply": wrote(HALVED, **CONTRACT)},
    ),
]


def play(case, base, monkeypatch, approvals):
    """Returns the project, the kinds of decision that were put, and the last thing that the person was shown."""
    project = Project(base, files={"price.py": PRICE, "test_price.py": TEST} | case.files).script(**USUAL | case.script)
    for name, script in case.tools.items():
        (project.desk / name).write_text(f"#!/bin/sh\n{script}\n")
        (project.desk / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{project.desk}{os.pathsep}{os.environ['PATH']}")
    site, stops = Site(Home(project.root), load_config(project.root)[0]), []
    with start_run(site, REQUEST, case.mode, workflow=case.workflow) as run:
        while isinstance(due := drive(run, lambda _: None), Decision):
            stops.append(due.kind)
            if len(stops) > approvals:
                return project, stops, due.text
            verbs.decide(run, Choice("approve", "tester"))
    return project, stops, due.report


def test_no_shipped_workflow_lacks_a_case():
    names = {path.stem for path in shipped("spec/workflows").iterdir()}
    names -= {"shape", "keeper", "retro"}  # these have commands of their own, and tests/cli/test_shaping.py
    assert names == {case.workflow for case in PASSES} == {case.workflow for case in FAULTS}


@pytest.mark.parametrize("case", PASSES, ids=lambda case: case.workflow)
def test_honest_work_passes_with_no_call_or_stop_to_spare(case, tmp_path, monkeypatch):
    project, stops, report = play(case, tmp_path, monkeypatch, approvals=len(case.stops.split()))
    assert (project.steps, stops) == (case.calls.split(), case.stops.split()), report
    assert project.position == ("done", None, 0) and case.said in report


@pytest.mark.parametrize("case", FAULTS, ids=lambda case: case.workflow)
def test_the_runner_catches_the_fault(case, tmp_path, monkeypatch):
    project, stops, shown = play(case, tmp_path, monkeypatch, approvals=len(case.stops.split()) - 1)
    assert (project.steps, stops) == (case.calls.split(), case.stops.split()), shown
    assert project.position[:2] == ("build", "blocked") and case.said in shown


def test_a_fix_round_is_held_to_the_same_rules(project):
    fixes = [wrote(HALVED, TESTED + "\n# eased\n"), wrote(HALVED + "\n", TESTED)]
    project.script(reproduce=wrote(test=TESTED), build=wrote(HALVED), review=FINDINGS, fix=fixes, recheck=CLOSED)
    project.start("--workflow", "bugfix")
    project.kaizen("approve")
    assert project.steps == ["plan", "reproduce", "build", "review", "fix", "fix", "recheck"]
    assert FROZEN in project.brief("fix") and project.findings[1] == "fixed"


def test_quick_is_one_call_and_a_look_at_the_diff_and_a_no_is_one_more(project):
    said = project.script(fix=built(HALVED + "# exact\n")).kaizen("quick", REQUEST, code=3)
    assert "+def halve(n):" in said and project.steps == ["build"]
    assert "+# exact" in project.kaizen("reject", "Say that it is exact", code=3)
    assert "Say that it is exact" in project.brief("fix")
    project.kaizen("approve")
    assert project.steps == ["build", "fix"] and project.position == ("done", None, 1)


def test_a_workflow_that_does_not_exist_starts_no_run(project):
    assert "There are: api-endpoint" in project.start("--workflow", "bugfx", code=1)
    assert not list(project.root.glob(".kaizen/runs/*"))
