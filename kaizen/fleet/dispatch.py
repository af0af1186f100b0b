"""Hands the due jobs to worker processes, some at a time, until none is left."""

import time
from collections.abc import Callable, Container
from contextlib import closing
from functools import partial

from kaizen.driver import agents
from kaizen.engine.run import Site
from kaizen.engine.workflow import compiled
from kaizen.errors import KaizenError
from kaizen.fleet.digest import Result
from kaizen.fleet.jobs import Worker
from kaizen.fleet.pool import Pool
from kaizen.fleet.survey import Job, Survey
from kaizen.project import worktrees
from kaizen.project.lanes import overlap

_LIMIT_WAIT = 300  # seconds, for a usage limit whose end the host does not tell
_HALTS = {
    "limit": "The agent has met its usage limit. `kaizen work --wait` sits that out.",
    "login": "The agent could not log in.",
    "set-up": "Another run's worktree could not be readied.",
}


class Dispatch:
    def __init__(self, site: Site, agent: str | None, width: int, look: Callable[[], Survey]) -> None:
        """`look` is asked again whenever a job ends, so a task that is added or freed meanwhile is taken too."""
        self._worker = Worker(site, compiled(site.home.root), _agent(site, agent), chosen=bool(agent))
        self._width, self._look = width, look
        self.survey = look()
        if any(job.task for job in self.survey.due):
            worktrees.base(site.home)  # one refusal, instead of one for each task
        self.results: list[Result] = []
        self.lanes: dict[str, str] = {}  # of each job that was started
        self._running: dict[str, Job] = {}
        self._finished: set[str] = set()
        self._put_off: list[Job] = []  # until another job ends, or more is known of their paths
        self._halt = ""

    def run(self, resting: Container[str], wait: bool) -> None:
        """`resting` lanes are left alone. With `wait`, it sits out usage limits."""
        with closing(Pool[Result]()) as pool:
            while True:
                self._fill(pool, resting)
                if self._running:
                    self._collect(*pool.wait())
                elif wait and (self._halt == "limit" or (self.survey.retry_at and not self._halt)):
                    self._sit_out()
                else:
                    return
                self.survey = self._look()

    def untried(self) -> dict[str, str]:
        """Why each job that is still due was not started."""
        left = [job.name for job in self.survey.due if job.name not in self.lanes]
        return dict.fromkeys(left, _HALTS[self._halt]) if self._halt else {}

    def _fill(self, pool: Pool[Result], resting: Container[str]) -> None:
        for job in self.survey.due:
            if self._halt or len(self._running) >= self._width:
                return
            if job.name in self._running or job.name in self._finished or job in self._put_off or job.lane in resting:
                continue
            if not any(overlap(job.paths, other.paths) for other in self._running.values()):
                self._running[job.name], self.lanes[job.name] = job, job.lane
                pool.start(job.name, partial(self._worker.do, job))

    def _collect(self, name: str, result: Result | None) -> None:
        job = self._running.pop(name)
        result = result or Result(name, job.run, "failed", "Its process ended early. `kaizen work` carries it on.")
        self.results.append(result)
        self._halt = self._halt or result.halts
        self._put_off = [*self._put_off, job] if result.fate == "held" else []
        if result.fate not in ("held", "waiting") and result.halts != "limit":
            self._finished.add(name)
        self._worker.site.listener({"event": "finished", "job": name, "fate": result.fate})

    def _sit_out(self) -> None:
        until = min(self.survey.retry_at, default=time.time() + _LIMIT_WAIT) + 1
        self._worker.site.listener({"event": "waiting", "until": until})
        time.sleep(max(until - time.time(), 0))
        self._halt = ""


def _agent(site: Site, chosen: str | None) -> str:
    rule = site.config.agent
    staged = rule.plan if rule.plan and rule.build and rule.review else ""
    agent = agents.known(site, chosen or staged or agents.default_agent(site, lambda _agents: None))
    if agent == agents.SELF:
        raise KaizenError(f"Unattended work needs an agent to start. Name one with `--agent`. {agents.HOW_TO_GET_ONE}")
    return agent
