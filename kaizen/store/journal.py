"""`events.jsonl`: what happened, one JSON object a line. It holds every saved state, so a lost one can be rebuilt."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from kaizen.imports import deferred
from kaizen.store.header import part_of

Event = dict[str, Any]
Listener = Callable[[Mapping[str, Any]], None]


class Journal:
    """Gathers the lines that the next save appends."""

    def __init__(self, listener: Listener) -> None:
        self.lines: list[str] = []
        self._listener = listener

    @cached_property
    def _log(self) -> Any:
        # Only now, since a call that just reads or changes nothing need not pay for it.
        with deferred("asyncio"):
            import structlog

        stamp, render = structlog.processors.TimeStamper("iso", key="at"), structlog.processors.JSONRenderer()
        return structlog.BoundLogger(self, [stamp, self._tell, render], {})  # type: ignore[list-item]

    def record(self, event: str, **fields: object) -> None:
        self._log.msg(event, **fields)

    def msg(self, line: str) -> None:
        self.lines.append(line + "\n")

    def _tell(self, _logger: object, _method: str, event: Event) -> Event:
        self._listener(event)
        return event


def append_at(path: Path, offset: int, lines: bytes) -> None:
    """What lies beyond `offset` is an earlier try at the same lines."""
    with path.open("a+b") as file:
        size = file.truncate(min(offset, file.tell()))
        file.seek(max(size - 1, 0))
        torn = file.read(1) not in (b"", b"\n")
        file.write(b"\n" + lines if torn else lines)


def read_events(path: Path, states: bool = True) -> Iterator[Event]:
    """Without `states`, the saves are skipped unread: they are most of a journal's bytes."""
    if path.is_file():
        with path.open("rb") as file:
            yield from parse_events(line for line in file if states or not line.startswith(b'{"state"'))


def parse_events(lines: Iterable[str | bytes]) -> Iterator[Event]:
    for line in lines:
        try:
            event = json.loads(line)
        except (ValueError, RecursionError):  # a crash cut it short, or it is being written
            continue
        if isinstance(event, dict):
            yield event


def last_state(path: Path) -> dict[str, Any] | None:
    found = None
    for event in read_events(path):
        found = part_of(event, "state") or found
    return found
