"""`events.jsonl`: what happened, one JSON object a line. It holds every saved state, so a lost one can be rebuilt."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import structlog
from structlog.typing import EventDict

Listener = Callable[[Mapping[str, Any]], None]


class Journal:
    """Gathers the lines that the next save appends."""

    def __init__(self, listener: Listener) -> None:
        self.lines: list[str] = []
        self._listener = listener
        processors = [
            structlog.processors.TimeStamper("iso", key="at"),
            self._tell,
            structlog.processors.JSONRenderer(),
        ]
        self._log = structlog.BoundLogger(self, processors, {})  # type: ignore[arg-type]

    def record(self, event: str, **fields: object) -> None:
        self._log.msg(event, **fields)

    def msg(self, line: str) -> None:
        self.lines.append(line + "\n")

    def _tell(self, _logger: object, _method: str, event: EventDict) -> EventDict:
        self._listener(event)
        return event


def append_at(path: Path, offset: int, lines: bytes) -> None:
    """What lies beyond `offset` is an earlier try at the same lines."""
    with path.open("a+b") as file:
        size = file.truncate(min(offset, file.tell()))
        file.seek(max(size - 1, 0))
        torn = file.read(1) not in (b"", b"\n")
        file.write(b"\n" * torn + lines)


def last_state(path: Path) -> dict[str, Any] | None:
    found = None
    if path.is_file():
        with path.open("rb") as file:
            for line in file:
                try:
                    found = dict(json.loads(line)["state"])
                except (ValueError, KeyError, TypeError, RecursionError):
                    continue  # another kind of event, or a line that a crash cut short
    return found
