"""The decisions at the end of a run: on the findings that are still open, and the final approval."""

from kaizen.engine import changes, closing, findings, report
from kaizen.engine.decision import KILL, Choice, Decision, Item, Option, picked
from kaizen.engine.run import Run
from kaizen.engine.state import Stop
from kaizen.errors import KaizenError
from kaizen.prose import fenced, paragraphs, section

_DIFF_BYTES = 30_000


def enter_findings(run: Run) -> None:
    if findings.still_open(run):
        run.stop("findings", "findings are still open")
    else:
        enter_final(run)


def enter_final(run: Run) -> None:
    if not run.workflow.answering("review"):  # the person is the only one to look
        changes.settle(run)
        findings.measure(run)
    run.stop("final", "the work needs your final approval")


def describe(run: Run, stop: Stop) -> Decision:
    items = [Item(entry.number, entry.line) for entry in findings.still_open(run)]
    if items:
        place = "the backlog" if run.config.backlog.enabled else "the report alone"
        options = [
            Option("fix", "fix N...", f"fixes the findings named; the others go to {place}"),
            Option("approve", "approve", f"finishes, with the open findings in {place}"),
        ]
    else:
        options = [Option("approve", "approve", "finishes the run")]
    options += [Option("reject", 'reject "REASON"', "starts a fix round with your reason"), KILL]
    return Decision(stop.kind, stop.reason, paragraphs(report.body(run), _unreviewed(run)), options, items)


def _unreviewed(run: Run) -> str:
    diff = run.state.diff
    if not diff or run.workflow.answering("review"):
        return ""
    patch = changes.patch(run, diff, [*diff.paths, *diff.others], 2 * _DIFF_BYTES)
    rest = "Cut short: `kaizen diff` shows all of it." if patch[_DIFF_BYTES:] else ""
    return section("The diff, which no agent has reviewed", paragraphs(fenced(patch[:_DIFF_BYTES], "diff"), rest))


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
