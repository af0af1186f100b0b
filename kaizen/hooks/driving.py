"""An agent's own calls of kaizen. They tell which run its conversation drives, and a decision needs the person."""

from __future__ import annotations

import os

from kaizen.errors import KaizenError
from kaizen.hooks import shell
from kaizen.hooks.conversation import SPOKE, STARTING, Conversation
from kaizen.hooks.event import Event
from kaizen.hooks.project import Project
from kaizen.hooks.verdict import Verdict

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kaizen.store.summary import Summary

    Call = tuple[str, str]  # the verb, and the value of --run

STARTS = ("start", "quick", "plan", "auto", "review", "shape", "keeper", "retro")
MOVES = ("next", "submit", "run", "ask")
DECIDES = ("approve", "reject", "fix", "abort")

_ADVICE = "Show the person what is awaited (`kaizen next` prints it), ask them, and wait for their answer."


def calls(event: Event) -> list[Call]:
    """Through the shell, or through kaizen's MCP server, whose tools each host names in its own way."""
    if tool := event.tool.partition("kaizen")[2].strip("_-"):
        if tool == "decide":  # with no action, the server itself asks the person
            tool = "approve" if event.args.get("action") else "next"
        return [(tool, str(event.args.get("run") or ""))]
    if not shell.mentions(event.command.replace(".kaizen", ""), "kaizen"):
        return []
    return [_call(args) for program, *args in shell.commands(event.command) if program == "kaizen"]


def _call(args: list[str]) -> Call:
    flags, words = shell.options(args, "--run --agent", anywhere=True)
    if not words or "-h" in args or "--help" in args:
        return "", ""
    is_request = words[0] == "-" or len(words[0].split()) > 1 or words[:2] == ["task", "start"]
    verb = "start" if is_request else words[0]
    return verb, dict(flags).get("--run", "")


def before(event: Event, project: Project, conversation: Conversation) -> list[Verdict]:
    if not project.runs:
        return []
    verdicts = []
    moved = False
    for verb, wanted in calls(event):
        run = _meant(project, verb, wanted) if verb in MOVES or verb in DECIDES else None
        if verb in DECIDES and (moved or (run and run.awaiting and conversation.time(SPOKE) <= _asked_at(run))):
            reason = f"`kaizen {verb}` is the person's decision, and they have not spoken since the question was put."
            verdicts.append(Verdict("decision", reason, _ADVICE))
        elif verb in STARTS:
            conversation.mark(STARTING)
        elif run and not run.finished:
            conversation.take_over(run.id)
        if verb != "next" and verb in (*STARTS, *MOVES, *DECIDES):
            moved = True  # it may put a new question, which nobody can answer before the line's next command
    return verdicts


def after(event: Event, project: Project, conversation: Conversation) -> None:
    """A new run has no id until its command has run. Where there are several runs, that command prints it."""
    if not (project.runs and (since := conversation.time(STARTING))):
        return
    from kaizen.store.names import REQUEST
    from kaizen.store.runs import run_ids

    new = [name for name in run_ids(project.home()) if _modified(f"{project.runs}/{name}/{REQUEST}") >= since]
    candidates = new if len(new) == 1 else [name for name in new if name in event.output]
    if found := max(candidates, key=len, default=""):  # one id may be the start of another
        conversation.take_over(found)
    if found or calls(event):
        conversation.write(STARTING, "")


def _meant(project: Project, verb: str, wanted: str) -> Summary | None:
    """As the command line chooses. Where it cannot, the command will be refused."""
    from kaizen.store.runs import select

    def is_open(run: Summary) -> bool:
        return not (run.finished or run.damage)

    def is_due(run: Summary) -> bool:
        if verb in ("next", "run", "abort"):
            return is_open(run)
        return is_open(run) and (not run.awaiting if verb == "submit" else bool(run.awaiting))

    try:
        return select(project.home(), wanted, is_due, is_open, none="")
    except KaizenError:
        return None


def _asked_at(run: Summary) -> float:
    """When the question was put, or a moment later: `since` is rounded down, and the file may have been saved again."""
    from datetime import datetime

    from kaizen.store.names import STATE

    saved = _modified(f"{run.folder}/{STATE}")
    try:
        return min(saved, datetime.fromisoformat(run.part("stop")["since"]).timestamp() + 1)
    except (KeyError, TypeError, ValueError):
        return saved


def _modified(path: str) -> float:
    return os.path.getmtime(path) if os.path.exists(path) else 0
