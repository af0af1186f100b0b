"""A decision, put to a person at the terminal."""

import os
import shlex
import subprocess
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from kaizen.artifacts.plan import Question
from kaizen.cli import output, picker
from kaizen.driver.caller import who
from kaizen.driver.standing import described
from kaizen.engine.decision import Action, Choice, Decision, answer_to, label
from kaizen.store.files import read_text


class Later(Exception):
    """The person will decide another time."""


class Again(Exception):
    """The person has changed something, so the run has to be looked at afresh."""


Menu = dict[str, Callable[[], Choice | None]]  # None goes back to the menu


def show(decision: Decision, plan: Path, shown: dict[bytes, str]) -> None:
    """`shown` keeps how each plan was put, so that a reply of the planner's is not buried under the same plan again."""
    text, version = decision.text, plan.read_bytes() if decision.kind == "plan" and plan.exists() else b""
    output.gap()
    if version in shown and text.endswith(shown[version]):
        output.say(text.removesuffix(shown[version]) or "The plan is as it was.")
    else:
        output.say(described(_abridged(decision)))
    output.gap()
    if version:
        shown.setdefault(version, text)


def _abridged(decision: Decision) -> Decision:
    """Less what the pick lists will show."""
    if _about_files(decision):
        return replace(decision, text="\n".join(f"{item.number}. `{item.text}`" for item in decision.items))
    questions = {number: each.model_copy(update={"options": []}) for number, each in decision.questions.items()}
    return replace(decision, questions=questions)


def ask(decision: Decision, plan: Path) -> Choice:
    picker.discard_typeahead()
    if decision.kind == "plan":
        menu = _plan_menu(decision, plan)
    elif decision.kind == "keep":
        menu = _keep_menu(decision)
    else:
        menu = _files_menu(decision) if _about_files(decision) else _menu(decision)
    menu |= {"Abandon the run": _abandon, "Decide later": _later}
    labels, choice = list(menu), None
    try:
        while not choice:
            choice = menu[labels[picker.one("What now?", labels)]]()
    except EOFError:
        raise Later from None
    return choice


def _about_files(decision: Decision) -> bool:
    return decision.kind in ("each_file", "changed") and bool(decision.items)


def _plan_menu(decision: Decision, plan: Path) -> Menu:
    committing: Menu = {"Approve, and commit each unit": lambda: replace(_approve(decision), commit=True)}
    return {
        "Approve": lambda: _approve(decision),
        **(committing if any("--commit" in option.arguments for option in decision.options) else {}),
        "Change something": lambda: _change(decision),
        "Ask the planner": lambda: _worded("ask", "Your question:"),
        "Read the whole plan": lambda: _read(plan),
        "Edit the plan": lambda: _edit(plan),
        "Send it back": lambda: _worded("reject", "What should be different?"),
    }


def _menu(decision: Decision) -> Menu:
    menu: Menu = {"Try the check again": _again} if decision.kind == "unavailable" else {}
    options = decision.options
    if decision.kind == "failing":  # a bare Enter should not waive a check
        options = sorted(options, key=lambda option: option.action != "reject")
    for option in options:
        if option.action == "fix":
            menu["Pick the findings to fix, and leave the others"] = lambda: _fix(decision)
        elif option.action == "approve":
            menu["Answer it" if decision.questions else f"Approve: {option.effect}"] = lambda: _approve(decision)
        elif option.action == "reject":
            menu[f"Send it back: {option.effect}"] = lambda: _worded("reject", "Your reason:")
    return menu


def _files_menu(decision: Decision) -> Menu:
    return {"Go through the files": lambda: _file_by_file(decision), "Keep them all": lambda: Choice("approve", who())}


def _keep_menu(decision: Decision) -> Menu:
    menu: Menu = {"Answer, and go on" if decision.questions else "Keep them all": lambda: _approve(decision)}
    if decision.items:
        menu |= {"Pick the files to keep": lambda: _tick_files(decision), "Read a file": lambda: _read_item(decision)}
    return menu | {"Send it back": lambda: _worded("reject", "What should be different?")}


def _tick_files(decision: Decision) -> Choice | None:
    labels = {item.number: item.text.replace("`", "") for item in decision.items}
    ticked = picker.several("Which files?", labels, list(labels))
    if not (ticked or picker.confirm("Keep none of them?")):
        return None
    return replace(_approve(decision), drop=[number for number in labels if number not in ticked])


def _read_item(decision: Decision) -> None:
    item = decision.items[picker.one("Which file?", [item.text.replace("`", "") for item in decision.items])]
    output.say(f"\n## {item.text}\n{item.detail}")
    output.gap()


def _file_by_file(decision: Decision) -> Choice:
    undo = []
    for item in decision.items:
        output.say(f"\n## {item.text} ({item.number} of {len(decision.items)})\n{item.detail}")
        output.gap()
        if picker.one("This file's change:", ["Keep", "Undo"]) == 1:
            undo.append(item.number)
    return Choice("approve", who(), drop=undo)


def _approve(decision: Decision) -> Choice:
    return Choice("approve", who(), answers={n: _answer(question) for n, question in decision.questions.items()})


def _answer(question: Question) -> str:
    """An empty answer is asked for again."""
    own = len(question.options) + 1
    labels = dict(enumerate([*map(label, question.options), "Something else: let me type it"], 1))
    while True:
        if not question.options:
            chosen = [own]
        elif question.multiple:
            chosen = picker.several(question.text, labels)
        else:
            chosen = [picker.one(question.text, list(labels.values())) + 1]
        typed = picker.words("Your answer:" if question.options else question.text) if own in chosen else ""
        if typed or (chosen and own not in chosen):
            return answer_to(question, [n for n in chosen if n != own], typed)


def _change(decision: Decision) -> Choice | None:
    how = picker.one("How?", ["Say it in my own words", "Tick what is to be done", "Back"])
    if how == 0:
        return _worded("ask", "What should change?")
    return _tick_work(decision) if how == 1 else None


def _tick_work(decision: Decision) -> Choice | None:
    work, more = decision.items, decision.suggestions
    labels = [item.text for item in work] + [f"Suggested: {item.text}" for item in more]
    ticked = picker.several("What is to be done?", dict(enumerate(labels, 1)), range(1, len(work) + 1))
    drop = [item.number for n, item in enumerate(work, 1) if n not in ticked]
    take = [item.number for n, item in enumerate(more, len(work) + 1) if n in ticked]
    if not ticked:
        output.say("That leaves nothing to do, so the plan is as it was.")
    elif (drop or take) and picker.confirm("Approve the plan with these changes?"):
        return replace(_approve(decision), drop=drop, take=take)
    return None


def _fix(decision: Decision) -> Choice | None:
    ticked = picker.several("Which findings?", {item.number: item.text for item in decision.items})
    return Choice("fix", who(), fix=ticked) if ticked else None


def _worded(action: Action, question: str) -> Choice | None:
    text = picker.words(question)
    return Choice(action, who(), text) if text else None


def _read(plan: Path) -> None:
    output.gap()
    output.say(read_text(plan) if plan.exists() else "The plan is missing.")
    output.gap()


def _edit(plan: Path) -> None:
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    try:
        subprocess.run([*shlex.split(editor), str(plan)], check=False)
    except (OSError, ValueError):
        output.say(
            f"`{editor}` does not start. Set EDITOR, or edit `{plan}` elsewhere and come back with `kaizen run`."
        )
    else:
        raise Again


def _abandon() -> Choice | None:
    return Choice("kill", who()) if picker.confirm("Abandon this run for good?") else None


def _again() -> None:
    raise Again


def _later() -> None:
    raise Later
