"""What the tools do to a project. Each call runs in a thread of its own, and holds a run only while it works on it."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from kaizen.driver.agents import SELF
from kaizen.driver.caller import refuse_own_agent
from kaizen.driver.loop import site_at
from kaizen.driver.standing import NO_RUN, UNDER_WAY, WANTS_ANSWER, Standing
from kaizen.engine import verbs
from kaizen.engine.decision import Choice
from kaizen.engine.opening import open_run, start_run
from kaizen.engine.run import Run, Site
from kaizen.engine.workflow import Mode
from kaizen.errors import KaizenError
from kaizen.install import setup
from kaizen.project.backlog import open_entries
from kaizen.prose import safe
from kaizen.store.home import Home, find_root
from kaizen.store.runs import list_runs, select
from kaizen.store.summary import Summary

_LATEST = 5

# A client that gives up on a long check calls again. That call waits its turn: the holder of the run is this server.
_TURNS: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)


class Call:
    def __init__(self) -> None:
        self.root = find_root(Path.cwd())
        self.doing: str | None = None
        self.notes: list[str] = []

    def start(self, request: str, mode: Mode | None, workflow: str) -> Standing:
        refuse_own_agent("start")
        if checks := setup.init(self.root, minimal=True).checks:
            self.notes.append(f"`.kaizen/config.yml` now names the checks that were found: {', '.join(checks)}")
        site = self._site()
        with start_run(site, request, mode or site.config.mode, workflow=workflow) as run:
            run.header.agent, run.header.runner = SELF, "lite"
            run.save()  # the first snapshot may be slow, and a kill must not cost the request
            return Standing.of(run, verbs.next_step(run))

    def next(self, wanted: str) -> Standing:
        with self._hold("next", wanted, *UNDER_WAY) as run:
            return Standing.of(run, verbs.next_step(run))

    def submit(self, wanted: str, ticket: str, answer: str, fresh: bool) -> Standing:
        with self._hold("submit", wanted, *WANTS_ANSWER) as run:
            return Standing.after(run, answer, fresh, ticket)

    def decide(self, wanted: str, ticket: str, choice: Choice | None) -> Standing:
        """With no choice, it only finds what there is to decide."""
        with self._hold("decide", wanted, lambda run: run.awaiting, *UNDER_WAY) as run:
            if choice:
                verbs.decide(run, choice, ticket)
            return Standing.of(run, verbs.next_step(run))

    def status(self) -> dict[str, object]:
        runs = list_runs(Home(self.root))
        shown = [run for run in runs if not run.finished] + [run for run in runs if run.finished][:_LATEST]
        return {"root": str(self.root), "runs": {run.id: run.standing for run in shown}}

    def backlog(self) -> dict[str, object]:
        home = Home(self.root)
        return {"items": {entry.name: entry.item.text for entry in open_entries(home, list_runs(home))}}

    @contextmanager
    def _hold(self, verb: str, wanted: str, *applies: Callable[[Summary], object]) -> Iterator[Run]:
        refuse_own_agent(verb)
        found = select(Home(self.root), wanted, *applies, none=NO_RUN)
        if found.elsewhere:
            raise KaizenError(
                f"Run {found.id} is shared with another machine. `kaizen next --run {found.id}` takes it up."
            )
        with _TURNS[found.id], open_run(self._site(), found.id) as run:
            yield run

    def _site(self) -> Site:
        site, warnings = site_at(self.root, self._hear)
        self.notes += [warning for warning in warnings if warning not in self.notes]
        return site

    def _hear(self, event: Mapping[str, Any]) -> None:
        if event["event"] == "checking":
            self.doing = safe(f"{event['step']}: {event['command']}")
        elif event["event"] == "noted":
            self.notes.append(event["text"])
