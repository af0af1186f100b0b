"""What has happened in a run, from its journal, and what its agent or check is printing now."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from kaizen.engine.state import Call
from kaizen.engine.viewing import Viewed
from kaizen.evidence.checks import tail
from kaizen.evidence.credentials import redact
from kaizen.store.journal import Event, read_events
from kaizen.store.names import JOURNAL, LOGS

_OUTPUT, _LINES = 60_000, 200  # characters that are read, and lines that are shown
_TELLING = ("text", "content", "command", "file_path", "filePath", "path")  # among the keys of the hosts' events


class Moment(NamedTuple):
    at: object
    tone: str
    title: str
    detail: str = ""  # Markdown, on one line
    call: Call | None = None
    seconds: float | None = None


def events(run: Viewed) -> list[Event]:
    return list(read_events(run.files.place(JOURNAL), states=False))


def moves(journal: list[Event]) -> list[tuple[str, str]]:
    return [(str(event.get("step")), str(event.get("to"))) for event in journal if event.get("event") == "moved"]


def moments(journal: list[Event]) -> Iterator[Moment]:
    for event in journal:
        with suppress(ValueError):
            if moment := _moment(event, event.get("at")):
                yield moment


def _moment(event: Event, at: object) -> Moment | None:
    match event:
        case {"event": "started", "workflow": workflow, "mode": mode}:
            return Moment(at, "plain", "Started", f"workflow {workflow}, mode {mode}")
        case {"event": "called"}:
            call = Call.model_validate(event)
            return Moment(
                at, "agent", call.step, " · ".join(filter(None, [call.agent, call.model])), call, call.seconds
            )
        case {"event": "checked", "step": step, "command": command, "status": status, "seconds": float(seconds)}:
            tone = "good" if status == "pass" else "bad"
            return Moment(at, tone, f"{step}: {status}", f"`` {command} ``", seconds=seconds)
        case {"event": "stopped", "reason": str(reason)}:
            return Moment(at, "you", "Asked you", reason)
        case {"event": "decided", "decision": str(decision), "by": by, "why": why}:
            return Moment(at, "you", decision, f"{by}: {why}" if why else str(by))
        case {"event": "paused", "reason": str(reason)}:
            return Moment(at, "bad", "Paused", reason)
        case {"event": "refused", "step": step, "problems": list(problems)}:
            return Moment(at, "bad", f"{step}: the answer was sent back", " ".join(map(str, problems)))
        case {"event": "unit", "number": number, "level": level, "reason": str(reason)}:
            return Moment(at, "good", f"Unit {number} closed, {level}", reason)
        case {"event": "taught", "lessons": list(lessons)}:
            return Moment(at, "plain", "Lessons in the brief", ", ".join(map(str, lessons)))
        case {"event": "noted", "text": str(text)}:
            return Moment(at, "plain", "Note", text)
        case {"event": "ended", "stage": str(stage)}:
            return Moment(at, "good" if stage == "done" else "plain", stage)
    return None


def output(run: Viewed) -> tuple[str, str]:
    """Whose the latest output is, and its end."""
    logs = run.files.place(LOGS)
    named = (re.fullmatch(r"(\d+)-([^.]+)(?:\.stderr)?\.log", path.name) for path in logs.glob("*.log"))
    found = sorted((int(each[1]), "stderr" not in each[0], each[2], each[0]) for each in named if each)
    latest = [each for each in found if each[0] == found[-1][0]]
    lines = [line for *_, name in latest for line in _lines(tail(run.files.log(name), _OUTPUT))]
    return latest[0][2] if latest else "", "\n".join(lines[-_LINES:])


def _lines(text: str) -> Iterator[str]:
    if len(text) == _OUTPUT:  # the cut may have fallen inside a credential
        text = text.partition("\n")[2]
    for line in redact(text).splitlines():
        try:
            yield from dict.fromkeys(_told(json.loads(line))) if line.startswith("{") else [line]
        except (ValueError, RecursionError):
            yield line


def _told(event: object) -> Iterator[str]:
    """The words in one of a host's events, without their wrapping."""
    if isinstance(event, dict):
        for key, value in event.items():
            if key in _TELLING and isinstance(value, str):
                yield from redact(f"$ {value}" if key == "command" else value).splitlines()
            else:
                yield from _told(value)
    elif isinstance(event, list):
        for each in event:
            yield from _told(each)
