"""A decision as a form, and the form that comes back as a choice. Nothing here knows a kind of decision."""

from typing import NamedTuple, get_args

from starlette.datastructures import FormData

from kaizen.artifacts.plan import Question
from kaizen.engine.decision import Action, Choice, Decision, Item, answer_to
from kaizen.errors import KaizenError

_LABELS = {"approve": "Approve", "fix": "Fix the ticked", "reject": "Send back", "ask": "Ask"}


class Ticks(NamedTuple):
    field: str  # keep, fix or take
    items: list[Item]


class Button(NamedTuple):
    action: str
    label: str
    effect: str


def offers(decision: Decision, words: str) -> bool:
    return any(words in option.arguments for option in decision.options)


def parts(decision: Decision) -> list[str | Ticks]:
    """The text, with each list that can be picked from in the place where the text gives it, or else after it."""
    lists = [
        Ticks(field, items)
        for field, items, offered in (
            ("keep", decision.items, offers(decision, "--drop")),
            ("fix", decision.items, any(option.action == "fix" for option in decision.options)),
            ("take", decision.suggestions, offers(decision, "--take")),
        )
        if items and offered
    ]
    found: list[str | Ticks] = []
    rest = f"\n{decision.text}\n\n"
    for ticks in lists:
        before, _, rest = rest.partition("".join(f"\n{item.number}. {item.text}" for item in ticks.items) + "\n\n")
        found += [before, ticks]
    return [*found, rest]


def buttons(decision: Decision) -> list[Button]:
    """One for each action. What flags say on the command line, the form's fields say here."""
    plain = {option.action: option.effect for option in decision.options if "--" not in option.arguments}
    actions = dict.fromkeys(option.action for option in decision.options if option.action != "kill")
    return [
        Button(action, _LABELS.get(action, action.title()), plain.get(action, "goes on with your answers"))
        for action in actions
    ]


def words(form: FormData, field: str) -> str:
    """Browsers send every line end as two characters."""
    return str(form.get(field, "")).replace("\r\n", "\n")


def choice_from(form: FormData, decision: Decision | None, by: str) -> Choice:
    action: Action | None = next((each for each in get_args(Action) if each == form.get("action")), None)
    if not action:
        raise KaizenError("The form names no action. Reload the page, and choose again.")
    text = words(form, "text").strip()
    if action == "fix" and decision:
        return Choice(action, by, text, fix=_ticked(form, "fix", decision.items))
    if action != "approve" or not decision:
        return Choice(action, by, text)
    kept = _ticked(form, "keep", decision.items)
    answers = {number: _answer(form, number, question) for number, question in decision.questions.items()}
    return Choice(
        action,
        by,
        text,
        answers={number: answer for number, answer in answers.items() if answer},
        drop=[item.number for item in decision.items if item.number not in kept and offers(decision, "--drop")],
        take=_ticked(form, "take", decision.suggestions),
        commit="commit" in form,
    )


def _ticked(form: FormData, field: str, items: list[Item]) -> list[int]:
    ticked = set(form.getlist(field))
    return [item.number for item in items if str(item.number) in ticked]


def _answer(form: FormData, number: int, question: Question) -> str:
    ticked = form.getlist(f"q{number}")
    chosen = [n for n in range(1, len(question.options) + 1) if str(n) in ticked]
    own = words(form, f"own{number}").strip() if "own" in ticked or not question.options else ""
    return answer_to(question, chosen, own)
