"""The bench itself: both tools installed as users install them, one instant agent, and timing side by side."""

import itertools
import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from tests.support import project as sample
from tests.support.folders import lay_out

ROOT = Path(__file__).resolve().parents[2]
SPEC_KIT = "specify-cli==1.2.3"
REPEATS = 15

# One shell script stands in for the model of both tools. Spec Kit finds it as `claude`.
AGENT = """\
#!/bin/sh
desk=${0%/*}
case "$KAIZEN_STEP" in
  "") case "$*" in *REVIEW*) echo APPROVED ;; *implement*) cp "$desk/price.py" "$desk/test_price.py" . ;; esac ;;
  build) cat >"$desk/build.brief"; cp "$desk/price.py" "$desk/test_price.py" .; cat "$desk/build.md" ;;
  *) cat >"$desk/$KAIZEN_STEP.brief"; cat "$desk/$KAIZEN_STEP.md" ;;
esac
"""

# The nearest that Spec Kit has to a kaizen run. It takes no snapshot and no baseline.
FLOW = {
    "schema_version": "1.0",
    "workflow": {"id": "bench", "name": "Like a kaizen run", "version": "1.0.0"},
    "inputs": {"verdict": {"type": "string", "default": ""}},
    "steps": [
        {"id": "plan", "command": "speckit.plan", "integration": "claude", "input": {"args": sample.REQUEST}},
        {"id": "gate", "type": "gate", "message": "Go?", "options": ["approve", "reject"], "verdict_input": "verdict"},
        {"id": "build", "command": "speckit.implement", "integration": "claude", "input": {"args": sample.REQUEST}},
        {"id": "check", "type": "shell", "run": sample.CHECK},
        {"id": "review", "type": "prompt", "integration": "claude", "capture": True, "prompt": "REVIEW the change"},
    ],
}


class Row(NamedTuple):
    measure: str
    ours: str
    beside: str = ""
    target: str = ""
    reached: bool | None = None  # None: there is no target


def install(name, *packages):
    folder = ROOT / ".tools" / name
    if not folder.exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        # The launchers that an old pip writes import `re`, which is half of a hook's time.
        subprocess.run([folder / "bin/python", "-m", "pip", "install", "-qU", "pip"], check=True, capture_output=True)
    subprocess.run([folder / "bin/python", "-m", "pip", "install", "-q", *packages], check=True, capture_output=True)
    return folder / "bin"


class Bench:
    def __init__(self, base):
        self.base, self._numbers = base, itertools.count()
        ours, theirs = install("bench", f"{ROOT}[board,mcp]"), install("speckit", SPEC_KIT)
        self.desk = lay_out(
            base / "desk",
            {"claude": AGENT, "plan.md": sample.PLAN, "build.md": sample.REPORT, "review.md": sample.CLEAN}
            | {"price.py": sample.HALVED, "test_price.py": sample.TESTED, "flow.yml": json.dumps(FLOW)},
        )
        (self.desk / "claude").chmod(0o755)
        (tools := base / "bin").mkdir()  # and nothing else, so that no real agent can be found
        for name in (
            "git",
            "sh",
            "bash",
            "cat",
            "cp",
            "head",
            "tr",
            "sleep",
            "grep",
            "dirname",
            "mv",
            "rm",
            "touch",
            "mkdir",
            "wc",
        ):
            (tools / name).symlink_to(shutil.which(name))
        home = lay_out(base / "home", {".gitconfig": "[user]\nname = Bench\nemail = bench@example.com\n"})
        path = os.pathsep.join(map(str, (ours, theirs, self.desk, tools)))
        self.env = {"HOME": str(home), "PATH": path, "LANG": "C.UTF-8"}

    def run(self, folder, *command, ok=(0,), stdin=""):
        done = subprocess.run(command, cwd=folder, env=self.env, input=stdin, capture_output=True, text=True)
        assert done.returncode in ok, f"{command} exited {done.returncode}\n{done.stdout}{done.stderr}"
        return done.stdout

    def repository(self, files=None):
        folder = self.base / f"project-{next(self._numbers)}"
        lay_out(folder, {"price.py": sample.PRICE, "test_price.py": sample.TEST} | (files or {}))
        for command in ("init -q -b main", "add -A", "-c gc.auto=0 commit -qm Start"):
            self.run(folder, "git", *command.split())
        return folder

    def copy(self, folder):
        return shutil.copytree(folder, self.base / f"project-{next(self._numbers)}", symlinks=True)

    def ours(self, files=None, **settings):
        config = {"agent": {"default": "instant", "commands": {"instant": ["claude"]}}}
        config |= {"checks": {"commands": [sample.CHECK]}} | settings
        folder = lay_out(self.repository(files), {".kaizen/config.yml": json.dumps(config)})
        self.run(folder, "kaizen", "init")
        return folder

    def theirs(self):
        folder = self.repository()
        self.their_init(folder)
        return folder

    def their_init(self, folder):
        self.run(folder, "specify", "init", "--here", "--force", "--integration", "claude", "--script", "sh")

    def our_run(self, folder):
        self.run(folder, "kaizen", "start", sample.REQUEST, ok=(3,))
        assert "# Done" in self.run(folder, "kaizen", "approve")

    def their_run(self, folder):
        self.run(folder, "specify", "workflow", "run", self.desk / "flow.yml")
        [run] = (folder / ".specify/workflows/runs").iterdir()
        assert "completed" in self.run(folder, "specify", "workflow", "resume", run.name, "-i", "verdict=approve")

    def bare_python(self):
        self.run(self.base, "python3", "-c", "pass")


def side_by_side(*contenders, repeats=REPEATS):
    """Median milliseconds, taken in turn after one round to warm up. A contender is a call, or (prepare, call)."""
    times = [[] for _ in contenders]
    for _ in range(repeats + 1):
        for contender, taken in zip(contenders, times, strict=True):
            prepare, call = contender if isinstance(contender, tuple) else (None, contender)
            arguments = [prepare()] if prepare else []
            started = time.perf_counter()
            call(*arguments)
            taken.append((time.perf_counter() - started) * 1000)
    return [statistics.median(taken[1:]) for taken in times]


def faster(measure, ours, theirs, factor):
    target = f"{factor}x faster" if factor > 1 else "no slower"
    return Row(
        measure, f"{ours:.0f} ms ({theirs / ours:.1f}x)", f"Spec Kit {theirs:.0f} ms", target, theirs >= ours * factor
    )


def within(measure, ours, name, floor, factor):
    return Row(
        measure,
        f"{ours:.0f} ms ({ours / floor:.2f}x)",
        f"{name} {floor:.0f} ms",
        f"within {factor}x",
        ours <= floor * factor,
    )


def multiply(runs, count):
    """Copies of the only run in the folder `runs`, by hard links, until there are `count`."""
    [run] = runs.iterdir()
    for number in range(1, count):
        shutil.copytree(
            run, runs / f"{run.name}-{number}", ignore=shutil.ignore_patterns("logs"), copy_function=os.link
        )
