"""The decisions at the end of a run: on the findings that are still open, and the final approval."""

from kaizen.engine import closing, findings, report
from kaizen.engine.decision import KILL, Choice, Decision, Item, Option, picked
from kaizen.engine.run import Run
from kaizen.engine.state import Stop
from kaizen.errors import KaizenError


def describe(run: Run, stop: Stop) -> Decision:
    items = [Item(entry.number, entry.line) for entry in findings.still_open(run)]
    if items:
        options = [
            Option("fix", "fix N...", "fixes the findings named; the others go to the backlog"),
            Option("approve", "approve", "finishes, with the open findings in the backlog"),
        ]
    else:
        options = [Option("approve", "approve", "finishes the run")]
    options += [Option("reject", 'reject "REASON"', "starts a fix round with your reason"), KILL]
    return Decision(stop.kind, stop.reason, report.body(run), options, items)


def decide(run: Run, decision: Decision, choice: Choice) -> None:
    if choice.action == "approve":
        left = [f"Left open: {item.number}. {item.text}" for item in decision.items]
        run.decided("Work accepted", choice.by, choice.text, *left)
        closing.accept(run, "by user via chat")
        run.move("approve")
        return
    if choice.action == "fix":
        _pick(run, decision, choice)
    else:
        run.decided("Work sent back", choice.by, choice.text)
    run.state.asked = findings.fixable(run, findings.serious(run))
    run.state.feedback = [f"The person says: {choice.text}"] if choice.text else []
    run.move("reject")


def _pick(run: Run, decision: Decision, choice: Choice) -> None:
    if not picked(decision.items, choice.fix, "open finding"):
        raise KaizenError("Name the findings to fix: kaizen fix N...")
    run.decided(f"Fix findings {', '.join(map(str, choice.fix))}", choice.by, choice.text)
    findings.defer(run, [entry for entry in findings.still_open(run) if entry.number not in choice.fix])
    for entry in findings.still_open(run):
        entry.picked = True
