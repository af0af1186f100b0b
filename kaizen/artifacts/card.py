"""A card declares the next unit of work. A note is free text, which may state an outcome."""

import re
from collections.abc import Collection

from pydantic import BaseModel

from kaizen.artifacts.manifest import leaves_project, read_manifest
from kaizen.artifacts.markdown import Document
from kaizen.artifacts.titles import PLAN

# A heading or a label, which is not the value of an empty field above it.
NEXT_FIELD = r"(?i)#++\s|[>*_ -]*+(?:intent|actions?|files|last)[*_]*+:"


class Card(BaseModel):
    intent: str = ""
    files: list[str] = []
    actions: list[str] = []
    last: bool = False


def _field(text: str, label: str) -> str:
    """The value of `Label: value`, or the line under a heading of that name."""
    opening = rf"(?im)^[ \t>*_#-]*+{label}[*_]*+[ \t]*+(?::|$)[ \t\r*_-]*+"
    if not (found := re.search(rf"{opening}(?P<beside>.*)\s*+(?P<below>.*)", text)):
        return ""
    below = "" if re.match(NEXT_FIELD, found["below"]) else found["below"].lstrip(" *_-")
    return (found["beside"] or below).strip(" \t*_")


def _words(text: str) -> list[str]:
    return re.findall(r"[a-z]+(?:-[a-z]+)*", text.lower().replace("_", "-").replace("new file", "new-file"))


def read_outcome(text: str, outcomes: Collection[str]) -> str | None:
    stated = _field(text, "outcome").strip("`").lower()
    named = [outcome for outcome in outcomes if re.match(rf"{re.escape(outcome.lower())}(?![\w-])", stated)]
    return max(named, key=len, default=None)


def outcome_problem(outcomes: Collection[str]) -> str:
    return f"Begin with one of these lines: {', '.join(f'`Outcome: {outcome}`' for outcome in outcomes)}."


def read_card(text: str) -> Card:
    actions = re.sub(r"\([^()]*\)", "", _field(text, "actions?"))
    manifest = read_manifest(Document(text, PLAN).of("manifest"))
    return Card(
        intent=_field(text, "intent"),
        files=[entry.path for entry in manifest if entry.action != "read"],
        actions=list(dict.fromkeys(word for word in _words(actions) if word != "and")),
        last=_words(_field(text, "last"))[:1] in (["yes"], ["true"]),
    )


def card_problems(card: Card, actions: Collection[str]) -> list[str]:
    problems = []
    if not card.intent:
        problems.append("The card has no intent. Add a line `Intent: ...`.")
    if not card.files:
        problems.append("The card names no file. Add `## Files` with lines such as - `src/a.py` (change).")
    if not card.actions or not set(card.actions) <= set(actions):
        problems.append(f"Give the line `Actions:` one or more of these words, and no others: {', '.join(actions)}.")
    for path in card.files:
        # A card that names everything would make every stray change look declared.
        if leaves_project(path) or not any(part.strip(".") and "*" not in part for part in path.split("/")):
            problems.append(f"`{path}` is no file or folder inside the project. Name what the unit will change.")
    return problems
