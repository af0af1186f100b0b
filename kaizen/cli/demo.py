"""`kaizen demo`: a whole run on a sample project, in which only the agent's answers are scripted."""

import json
import os
import shlex
import shutil
import sys
import tempfile
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kaizen.cli import output
from kaizen.cli.running import opener
from kaizen.cli.session import Session
from kaizen.cli.standing import Standing
from kaizen.cli.stdin import can_ask
from kaizen.driver.caller import refuse_own_agent
from kaizen.engine import verbs
from kaizen.engine.decision import Choice, Decision
from kaizen.engine.run import Site
from kaizen.errors import KaizenError
from kaizen.evidence.git import Git
from kaizen.hosts import table
from kaizen.install import setup
from kaizen.prose import bullets, fenced, paragraphs, section
from kaizen.resources import shipped
from kaizen.store.files import read_text, write_atomic
from kaizen.store.journal import Listener

_SCRIPTED = "scripted"
_THINKING = 0.8  # seconds for each scripted answer, so that a person can follow
_GIT_SETTINGS = ("init.defaultBranch=main", "user.name=kaizen demo", "user.email=demo@example.com", "commit.gpgSign=0")
_CONFIG = """\
agent:
  default: {agent}
  commands:
    {scripted}: {command}
checks:
  commands: [{check}]
state:
  dir: .kaizen
"""
_STORY = (
    "Nothing was built until the plan was approved.",
    "The builder said that the tests passed. kaizen ran them, saw one fail, and sent the work back.",
    "A reviewer that never saw the builder's reasoning found a bug that the tests missed. It was fixed and rechecked.",
)
_TRIES = (
    "kaizen diff      # what was changed",
    "kaizen backlog   # what was left for later",
    "kaizen undo      # take it all back",
)


class _DemoSession(Session):
    """The user's own settings could skip the approval or call a paid agent, so they are not read."""

    def site(self, listener: Listener = Site.listener) -> Site:
        with _home_at(self.root):
            return super().site(listener)


@contextmanager
def _home_at(folder: Path) -> Iterator[None]:
    saved = dict(os.environ)
    os.environ.update(HOME=str(folder), USERPROFILE=str(folder))
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(saved)


def demo(args: Namespace) -> int:
    refuse_own_agent(args.command)
    _check_host(args.agent)
    say = output.aside if args.json else output.say
    folder, request = _new_folder(args.folder), read_text(shipped("demo/request.md")).strip()
    _lay_out(folder, args.agent or _SCRIPTED, _THINKING if can_ask(args) else 0)
    say(_introduction(folder, request, args.agent))
    output.gap()

    session = _DemoSession(args, folder)
    try:
        standing = session.advance(opener(session, request))
        if isinstance(standing.outcome, Decision) and standing.outcome.kind == "plan" and not can_ask(args):
            say(f"\n{standing.text()}\n\nNobody is at a terminal, so the demo approves its own sample: `--recommended`")
            choice = Choice("approve", "kaizen demo", "its own sample, with nobody to ask", recommended=True)
            standing = session.advance(standing.id, lambda run: verbs.decide(run, choice))
    except KeyboardInterrupt:
        output.aside(f"The sample is in `{folder}`.")
        raise
    data = standing.data | {"folder": str(folder), "scripted": not args.agent}
    output.result(args.json, data, "\n" + paragraphs(standing.text(), _farewell(folder, standing, args.agent)))
    return standing.code


def _check_host(agent: str | None) -> None:
    if agent and agent not in table.HOSTS:
        raise KaizenError(f"The demo takes --agent {' or '.join(table.HOSTS)}. Without it, no agent is needed.")
    if agent and not table.locate(agent):
        raise KaizenError(f"{agent} is not on PATH. Leave --agent out, or install it: {table.HOSTS[agent].install}")


def _new_folder(name: str | None) -> Path:
    if not name:
        return Path(tempfile.mkdtemp(prefix="kaizen-demo-"))
    folder = Path(name).absolute()
    if os.path.lexists(folder) and (not folder.is_dir() or any(folder.iterdir())):
        raise KaizenError(f"{name} is already in use, and the demo overwrites nothing. Name a new folder, or none.")
    return folder


def _lay_out(folder: Path, agent: str, thinking: float) -> None:
    for source in shipped("demo/project").iterdir():
        if source.is_file():  # an installer may have added __pycache__
            write_atomic(folder / source.name, source.read_bytes())
    python = "python3" if shutil.which("python3") else shlex.quote(sys.executable)
    command = [sys.executable, "-I", "-X", "utf8", str(shipped("demo/agent.py")), str(thinking)]
    config = _CONFIG.format(
        agent=agent,
        scripted=_SCRIPTED,
        command=json.dumps(command, ensure_ascii=False),
        check=json.dumps(f"{python} -m unittest", ensure_ascii=False),
    )
    write_atomic(folder / setup.CONFIG, config)
    setup.init(folder, minimal=True)
    git = Git(folder, flags=[word for setting in _GIT_SETTINGS for word in ("-c", setting)])
    git.run("init", "--quiet")
    git.run("add", "--force", ".")
    git.run("commit", "--quiet", "--message", "Add up a bill")


def _introduction(folder: Path, request: str, agent: str | None) -> str:
    if agent:
        what = f"{agent} does the work, on your account, in a small sample project: `{folder}`"
    else:
        what = f"Only the agent's answers are scripted. The engine, git and the tests are real, in `{folder}`"
    return paragraphs("# kaizen demo", what, f'$ `kaizen "{request}"`')


def _farewell(folder: Path, standing: Standing, agent: str | None) -> str:
    lines = [f"cd {shlex.quote(str(folder))}"]
    if not shutil.which("kaizen"):  # it was started from a checkout's own environment
        lines.append(f"alias kaizen={shlex.quote(shlex.join([sys.executable, '-m', 'kaizen']))}")
    if standing.data["status"] != "done":
        return paragraphs(section("To go to the sample", fenced("\n".join(lines), "sh")), standing.commands())
    return paragraphs(
        section("What you just saw", "" if agent else bullets(_STORY)),
        section("Try next", fenced("\n".join([*lines, *_TRIES]), "sh")),
        "" if agent else f"With a real agent: `kaizen demo --agent NAME` ({', '.join(table.HOSTS)})",
        'In your own project: `kaizen "what you want done"`',
    )
