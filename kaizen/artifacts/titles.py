"""The sections of each artifact, and the titles that they go by."""

import re

Titles = dict[str, str]

# A section that no reader takes anything from. It is listed so that its label ends the section before it.
OTHER = "other"
ASIDES = r"(?:other |additional )?notes|summary|conclusion|verdict|next steps"

PLAN: Titles = {
    "track": r"track",
    "wrong": r"(?:what )?wrong(?: means)?|what (?:would make|makes) it wrong",
    "goal": r"goals?|objective",
    "work": r"work ?list|work items|work",
    "manifest": r"(?:files? )?manifest|files(?: to (?:change|touch))?",
    "gate": r"verification(?: and)?(?: gate| plan)?|gates?(?: items)?",
    "risks": r"(?:top |key )?risks?(?: and \w+)?",
    "questions": r"(?:open )?questions?(?: and \w+)?",
    "suggestions": r"(?:out of scope )?suggestions?",
    OTHER: rf"{ASIDES}|framing|deliverable|done means|scope|not included|out of scope|steps|design direction"
    r"|(?:existing material to )?reuse|discovery|foundation|roadmap|concept|workers",
}
REPORT: Titles = {
    "changed": r"(?:what (?:was |i )?|files? |summary of )?(?:changed|changes|produced|modified|touched)"
    r"(?: files?| made| or changed)?|files",
    "checks": r"checks",
    "gate": r"gate(?: results| lines| block)?",
    "undone": r"(?:deliberately )?(?:left undone|undone|not done)(?: (?:and |or )?out of scope)?"
    r"|out of scope(?: notes| suggestions)?",
    "deviations": r"deviations?(?: from (?:the )?plan)?",
    "commit": r"commit(?: message)?",
    OTHER: rf"{ASIDES}|verification|baseline(?: and)?(?: after)?|preview|declined"
    r"|(?:files )?(?:left )?(?:unchanged|not changed)(?: files)?",
}
REVIEW: Titles = {
    "findings": r"(?:new |review |further |additional )?findings|issues(?: found)?",
    "acceptance": r"acceptance(?: criteria)?|gate",
    "remember": r"remember(?:ed)?|lessons(?: learned)?|memory",
    "forget": r"forget|forgotten",
    OTHER: ASIDES,
}
TASK: Titles = {
    "outcome": r"outcome|goal",
    "done_when": r"done when|(?:acceptance )?criteria",
    "boundaries": r"boundar(?:y|ies)",
    "after": r"after|depends on|dependencies",
    "reads": r"reads",
    "touches": r"touches",
}
MAX_TITLE = 100


def words_of(title: str) -> str:
    """A title less its number, case, marks and remark in brackets."""
    return " ".join(re.findall(r"[^\W\d_]+", re.sub(r"\([^()]*\)", "", title).lower()))


def kind_of(title: str, titles: Titles) -> str:
    """The section that the title names, or ""."""
    words = words_of(title) if len(title) <= MAX_TITLE else ""
    return next((kind for kind, pattern in titles.items() if words and re.fullmatch(pattern, words)), "")
