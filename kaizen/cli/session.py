"""What the commands that move a run have in common."""

import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from kaizen.cli import output
from kaizen.cli.live import Live
from kaizen.cli.standing import Standing
from kaizen.cli.stdin import can_ask
from kaizen.driver.caller import refuse_own_agent
from kaizen.driver.loop import drive, site_at
from kaizen.driver.standing import NO_RUN, UNDER_WAY, flag_for
from kaizen.engine import verbs
from kaizen.engine.decision import Decision
from kaizen.engine.opening import open_run
from kaizen.engine.run import Run, Site
from kaizen.engine.state import Pause
from kaizen.errors import KaizenError
from kaizen.store.home import Home, find_root
from kaizen.store.journal import Listener
from kaizen.store.runs import select
from kaizen.store.summary import Summary, summarise

_FIRST_WAIT, _LONGEST_WAIT = 60, 900  # seconds, for a limit whose end the host does not tell
_DECIDING = ("approve", "reject", "ask", "fix")

Opener = Callable[[Site], AbstractContextManager[Run]]
First = Callable[[Run], None]


class Session:
    def __init__(self, args: Namespace, root: Path | None = None) -> None:
        refuse_own_agent(args.command)
        self.args, self.root = args, root or find_root(Path.cwd())
        self._warned: set[str] = set()
        self._shown: dict[bytes, str] = {}
        self._wait = _FIRST_WAIT
        self._flag = ""

    def select(self, *applies: Callable[[Summary], object], none: str = NO_RUN) -> str:
        """Where no test is given: the one run under way. An unreadable run never stands in the way of another."""
        return select(Home(self.root), self.args.run, *(applies or UNDER_WAY), none=none).id

    def site(self, listener: Listener = Site.listener) -> Site:
        site, warnings = site_at(self.root, listener)
        for warning in sorted(set(warnings) - self._warned):
            output.aside(warning)
        self._warned.update(warnings)
        return site

    @contextmanager
    def hold(self, opener: Opener | str, abandoning: bool = False) -> Iterator[Run]:
        with Live(self.args.verbose) as live:
            site = self.site(live)
            with self._open(site, opener, abandoning) if isinstance(opener, str) else opener(site) as run:
                yield run

    def _open(self, site: Site, run_id: str, abandoning: bool) -> AbstractContextManager[Run]:
        if (found := summarise(site.home, run_id)) and "remote" in found.header:
            from kaizen.cli import remote_holding

            return remote_holding.hold(site, found, abandoning, deciding=self.args.command in _DECIDING)
        return open_run(site, run_id, abandoning)

    def _drive(self, run: Run, agent: str | None) -> Standing:
        if hasattr(run.header, "remote"):
            from kaizen.cli import remote_holding

            if standing := remote_holding.leave_to_workers(run, agent):
                return standing
        return Standing.of(run, drive(run, self.pick, agent))

    def pick(self, agents: list[str]) -> str | None:
        if not can_ask(self.args):
            return None
        from kaizen.cli import picker

        try:
            return agents[picker.one("Which agent should do the work? (remembered for this project)", agents)]
        except EOFError:
            return None

    def carry_on(self, opener: Opener | str, first: First | None = None, agent: str | None = None) -> int:
        standing = self.advance(opener, first, agent)
        standing.tell(self.args.json)
        return standing.code

    def advance(self, opener: Opener | str, first: First | None = None, agent: str | None = None) -> Standing:
        """Drives the run as far as it goes, asking the person where there is one. It is not held while they think."""
        try:
            return self._advance(opener, first, agent)
        except KeyboardInterrupt as interrupt:
            interrupt.add_note(f"Nothing is lost: `kaizen run{self._flag}` carries on.")
            raise

    def _advance(self, opener: Opener | str, first: First | None, agent: str | None) -> Standing:
        while True:
            with self.hold(opener) as run:
                self._flag = flag_for(run)
                if first:
                    first(run)
                standing = self._drive(run, agent)
            outcome, opener, first, agent = standing.outcome, standing.id, None, None
            if isinstance(outcome, Pause) and outcome.kind == "limit" and self.args.wait:
                self._sit_out(outcome)
            elif not (isinstance(outcome, Decision) and self._will_ask(standing) and self._ask(outcome, standing)):
                return standing

    def _sit_out(self, limit: Pause) -> None:
        now = time.time()
        until = limit.retry_at + 1 if limit.retry_at and limit.retry_at > now else now + self._wait
        output.aside(f"{limit.reason}\nWaiting until {time.strftime('%H:%M', time.localtime(until))}.")
        time.sleep(until - now)
        self._wait = min(self._wait * 2, _LONGEST_WAIT)

    def _will_ask(self, standing: Standing) -> bool:
        only_a_plan = self.args.command == "plan" and standing.code == output.OK
        return can_ask(self.args) and not only_a_plan

    def _ask(self, decision: Decision, standing: Standing) -> bool:
        """Whether the run can go on, which it cannot if the person will decide later."""
        from kaizen.cli import dialogue

        dialogue.show(decision, standing.plan, self._shown)
        try:
            choice = dialogue.ask(decision, standing.plan)
        except dialogue.Again:
            return True
        except dialogue.Later:
            standing.shown = True
            return False
        with self.hold(standing.id) as run:
            if run.ticket != standing.ticket:
                output.aside("The run or its plan changed meanwhile, so your answer was not taken.")
                return True
            try:
                verbs.decide(run, choice, standing.ticket)
            except KaizenError as error:
                output.aside(str(error))
        return True
