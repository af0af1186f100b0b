"""Notes that a person leaves for the next step, or for every later one, of a run or a lane.

They are kept beside the runs and not in one, so that leaving a note never has to wait for a run's lock.
"""

import json
from pathlib import Path
from typing import TypedDict

from kaizen.errors import KaizenError
from kaizen.store.files import read_exact, write_atomic
from kaizen.store.header import now
from kaizen.store.home import Home
from kaizen.store.locks import shared_lock

MAX_NOTE = 4_000
_KEPT = 200  # notes that are spent


class Note(TypedDict):
    text: str
    by: str
    at: str
    run: str  # with neither a run nor a lane, it is for any run
    lane: str
    standing: bool
    delivered: str  # `run#turn` of the first brief that carried it


def _file(home: Home) -> Path:
    return home.runs / ".steering.json"


def notes(home: Home) -> list[Note]:
    try:
        with open(_file(home), "rb") as file:
            return [Note(**{key: note[key] for key in Note.__annotations__}) for note in json.load(file)]  # type: ignore[typeddict-item]
    except FileNotFoundError:
        return []
    except (ValueError, KeyError, TypeError, RecursionError):
        raise KaizenError(f"{_file(home)} is damaged. Delete it, and leave your notes again.") from None


def waiting(note: Note) -> bool:
    return note["standing"] or not note["delivered"]


def leave(home: Home, text: str, by: str, *, run: str = "", lane: str = "", standing: bool = False) -> None:
    if not text.strip() or len(text) > MAX_NOTE:
        raise KaizenError(f'A note is some words, {MAX_NOTE:,} characters at most: kaizen steer "TEXT"')
    home.make_data_folders()
    with shared_lock(home):
        _save(
            home, [*notes(home), Note(text=text, by=by, at=now(), run=run, lane=lane, standing=standing, delivered="")]
        )


def withdraw(home: Home, *, run: str = "", lane: str = "") -> list[Note]:
    """The notes that still stand for that run or lane; with neither, all that do."""
    if not notes(home):
        return []
    with shared_lock(home):
        gone = [
            note for note in notes(home) if waiting(note) and run in ("", note["run"]) and lane in ("", note["lane"])
        ]
        _save(home, [note for note in notes(home) if note not in gone])
    return gone


def deliver(home: Home, run: str, lane: str, turn: int) -> list[Note]:
    """The notes for the brief that is being made. Asking again for the same turn gives the same, as after a crash."""
    if not notes(home):
        return []
    with shared_lock(home):
        every, brief = notes(home), f"{run}#{turn}"
        meant = [note for note in every if note["run"] in ("", run) and note["lane"] in ("", lane)]
        due = [note for note in meant if waiting(note) or note["delivered"] == brief]
        if fresh := [note for note in due if not note["delivered"]]:
            for note in fresh:
                note["delivered"] = brief
            _save(home, every)
    return due


def _trust_file(home: Home, run: str) -> Path:
    return home.runs / f".trust-{run}"


def ask_trust(home: Home, run: str, level: str, by: str) -> None:
    with shared_lock(home):
        write_atomic(_trust_file(home, run), f"{level} {by}")


def asked_trust(home: Home, run: str) -> tuple[str, str]:
    """The level that the run has yet to take on, and who asked. Empty where there is none."""
    level, _, by = read_exact(_trust_file(home, run)).partition(" ")
    return level, by


def trust_taken(home: Home, run: str, level: str) -> None:
    with shared_lock(home):
        if asked_trust(home, run)[0] == level:
            _trust_file(home, run).unlink()


def _save(home: Home, every: list[Note]) -> None:
    spent = [note for note in every if not waiting(note)][:-_KEPT]
    write_atomic(_file(home), json.dumps([note for note in every if note not in spent], indent=2))
