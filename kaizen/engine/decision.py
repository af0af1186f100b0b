"""A decision as every way in shows it, and a person's answer to one."""

from dataclasses import dataclass, field
from typing import Literal

from kaizen.artifacts import plan
from kaizen.errors import KaizenError

Action = Literal["approve", "reject", "kill", "fix", "ask"]


@dataclass(frozen=True)
class Option:
    action: Action
    arguments: str  # what follows `kaizen` on the command line
    effect: str


@dataclass(frozen=True)
class Item:
    """Something that is picked by its number: a work item, a suggestion, a file or a finding."""

    number: int
    text: str
    detail: str = ""


@dataclass(frozen=True)
class Decision:
    kind: str
    title: str
    text: str  # Markdown
    options: list[Option]
    items: list[Item] = field(default_factory=list)
    suggestions: list[Item] = field(default_factory=list)
    questions: dict[int, plan.Question] = field(default_factory=dict)  # the open ones, by number


@dataclass(frozen=True)
class Choice:
    action: Action
    by: str
    text: str = ""  # the note, the reason, or what the person said
    answers: dict[int, str] = field(default_factory=dict)
    recommended: bool = False
    drop: list[int] = field(default_factory=list)
    take: list[int] = field(default_factory=list)
    fix: list[int] = field(default_factory=list)
    commit: bool = False  # each unit, as it is finished


KILL = Option("kill", "abort", "abandons the run")


def label(option: plan.Option) -> str:
    name = f"{option.label} (recommended)" if option.recommended else option.label
    return f"{name}: {option.detail}" if option.detail else name


def answer_to(question: plan.Question, chosen: list[int], own_words: str) -> str:
    """As `--answer` would give it: the options' numbers, or words. Quotes keep a figure from naming an option."""
    if not own_words:
        return ",".join(map(str, chosen))
    labels = picked(numbered([option.label for option in question.options]), chosen, "option")
    return ", ".join([*labels, f'"{own_words}"'])


def numbered(texts: list[str]) -> list[Item]:
    return [Item(number, text) for number, text in enumerate(texts, 1)]


def picked(items: list[Item], numbers: list[int], what: str) -> list[str]:
    texts = {item.number: item.text for item in items}
    for number in numbers:
        if number not in texts:
            known = f"Choose from {', '.join(map(str, texts))}." if texts else "There is none to choose here."
            raise KaizenError(f"There is no {what} {number}. {known} `kaizen next` shows the decision.")
    return [texts[number] for number in dict.fromkeys(numbers)]
