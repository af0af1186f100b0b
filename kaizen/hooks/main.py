"""`kaizen-hook --host NAME [--event NAME]`: reads a host's payload on stdin, and answers in its dialect.

It runs before every action of an agent, so an ordinary call imports nothing from outside kaizen: not even `re`.
"""

import os
import sys

from kaizen.hooks import shell
from kaizen.hooks.answering import answer, ruled, unreadable
from kaizen.hooks.dialects import DIALECTS, Answer, Dialect
from kaizen.hooks.event import BEFORE, MAX_BYTES, Event, moment_of
from kaizen.hooks.project import Project

_USAGE = f"Usage: kaizen-hook --host {'|'.join(DIALECTS)} [--event NAME]\nThe host's payload goes on stdin.\n"
_USAGE_EXIT = 1  # most hosts take 2 for a refusal of the agent's action


def script() -> None:
    out, err, code = main(sys.argv[1:])
    for stream, text in ((sys.stdout, out), (sys.stderr, err)):
        if text:
            stream.buffer.write(text.encode(errors="replace"))
            stream.flush()
    os._exit(code)  # nothing is left open, and tidying the interpreter up takes a tenth of the call


def main(argv: list[str]) -> tuple[str, str, int]:
    """Stdout, stderr and the exit code."""
    pairs, operands = shell.options(argv, "--host --event", anywhere=True)
    flags = dict(pairs)
    host = flags.pop("--host", "")
    name = flags.pop("--event", "")
    if flags.keys() & {"-h", "--help"}:
        return _USAGE, "", 0
    if host not in DIALECTS or flags or operands or sys.stdin.isatty():
        return "", _USAGE, _USAGE_EXIT
    try:
        os.getcwd()
    except FileNotFoundError:  # the agent has removed the folder that it stands in, such as a worktree
        os.chdir(os.sep)
    return respond(host, name, sys.stdin.buffer.read(MAX_BYTES + 1))


def respond(host: str, name: str, data: bytes) -> tuple[str, str, int]:
    """`name` is the host's for the event, where the payload may lack it."""
    if host == "claude" and _copilot_has_its_own():
        return "", "", 0
    result = _answer(data, name, DIALECTS[host])
    return DIALECTS[host].speak(result, moment_of(result.event))


def _copilot_has_its_own() -> bool:
    """Copilot CLI runs Claude Code's hooks as well, and would hear everything twice."""
    folder = os.environ.get("COPILOT_PROJECT_DIR")
    return bool(folder) and os.path.isfile(f"{folder}/.github/hooks/kaizen.json")


def _answer(data: bytes, name: str, dialect: Dialect) -> Answer:
    try:
        event = Event(data, name)
        name = event.name
        return answer(event, dialect) if event.moment else Answer(name)
    except Exception as error:  # to a host, a crash means that the action may go ahead
        name = name or "PreToolUse"
        if moment_of(name) != BEFORE:
            return Answer(name)
        return ruled(name, unreadable(error), dialect, Project(os.getcwd()))
