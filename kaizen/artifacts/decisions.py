"""A project's record of decisions. It only grows: a decision that no longer holds is superseded by a later one."""

import re
from collections.abc import Iterable

from kaizen.artifacts.lines import one_line, rewritten, with_ends

_ID = r"\bD-(\d{1,6})\b"
_OPENING = ("# Decisions", "", "Oldest first. A decision holds until a later one supersedes it.", "")


def _numbers(record: str) -> set[int]:
    return {int(number) for number in re.findall(rf"(?m)^[-*#\ufeff ]*+{_ID}", record)}


def with_decisions(record: str, decisions: Iterable[str]) -> str:
    """Numbers and appends those that it does not hold yet."""
    texts = dict.fromkeys(re.sub(rf"^{_ID}:? ?", "", one_line(text)) for text in decisions)
    held = {line.strip().partition(": ")[2] for line in with_ends(record)}
    new = [text for text in texts if text not in held]
    if not new:
        return record
    first = max(_numbers(record), default=0) + 1
    lines = [f"- D-{number:02}: {text}" for number, text in enumerate(new, first)]
    return rewritten(record, with_ends(record), lines if record.strip() else [*_OPENING, *lines])


def unknown_superseded(record: str, decisions: Iterable[str]) -> list[str]:
    known = _numbers(record)
    named = (number for text in decisions for number in re.findall(_ID, text.upper().partition("SUPERSEDES")[2]))
    return [f"D-{number}" for number in named if int(number) not in known]
