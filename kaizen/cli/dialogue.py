"""A decision, put to a person at the terminal."""

import os
import shlex
import subprocess
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from kaizen.artifacts.plan import Question
from kaizen.cli import output, picker
from kaizen.cli.caller import who
from kaizen.engine.decision import Action, Choice, Decision, label
from kaizen.store.files import read_text


class Later(Exception):
    """The person will decide another time."""


class Edited(Exception):
    """The person changed the plan, so the decision has to be shown again."""


Menu = dict[str, Callable[[], Choice | None]]  # None goes back to the menu


def put(decision: Decision, plan: Path) -> Choice:
    picker.discard_typeahead()
    files = decision.kind in ("each_file", "changed") and decision.items
    output.say(f"\n# {decision.title[0].upper()}{decision.title[1:]}\n\n{'' if files else decision.text}\n")
    menu = (
        _plan_menu(decision, plan) if decision.kind == "plan" else _files_menu(decision) if files else _menu(decision)
    )
    menu |= {"Abandon the run": _abandon, "Decide later": _later}
    try:
        while not (choice := list(menu.values())[picker.one("What now?", list(menu))]()):
            pass
    except EOFError:
        raise Later from None
    return choice


def _plan_menu(decision: Decision, plan: Path) -> Menu:
    return {
        "Approve": lambda: _approve(decision),
        "Change something": lambda: _change(decision),
        "Ask the planner": lambda: _worded("ask", "Your question:"),
        "Read the whole plan": lambda: output.say(read_text(plan) if plan.exists() else "The plan is missing."),
        "Edit the plan": lambda: _edit(plan),
        "Send it back": lambda: _worded("reject", "What should be different?"),
    }


def _menu(decision: Decision) -> Menu:
    actions: dict[str, Callable[[], Choice | None]] = {
        "approve": lambda: _approve(decision),
        "reject": lambda: _worded("reject", "Your reason:"),
        "fix": lambda: _fix(decision),
    }
    return {f"{o.action.capitalize()}: {o.effect}": actions[o.action] for o in decision.options if o.action in actions}


def _files_menu(decision: Decision) -> Menu:
    def file_by_file() -> Choice:
        undo = []
        for item in decision.items:
            output.say(f"\n## {item.text} ({item.number} of {len(decision.items)})\n{item.detail}\n")
            undo += [item.number] * picker.one("This file's change:", ["Keep", "Undo"])
        return Choice("approve", who(), drop=undo)

    output.say("\n".join(f"{item.number}. `{item.text}`" for item in decision.items) + "\n")
    return {"Go through the files": file_by_file, "Keep them all": lambda: Choice("approve", who())}


def _approve(decision: Decision) -> Choice:
    return Choice("approve", who(), answers={n: _answer(question) for n, question in decision.questions.items()})


def _answer(question: Question) -> str:
    labels = [label(option) for option in question.options]
    own = "Something else: let me type it"
    while True:
        chosen = [len(labels)]
        if labels and question.multiple:
            chosen = picker.several(question.text, [*labels, own])
        elif labels:
            chosen = [picker.one(question.text, [*labels, own])]
        if chosen and len(labels) not in chosen:
            return ",".join(str(n + 1) for n in chosen)
        if chosen and (typed := picker.words("Your answer:" if labels else question.text)):
            # In quotes, so that a figure is not taken for an option's number.
            return ", ".join([*(question.options[n].label for n in chosen if n < len(labels)), f'"{typed}"'])


def _change(decision: Decision) -> Choice | None:
    if picker.one("How?", ["Say it in my own words", "Tick what is to be done"]) == 0:
        return _worded("ask", "What should change?")
    work, more = decision.items, decision.suggestions
    labels = [item.text for item in work] + [f"Suggested: {item.text}" for item in more]
    ticked = picker.several("What is to be done?", labels, range(len(work)))
    drop = [item.number for n, item in enumerate(work) if n not in ticked]
    take = [item.number for n, item in enumerate(more, len(work)) if n in ticked]
    if ticked and (drop or take) and picker.confirm("Approve the plan with these changes?"):
        return replace(_approve(decision), drop=drop, take=take)
    return None


def _fix(decision: Decision) -> Choice | None:
    ticked = picker.several("Which findings?", [f"{item.number}. {item.text}" for item in decision.items])
    return Choice("fix", who(), fix=[decision.items[n].number for n in ticked]) if ticked else None


def _worded(action: Action, question: str) -> Choice | None:
    text = picker.words(question)
    return Choice(action, who(), text) if text else None


def _edit(plan: Path) -> None:
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    try:
        subprocess.run([*shlex.split(editor), str(plan)], check=False)
    except (OSError, ValueError):
        output.say(
            f"`{editor}` does not start. Set EDITOR, or edit `{plan}` elsewhere and come back with `kaizen run`."
        )
    else:
        raise Edited


def _abandon() -> Choice | None:
    return Choice("kill", who()) if picker.confirm("Abandon this run for good?") else None


def _later() -> None:
    raise Later
