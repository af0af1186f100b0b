"""All that the pages say of one run. Each part is worked out only if a template asks for it."""

import base64
import hashlib
from functools import cached_property
from typing import NamedTuple

from markupsafe import Markup

from kaizen.board import choosing, launching, timeline
from kaizen.board.diff import Diff, diff_of
from kaizen.board.flow import Flow, flow_of
from kaizen.board.rendering import STATIC, render
from kaizen.engine import cost, measuring, units
from kaizen.engine.decision import Decision
from kaizen.engine.viewing import view_run
from kaizen.errors import KaizenError
from kaizen.evidence.checks import Comparison, Result, tail
from kaizen.project import steering
from kaizen.prose import duration
from kaizen.store.home import Home
from kaizen.store.journal import Event
from kaizen.store.names import PLAN, REPORT, REQUEST
from kaizen.store.summary import Summary

SIGNATURE = '<meta name="generator" content="kaizen show">'  # as in the single file
_LOG = 4_000  # characters


class Check(NamedTuple):
    command: str
    before: Result | None
    after: Result | None
    comparison: Comparison | None
    log: str  # the end of the latest one, where that failed


class Asked(NamedTuple):
    decision: Decision
    parts: list[str | choosing.Ticks]
    buttons: list[choosing.Button]
    commits: bool


class Dossier:
    def __init__(self, home: Home, summary: Summary) -> None:
        self.summary, self.run = summary, view_run(home, summary)
        self.state, self.id = self.run.state, summary.id
        self.ticket = self.run.ticket  # before the decision is described, so that it is never the newer of the two
        self.request, self.plan = map(self.run.folder.read, (REQUEST, PLAN))
        self.title = self.state.title or self.id
        self.trust = steering.asked_trust(home, self.id)[0] or units.trust(self.run)

    def asked(self) -> Asked | str:
        """Or why it cannot be put, which is empty where nothing is awaited."""
        try:
            decision = self.run.decision()
        except KaizenError as error:
            return str(error)
        if not decision:
            return ""
        commits = choosing.offers(decision, "--commit")
        return Asked(decision, choosing.parts(decision), choosing.buttons(decision), commits)

    @cached_property
    def _journal(self) -> list[Event]:
        return timeline.events(self.run)

    def flow(self) -> Flow:
        return flow_of(self.run.workflow, self.state.step if self.run.followed else "", timeline.moves(self._journal))

    def moments(self) -> list[timeline.Moment]:
        return list(timeline.moments(self._journal))

    def output(self) -> tuple[str, str]:
        return timeline.output(self.run)

    def report(self) -> str:
        """From its first section on: the page's own head says what comes before."""
        return "".join(self.run.folder.read(REPORT).partition("\n## ")[1:])

    def refusal(self) -> str:
        return launching.last_refusal(self.run.files)

    def notes(self) -> list[steering.Note]:
        return [note for note in steering.notes(self.run.home) if note["run"] == self.id and steering.waiting(note)]

    def spent(self) -> dict[str, str]:
        lacking = "unknown" if self.state.calls else "none yet"
        time, tokens, money = (figure or lacking for figure in cost.in_words(self.run.calls))
        return {"Agent time": time, "Tokens": tokens, "Cost": money, "Check time": duration(self.state.check_seconds)}

    def checks(self) -> list[Check]:
        state, found = self.state, []
        afters = state.results if state.report else {}  # until something is built, these are the baseline
        for command in dict.fromkeys([*state.baseline, *afters]):
            before, after = state.baseline.get(command), afters.get(command)
            latest = after or before
            log = tail(self.run.folder.log(latest.log), _LOG) if latest and latest.status != "pass" else ""
            whole_lines = log.partition("\n")[2] if len(log) == _LOG else log  # a cut could hide a credential
            comparison = measuring.standing(self.run, after) if after else None
            found.append(Check(command, before, after, comparison, whole_lines))
        return found

    def diff(self) -> Diff | str:
        """Or why there is none to be had."""
        try:
            return diff_of(self.run)
        except KaizenError as error:
            return str(error)


def single_file(home: Home, summary: Summary) -> bytes:
    """The run's page with all its tabs, and with no script, form or link to the board."""
    style = "".join((STATIC / name).read_text(encoding="utf-8") for name in ("board.css", "run.css"))
    digest = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    return render("single.html", it=Dossier(home, summary), project=home.root.name, style=Markup(style), digest=digest)
