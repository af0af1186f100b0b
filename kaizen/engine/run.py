"""A run that this process holds: its files, its state, and the moves that it can make."""

import hashlib
from dataclasses import dataclass
from functools import cached_property, lru_cache, reduce
from pathlib import Path
from typing import Any

from kaizen.artifacts.backlog import with_items
from kaizen.artifacts.plan import Plan, read_plan
from kaizen.engine.machine import ROUND, UNIT, Machine
from kaizen.engine.state import Edit, Header, Opened, State, Stop, StopKind, Unit
from kaizen.engine.workflow import ABANDONED, DONE, AgentStep, CheckStep, Step, Workflow
from kaizen.errors import KaizenError
from kaizen.evidence.snapshots import Change, Snapshots
from kaizen.prose import bullets
from kaizen.store.config import Config
from kaizen.store.folder import Folder
from kaizen.store.header import PRIVATE, now
from kaizen.store.home import Home
from kaizen.store.journal import Listener
from kaizen.store.names import DECISIONS, PLAN

AWAITING = {
    "plan": "approvals.plan",
    "each_file": "approvals.each_file",
    "final": "approvals.review",
    "findings": "findings",
}

_read_plan = lru_cache(maxsize=4)(read_plan)


def digest(text: str) -> str:
    """Blind to what an editor changes by itself: line ends, and space at the end of a line or of the file."""
    lines = "\n".join(line.rstrip() for line in text.strip().split("\n"))
    return hashlib.sha256(lines.encode(errors="replace")).hexdigest()


@dataclass(frozen=True)
class Site:
    """What a way in brings to the engine."""

    home: Home
    config: Config
    listener: Listener = lambda _event: None  # hears the journal's events, and `activity` between them
    sandboxed: bool = False  # this process is inside a host's sandbox


class Run:
    def __init__(self, site: Site, folder: Folder, workflow: Workflow, header: Header, state: State) -> None:
        self.site, self.home, self.config = site, site.home, site.config
        self.folder, self.workflow = folder, workflow
        self.header, self.state = header, state
        self.id = header.id
        self.snapshots = Snapshots(self.home.tree, self.home.snapshots / self.id, self.home.own_paths())
        self._changes: dict[tuple[str, str], dict[str, Change]] = {}
        self._saved = self._dump()
        self._tree = ""

    # Where it stands

    @property
    def step(self) -> Step:
        return self.workflow.steps[self.state.step]

    @property
    def ending(self) -> bool:
        return self.state.step in (DONE, ABANDONED)

    @property
    def round(self) -> int:
        return self.state.counts.get(ROUND, 0)

    @property
    def unit_number(self) -> int:
        return self.state.counts.get(UNIT, 0)

    @property
    def unit(self) -> Unit | None:
        """The one that is being worked on."""
        return next((unit for unit in self.state.units[-1:] if unit.status == "open"), None)

    @property
    def open_write(self) -> Opened | None:
        """The step that an agent has open, if it is one that writes."""
        opened = self.state.opened
        return opened if opened and isinstance(self.step, AgentStep) and self.step.access == "write" else None

    @property
    def in_worktree(self) -> bool:
        return self.home.tree != self.home.root

    @property
    def task_id(self) -> str:
        """Of the task that it does, if any."""
        return str(getattr(self.header, "task_id", ""))

    @property
    def position(self) -> tuple[str, str | None, int]:
        """`stage`, `awaiting` and `iteration`, which follow from the engine's own state."""
        if self.ending:
            stage = self.state.step if self.state.closed else "review"
            return stage, None, self.round
        awaiting = AWAITING.get(self.state.stop.kind, "blocked") if self.state.stop else None
        return self.step.stage, awaiting, self.round

    @property
    def edited(self) -> bool:
        """Whether the run itself has changed any file."""
        return any(edit.is_own for edit in self.state.edits)

    @property
    def own_paths(self) -> list[str]:
        return self.state.diff.paths if self.state.diff else []

    @property
    def unattributed(self) -> list[str]:
        return self.state.diff.others if self.state.diff else []

    @property
    def calls(self) -> list[dict[str, Any]]:
        """As `cost` takes them."""
        return [call.model_dump() for call in self.state.calls]

    @property
    def plan(self) -> Plan:
        return _read_plan(self.folder.read(PLAN))

    @property
    def plan_digest(self) -> str:
        return digest(self.folder.read(PLAN))

    @property
    def reviews(self) -> list[str]:
        """The texts of the review and of each recheck so far."""
        review, recheck = self.workflow.answering("review"), self.workflow.answering("recheck")
        names = [review.artifact] if review else []
        names += [recheck.artifact_in(n) for n in range(1, self.round + 1)] if recheck else []
        return [self.folder.read(name) for name in names]

    @property
    def reviews_digest(self) -> str:
        return digest("".join(self.reviews))

    @property
    def ticket(self) -> str:
        """Names what is being asked now."""
        return digest(repr((self.id, self.state.turn, self.plan_digest, self.config.checks.commands)))[:8]

    def setting(self, key: str) -> Any:
        try:
            return reduce(getattr, key.split("."), self.config)
        except AttributeError:
            raise KaizenError(f"The workflow names {key!r}, which is no setting. `kaizen config` lists them.") from None

    def path(self, name: str) -> str:
        return self.home.show(self.folder.path / name)

    def log(self, name: str) -> Path:
        """A new file for a log, numbered in the order of their making."""
        logs = self.folder.log(name).parent
        taken = [int(number) for path in logs.iterdir() if (number := path.name.partition("-")[0]).isdecimal()]
        return logs / f"{max(taken, default=0) + 1:03}-{name}"

    # The working tree

    def snapshot(self) -> str:
        """Taken once, until `disturb` says that someone has had the time to change the tree."""
        self._tree = self._tree or self.snapshots.take(self.state.include)
        return self._tree

    def changed(self, before: str, after: str) -> dict[str, Change]:
        """By path."""
        if (before, after) not in self._changes:
            self._changes[before, after] = {change.path: change for change in self.snapshots.changes(before, after)}
        return self._changes[before, after]

    def disturb(self) -> None:
        self._tree = ""

    def include(self, paths: list[str]) -> None:
        """From now on these count even where they are ignored."""
        self.state.include = list(dict.fromkeys([*self.state.include, *paths]))
        self.disturb()

    # Moving

    @cached_property
    def _machine(self) -> Machine:
        return Machine(self.workflow, self.workflow.first(self.header.mode), self._limit)

    def _limit(self, key: str) -> int:
        if not isinstance(most := self.setting(key), int):
            raise KaizenError(f"The workflow limits an edge by {key!r}, which is no whole number. Name one that is.")
        return most

    def may(self, outcome: str) -> bool:
        """Whether its edge is within its limit."""
        return self._machine.move(self.state.step, outcome, dict(self.state.counts)) == self.step.next[outcome].to

    def move(self, outcome: str) -> None:
        source = self.state.step
        self.state.step = self._machine.move(source, outcome, self.state.counts)
        self.state.outcome, self.state.opened, self.state.tries = outcome, None, {}
        self.resume()
        self.record("moved", step=source, outcome=outcome, to=self.state.step)

    def stop(self, kind: StopKind, reason: str, text: str = "", edit: Edit | None = None) -> None:
        self.resume()
        self.state.stop = Stop(kind=kind, reason=reason, since=now(), text=text, edit=edit)
        self.record("stopped", step=self.state.step, kind=kind, reason=reason)

    def resume(self) -> None:
        self.state.stop = self.state.pause = None
        self.state.turn += 1

    # The record

    def record(self, event: str, **fields: object) -> None:
        self.folder.journal.record(event, **fields)

    def show_activity(self, text: str) -> None:
        """For whoever is watching. It is not kept."""
        self.site.listener({"event": "activity", "text": text})

    def note(self, text: str) -> None:
        """Something that the person should know. The report repeats it."""
        if text not in self.state.notes:
            self.state.notes.append(text)
            self.record("noted", text=text)

    def retract_landing_note(self) -> None:
        """Once there is nothing left to land, the report must not say how."""
        self.state.notes = [note for note in self.state.notes if "`kaizen land " not in note]

    def decided(self, what: str, by: str, why: str = "", *details: str) -> None:
        lines = [f"By: {by}", f"When: {now()}", f"Why: {why or 'no reason given'}", *details]
        self.folder.append(DECISIONS, f"## {what}\n{bullets(line.strip() for line in lines)}\n")
        self.state.digests[DECISIONS] = digest(self.folder.read(DECISIONS))
        self.record("decided", decision=what, by=by, why=why)

    def keep_note(self, name: str, text: str) -> None:
        """An artifact that every later step gets."""
        self.folder.write(name, text)
        self.state.trail = [*(other for other in self.state.trail if other != name), name]

    def defer(self, items: list[tuple[str, str]]) -> None:
        """Adds to the backlog: each item's text, and a note on where it came from."""
        name = self.config.backlog.file
        if items and self.config.backlog.enabled:
            self.folder.write(name, with_items(self.folder.read_exact(name), items))

    @property
    def dirty(self) -> bool:
        return self.folder.dirty or self._dump() != self._saved

    def save(self) -> None:
        header = self.header
        header.stage, header.awaiting, header.iteration = self.position
        self.state.writing = not (self.ending or self.state.stop) and _writes(self.step)
        if self.dirty:
            header.updated = now()
            self._saved = self._dump()
            self.folder.save(self._saved)

    def _dump(self) -> dict[str, Any]:
        return self.header.model_dump() | {PRIVATE: self.state.model_dump(exclude_defaults=True)}


def _writes(step: Step) -> bool:
    """Checks count: they mean nothing while another run is editing the tree."""
    return isinstance(step, CheckStep) or (isinstance(step, AgentStep) and step.access == "write")
