"""How finished runs went, from their journals. A figure that nobody measured is None, never 0."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from kaizen.store import cache
from kaizen.store.header import FINISHED, PRIVATE, part_of
from kaizen.store.home import Home
from kaizen.store.journal import read_events
from kaizen.store.names import JOURNAL
from kaizen.store.runs import run_ids

HISTORY = ".history.jsonl"  # among the runs, which git ignores; listings skip a name with a dot
_SETBACKS = ("fail", "stuck", "empty")


class Record(NamedTuple):
    id: str
    started: str  # tells it from a later run that takes the id of a pruned one
    stage: str
    agent: str  # of the first step that wrote; empty where nothing was built
    model: str
    verified: bool
    first_try: bool | None
    rounds: int
    false_claims: int
    tokens: int | None
    seconds: float | None  # of agents and checks, not of waiting for the person
    lessons: dict[str, int]  # how many steps' briefs carried each


class Group(NamedTuple):
    agent: str
    model: str
    runs: int
    verified: int
    first_try: int
    judged: int  # the runs of which it is known whether they passed at the first try
    rounds: float  # for each run
    false_claims: int
    tokens: float | None  # for each verified run, with what the others spent shared out among them
    seconds: float | None


def records(home: Home, memory: cache.Rows | None = None) -> list[Record]:
    """Oldest first, pruned runs included."""
    kept = [_restored(line) for line in read_events(home.runs / HISTORY)]
    stamps = cache.stamps_in(home.runs, run_ids(home), JOURNAL)
    rows = cache.derived(home, "records", stamps, lambda id: list(record_of(home.runs / id) or ()), memory)
    live = [Record(*row) for row in rows.values() if row]
    found = {(record.started, record.id): record for record in (*kept, *live) if record}
    return [found[key] for key in sorted(found)]


def remember(home: Home, folder: Path) -> None:
    """Keeps a finished run's record beyond its pruning. Call it once the ending is saved; twice does no harm."""
    path = home.runs / HISTORY
    if (record := record_of(folder)) and record.stage in FINISHED and not path.is_symlink():
        with path.open("a", encoding="utf-8") as file:
            file.write(f"\n{json.dumps(record._asdict())}")  # so that a line cut short spoils no other


def record_of(folder: Path) -> Record | None:
    """None where there is no journal, as in another tool's run."""
    state: dict[str, Any] = {}
    calls, builders, taught = [], [], set()
    started, setback, false_claims = "", False, 0
    for event in read_events(folder / JOURNAL):
        started = started or str(event.get("at", ""))
        match event:
            case {"event": "saved", "state": dict(saved)}:
                state = saved
            case {"event": "called", "agent": str(agent), "model": str(model)}:
                calls.append(event)
                builders += [(agent, model)] if part_of(state, PRIVATE).get("writing") else []
            case {"event": "moved", "outcome": outcome} if outcome in _SETBACKS:
                setback = True
            case {"event": "disproved"}:
                false_claims += 1
            case {"event": "taught", "step": str(step), "lessons": list(names)}:
                taught |= {(str(name), step) for name in names}
    if not state:
        return None
    engine, rounds = part_of(state, PRIVATE), int(_number(state.get("iteration")) or 0)
    agent, model = builders[0] if builders else ("", "")
    verified = bool(builders) and state.get("stage") == "done" and _passed(engine)
    judged = builders and state.get("mode") != "review-only" and (verified or setback or rounds)
    tokens = total(_tokens(call) for call in calls)
    seconds = total([*(_number(call.get("seconds")) for call in calls), _number(engine.get("check_seconds")) or 0])
    carried = [name for name, _ in sorted(taught)]
    return Record(
        id=folder.name,
        started=started,
        stage=str(state.get("stage")),
        agent=agent,
        model=model,
        verified=verified,
        first_try=not (setback or rounds) if judged else None,
        rounds=rounds,
        false_claims=false_claims,
        tokens=None if tokens is None else int(tokens),
        seconds=None if seconds is None else round(float(seconds), 2),
        lessons={name: carried.count(name) for name in carried},
    )


def _passed(engine: dict[str, Any]) -> bool:
    """The runner saw a check pass on the work, no failure is left or was waived, and the work was not undone."""
    results = part_of(engine, "results")
    measured = any(part_of(results, command).get("status") == "pass" for command in results)
    return measured and not (engine.get("failures") or engine.get("waived") or engine.get("undone"))


def _tokens(call: dict[str, Any]) -> float | None:
    return total([_number(call.get("input_tokens")), _number(call.get("output_tokens")) or 0])


def total(amounts: Iterable[float | None]) -> float | None:
    """Unknown if any part is."""
    parts = list(amounts)
    return None if None in parts else sum(filter(None, parts))


def groups(runs: Sequence[Record]) -> list[Group]:
    """The finished runs that built something, by the builder's agent and model."""
    members: dict[tuple[str, str], list[Record]] = {}
    for run in runs:
        if run.agent and run.stage in FINISHED:
            members.setdefault((run.agent, run.model), []).append(run)
    return [
        Group(
            *builder,
            runs=len(group),
            verified=sum(run.verified for run in group),
            first_try=sum(run.first_try is True for run in group),
            judged=sum(run.first_try is not None for run in group),
            rounds=sum(run.rounds for run in group) / len(group),
            false_claims=sum(run.false_claims for run in group),
            tokens=_for_each_verified([(run.tokens, run.verified) for run in group]),
            seconds=_for_each_verified([(run.seconds, run.verified) for run in group]),
        )
        for builder, group in sorted(members.items())
    ]


def _for_each_verified(spent: list[tuple[float | None, bool]]) -> float | None:
    """Over the runs for which the figure is known."""
    verified = sum(passed for amount, passed in spent if amount is not None)
    return sum(amount or 0 for amount, _ in spent) / verified if verified else None


def _restored(line: dict[str, Any]) -> Record | None:
    for key, kind in (Record.__annotations__ | {"lessons": dict}).items():
        if key not in line or not isinstance(line[key], kind):
            return None
    record = Record(*(line[key] for key in Record._fields))
    return record if all(isinstance(count, int) for count in record.lessons.values()) else None


def _number(value: object) -> float | None:
    return value if isinstance(value, int | float) and 0 <= value < 1e15 else None
