"""A decision as a form for the client to show, and the person's choice read back from it."""

import re
from collections.abc import Mapping
from typing import Any

from kaizen.artifacts.plan import Question
from kaizen.engine.decision import Action, Choice, Decision, Item, Option, answer_to, label, numbered
from kaizen.errors import KaizenError
from kaizen.prose import safe

_VERBS = {"approve": "Approve", "reject": "Send it back", "kill": "Abandon", "fix": "Fix", "ask": "Ask"}


class Form:
    """`ticks` says whether the client can show a multiple choice. Where it cannot, the person types the numbers."""

    def __init__(self, decision: Decision, ticks: bool) -> None:
        self._decision, self._ticks = decision, ticks
        # An option that ends in N takes numbers, which go to the part of a `Choice` that is named before it.
        self._lists: dict[str, Option] = {}
        self._switches: dict[str, Option] = {}
        self._actions: dict[Action, str] = {}
        for option in decision.options:
            if counted := re.search(r"(\w+) N(\.\.\.)?$", option.arguments):
                self._lists[counted[1]] = option
            elif option.arguments.endswith("--commit"):
                self._switches["commit"] = option
            answering = option.action == "approve" and decision.questions
            effect = "goes on with your answers" if answering else option.effect
            self._actions.setdefault(option.action, f"{_VERBS[option.action]}: {effect}")

    def schema(self) -> dict[str, Any]:
        """Nothing has a default, so a form that is sent untouched decides nothing."""
        fields = {"action": {"type": "string", "title": "What now?", "enum": list(self._actions.values())}}
        for number, question in self._decision.questions.items():
            fields |= self._question(number, question)
        for name, option in self._lists.items():
            fields[name] = self._several(f"{name.title()}: {option.effect}", self._items(name))
        for name, option in self._switches.items():
            fields[name] = {"type": "boolean", "title": f"{name.title()}: {option.effect}"}
        fields["text"] = {"type": "string", "title": "Your reason, question or note"}
        return {"type": "object", "properties": fields, "required": ["action"]}

    def _items(self, name: str) -> list[Item]:
        return self._decision.suggestions if name == "take" else self._decision.items

    def _question(self, number: int, question: Question) -> dict[str, Any]:
        title = safe(f"Q{number}: {question.text}")
        if not question.options:
            return {f"q{number}_words": {"type": "string", "title": title}}
        options = numbered([label(option) for option in question.options])
        one = {"type": "string", "title": title, "enum": self._labels(options)}
        return {
            f"q{number}": self._several(title, options) if question.multiple else one,
            f"q{number}_words": {"type": "string", "title": f"Q{number}, in your own words"},
        }

    def _several(self, title: str, items: list[Item]) -> dict[str, Any]:
        labels = self._labels(items)
        if self._ticks:
            return {"type": "array", "title": title, "items": {"type": "string", "enum": labels}}
        return {"type": "string", "title": title, "description": "\n".join(["Numbers, or nothing:", *labels])}

    def _labels(self, items: list[Item]) -> list[str]:
        return [safe(f"{item.number}. {item.text}") for item in items]

    def choice(self, filled: Mapping[str, Any], by: str) -> Choice:
        action = next((action for action, words in self._actions.items() if words == filled.get("action")), None)
        if not action:
            raise KaizenError("The form came back with no choice in it.")
        picks: dict[str, Any] = {name: _numbers(filled.get(name)) for name in self._lists}
        picks |= {name: filled.get(name) is True for name in self._switches}
        for name, option in (self._lists | self._switches).items():
            if picks[name] and option.action != action:
                raise KaizenError(f"The form's “{name.title()}” goes only with “{_VERBS[option.action]}”.")
        answers = {
            number: answer
            for number, question in self._decision.questions.items()
            if action == "approve" and (answer := _answer(question, f"q{number}", filled))
        }
        return Choice(action, by, str(filled.get("text") or ""), answers, **picks)


def _answer(question: Question, name: str, filled: Mapping[str, Any]) -> str:
    value = filled.get(name)
    chosen = _numbers([value] if value and not question.multiple else value)
    return answer_to(question, chosen, str(filled.get(f"{name}_words") or "").strip())


def _numbers(value: object) -> list[int]:
    """Of the labels that were ticked, or from what was typed."""
    if isinstance(value, list):
        words = [str(each).partition(".")[0] for each in value]
    else:
        words = str(value or "").replace(",", " ").split()
    if not all(re.fullmatch(r"[0-9]{1,9}", word) for word in words):
        raise KaizenError(f"The form has {str(value)[:80]!r} where it takes numbers, such as 1, 3.")
    return [int(word) for word in words]
