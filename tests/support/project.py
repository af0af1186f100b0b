"""A small project with a scripted agent, driven through the real command line."""

import json
import subprocess
import sys
from pathlib import Path

import yaml

from tests.support import forked
from tests.support.folders import lay_out
from tests.support.programs import git

REQUEST = "Add a way to halve a price"
CHECK = "python3 -S test_price.py"

PRICE = "def double(n):\n    return n * 2\n"
TEST = "import price\n\nassert price.double(2) == 4\n"
HALVED = PRICE + "\n\ndef halve(n):\n    return n / 2\n"
FLOORED = PRICE + "\n\ndef halve(n):\n    return n // 2\n"  # passes the test, and earns a finding
BROKEN = PRICE + "\n\ndef halve(n):\n    return n\n"
TESTED = TEST + "assert price.halve(4) == 2\n"

PLAN = f"""\
# Halve a price

## Framing
- Track: software
- Wrong means: an odd price loses its half.

## Work list
- Write `halve` in `price.py`
- Test it in `test_price.py`

## Goal
A price can be halved in one call.

## File manifest
- `price.py` (change)
- `test_price.py` (change)

## Verification
- G-01 (block): Does the test script exit 0? — run: `{CHECK}`
- G-02 (lock): Does `halve` look like `double`? — proof: read both

## Risks
- Rounding could go unseen.

## Open questions
None.

## Out of scope suggestions
- Offer thirds too.
"""
ASKING = PLAN.replace("None.", "Q1: What of an odd price?\n- Keep the half (recommended) — exact\n- Round down — whole")
REPORT = """\
## Changed
- `price.py`: has the new function.
- `test_price.py`: has its test.

## Left undone
- No price list uses it yet.

## Gate
G-01 PASS: the script ran and printed nothing
G-02 PASS: both are one return statement
"""
CLEAN = "## Findings\nNone.\n"
HIGH = "price.py:6: high: `halve(5)` gives 2. Use true division."
LOW = "test_price.py:4: low: no odd price is tried. Try one."
FINDINGS = f"## Findings\n1. {HIGH}\n2. {LOW}\n"
CLOSED = "Finding 1 — closed: `halve(5)` gives 2.5.\n\n" + CLEAN


def built(price=HALVED, say=REPORT, **more):
    return {"write": {"price.py": price, "test_price.py": TESTED}, "say": say, **more}


class Project:
    def __init__(self, base, *, repository=True, files=None, name="project"):
        self.root, self.desk = base / name, base / f"{name}.agent"
        self.root.mkdir(parents=True, exist_ok=True)
        self.desk.mkdir()
        self.write({"price.py": PRICE, "test_price.py": TEST} if files is None else files)
        if repository:
            self.git("init", "-q")
            self.git("add", "-A")
            self.git("commit", "-qm", "Start", "--allow-empty")
        self.settings, self.turns = {}, {}
        agent = [sys.executable, "-S", str(Path(__file__).with_name("scripted_agent.py")), str(self.desk)]
        commands = {"mine": agent, "other": [*agent, "other"]}
        self.configure({"agent.default": "mine", "agent.commands": commands, "checks.commands": [CHECK]})
        self.script(plan=PLAN, build=built(), review=CLEAN, fix=built(), recheck=CLOSED)

    def configure(self, settings):
        """Keys are dotted, and None unsets one."""
        self.settings = {key: value for key, value in (self.settings | settings).items() if value is not None}
        self.write({".kaizen/config.yml": yaml.safe_dump(self.settings)})
        return self

    def script(self, **steps):
        """For each step: an answer, a turn, or a list of either."""
        for step, turns in steps.items():
            listed = turns if isinstance(turns, list) else [turns]
            self.turns[step] = [{"say": turn} if isinstance(turn, str) else turn for turn in listed]
        (self.desk / "script.json").write_text(json.dumps(self.turns))
        return self

    def kaizen(self, *args, code=0, stdin="", env=None, cwd=None):
        """Asserts the exit code. Returns stdout and stderr as one text, or the object of `--json`."""
        cwd = cwd or self.root
        if env is None:
            done = forked.run(args, cwd, stdin)
        else:
            done = subprocess.run(
                ["kaizen", *args], cwd=cwd, input=stdin, env=env, capture_output=True, text=True, timeout=120
            )
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == code, f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
        return json.loads(done.stdout) if "--json" in args else done.stdout + done.stderr

    def start(self, *args, code=3):
        return self.kaizen("start", REQUEST, *args, code=code)

    def approved(self, code=0):
        """Starts a run and approves its plan."""
        self.start()
        return self.kaizen("approve", code=code)

    def git(self, *args):
        return git(self.root, *args)

    def write(self, files):
        lay_out(self.root, files)

    def read(self, name):
        return (self.root / name).read_text()

    @property
    def run(self):
        """The folder of the only run."""
        [folder] = (self.root / ".kaizen/runs").glob("[!.]*")
        return folder

    def artifact(self, name):
        return (self.run / name).read_text()

    @property
    def state(self):
        return json.loads(self.artifact("state.json"))

    @property
    def position(self):
        return tuple(self.state[key] for key in ("stage", "awaiting", "iteration"))

    @property
    def findings(self):
        """Each finding's number, and its status."""
        return {each["number"]: each.get("status", "open") for each in self.state["engine"].get("findings", [])}

    def events(self, name):
        return [
            event for event in map(json.loads, self.artifact("events.jsonl").splitlines()) if event["event"] == name
        ]

    @property
    def calls(self):
        log = self.desk / "calls.jsonl"
        return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []

    @property
    def steps(self):
        return [call["step"] for call in self.calls]

    def brief(self, step, turn=-1):
        return [call["brief"] for call in self.calls if call["step"] == step][turn]
