"""Every decision but the plan's: when it is asked, what it shows, and what each answer does."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from kaizen.artifacts.plan import Question, read_plan
from kaizen.engine import approval, changes, checking, closing, findings, report
from kaizen.engine.decision import KILL, Choice, Decision, Item, Option, numbered, picked
from kaizen.engine.machine import RESTART
from kaizen.engine.prose import bullets, fenced, paragraphs, section
from kaizen.engine.run import Run
from kaizen.engine.state import Edit, Stop
from kaizen.engine.workflow import DecisionStep
from kaizen.errors import KaizenError

_FILE_DIFF_BYTES = 12_000
_FILES_WITH_DIFFS = 100


def enter(run: Run, step: DecisionStep) -> None:
    """A decision step either stops the run or, where nobody need be asked, passes."""
    wanted = not step.when or bool(run.setting(step.when))
    if step.when and step.asks in ("plan", "final") and run.header.mode == "auto":
        wanted = False
    if step.asks == "plan":
        approval.enter(run, wanted)
    elif step.asks == "each_file" and wanted and (edit := _unconfirmed(run)):
        run.stop("each_file", "each changed file needs your look", edit=edit)
    elif step.asks == "failing" and wanted:
        run.stop("failing", "a check is failing" if run.state.failures else "the build changed nothing")
    elif step.asks == "findings" and wanted and findings.still_open(run):
        run.stop("findings", "findings are still open")
    elif step.asks in ("final", "findings") and wanted:
        run.stop("final", "the work needs your final approval")
    else:
        run.move("approve")


# A failing check, or an empty build


def _describe_failing(run: Run, stop: Stop) -> Decision:
    state = run.state
    logs = [f"`{run.path('logs/' + state.results[name].log)}`" for name in state.failures if name in state.results]
    text = paragraphs(bullets(state.failures.values()), section("Logs", bullets(logs)))
    if not state.failures:
        others = state.diff.others if state.diff else []
        text = f"No file that is the run's own has changed. The builder's report: `{run.path(state.report)}`"
        text += f"\n\nUnattributed changes: {changes.listed(others)}" if others else ""
    waive = Option("approve", "approve", "waives this on the record, and goes on to the review")
    return Decision(
        "failing", stop.reason, text, [waive, Option("reject", 'reject "REASON"', "one more attempt"), KILL]
    )


def _decide_failing(run: Run, decision: Decision, choice: Choice) -> None:
    state = run.state
    if choice.action == "reject":
        run.decided("Sent back to the builder", choice.by, choice.text)
        state.feedback, state.measured = [f"The person asks for one more attempt: {choice.text}"], ""
    else:
        waived = list(state.failures.values()) or ["The build changed nothing."]
        run.decided("Waived", choice.by, choice.text, *waived)
        for each in waived:
            run.note(f"Waived by {choice.by}: {each}")
        commands = {item.command for item in run.plan.gate if item.id in state.failures} | set(state.failures)
        state.waived += [*state.failures, *(item.id for item in run.plan.gate if item.command in state.failures)]
        state.waived_results |= {name: result for name, result in state.results.items() if name in commands}
        state.failures = {}
    run.move(choice.action)


# A check that cannot start


def _describe_unavailable(run: Run, stop: Stop) -> Decision:
    remedy = (
        "Install what is missing, or mend `checks.commands` in `.kaizen/config.yml`. Then `kaizen run` tries again."
    )
    options = [Option("approve", "approve", "builds without it, on the record"), KILL]
    return Decision("unavailable", stop.reason, paragraphs(bullets(run.state.failures.values()), remedy), options)


def _decide_unavailable(run: Run, decision: Decision, choice: Choice) -> None:
    run.decided("Building without a check", choice.by, choice.text, *run.state.failures.values())
    run.state.waived += run.state.failures
    run.resume()


# Files to keep or undo


def _unconfirmed(run: Run) -> Edit | None:
    edits = run.state.edits[run.state.confirmed :]
    mine = [edit for edit in edits if not edit.found]
    if not mine:
        return None
    net = set(run.changed(mine[0].before, mine[-1].after))
    paths = net & {path for edit in mine for path in edit.paths}
    others = net & {path for edit in mine for path in edit.others} - paths
    return (
        Edit(before=mine[0].before, after=mine[-1].after, paths=sorted(paths), others=sorted(others)) if paths else None
    )


def _describe_files(run: Run, stop: Stop) -> Decision:
    edit = stop.edit or Edit(before="", after="")
    items = numbered([*edit.paths, *edit.others])
    items[:_FILES_WITH_DIFFS] = [
        replace(item, detail=_file_diff(run, edit, item.text)) for item in items[:_FILES_WITH_DIFFS]
    ]
    mark = {path: " (unattributed: undone only if you name it)" for path in edit.others if edit.paths}
    shown = [paragraphs(f"## {item.number}. `{item.text}`{mark.get(item.text, '')}", item.detail) for item in items]
    redone = "; checks and review are redone" if stop.kind == "changed" and items and run.state.settled else ""
    options = [Option("approve", "approve", f"keeps {'the changes' if items else 'going'}{redone}")]
    if items:
        options += [Option("approve", "approve --drop N", "undoes file N and keeps the others")]
        options += [Option("reject", 'reject "REASON"', "undoes these changes")]
    return Decision(stop.kind, stop.reason, paragraphs(*shown), [*options, KILL], items)


def _file_diff(run: Run, edit: Edit, path: str) -> str:
    text = changes.patch(run, edit, [path], _FILE_DIFF_BYTES)
    cut = "Cut short here." if len(text.encode(errors="replace")) >= _FILE_DIFF_BYTES else ""
    return paragraphs(fenced(text[text.find("\n@@") + 1 :], "diff"), cut)


def _undo_files(run: Run, decision: Decision, choice: Choice) -> tuple[Edit | None, list[str]]:
    """The change that undoing made, if any, and the paths that stay."""
    edit = run.state.stop.edit if run.state.stop else None
    undo = (
        (edit.paths or edit.others)
        if edit and choice.action == "reject"
        else picked(decision.items, choice.drop, "file")
    )
    kept = [item.text for item in decision.items if item.text not in undo]
    details = [f"{word}: {changes.listed(paths)}" for word, paths in (("Undone", undo), ("Kept", kept)) if paths]
    inverse = changes.take_back(run, edit, undo) if edit and undo else None
    run.decided(decision.title[0].upper() + decision.title[1:], choice.by, choice.text, *details)
    return inverse, kept


def _decide_each_file(run: Run, decision: Decision, choice: Choice) -> None:
    state = run.state
    inverse, _ = _undo_files(run, decision, choice)
    if inverse:
        changes.add_edit(run, inverse)
        checking.rewrite_report(run)
    state.confirmed = len(state.edits)
    if not isinstance(run.step, DecisionStep):  # another tool asked, in the middle of its build
        run.resume()
    else:
        run.move("empty" if inverse and not (state.diff and state.diff.paths) else "approve")


def _decide_changed(run: Run, decision: Decision, choice: Choice) -> None:
    state = run.state
    _, kept = _undo_files(run, decision, choice)
    if kept:
        run.note(f"{decision.title}. {choice.by} kept {changes.listed(kept)}.")
    stale = bool(kept and state.settled)
    if stale:
        changes.catch_up(run)
    if state.settled:
        changes.settle(run)
    state.drift = state.opened = None
    if stale and "stale" in run.step.next:
        state.settled = ""
        run.move("stale")
    else:
        run.resume()


# An agent's question


def _question(stop: Stop) -> Question:
    """With options, where the agent listed some."""
    found = read_plan(f"## Open questions\nQ: {stop.text}").questions
    return found[0] if len(found) == 1 and found[0].options else Question(text=stop.text, options=[], multiple=False)


def _describe_question(run: Run, stop: Stop) -> Decision:
    question = _question(stop)
    options = [
        Option("approve", 'approve --answer 1="TEXT"', "gives the agent your answer"),
        Option("reject", 'reject "REASON"', "goes back to the plan"),
        KILL,
    ]
    return Decision("question", stop.reason, stop.text if question.options else "", options, questions={1: question})


def _decide_question(run: Run, decision: Decision, choice: Choice) -> None:
    state, question = run.state, decision.questions[1]
    if choice.action == "reject":
        run.decided("Back to the plan", choice.by, choice.text, f"The agent had asked: {question.text}")
        approval.withdraw(run, "")
        state.feedback = [f"An agent was blocked: {question.text}", f"The person wants a new plan: {choice.text}"]
        run.move(RESTART)
        return
    if set(choice.answers) != {1}:
        raise KaizenError('The agent needs an answer: kaizen approve --answer 1="TEXT"')
    answer = f"Answer to “{question.text}”: {approval.read_answer(1, question, choice.answers[1])}"
    run.decided("Question answered", choice.by, choice.text, answer)
    state.feedback, state.opened = [*state.feedback, answer], None
    run.resume()


# Open findings, and the final approval


def _describe_ending(run: Run, stop: Stop) -> Decision:
    items = [Item(entry.number, entry.line) for entry in findings.still_open(run)]
    options = [Option("fix", "fix N...", "fixes the findings named; the others go to the backlog")] * bool(items)
    options += [
        Option(
            "approve", "approve", "finishes, with the open findings in the backlog" if items else "finishes the run"
        ),
        Option("reject", 'reject "REASON"', "starts a fix round with your reason"),
        KILL,
    ]
    return Decision(stop.kind, stop.reason, report.body(run), options, items)


def _decide_ending(run: Run, decision: Decision, choice: Choice) -> None:
    state = run.state
    if choice.action == "approve":
        run.decided(
            "Work accepted",
            choice.by,
            choice.text,
            *(f"Left open: {item.number}. {item.text}" for item in decision.items),
        )
        closing.accept(run, "by user via chat")
        run.move("approve")
        return
    if choice.action == "fix":
        picked(decision.items, choice.fix, "open finding")
        run.decided(f"Fix findings {', '.join(map(str, choice.fix))}", choice.by, choice.text)
        findings.defer(run, [entry for entry in findings.still_open(run) if entry.number not in choice.fix])
        for entry in findings.still_open(run):
            entry.picked = True
    else:
        run.decided("Work sent back", choice.by, choice.text)
    state.asked = findings.fixable(run, findings.serious(run))
    state.feedback = [f"The person says: {choice.text}"] if choice.text else []
    run.move("reject")


class Kind(NamedTuple):
    describe: Callable[[Run, Stop], Decision]
    decide: Callable[[Run, Decision, Choice], None]


KINDS = {
    "plan": Kind(lambda run, _stop: approval.describe(run), approval.decide),
    "failing": Kind(_describe_failing, _decide_failing),
    "unavailable": Kind(_describe_unavailable, _decide_unavailable),
    "each_file": Kind(_describe_files, _decide_each_file),
    "changed": Kind(_describe_files, _decide_changed),
    "question": Kind(_describe_question, _decide_question),
    "findings": Kind(_describe_ending, _decide_ending),
    "final": Kind(_describe_ending, _decide_ending),
}
