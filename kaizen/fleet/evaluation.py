"""One task, tried three ways: by the bare agent, with kaizen, and with kaizen and lessons."""

import json
import os
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple

from kaizen.driver import agents
from kaizen.driver.loop import drive
from kaizen.engine.decision import Decision
from kaizen.engine.opening import start_run
from kaizen.engine.run import Site
from kaizen.engine.state import Call, Pause
from kaizen.errors import KaizenError
from kaizen.evidence.credentials import redact
from kaizen.evidence.git import Git
from kaizen.fleet.evaluation_tasks import Task
from kaizen.hosts import call as hosts
from kaizen.install import setup
from kaizen.install.detect import find_checks
from kaizen.project import triggers
from kaizen.project.stats import total
from kaizen.store.config import load_config
from kaizen.store.files import write_atomic
from kaizen.store.home import Home

ARMS = BARE, KAIZEN, TAUGHT = "bare", "kaizen", "kaizen+lessons"
_GIT_SETTINGS = ("user.name=kaizen eval", "user.email=eval@example.com", "commit.gpgSign=0")


class Try(NamedTuple):
    task: str
    arm: str
    passed: bool
    tokens: float | None
    seconds: float
    note: str  # why the work ended early, if it did


class Score(NamedTuple):
    arm: str
    passes: int
    tries: int
    tokens: float | None  # medians; unknown if it is unknown for any try
    seconds: float


class Unable(KaizenError):
    """A usage limit or a failed login says nothing of the work, and would fail every later try too."""


class Evaluation:
    """One agent and one model, the project's builder unless another is named, do every step of every arm."""

    def __init__(self, site: Site, agent: str | None, pick: agents.Picker) -> None:
        self._site, rule, models = site, site.config.agent, site.config.model
        self.agent = agents.known(site, agent or rule.build or agents.default_agent(site, pick))
        if self.agent == agents.SELF:
            raise KaizenError(f"`eval` starts an agent itself: name one with --agent. {agents.HOW_TO_GET_ONE}")
        own_default = models.default if rule.default in ("", self.agent) else ""
        self.model = (models.build if (rule.build or rule.default) in ("", self.agent) else "") or own_default
        self._commands = {name: [self._anchored(word) for word in words] for name, words in rule.commands.items()}

    def _anchored(self, word: str) -> str:
        """A file that an agent's command names is in this project, and not in the scratch copy."""
        path = os.path.join(self._site.home.root, word)
        return path if os.path.isfile(path) else word

    def attempt(self, task: Task, arm: str, logs: Path) -> Try:
        logs.mkdir()
        with task.scratch() as tree:
            if arm != BARE:
                self._furnish(task, arm, tree)
            _commit(tree)
            started = time.monotonic()
            with _lessons(arm == TAUGHT):
                tokens, note = (self._bare if arm == BARE else self._run)(task, tree, logs)
            seconds = round(time.monotonic() - started, 2)
            result = task.judge(tree, logs / "hidden.log", self._site.config.checks.timeout_minutes * 60)
        return Try(task.name, arm, result.status == "pass", tokens, seconds, note)

    def _furnish(self, task: Task, arm: str, tree: Path) -> None:
        config, stages = self._site.config, ("default", "plan", "build", "review")
        settings = config.model_dump(include={"agent", "auto_fix", "budget", "checks", "review"})
        settings["agent"] |= dict.fromkeys(stages, self.agent) | {"commands": self._commands}
        settings["checks"]["commands"] = task.checks or find_checks(tree)
        settings |= {"model": dict.fromkeys(stages, self.model), "state": {"dir": ".kaizen"}}
        settings["approvals"] = {"each_file": False}
        write_atomic(tree / setup.CONFIG, json.dumps(settings, ensure_ascii=False, indent=2))
        setup.init(tree, minimal=True)
        if arm == TAUGHT:
            task.copy("lessons", tree / triggers.FOLDER)

    def _bare(self, task: Task, tree: Path, logs: Path) -> tuple[float | None, str]:
        limits = self._site.config.agent
        order = hosts.Call(
            brief=task.request + "\n",
            run_id=task.name,
            step=BARE,
            access="write",
            model=self.model,
            tree=tree,
            log=logs / "agent.log",
            wall=limits.timeout_minutes * 60,
            idle=limits.idle_minutes * 60,
        )
        reply = hosts.ask(self.agent, order, self._commands, lambda _text: None)
        call = Call(agent=self.agent, input_tokens=reply.input_tokens, output_tokens=reply.output_tokens)
        return call.tokens, _note(reply.failure.kind, redact(reply.failure.words)) if reply.failure else ""

    def _run(self, task: Task, tree: Path, logs: Path) -> tuple[float | None, str]:
        """Nobody decides anything: where the run stops, the work is judged as it stands."""
        with start_run(Site(Home(tree), load_config(tree)[0]), task.request, "auto") as run:
            outcome = drive(run, lambda _agents: None)
        with suppress(OSError):
            shutil.copytree(run.folder.path, logs / "run", symlinks=True)
        tokens = total(call.tokens for call in run.state.calls)
        if isinstance(outcome, Pause):
            return tokens, _note(outcome.kind, outcome.reason)
        return tokens, f"stopped for a person: {outcome.title}" if isinstance(outcome, Decision) else ""


def _note(kind: str, words: str) -> str:
    if kind in ("limit", "login"):
        raise Unable(words)
    return f"{kind}: {words}"


def _commit(tree: Path) -> None:
    git = Git(tree, flags=[word for setting in _GIT_SETTINGS for word in ("-c", setting)])
    for args in (["init"], ["add", "."], ["commit", "--allow-empty", "--message", "Start"]):
        git.run(*args)


@contextmanager
def _lessons(wanted: bool) -> Iterator[None]:
    """In the environment, so that it reaches the user's own lessons and the agent's hooks too."""
    before = os.environ.get(triggers.SWITCH, "")
    os.environ[triggers.SWITCH] = "on" if wanted else "off"
    try:
        yield
    finally:
        os.environ[triggers.SWITCH] = before


def scores(tries: Sequence[Try]) -> list[Score]:
    found = []
    for arm in ARMS:
        if own := [each for each in tries if each.arm == arm]:
            known = [each.tokens for each in own if each.tokens is not None]
            tokens, seconds = median(known) if len(known) == len(own) else None, median(each.seconds for each in own)
            found.append(Score(arm, sum(each.passed for each in own), len(own), tokens, seconds))
    return found
