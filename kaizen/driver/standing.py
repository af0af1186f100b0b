"""Which run a verb is meant for, and where that run stands afterwards, as text and as data."""

import shlex
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from kaizen.driver.agents import SELF, named_for
from kaizen.driver.loop import Outcome
from kaizen.engine import verbs
from kaizen.engine.briefs import Brief
from kaizen.engine.decision import Decision, label
from kaizen.engine.run import Run
from kaizen.engine.state import Call, Pause
from kaizen.project import worktrees
from kaizen.prose import bullets, paragraphs, section
from kaizen.store.files import replace
from kaizen.store.names import PLAN
from kaizen.store.runs import run_ids

NO_RUN = 'No run is under way. Start one: kaizen start "REQUEST"'

# Tests for `runs.select`, the likeliest first. An unreadable run never stands in the way of another.
UNDER_WAY = (lambda run: not (run.finished or run.damage), lambda run: run.damage)
WANTS_ANSWER = (lambda run: not (run.finished or run.awaiting or run.damage), lambda run: not run.finished)


@dataclass
class Standing:
    outcome: Outcome
    id: str
    ticket: str
    plan: Path
    brief: Path | None  # a sub-agent reads it there, so that it need not pass through the agent that drives
    resting: bool  # only a plan was asked for
    flag: str
    handover: str  # the agent to which this step is given
    header: dict[str, object]
    unlanded: bool  # it is done, in a worktree
    problems: list[str] = field(default_factory=list)  # what the answer that was just handed in lacks
    whole: bool = False  # the brief itself was asked for; otherwise a host's agent is only told where it is

    @classmethod
    def of(cls, run: Run, outcome: Outcome) -> Self:
        agent = named_for(run, outcome.stage) if isinstance(outcome, Brief) else ""
        return cls(
            outcome,
            run.id,
            run.ticket,
            plan=run.folder.path / PLAN,
            brief=_saved(run, outcome) if isinstance(outcome, Brief) else None,
            resting=run.header.mode == "plan-only" and not run.state.approval,
            flag=flag_for(run),
            handover="" if agent == SELF else agent,
            header=run.header.model_dump() | {"run": run.id, "step": run.state.step},
            unlanded=run.header.stage == "done" and worktrees.unlanded(run.home, run.header.model_dump()),
        )

    @classmethod
    def after(cls, run: Run, answer: str, fresh: bool, ticket: str | None) -> Self:
        """Hands in the answer of the agent that drives."""
        problems = verbs.submit(run, answer, Call(agent=SELF, fresh=fresh), ticket=ticket)
        standing = cls.of(run, run.state.pause or verbs.next_step(run))
        standing.problems = problems
        return standing

    @property
    def sent_back(self) -> bool:
        return bool(self.problems) and isinstance(self.outcome, Brief)

    @property
    def data(self) -> dict[str, object]:
        due = {"ticket": self.ticket, "brief_file": self.brief and str(self.brief), "handover": self.handover or None}
        refusal = {"status": "refused", "problems": self.problems} if self.sent_back else {}
        return self.header | due | _data(self.outcome) | refusal

    def text(self) -> str:
        """What to do about it is for each way in to say."""
        match self.outcome:
            case Brief() if self.sent_back:
                mend = "The answer was sent back. Mend this, and submit the whole answer again:"
                return f"{mend}\n{bullets(self.problems)}"
            case Brief(text=text):
                return paragraphs(text.rstrip(), "---") if self.whole else ""
            case Decision() as decision:
                return described(decision)
            case Pause(reason=reason, retry_at=retry_at):
                until = time.strftime("The limit ends at %H:%M on %d %b.", time.localtime(retry_at)) if retry_at else ""
                return paragraphs(f"# Paused: {self.id}", reason, until)
            case ending:
                return ending.report.rstrip()


def flag_for(run: Run) -> str:
    """What names the run in a command to type, where there is more than one."""
    return f" --run {shlex.quote(run.id)}" if len(run_ids(run.home)) > 1 else ""


def _saved(run: Run, brief: Brief) -> Path:
    path = run.folder.log(f"{brief.step}.brief.md")
    replace(path, brief.text.encode(errors="replace"))
    return path


def described(decision: Decision) -> str:
    questions = []
    for number, question in decision.questions.items():
        questions.append(f"Q{number}: {question.text}")
        questions += [f"  {n}. {label(option)}" for n, option in enumerate(question.options, 1)]
    title = f"# {decision.title[0].upper()}{decision.title[1:]}"
    return paragraphs(title, decision.text, section("Open questions", "\n".join(questions)))


def _data(outcome: Outcome) -> dict[str, object]:
    if isinstance(outcome, Brief):
        return {"status": "brief", "access": outcome.access, "brief": outcome.text}
    if isinstance(outcome, Decision):
        questions = [{"number": number} | question.model_dump() for number, question in outcome.questions.items()]
        return {"status": "decision", "decision": asdict(outcome) | {"questions": questions}}
    if isinstance(outcome, Pause):
        return {"status": "paused", "pause": outcome.model_dump()}
    return {"status": outcome.stage, "report": outcome.report}
