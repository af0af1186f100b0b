"""Puts one brief to one agent, in a fresh process."""

import importlib
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from kaizen import process
from kaizen.errors import KaizenError
from kaizen.hosts.table import HOSTS, locate

ANSWER_LIMIT = 256 * 1024  # some 60,000 tokens; reading an answer can take a hundred times its size in memory
TOO_LONG = f"answered with more than {ANSWER_LIMIT // 1024} KB"
STDERR_TAIL = 2000
ACTIVITY_WIDTH = 80

FailureKind = Literal["limit", "login", "timeout", "error"]


@dataclass(frozen=True)
class Call:
    brief: str
    run_id: str
    step: str
    access: Literal["read", "write"]
    model: str  # empty for the agent's own choice
    tree: Path
    log: Path
    wall: float
    idle: float

    @property
    def folder(self) -> Path:
        """The run's folder, which holds that of the logs. A brief may point into it."""
        return self.log.parent.parent

    @property
    def errors(self) -> Path:
        return self.log.with_stem(f"{self.log.stem}.stderr")


@dataclass
class Failure:
    kind: FailureKind
    words: str
    retry_at: float | None = None  # epoch seconds


@dataclass
class Reply:
    text: str = ""
    input_tokens: int | None = None  # cached ones included
    output_tokens: int | None = None
    usd: float | None = None
    edited: list[str] = field(default_factory=list)  # relative to the tree; edits made through a shell are not seen
    failure: Failure | None = None


def ask(agent: str, call: Call, commands: Mapping[str, Sequence[str]], on_activity: Callable[[str], None]) -> Reply:
    """`agent` is a key of `commands` or a host. `on_activity` gets short, printable phrases while it works."""
    if agent in commands:
        return CommandAgent(commands[agent], call, on_activity).ask()
    if agent not in HOSTS:
        names = ", ".join(dict.fromkeys([*HOSTS, *commands]))
        raise KaizenError(f"There is no agent called {agent!r}. Choose from {names}, or add it under agent.commands.")
    host = HOSTS[agent]
    if not (program := locate(agent)):
        return Reply(failure=Failure("error", f"{host.executable} is not on PATH. Install it with: {host.install}"))
    chosen: type[BaseAgent] = importlib.import_module(host.module).Agent
    return chosen([program], call, on_activity).ask()


class BaseAgent(ABC):
    """One start of an agent's program. A subclass reads its output into `reply`."""

    reads_stderr = False  # as lines among those of stdout, and in the same log

    def __init__(self, argv: Sequence[str], call: Call, on_activity: Callable[[str], None]) -> None:
        self.argv = list(argv)
        self.env = {"KAIZEN_RUN_ID": call.run_id, "KAIZEN_STEP": call.step, "KAIZEN_ACCESS": call.access}
        if call.model:
            self.env["KAIZEN_MODEL"] = call.model
        self.litter: list[Path] = []
        self.call = call
        self.on_activity = on_activity
        self.reply = Reply()
        self.settled = False  # the output has told the outcome, so the way the process ends adds nothing

    @abstractmethod
    def read(self, line: bytes) -> None: ...

    def ask(self) -> Reply:
        call = self.call
        ended = process.run(
            self.argv,
            cwd=call.tree,
            log=call.log,
            errors=None if self.reads_stderr else call.errors,
            wall=call.wall,
            idle=call.idle,
            env=self.env,
            stdin=call.brief.encode(errors="replace"),
            on_line=self._on_line,
            litter=self.litter,
        )
        if not self.settled:
            self.reply.failure = self.outcome(ended)
        return self.reply

    def show(self, activity: str) -> None:
        printable = "".join(char if char.isprintable() else " " for char in activity[: 4 * ACTIVITY_WIDTH])
        if phrase := " ".join(printable.split()):
            self.on_activity(phrase[:ACTIVITY_WIDTH])

    def settle(self, failure: Failure | None) -> None:
        self.reply.failure = failure
        self.settled = True

    def _on_line(self, line: bytes) -> bool:
        self.read(line)
        return self.settled

    def stderr(self) -> str:
        return _tail(self.call.errors)

    def outcome(self, ended: process.Exit) -> Failure | None:
        """What went wrong, if anything, where the output has not settled that."""
        if ended.timed_out == "wall":
            return Failure("timeout", f"not finished after {self.call.wall / 60:g} min (agent.timeout_minutes)")
        if ended.timed_out == "idle":
            return Failure("timeout", f"printed nothing for {self.call.idle / 60:g} min (agent.idle_minutes)")
        if not ended.code:
            return None
        how = f"exit code {ended.code}" if ended.code > 0 else f"ended by signal {-ended.code}"
        words = self.stderr()
        return Failure("error", f"{how}: {words}" if words else how)


class CommandAgent(BaseAgent):
    """Any program: all that it prints is its answer."""

    def ask(self) -> Reply:
        self.printed = bytearray()
        reply = super().ask()
        if not self.settled:
            reply.text = self.printed.decode("utf-8-sig", "replace")
        return reply

    def stderr(self) -> str:
        """Many programs give their reason for failing on stdout."""
        return super().stderr() or self.printed[-STDERR_TAIL:].decode(errors="replace").strip()

    def read(self, line: bytes) -> None:
        if self.settled:
            return
        self.printed += line
        if len(self.printed) > ANSWER_LIMIT:
            self.settle(Failure("error", f"{TOO_LONG}. Only the answer belongs on stdout."))
        else:
            self.show(line.decode(errors="replace"))


def _tail(path: Path) -> str:
    try:
        with path.open("rb") as file:
            file.seek(max(os.path.getsize(path) - STDERR_TAIL, 0))
            return file.read().decode(errors="replace").strip()
    except FileNotFoundError:  # an agent can delete it, with `git clean` for one
        return ""
