"""Where a run stands when a command is through with it: the exit code, and the commands to type next."""

from dataclasses import dataclass

from kaizen.cli import output
from kaizen.driver import standing
from kaizen.driver.loop import Outcome
from kaizen.engine.briefs import Brief
from kaizen.engine.decision import Decision
from kaizen.engine.state import Pause
from kaizen.engine.verbs import Ending
from kaizen.hosts import table
from kaizen.prose import bullets, paragraphs, section

_PERSONS = "Only the person decides this. Show it to them, ask, and run the command that they choose."


@dataclass
class Standing(standing.Standing):
    shown: bool = False  # the person has just read the decision

    @property
    def code(self) -> int:
        if isinstance(self.outcome, Pause):
            return output.PAUSED
        return output.AWAITED if isinstance(self.outcome, Decision) and not self.resting else output.OK

    def tell(self, as_json: bool) -> None:
        if not as_json:
            output.gap()
        output.result(as_json, self.data, paragraphs(self.text(), self.commands()))

    def text(self) -> str:
        if isinstance(self.outcome, Brief) and not self.sent_back:
            return self._handed_over(self.outcome) if self.handover else self._brief(self.outcome)
        return "" if self.shown else super().text()

    def commands(self) -> str:
        landing = [("land", "brings the work onto its base")] if self.unlanded else []
        lines = (f"`kaizen {words}{self.flag}` {effect}" for words, effect in [*landing, *_next(self.outcome)])
        relayed = isinstance(self.outcome, Decision) and table.inside()
        return paragraphs(section("Next", bullets(lines)), _PERSONS if relayed else "")

    def _brief(self, brief: Brief) -> str:
        submit = f"`kaizen submit --ticket {self.ticket}{self.flag}`"
        hand_in = f"Hand the answer in on stdin, or as a file: {submit}"
        if not table.inside():
            return paragraphs(brief.text.rstrip(), "---", hand_in)
        lines = [
            f"The {brief.step} step is due. Its brief is in `{self.brief}`.",
            "Tell a fresh sub-agent to read all of that file (with `cat`, if need be) and answer it.",
        ]
        if not self.whole:
            lines.append(f"With no sub-agent, answer it yourself: `kaizen next{self.flag}` prints it.")
        how = "\n".join([*lines, hand_in, "Add `--fresh` only if a fresh sub-agent gave it."])
        return paragraphs(brief.text.rstrip(), "---", how) if self.whole else how

    def _handed_over(self, brief: Brief) -> str:
        given, run = f"The {brief.step} step is given to {self.handover}", f"`kaizen run{self.flag}`"
        take = f"take it yourself: `kaizen next --agent self{self.flag}`"
        if self.handover in table.HOSTS and table.sandboxed():
            return (
                f"{given}, which cannot be started in this sandbox. Ask the person to run {run} in a terminal.\n"
                f"If they prefer, {take}"
            )
        return f"{given}: {run} starts it.\nWhere that cannot be done, {take}"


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
        case Ending(edited=edited, deferred=deferred):
            pairs = [("diff", "shows the changes"), ("undo", "takes them back")] if edited else []
            return [*pairs, ("backlog", "lists what was left for later, and how to take it up")] if deferred else pairs
    return []
