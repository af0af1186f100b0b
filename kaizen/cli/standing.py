"""Where a run stands when a command is through with it, for a person, an agent or a program."""

import shlex
import time
from dataclasses import asdict, dataclass, field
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
    handover: str = ""  # the agent to which this step is given
    data: dict[str, object] = field(default_factory=dict)

    @classmethod
    def of(cls, run: Run, outcome: Outcome) -> "Standing":
        resting = run.header.mode == "plan-only" and not run.state.approval
        code = (
            output.PAUSED
            if isinstance(outcome, Pause)
            else output.AWAITED * (isinstance(outcome, Decision) and not resting)
        )
        flag = f" --run {shlex.quote(run.id)}" * (len(run_ids(run.home)) > 1)
        agent = named_for(run, outcome.stage) if isinstance(outcome, Brief) else ""
        data = run.header.model_dump() | {"run": run.id, "step": run.state.step, "ticket": run.ticket} | _data(outcome)
        return cls(outcome, run.id, run.ticket, run.folder.path / PLAN, code, flag, agent * (agent != SELF), data)

    def tell(self, as_json: bool) -> None:
        output.result(as_json, self.data | {"handover": self.handover or None}, self._text())

    def commands(self) -> str:
        outcome, flag = self.outcome, self.flag
        if isinstance(outcome, Decision):
            pairs = [(option.arguments, option.effect) for option in outcome.options]
        elif isinstance(outcome, Pause):
            pairs = [("run", "tries again")]
            pairs += [("run --wait", "waits until the limit is over")] * (outcome.kind == "limit")
            pairs += [("run --agent NAME", "carries on with another agent")] * (outcome.kind != "budget")
        else:
            edited = isinstance(outcome, Ending) and outcome.edited
            pairs = [("diff", "shows the changes"), ("undo", "takes them back")] * edited
        return section("Next", bullets(f"`kaizen {words}{flag}` {effect}" for words, effect in pairs))

    def _text(self) -> str:
        outcome = self.outcome
        if isinstance(outcome, Brief):
            if self.handover:
                return (
                    f"The {outcome.step} step is given to {self.handover}: `kaizen run{self.flag}` starts it.\n"
                    f"Where that cannot be done, take it yourself: `kaizen next --agent self{self.flag}`"
                )
            submit = f"kaizen submit --ticket {self.ticket}{self.flag}"
            return paragraphs(outcome.text.rstrip(), "---", f"Hand the answer in on stdin, or as a file: `{submit}`")
        if isinstance(outcome, Decision):
            title = f"# {outcome.title[0].upper()}{outcome.title[1:]}"
            return paragraphs(title, outcome.text, _questions(outcome), self.commands())
        if isinstance(outcome, Pause):
            again = (
                f"The limit ends at {time.strftime('%H:%M on %d %b', time.localtime(outcome.retry_at))}."
                if outcome.retry_at
                else ""
            )
            return paragraphs(f"# Paused: {self.id}", outcome.reason, again, self.commands())
        return paragraphs(outcome.report.rstrip(), self.commands())


def _questions(decision: Decision) -> str:
    lines = []
    for number, question in decision.questions.items():
        lines.append(f"Q{number}: {question.text}")
        for n, option in enumerate(question.options, 1):
            lines.append(f"  {n}. {label(option)}")
    return section("Open questions", "\n".join(lines))


def _data(outcome: Outcome) -> dict[str, object]:
    if isinstance(outcome, Brief):
        return {"status": "brief", "access": outcome.access, "brief": outcome.text}
    if isinstance(outcome, Decision):
        questions = [{"number": number} | question.model_dump() for number, question in outcome.questions.items()]
        return {"status": "decision", "decision": asdict(outcome) | {"questions": questions}}
    if isinstance(outcome, Pause):
        return {"status": "paused", "pause": outcome.model_dump()}
    return {"status": outcome.stage, "report": outcome.report}
