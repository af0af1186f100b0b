"""The public keys of `state.json`, read as any tool may have written them. No pydantic: `status` reads thousands."""

from __future__ import annotations

import os
import time

from kaizen.store.names import STATE
from kaizen.store.settings import parse_json

TYPE_CHECKING = False  # hooks read a header too, and cannot afford typing or datetime
if TYPE_CHECKING:
    from typing import Any

FORMAT = 1
PRIVATE = "engine"  # the one key under which kaizen keeps all that other tools need not know
MAX_BYTES = 64 << 20
FINISHED = ("done", "abandoned")
STAGES = ("plan", "build", "review", *FINISHED)

_ALIASES = {
    **dict.fromkeys(("planning", "explore"), "plan"),
    **dict.fromkeys(("implement", "implementing", "building", "fix", "fixing"), "build"),
    **dict.fromkeys(("reviewing", "recheck"), "review"),
}
_AWAITING = {name: f"approvals.{name}" for name in ("plan", "review", "each_file")}
_STAGE_OF_STOP = {
    "approvals.plan": "plan",
    "approvals.each_file": "build",
    "approvals.review": "review",
    "findings": "review",
}


def now() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time()))


def read_header(folder: str) -> dict[str, Any]:
    """Raises OSError or ValueError where the file cannot be read."""
    with open(os.path.join(folder, STATE), "rb", buffering=0) as file:
        if os.fstat(file.fileno()).st_size > MAX_BYTES:
            raise ValueError(f"it is larger than {MAX_BYTES >> 20} MB")
        content = file.read()
    try:
        found = parse_json(content)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    if not isinstance(found, dict):
        raise ValueError("it is not a JSON object")
    return settled(found, os.path.basename(folder))


def settled(found: dict[str, Any], run_id: str) -> dict[str, Any]:
    """With the id and the position in the words that kaizen writes. Words that it does not know stay."""
    written = _word(found.get("stage")) or "?"
    stop = _word(found.get("awaiting"))
    awaiting = None if stop in ("", "null", "none", "-") or written == "abandoned" else _AWAITING.get(stop, stop)
    iteration = _word(found.get("iteration"))
    rounds = int(iteration) if iteration.isdecimal() and len(iteration) < 6 else 0
    return found | {
        "id": run_id,
        "stage": _STAGE_OF_STOP.get(awaiting or "") or _ALIASES.get(written, written),
        "awaiting": awaiting,
        "iteration": max(rounds, 1) if written in ("fix", "fixing", "recheck") else rounds,
    }


def part_of(table: dict[str, Any], key: str) -> dict[str, Any]:
    """A table within a state, or nothing where it is absent or damaged."""
    found = table.get(key)
    return found if isinstance(found, dict) else {}


def _word(value: object) -> str:
    return str(value).strip().lower() if value else ""


def updated(header: dict[str, Any], folder: str) -> float:
    """When the run last moved, in epoch seconds."""
    from datetime import datetime

    try:
        return datetime.fromisoformat(header["updated"]).timestamp()
    except (KeyError, TypeError, ValueError, OverflowError):
        return os.path.getmtime(os.path.join(folder, STATE))
