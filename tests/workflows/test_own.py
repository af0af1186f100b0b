"""A user's own workflow, with steps of their own, by each way in and through a kill at each step."""

import signal
import subprocess
from subprocess import DEVNULL

import pytest

from tests.support.project import CHECK, CLEAN, HALVED, PLAN, REQUEST, TESTED

FILES = {
    ".kaizen/workflows/house.yml": """\
description: The way we do it here.
rules: [Prices are never floats in the log.]
steps:
  - plan
  - unit: [apply, verify]
  - log-it
  - logged
  - proofread: {unclear: log-it, max: 1}
  - verify
  - review
""",
    ".kaizen/steps/log-it.md": "---\naccess: write\ngate: true\n---\nAdd a line to the change log.\n",
    ".kaizen/steps/logged.md": "---\ncommands: sh ../project.agent/logged\n---\n",
    ".kaizen/steps/proofread.md": "---\nstage: review\noutcomes: [clear, unclear]\n---\nRead it as a customer.\n",
    "../project.agent/logged": "! grep -qs TODO CHANGES.md\n",
}
WORK = {"price.py": HALVED, "test_price.py": TESTED}
TURNS = {
    "plan": {"say": PLAN.replace("- `price.py` (change)", "- `price.py` (change)\n- `CHANGES.md` (new)")},
    "card": {"say": "Intent: Halve.\nActions: logic\nLast: yes\n\n## Files\n- `price.py`\n- `test_price.py`\n"},
    "apply": {"write": WORK, "say": "## Changed\n- `price.py`: halves.\n- `test_price.py`: tests it.\n"},
    "log-it": {"write": {"CHANGES.md": "Prices can be halved.\n"}, "say": "## Changed\n- `CHANGES.md`: says so.\n"},
    "proofread": {"say": "Outcome: clear"},
    "review": {"say": CLEAN},
}


@pytest.fixture
def house(project):
    project.write(FILES)
    return project.script(**TURNS)


def test_it_runs_in_the_terminal(house):
    drafts = [TURNS["log-it"] | {"write": {"CHANGES.md": text}} for text in ("TODO\n", "Halves.\n", "Half a price.\n")]
    house.script(**{"log-it": drafts, "proofread": ["Outcome: unclear\nBy half?", "Outcome: clear"]})
    assert "sh ../project.agent/logged" in house.start("--workflow", "house")
    house.write({".kaizen/workflows/house.yml": "steps: ["})  # the run has its own copy
    assert "says so" in house.kaizen("approve", code=3)
    house.kaizen("approve", code=3)
    assert "By half?" in house.brief("log-it") and "never floats" in house.brief("log-it")
    house.kaizen("approve")
    assert house.steps == ["plan", "card", "apply", "log-it", "log-it", "proofread", "log-it", "proofread", "review"]
    assert "Read it as a customer." in house.brief("proofread") and house.position == ("done", None, 0)


def test_it_runs_through_next_and_submit(house):
    house.kaizen("start", REQUEST, "--workflow", "house", "--agent", "self")
    for step, turn in TURNS.items():
        assert f"for the {step} step" in house.kaizen("next")
        house.write(turn.get("write", {}))
        house.kaizen("submit", stdin=turn["say"])
        if step in ("plan", "log-it"):
            house.kaizen("approve")
    assert house.position == ("done", None, 0) and not house.calls
    assert house.artifact("steps/proofread.md") == "Outcome: clear\n"


def test_a_mistake_in_it_is_refused_with_file_and_line_before_any_run_exists(house):
    house.write({".kaizen/workflows/house.yml": FILES[".kaizen/workflows/house.yml"].replace("- logged", "- loged")})
    assert ".kaizen/workflows/house.yml:7: 'loged' is no step" in house.start("--workflow", "house", code=1)
    assert not list(house.root.glob(".kaizen/runs/*"))


# Every agent and check runs this. The first time at each step, it kills the runner that this test started.
KILL = """\
import glob, json, os, signal

with open(glob.glob(".kaizen/runs/*/state.json")[0]) as state:
    step = json.load(state)["engine"]["step"]
if not os.path.exists(mark := f"../project.agent/killed-at-{step}"):
    open(mark, "w").close()
    with open("../project.agent/runner") as runner:
        os.kill(int(runner.read()), signal.SIGKILL)
"""


@pytest.mark.slow
def test_it_survives_a_kill_at_each_step(house):
    kill = "python3 -S ../project.agent/kill.py"
    house.write({"../project.agent/kill.py": KILL, "../project.agent/logged": kill})
    house.configure({"checks.commands": [f"{kill}; {CHECK}"]})
    turns = {step: turn | {"shell": kill} for step, turn in TURNS.items()}
    turns["plan"]["say"] = turns["plan"]["say"].replace(CHECK, f"{kill}; {CHECK}")
    house.script(**turns)
    command, codes = ["start", REQUEST, "--workflow", "house"], []
    while 0 not in codes and len(codes) < 20:
        runner = ["sh", "-c", 'echo $$ > ../project.agent/runner; exec kaizen "$@"', "sh", *command]
        codes.append(subprocess.run(runner, cwd=house.root, stdin=DEVNULL, stdout=DEVNULL, timeout=120).returncode)
        command = ["approve" if codes[-1] == 3 else "run"]
    killed = {path.name.removeprefix("killed-at-") for path in house.desk.glob("killed-at-*")}
    assert killed == {*TURNS, "baseline", "unit-verify", "logged", "verify"}
    assert sorted(codes) == [-signal.SIGKILL] * len(killed) + [0, 3, 3]
    assert house.steps == [step for step in TURNS for _ in range(2)] and house.position == ("done", None, 0)
    assert [event["step"] for event in house.events("called")] == list(TURNS)
