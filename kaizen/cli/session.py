"""What the commands that move a run have in common."""

import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from kaizen.cli import output
from kaizen.cli.caller import can_ask, refuse_own_agent
from kaizen.cli.live import Live
from kaizen.cli.standing import Standing
from kaizen.driver.loop import drive
from kaizen.engine import verbs
from kaizen.engine.decision import Choice, Decision
from kaizen.engine.opening import open_run
from kaizen.engine.run import Run, Site
from kaizen.engine.state import Pause
from kaizen.hosts import table
from kaizen.store.config import load_config
from kaizen.store.home import Home, find_root
from kaizen.store.runs import Summary, select

_FIRST_WAIT, _LONGEST_WAIT = 60, 900  # seconds, for a limit whose end the host does not tell

Opener = Callable[[Site], AbstractContextManager[Run]]
NO_RUN = 'No run is under way. Start one: kaizen start "REQUEST"'


class Session:
    def __init__(self, args: Namespace) -> None:
        refuse_own_agent()
        self.args, self.root = args, find_root(Path.cwd())
        self._warned: set[str] = set()

    def select(self, *applies: Callable[[Summary], object], none: str = NO_RUN) -> str:
        """Where no test is given: the one run under way. An unreadable run never stands in the way of another."""
        usual = (lambda run: not (run.finished or run.damage), lambda run: run.damage)
        return select(Home(self.root), self.args.run, *(applies or usual), none=none).id

    @contextmanager
    def hold(self, opener: Opener | str) -> Iterator[Run]:
        """The run, with the settings as they are now."""
        config, warnings = load_config(self.root)
        for warning in sorted(set(warnings) - self._warned):
            output.aside(warning)
        self._warned.update(warnings)
        with Live(self.args.verbose) as live:
            site = Site(Home(self.root), config, live, table.sandboxed())
            with open_run(site, opener) if isinstance(opener, str) else opener(site) as run:
                yield run

    def pick(self, agents: list[str]) -> str | None:
        if not can_ask(self.args):
            return None
        from kaizen.cli import picker

        try:
            return agents[picker.one("Which agent should do the work? (remembered for this project)", agents)]
        except EOFError:
            return None

    def carry_on(
        self, opener: Opener | str, first: Callable[[Run], None] | None = None, agent: str | None = None
    ) -> int:
        """Drives the run, asking the person where there is one. The run is not held while they think."""
        wait = _FIRST_WAIT
        while True:
            with self.hold(opener) as run:
                if first:
                    first(run)
                standing = Standing.of(run, drive(run, self.pick, agent))
            outcome, opener, first, agent = standing.outcome, standing.id, None, None
            if isinstance(outcome, Pause) and outcome.kind == "limit" and self.args.wait:
                seconds = (
                    max(outcome.retry_at - time.time() + 1, 1)
                    if outcome.retry_at and outcome.retry_at > time.time()
                    else wait
                )
                output.aside(
                    f"{outcome.reason}\nWaiting until {time.strftime('%H:%M', time.localtime(time.time() + seconds))}."
                )
                time.sleep(seconds)
                wait = min(wait * 2, _LONGEST_WAIT)
            elif (
                isinstance(outcome, Decision) and can_ask(self.args) and (standing.code or self.args.command != "plan")
            ):
                from kaizen.cli import dialogue

                try:
                    first = _deciding(dialogue.put(outcome, standing.plan), standing.ticket)
                except dialogue.Edited:
                    continue
                except dialogue.Later:
                    output.say(standing.commands())
                    return standing.code
            else:
                standing.tell(self.args.json)
                return standing.code


def _deciding(choice: Choice, ticket: str) -> Callable[[Run], None]:
    return lambda run: verbs.decide(run, choice, ticket)
