"""A human gate: the run goes on only when a person has passed the answer of the step before."""

from kaizen.engine import changes
from kaizen.engine.decision import KILL, Choice, Decision, Option
from kaizen.engine.run import Run
from kaizen.engine.state import Stop
from kaizen.prose import fenced, paragraphs, section

_SHOWN = 30_000


def describe(run: Run, stop: Stop) -> Decision:
    name, diff = run.state.latest, run.state.diff
    text = paragraphs(
        run.folder.read(name)[:_SHOWN].strip(),
        section("The changes so far", fenced(changes.patch(run, diff, diff.paths, _SHOWN), "diff") if diff else ""),
        f"The whole answer: `{run.path(name)}`",
        "" if run.may("reject") else "It has been amended as often as the workflow allows.",
    )
    amend = [Option("reject", 'reject "REASON"', "has it amended")] if run.may("reject") else []
    return Decision("gate", stop.reason, text, [Option("approve", "approve", "passes it"), *amend, KILL])


def decide(run: Run, decision: Decision, choice: Choice) -> None:
    passed = choice.action == "approve"
    run.decided(f"{run.state.latest} {'passed' if passed else 'sent back'}", choice.by, choice.text)
    if not passed:
        run.state.feedback = [f"The person wants your last answer amended: {choice.text}"]
    run.move(choice.action)
