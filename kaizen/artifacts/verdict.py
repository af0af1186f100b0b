"""Lines that say what became of an earlier finding."""

import re
from collections.abc import Iterable
from typing import Literal

from pydantic import BaseModel

from kaizen.artifacts.entries import Entry
from kaizen.artifacts.lines import BREAK, SEVERITY, after_break, one_line, unbolded

Status = Literal["closed", "open", "dismissed"]

MAX_RANGE = 100
# `Finding 2`, `#2`, `Findings 1, 3 and 5-7`, and a remark in brackets unless that is the verdict.
NUMBERS = (
    r"(?i)[^\w\s]{0,3}+\s?(?:findings?\s?#?|#|F-?)"
    r"(?P<numbers>\d{1,6}\b(?:(?:,? and |, ?| ?& ?|/|[-–]| to )#?\d{1,6}\b){0,99}+)"
    r"(?:\s?[(\[](?!closed|fixed|open|still|dismissed|declined)[^)\]]{0,200}+[)\]])?"
)
# What may stand before the verdict's word, as in `— status: is now closed`.
LEAD = r"[\W_]*+(?:(?:status|verdict)\W++)?(?:(?:is|are|was|were|has been|have been|now|both|all|verified) ){0,3}"
# "Fixed in part" and "fixed, but" are not fixed, and "fixed buffer overflows" is no verdict at all.
HEDGE = r"[\s,]*+\(?(?:but|only|except|in part|part(?:ial)?ly|mostly)\b|\?"
END = (
    rf"[`\])_]?(?=\s*+(?:{BREAK}|[.,;!(✅✓✔❌✗]|$)"
    r"|\s(?:(?:by|in|as|because|since|now|with|after|via)\b|(?-i:[A-Z][a-z ]|`)))"
)
STATUSES: dict[Status, str] = {
    "open": r"(?:still |remains? |stays? )?(?:open|unresolved|unfixed|fail(?:s|ed|ing)?)|reopened|partial"
    r"|(?:still )?(?:not(?: yet| fully)?|part(?:ial)?ly) (?:closed|fixed|resolved|addressed)",
    "closed": r"closed|fixed|resolved|addressed|pass(?:ed|es)?",
    "dismissed": r"dismissed|withdrawn",
}


class Verdict(BaseModel):
    number: int
    status: Status
    why: str = ""

    def __str__(self) -> str:
        said = f"Finding {self.number} — {'still open' if self.status == 'open' else self.status}"
        return f"{said}: {one_line(self.why)}" if self.why.strip() else said


def named_findings(text: str) -> tuple[list[int], str]:
    """The numbers in an opening such as "Findings 1 and 3", and the rest of the text."""
    text = unbolded(text)
    found = re.match(NUMBERS, text)
    if not found:
        return [], text
    numbers: list[int] = []
    for span in re.finditer(r"(\d+)(?:(?:[-–]| to )#?(\d+))?", found["numbers"]):
        first, last = int(span[1]), int(span[2] or span[1])
        numbers += range(first, min(last, first + MAX_RANGE) + 1)
    return numbers, text[found.end() :]


def reason_after(words: str, text: str) -> str | None:
    """What follows one of the words, if the text opens with it as a verdict."""
    found = re.match(rf"(?i){LEAD}(?:{words}){END}", text)
    return after_break(text[found.end() :]) if found else None


def stated_verdicts(entry: Entry) -> list[Verdict]:
    """The verdicts that an entry gives in so many words."""
    numbers, rest = named_findings(entry.text)
    if not numbers and entry.number is not None and _is_short_form(rest):
        numbers = [entry.number]
    if not numbers:
        return []
    rest = re.sub(rf"(?i)^\s?\|?\s?(?:{SEVERITY}) \|", "", rest)
    if re.match(rf"(?i){LEAD}(?:{STATUSES['closed']})(?:{HEDGE})", rest):
        return [Verdict(number=number, status="open", why=after_break(rest)) for number in numbers]
    for status, words in STATUSES.items():
        if (why := reason_after(words, rest)) is not None:
            return [Verdict(number=number, status=status, why=why) for number in numbers]
    return []


def _is_short_form(text: str) -> bool:
    """`2. closed: why`, as against a finding whose place is called `open` or a step such as `1. Open the file`."""
    words = r"closed|fixed|resolved|dismissed|(?:still )?open|not (?:closed|fixed)"
    return re.match(rf"(?i)(?:{words})\s*+(?:\.?$|\.\s|{BREAK}(?!\W*+(?:{SEVERITY})\b))", text) is not None


def settled(stated: Iterable[Verdict], unclear: Iterable[Verdict]) -> list[Verdict]:
    """One verdict for each finding. Doubt leaves it open, but a passing mention does not undo a stated verdict."""
    verdicts: dict[int, Verdict] = {}
    for verdict in stated:
        earlier = verdicts.get(verdict.number)
        if not earlier or (earlier.status != "open" and (verdict.status == "open" or not earlier.why)):
            verdicts[verdict.number] = verdict
    for verdict in unclear:
        verdicts.setdefault(verdict.number, verdict)
    return list(verdicts.values())
