"""Gate items, which a plan asks, and gate lines, which answer them."""

import re
from typing import Literal, cast

from pydantic import BaseModel

from kaizen.artifacts.lines import BREAK, CODE, after_break, code_of, one_line, unbolded

Tier = Literal["block", "reason", "lock"]
Result = Literal["PASS", "FAIL", "CANNOT VERIFY"]

ID = r"\b([GgRr])[-‐‑–—]?(\d{1,4})\b"  # `G-01`, `g1` or `R-2`
TIER = r"(?:tier\W{1,4})?[*_`]*+(block|reason|lock)(?:ing|er)?[*_`]*+"
# "A dry run: `x`" names no command, since a word stands before it.
RUN = r"(?i)(?:^|(?<=[^\w\s])\s{1,3}|(?<=[(—–]))[*_]{0,2}run[*_]{0,2}:[*_]{0,2}\s*+"
RESULTS: dict[Result, str] = {
    "PASS": r"PASS(?:ED|ES)?",
    "FAIL": r"FAIL(?:ED|S)?|NOT MET",
    "CANNOT VERIFY": r"(?:CANNOT|CAN NOT|CAN['’]T|COULD NOT|UNABLE TO)[ _-]VERIFY|NOT VERIFIED|UNVERIFIED",
}
RESULT = "|".join(RESULTS.values())
# Marks and emoji that may dress an id or a result.
DRESS = r"[^\w\s]{0,4}+\s?"
# The ids that open a gate line: `G-01`, `G-01, G-03 and G-04`, or a bare `R` before a result.
IDS = rf"{DRESS}(?P<ids>{ID}(?:[`,/&\s]{{1,5}}(?:and `?)?{ID})*+|R(?= (?:{RESULT})))[`\]]?"


class GateItem(BaseModel):
    id: str
    tier: Tier | None = None
    text: str = ""
    command: str | None = None


class GateLine(BaseModel):
    id: str
    result: Result
    evidence: str = ""

    def __str__(self) -> str:
        return f"{self.id} {self.result}: {one_line(self.evidence)}".rstrip()


def ids_in(text: str) -> list[str]:
    return [f"{letter.upper()}-{int(number):02}" for letter, number in re.findall(ID, text)]


def gate_item(text: str) -> GateItem | None:
    """The item that an entry states, if it opens with an id."""
    opening = re.match(rf"(?i)[*_`\[(]*+(?:{TIER}\W{{1,6}})?(?P<id>{ID})[*_`\])]*+", text)
    if not opening:
        return None
    rest = text[opening.end() :]
    command = None
    if run := re.search(RUN + CODE, rest):
        command = code_of(run)
        rest = f"{rest[: run.start()].rstrip(' —–-|;,(')} {rest[run.end() :].lstrip(').')}"
    rest = after_break(unbolded(rest))
    tier = opening[1]
    if not tier and (found := _tier(rest)):
        tier = found[1]
        rest = f"{rest[: found.start()].rstrip(' —–-|')} {after_break(rest[found.end() :])}"
    return GateItem(
        id=ids_in(opening["id"])[0], tier=cast(Tier, tier.lower()) if tier else None, text=rest.strip(), command=command
    )


def _tier(text: str) -> re.Match[str] | None:
    """The tier word, where it is set off: "Block comments stay" has none."""
    opening = rf"(?i){TIER}(?=\s*+(?:{BREAK}|[.,]\s|$)|(?-i:\s++[A-Z`]))"  # block — Is it sorted?
    quoted = rf"(?i)`{TIER}(?<=`)"  # `block` is it sorted?
    bracketed = rf"(?i)[(\[]{TIER}(?: tier)?[)\]]"  # Is it sorted? (block)
    field = rf"(?i)(?:(?<=[|—–-] )|\b(?=tier\W)){TIER}(?=\s*+(?:{BREAK}|\.|$))"  # Is it sorted? | block
    return re.match(opening, text) or re.match(quoted, text) or re.search(bracketed, text) or re.search(field, text)


def gate_lines(text: str) -> list[GateLine]:
    """The results that an entry gives: one for each id that it opens with."""
    opening = re.match(IDS, unbolded(text[:200]))
    if not opening:
        return []
    rest = unbolded(text)[opening.end() :]
    lead = r"(?:\s*+[(\[]\w+[)\]])?[\W_]*+"  # ` (block): ✅ `
    set_off = rf"(?=[`\])]?\s*+(?:{BREAK}|[.,(]|$))"
    found = (
        re.match(rf"{lead}({RESULT})\b", rest)
        or re.match(rf"(?i){lead}({RESULT}){set_off}", rest)  # `pass: ...`, but not `pass rate is 3%`
        or re.search(rf"(?:{BREAK}|\?)\s{DRESS}({RESULT}){set_off}", rest)  # `Is it tidy? — PASS: ...`
    )
    if not found:
        return []
    result = next(name for name, pattern in RESULTS.items() if re.fullmatch(f"(?i){pattern}", found[1]))
    evidence = after_break(re.sub(r"^[`\])_]", "", rest[found.end() :]))
    return [GateLine(id=id, result=result, evidence=evidence) for id in ids_in(opening["ids"]) or ["R"]]


def worst_lines(lines: list[GateLine]) -> list[GateLine]:
    """One line for each id. Where an answer contradicts itself, the worse result stands."""
    best_first = ["PASS", "CANNOT VERIFY", "FAIL"]
    answers: dict[str, list[GateLine]] = {}
    for line in lines:
        answers.setdefault(line.id, []).append(line)
    return [
        max(same, key=lambda line: (best_first.index(line.result), bool(line.evidence))) for same in answers.values()
    ]
