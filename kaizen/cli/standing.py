"""Where a run stands when a command is through with it, for a person, an agent or a program."""

import shlex
import time
from dataclasses import asdict, dataclass
from pathlib import Path

from kaizen.cli import output
from kaizen.driver.agents import SELF, named_for
from kaizen.driver.loop import Outcome
from kaizen.engine.briefs import Brief
from kaizen.engine.decision import Decision, label
from kaizen.engine.prose import bullets, paragraphs, section
from kaizen.engine.run import Run
from kaizen.engine.state import Pause
from kaizen.engine.verbs import Ending
from kaizen.store.runs import PLAN, run_ids


@dataclass
class Standing:
    outcome: Outcome
    id: str
    ticket: str
    plan: Path
    code: int
    flag: str  # names the run in the commands to type, where there is more than one
    handover: str  # the agent to which this step is given
    data: dict[str, object]
    shown: bool = False  # the person has just read the decision

    @classmethod
    def of(cls, run: Run, outcome: Outcome) -> "Standing":
        agent = named_for(run, outcome.stage) if isinstance(outcome, Brief) else ""
        position = {"run": run.id, "step": run.state.step, "ticket": run.ticket}
        return cls(
            outcome,
            run.id,
            run.ticket,
            plan=run.folder.path / PLAN,
            code=_code(run, outcome),
            flag=f" --run {shlex.quote(run.id)}" if len(run_ids(run.home)) > 1 else "",
            handover="" if agent == SELF else agent,
            data=run.header.model_dump() | position | _data(outcome),
        )

    def tell(self, as_json: bool) -> None:
        if not as_json:
            output.gap()
        output.result(
            as_json, self.data | {"handover": self.handover or None}, paragraphs(self.text(), self.commands())
        )

    def text(self) -> str:
        match self.outcome:
            case Brief() as brief:
                return self._brief(brief)
            case Decision() as decision:
                return "" if self.shown else described(decision)
            case Pause(reason=reason, retry_at=retry_at):
                until = time.strftime("The limit ends at %H:%M on %d %b.", time.localtime(retry_at)) if retry_at else ""
                return paragraphs(f"# Paused: {self.id}", reason, until)
            case ending:
                return ending.report.rstrip()

    def commands(self) -> str:
        lines = (f"`kaizen {words}{self.flag}` {effect}" for words, effect in _next(self.outcome))
        return section("Next", bullets(lines))

    def _brief(self, brief: Brief) -> str:
        if self.handover:
            return (
                f"The {brief.step} step is given to {self.handover}: `kaizen run{self.flag}` starts it.\n"
                f"Where that cannot be done, take it yourself: `kaizen next --agent self{self.flag}`"
            )
        submit = f"kaizen submit --ticket {self.ticket}{self.flag}"
        return paragraphs(brief.text.rstrip(), "---", f"Hand the answer in on stdin, or as a file: `{submit}`")


def _code(run: Run, outcome: Outcome) -> int:
    if isinstance(outcome, Pause):
        return output.PAUSED
    resting = run.header.mode == "plan-only" and not run.state.approval
    return output.AWAITED if isinstance(outcome, Decision) and not resting else output.OK


def _next(outcome: Outcome) -> list[tuple[str, str]]:
    """What can be typed after `kaizen`, and what it will do."""
    match outcome:
        case Decision(options=options):
            return [(option.arguments, option.effect) for option in options]
        case Pause(kind=kind):
            pairs = [("run", "tries again")]
            if kind == "limit":
                pairs.append(("run --wait", "waits until the limit is over"))
            if kind != "budget":
                pairs.append(("run --agent NAME", "carries on with another agent"))
            return pairs
        case Ending(edited=True):
            return [("diff", "shows the changes"), ("undo", "takes them back")]
    return []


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
