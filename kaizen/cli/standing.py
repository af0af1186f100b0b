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
from kaizen.hosts import table
from kaizen.store.files import replace
from kaizen.store.runs import PLAN, run_ids

_PERSONS = "Only the person decides this. Show it to them, ask, and run the command that they choose."


@dataclass
class Standing:
    outcome: Outcome
    id: str
    ticket: str
    plan: Path
    brief: Path | None  # a sub-agent reads it there, so that it need not pass through the agent that drives
    code: int
    flag: str  # names the run in the commands to type, where there is more than one
    handover: str  # the agent to which this step is given
    data: dict[str, object]
    shown: bool = False  # the person has just read the decision
    whole: bool = False  # the brief itself was asked for; otherwise a host's agent is only told where it is

    @classmethod
    def of(cls, run: Run, outcome: Outcome) -> "Standing":
        agent = named_for(run, outcome.stage) if isinstance(outcome, Brief) else ""
        brief = _saved(run, outcome) if isinstance(outcome, Brief) else None
        position = {"run": run.id, "step": run.state.step, "ticket": run.ticket, "brief_file": brief and str(brief)}
        return cls(
            outcome,
            run.id,
            run.ticket,
            plan=run.folder.path / PLAN,
            brief=brief,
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
        relayed = isinstance(self.outcome, Decision) and table.inside()
        return paragraphs(section("Next", bullets(lines)), _PERSONS if relayed else "")

    def _brief(self, brief: Brief) -> str:
        if self.handover:
            return self._handed_over(brief)
        submit = f"`kaizen submit --ticket {self.ticket}{self.flag}`"
        lines = [f"Hand the answer in on stdin, or as a file: {submit}"]
        if table.inside():
            lines[:0] = [
                f"The {brief.step} step is due. Its brief is in `{self.brief}`.",
                "Tell a fresh sub-agent to read all of that file (with `cat`, if need be) and answer it.",
                f"With no sub-agent, answer it yourself: `kaizen next{self.flag}` prints it." * (not self.whole),
            ]
            lines.append("Add `--fresh` only if a fresh sub-agent gave it.")
        text = [brief.text.rstrip(), "---"] if self.whole or not table.inside() else []
        return paragraphs(*text, "\n".join(filter(None, lines)))

    def _handed_over(self, brief: Brief) -> str:
        given, run = f"The {brief.step} step is given to {self.handover}", f"`kaizen run{self.flag}`"
        take = f"take it yourself: `kaizen next --agent self{self.flag}`"
        if self.handover in table.HOSTS and table.sandboxed():
            return (
                f"{given}, which cannot be started in this sandbox. Ask the person to run {run} in a terminal.\n"
                f"If they prefer, {take}"
            )
        return f"{given}: {run} starts it.\nWhere that cannot be done, {take}"


def _saved(run: Run, brief: Brief) -> Path:
    path = run.folder.log(f"{brief.step}.brief.md")
    replace(path, brief.text.encode(errors="replace"))
    return path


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
            if table.inside() and kind not in ("budget", "answer"):
                pairs.append(("next --agent self", "gives you the step, if the person agrees"))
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
