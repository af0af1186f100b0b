"""The decisions on files to keep or undo: each of a writing step's, or those that changed when none should."""

from kaizen.engine import changes, results
from kaizen.engine.decision import KILL, Choice, Decision, Item, Option, picked
from kaizen.engine.run import Run
from kaizen.engine.state import Edit, Stop
from kaizen.engine.workflow import DecisionStep
from kaizen.prose import fenced, listed, paragraphs

_FILE_DIFF_BYTES = 12_000
_FILES_WITH_DIFFS = 100


def enter(run: Run) -> None:
    """Asks about the files that the person has not seen yet."""
    unseen = [edit for edit in run.state.edits[run.state.confirmed :] if not edit.found]
    if unseen and (edit := changes.net(run, unseen)).paths:
        run.stop("each_file", "each changed file needs your look", edit=edit)
    else:
        run.move("approve")


def describe(run: Run, stop: Stop) -> Decision:
    edit = stop.edit or Edit(before="", after="")
    items, shown = [], []
    for number, path in enumerate([*edit.paths, *edit.others], 1):
        diff = _file_diff(run, edit, path) if number <= _FILES_WITH_DIFFS else ""
        mark = " (unattributed: undone only if you name it)" if 0 < len(edit.paths) < number else ""
        items.append(Item(number, path, diff))
        shown.append(paragraphs(f"## {number}. `{path}`{mark}", diff))
    if items:
        redone = "; checks and review are redone" if stop.kind == "changed" and run.state.settled else ""
        options = [
            Option("approve", "approve", f"keeps the changes{redone}"),
            Option("approve", "approve --drop N", "undoes file N and keeps the others"),
            Option("reject", 'reject "REASON"', "undoes these changes"),
        ]
    else:
        options = [Option("approve", "approve", "keeps going")]
    return Decision(stop.kind, stop.reason, paragraphs(*shown), [*options, KILL], items)


def _file_diff(run: Run, edit: Edit, path: str) -> str:
    text = changes.patch(run, edit, [path], 2 * _FILE_DIFF_BYTES)  # more than is shown: a cut could hide a credential
    hunks = text[text.find("\n@@") + 1 :]
    return paragraphs(fenced(hunks[:_FILE_DIFF_BYTES], "diff"), "Cut short here." if hunks[_FILE_DIFF_BYTES:] else "")


def _undo_files(run: Run, decision: Decision, choice: Choice) -> tuple[Edit | None, list[str]]:
    """The change that undoing made, if any, and the paths that stay."""
    edit = run.state.stop.edit if run.state.stop else None
    if edit and choice.action == "reject":
        undo = edit.paths or edit.others
    else:
        undo = picked(decision.items, choice.drop, "file")
    undone = set(undo)
    kept = [item.text for item in decision.items if item.text not in undone]
    details = [f"{word}: {listed(paths)}" for word, paths in (("Undone", undo), ("Kept", kept)) if paths]
    inverse = changes.take_back(run, edit, undo) if edit and undo else None
    run.decided(decision.title[0].upper() + decision.title[1:], choice.by, choice.text, *details)
    return inverse, kept


def decide_each_file(run: Run, decision: Decision, choice: Choice) -> None:
    inverse, _ = _undo_files(run, decision, choice)
    if inverse:
        changes.add_edit(run, inverse)
        results.rewrite_report(run)
    run.state.confirmed = run.state.reported = len(run.state.edits)
    if not isinstance(run.step, DecisionStep):  # another tool asked, in the middle of its build
        run.resume()
    elif inverse and not run.own_paths:
        run.move("empty")
    else:
        run.move("approve")


def decide_changed(run: Run, decision: Decision, choice: Choice) -> None:
    state = run.state
    _, kept = _undo_files(run, decision, choice)
    if kept:
        run.note(f"{decision.title}. {choice.by} kept {listed(kept)}.")
    stale = bool(kept and state.settled)
    if stale:
        changes.catch_up(run)
    if state.settled:
        changes.settle(run)
    elif not state.drift:  # the branch was switched between two steps
        stale = bool(changes.catch_up(run))
        state.checkout = changes.head(run)
    state.drift = state.opened = None
    if stale and "stale" in run.step.next:
        state.settled = ""
        run.move("stale")
    else:
        run.resume()
