"""When unattended work may happen: a person's pause, and the back-off of a lane that gets nothing done."""

import json
import time
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from kaizen.errors import KaizenError
from kaizen.project import lanes
from kaizen.store.files import write_atomic
from kaizen.store.header import now
from kaizen.store.home import Home
from kaizen.store.locks import shared_lock
from kaizen.store.names import SCHEDULE
from kaizen.store.summary import Summary

NO_LANE = ""  # the tasks that fall in none have a pace too
_ALL = "*"
_BACK_OFF_HOURS = (3, 6)  # after one idle slot, and after two; after more, the lane is asleep
_LATEST = 5


class Pace(NamedTuple):
    paused: str = ""  # by whom, and when
    idle: int = 0  # slots in a row that got nothing done
    slot: float = 0.0  # when the last one ended
    seen: Collection[str] = ()  # the marks of all that it left undone: any other is news

    def rest(self) -> str:
        """Empty when its next slot is due."""
        if self.idle > len(_BACK_OFF_HOURS):
            return "asleep"
        until = self.slot + 3600 * _BACK_OFF_HOURS[self.idle - 1] if self.idle > 0 else 0
        return time.strftime("resting until %H:%M", time.localtime(until)) if until > time.time() else ""

    def has_news(self, marks: Iterable[str]) -> bool:
        return not set(self.seen).issuperset(marks)


class Lane(NamedTuple):
    name: str
    owns: list[str]
    state: str  # paused, asleep, resting until a time, or due
    runs: list[Summary]  # the latest, newest first


def _file(home: Home) -> Path:
    return home.runs / SCHEDULE


def paces(home: Home) -> dict[str, Pace]:
    try:
        found = {lane: Pace(**pace) for lane, pace in json.loads(_file(home).read_bytes()).items()}
        return {lane: Pace(str(p.paused), int(p.idle), float(p.slot), [*map(str, p.seen)]) for lane, p in found.items()}
    except FileNotFoundError:
        return {}
    except (ValueError, TypeError, AttributeError, OverflowError, RecursionError):
        raise KaizenError(f"{_file(home)} is damaged. Delete it, and `kaizen pause` again what was paused.") from None


def _change(home: Home, changes: dict[str, dict[str, Any]]) -> None:
    home.make_data_folders()
    with shared_lock(home):
        every = paces(home)
        every |= {lane: every.get(lane, Pace())._replace(**fields) for lane, fields in changes.items()}
        write_atomic(_file(home), json.dumps({lane: pace._asdict() for lane, pace in every.items()}))


def pause(home: Home, by: str, lane: str = "") -> None:
    """Without a lane, all unattended work."""
    _change(home, {lane or _ALL: {"paused": f"by {by} at {now()}"}})


def resume(home: Home, lane: str = "") -> None:
    """It also wakes what it resumes. Without a lane, the lanes that were paused by name stay so."""
    woken = {name: {"idle": 0} for name in ([] if lane else paces(home))}
    _change(home, woken | {lane or _ALL: {"paused": "", "idle": 0}})


def why_paused(every: dict[str, Pace], reached: Iterable[str] = ()) -> str:
    """For work that reaches into these lanes. Empty where it may go on."""
    for lane in (_ALL, *filter(None, reached)):
        if how := every.get(lane, Pace()).paused:
            what, flag = ("Unattended work", "") if lane == _ALL else (f"The lane {lane}", f" --lane {lane}")
            return f"{what} was paused {how}. `kaizen resume{flag}` lets it go on."
    return ""


def record(home: Home, slots: dict[str, tuple[int, Collection[str]]]) -> None:
    """A slot has ended: for each lane that had one, its count of idle slots and what it left undone."""
    if slots and home.shared.is_dir():
        ended = time.time()
        _change(home, {lane: {"idle": n, "slot": ended, "seen": sorted(seen)} for lane, (n, seen) in slots.items()})


def overview(home: Home, runs: list[Summary]) -> list[Lane]:
    every = paces(home)

    def state(lane: str) -> str:
        return "paused" if why_paused(every, [lane]) else every.get(lane, Pace()).rest() or "due"

    return [
        Lane(name, owns, state(name), [run for run in runs if run.lane == name][:_LATEST])
        for name, owns in lanes.load(home).owned.items()
    ]
