"""Seeded trials that kill a runner, or race two. Each returns "" when all is well, else what went wrong.

`base` is an empty folder. `kaizen` must be on PATH, and git must know a user.
"""

import functools
import json
import os
import random
import re
import signal
import subprocess
import time
from contextlib import suppress

import psutil

from tests.support import project as sample
from tests.support.folders import lay_out

PATIENCE = 120  # seconds
SIGNALS = (signal.SIGKILL, signal.SIGKILL, signal.SIGTERM, signal.SIGHUP, signal.SIGINT)
CHECK = "sh ../project.agent/check"

# A repair and a fix round: each step, its answer, and what it leaves in price.py.
TURNS = (
    ("plan", sample.PLAN.replace(sample.CHECK, CHECK), ""),
    ("build", sample.REPORT, sample.BROKEN),
    ("build", sample.REPORT, sample.FLOORED),
    ("review", sample.FINDINGS, ""),
    ("fix", sample.REPORT, sample.HALVED),
    ("recheck", sample.CLOSED, ""),
)
CHECKS = 5  # before, after the build and once more, after the repair, after the fix

# The turn follows from the answers that the run has recorded, so a call that is repeated does the same again.
AGENT = """\
desk=$(dirname "$0")
turn=$(grep -c '"event": "called"' ".kaizen/runs/$KAIZEN_RUN_ID/events.jsonl")
cat > "$desk/brief.$$"
echo "$$ agent $turn $KAIZEN_STEP $KAIZEN_RUN_ID" >> "$desk/log"
[ -f "$desk/$turn.price" ] && cp "$desk/$turn.price" price.py
. "$desk/linger"
[ -f "$desk/$turn.price" ] && cp "$desk/tested" test_price.py
echo "$$ end" >> "$desk/log"
cat "$desk/$turn.answer"
"""
CHECKER = """\
desk=$(dirname "$0")
echo "$$ check" >> "$desk/log"
. "$desk/linger"
! grep -qx '    return n' price.py
"""
# Where the file `hang` holds this process's number, it stays with a child, and takes its time to obey SIGTERM.
LINGER = """\
if [ "$(grep -c ' agent\\| check' "$desk/log")" = "$(cat "$desk/hang")" ]; then
    exec > /dev/null 2>&1
    trap 'sleep 0.6; echo "$$ dying" >> "$desk/log"; exit 1' TERM
    sleep 600 &
    echo "$$ hanging" >> "$desk/log"
    wait
fi
"""


class Stage(sample.Project):
    def __init__(self, base):
        super().__init__(base)
        files = {"agent": AGENT, "check": CHECKER, "linger": LINGER, "tested": sample.TESTED, "hang": "", "log": ""}
        for turn, (_, answer, price) in enumerate(TURNS):
            files |= {f"{turn}.answer": answer} | ({f"{turn}.price": price} if price else {})
        lay_out(self.desk, files)
        self.configure({"agent.commands": {"mine": ["sh", "../project.agent/agent"]}, "checks.commands": [CHECK]})

    def launch(self, *args):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.Popen(["kaizen", *args], cwd=self.root, text=True, preexec_fn=_as_in_a_terminal, **pipes)

    @property
    def log(self):
        return [line.split() for line in (self.desk / "log").read_text().splitlines()]

    @property
    def run(self):
        """A kill before the first save leaves an empty folder, which is no run."""
        found = [path for path in self.root.glob(".kaizen/runs/*") if any(path.glob("*.json"))]
        assert len(found) < 2, found
        return found[0] if found else None

    def survivors(self):
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.cwd() == str(self.root.resolve()) and process.pid != os.getpid():
                    found.append(process)
        return found

    def ending(self):
        """All that must not depend on a crash."""
        names = sorted(
            str(path.relative_to(self.run)) for path in self.run.rglob("[0-9]*.md") if "logs" not in path.parts
        )
        texts = {name: self.artifact(name).replace(self.run.name, "ID") for name in names}
        return {name: re.sub(r"\d{4}-\d\d-\d\d\S*", "DATE", text) for name, text in texts.items()} | {
            "tree": [self.read("price.py"), self.read("test_price.py"), self.git("status", "--short", ":!.kaizen")],
            "position": self.position,
            "findings": self.findings,
            "notes": [note for note in self.state["engine"].get("notes", []) if "branch" not in note],
            "calls": [event["step"] for event in self.events("called")],
            "moves": [(event["step"], event["to"]) for event in self.events("moved")],
        }


def _as_in_a_terminal():
    """A background job, or `nohup`, would hand these signals down as ignored."""
    os.setsid()
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)


def soon(condition, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not (met := condition()) and time.monotonic() < deadline:
        time.sleep(0.002)
    return met


def _trial(function):
    @functools.wraps(function)
    def trial(base, seed):
        stage, story = Stage(base), []
        try:
            function(stage, random.Random(seed), story)
        except (AssertionError, ValueError, subprocess.TimeoutExpired) as error:
            return f"seed {seed} ({'; '.join(story)}): {error}"
        return ""

    return trial


_undisturbed = {}


def _expected(stage):
    if not _undisturbed:
        calm = Stage(stage.root.parent / "calm")
        calm.approved()
        assert calm.ending()["calls"] == [step for step, _, _ in TURNS]
        _undisturbed.update(calm.ending())
    return _undisturbed


def assert_same_end(stage):
    expected, ending = _expected(stage), stage.ending()
    for key in expected | ending:
        assert ending.get(key) == expected.get(key), f"{key} is {ending.get(key)!r}, not {expected.get(key)!r}"


@_trial
def kill_trial(stage, chance, story):
    """Kills `start` or `approve`, and now and then the `run` that follows too."""
    if chance.random() < 0.2:
        commands = [(["start", sample.REQUEST], 6, 1)]
    else:
        stage.start()
        commands = [(["approve"], 45, len(TURNS) + CHECKS - 1)]
    commands += [(["run"], 10, 2)] * (chance.random() < 0.3)
    cuts = []
    for command, events, children in commands:
        _kill(stage, command, chance, story, events, children)
        cuts.append(_Cut(stage))
    finish(stage)
    assert soon(lambda: not stage.survivors(), 5), f"still running: {[each.cmdline() for each in stage.survivors()]}"
    assert_same_end(stage)
    _in_order(stage.log, len(cuts))
    for cut in cuts:
        cut.honoured(stage)


def _kill(stage, command, chance, story, events, children):
    """The runner's own events are the clock, so the instants spread over its work however slow the machine is."""
    number, aim = chance.choice(SIGNALS), chance.choice(["any", "any", "any", "git", "child"])
    earlier, said = stage.log, ""
    if aim == "child":
        started = sum(line[1] in ("agent", "check") for line in earlier)
        (stage.desk / "hang").write_text(str(started + chance.randint(1, children)))
    with stage.launch(*command, "--verbose") as runner:
        if aim == "child":
            soon(lambda: runner.poll() is not None or any("hanging" in line for line in stage.log[len(earlier) :]))
        else:
            for _ in range(chance.randint(1, events)):
                said += runner.stdout.readline()
            if aim == "git":
                soon(lambda: runner.poll() is not None or _runs_git(runner.pid))
            else:
                time.sleep(chance.choice([0.002, 0.01, 0.03]) * chance.random())
        with suppress(ProcessLookupError):
            os.killpg(runner.pid, number) if number == signal.SIGINT else runner.send_signal(number)
        said += _last_words(runner)
    (stage.desk / "hang").write_text("")
    story.append(f"{number.name} to {command[0]} at {aim}: exit {runner.returncode}")
    assert "Traceback" not in said, said[max(said.find("Traceback") - 200, 0) :][:1500]
    assert runner.returncode in (0, 3, 130, -number) or "No run is under way" in said, said[-1500:]


def _last_words(runner):
    try:
        runner.wait(PATIENCE)
        with runner.stdout:
            return runner.stdout.read()
    finally:
        runner.kill()


def _runs_git(pid):
    with suppress(psutil.Error):
        return any(child.name() == "git" for child in psutil.Process(pid).children())
    return False


class _Cut:
    """How things stood just after a kill."""

    def __init__(self, stage):
        self.lines = len(stage.log)
        self.answered = (
            len(stage.state["engine"].get("calls", [])) if stage.run and any(stage.run.glob("state.json")) else 0
        )
        self.price = stage.read("price.py")

    def honoured(self, stage):
        later = [line for line in stage.log[self.lines :] if line[1] == "agent"]
        assert all(int(line[2]) >= self.answered for line in later), f"a finished step was repeated: {later}"
        if later and TURNS[int(later[0][2])][2] == self.price:
            brief = (stage.desk / f"brief.{later[0][0]}").read_text()
            assert re.search(r"cut short.*\n+- `price.py`", brief), "the half-done build was not named"


def finish(stage):
    if not stage.run:
        stage.start()
    if not (stage.run / "state.json").exists() or stage.position[:2] != ("done", None):
        with stage.launch("run") as runner:
            said = _last_words(runner)
        assert runner.returncode in (0, 3), f"exit {runner.returncode}: {said[-1500:]}"
    if stage.position[1] == "approvals.plan":
        stage.kaizen("approve")


def _in_order(log, kills):
    """One child at a time, and at most one started again for each kill (a check and its rerun count as one)."""
    current = None
    for pid, what, *_ in log:
        current = pid if what in ("agent", "check") else current
        assert pid == current, f"process {pid} was still at work beside {current}"
    agents, checks = (sum(line[1] == what for line in log) for what in ("agent", "check"))
    assert agents <= len(TURNS) + kills, f"{agents} agent calls"
    assert checks <= CHECKS + 2 * kills, f"{checks} runs of the check"


@_trial
def race_trial(stage, chance, story):
    """Two runners start together, on one run or on two runs of one tree. The first to build stays at it."""
    two_runs, verb = chance.random() < 0.5, chance.choice(["approve", "run"])
    story.append(f"{verb} twice, on {'two runs' if two_runs else 'one run'}")
    ids = [stage.start("--json")["run"] for _ in range(1 + two_runs)]
    for run_id in ids * (verb == "run"):
        stage.kaizen("approve", "--no-run", "--run", run_id)
    (stage.desk / "hang").write_text(str(len(ids) + 2))  # after the plans and one baseline
    runners = [stage.launch(verb, "--run", ids[0])]
    time.sleep(chance.choice([0, 0, 0.002, 0.02]))
    runners.append(stage.launch(verb, "--run", ids[-1]))
    try:
        assert soon(lambda: any(runner.poll() is not None for runner in runners)), "neither gave way"
        winner, loser = sorted(runners, key=lambda runner: runner.returncode is not None)
        assert soon(lambda: ["hanging"] in [line[1:] for line in stage.log] or winner.poll() is not None)
        builders = [line for line in stage.log if line[1] == "agent" and line[3] == "build"]
        assert len(builders) == 1 and winner.poll() is None, f"{len(builders)} built"
        said = loser.stdout.read()
        told = f"Run {builders[0][4]} is writing" if two_runs else f"held by process {winner.pid}"
        assert loser.returncode == 1 and told in " ".join(said.split()), f"exit {loser.returncode}: {said}"
    finally:
        for runner in runners:
            runner.terminate()
            _last_words(runner)
    for run_id in ids:
        json.loads(stage.read(f".kaizen/runs/{run_id}/state.json"))
