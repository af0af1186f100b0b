"""One finding, and the forms that reviewers give it."""

import re
from typing import Literal, cast

from pydantic import BaseModel

from kaizen.artifacts.gate import ID, ids_in
from kaizen.artifacts.lines import BREAK, SEVERITY, after_break, one_line, unbolded

Severity = Literal["critical", "high", "medium", "low"]
SEVERITIES: tuple[Severity, ...] = ("critical", "high", "medium", "low")

MAX_PLACE = 500
# `high`, `🔴 High`, `*low*`, `severity: medium` or `low severity`.
GRADE = rf"(?:[🔴🟠🟡🟢🔵] ?)?(?:severity\W{{1,3}})?[*_`]?(?P<severity>{SEVERITY})(?: severity)?[*_`]?"
# A severity counts only where it is set off on both sides, so "the font is too low" has none.
SET_OFF = rf"(?i)(?:^[^\w\s(\[]{{0,2}}\s?|{BREAK}\s?|\s\s|\t){GRADE}(?=\s?{BREAK}|\s\s|\t|\s[(\[`]|\.\s|$)"
BRACKETED = rf"(?i)(?<!\S)[(\[]{GRADE}[)\]](?=[\s:]|\.?$)"
LABELLED = rf"(?i)(?:- )?\(?\bseverity\s?[:=]\s?`?(?P<severity>{SEVERITY})\b`?[).,]?"
# `a.py`, `src/a`, `a.py:3-8` or `Makefile:12`.
FILE = r"[^\s`:]{1,300}?(?:(?:\.[A-Za-z]\w{0,11}|/[\w-]*+)(?::\d[\d:,–-]*+(?<!:)|:\d++)?|:\d++)"
PLACE = rf"(?P<place>`[^`]{{1,300}}+`|{FILE})(?=\s?{BREAK}(?!\d)|\s\s)"
# `Finding 2:`, `#2 —` or `F2 (high)`.
OWN_NUMBER = rf"(?i)(?:(?:new )?finding\s?#?|#|F-?)(\d{{1,6}})(?=\s?(?:{BREAK}|[(\[]|[.)]\s))"


class Finding(BaseModel):
    number: int
    where: str = ""
    severity: Severity
    text: str
    gate: str | None = None

    @property
    def line(self) -> str:
        said = ": ".join(filter(None, [one_line(self.where), self.severity, one_line(self.text)]))
        return f"{said} [{self.gate}]" if self.gate else said


def read_finding(parts: list[str], number: int | None = None, group: str = "") -> Finding | None:
    """The finding in these lines, numbered 0 if they give no number. `group` is the severity of a heading above."""
    first = unbolded(parts[0])
    more = [unbolded(part) for part in parts[1:] if part]
    if number is None and (own := re.match(OWN_NUMBER, first)):
        number = int(own[1])
        first = after_break(first[own.end() :].removeprefix(")"))
    whole = " ".join([first, *more]).strip()
    if grade := graded(first) or graded(whole):
        where, text = whole[: grade.start()], whole[grade.end() :]
    elif grade := re.search(LABELLED, whole) or re.search(BRACKETED + r"\.?$", whole):
        where, text = "", f"{whole[: grade.start()].rstrip()} {after_break(whole[grade.end() :])}"
    elif group:
        where, text = "", whole
    else:
        return None
    text, gate = _cited(after_break(text))
    where, text = _placed(where.strip(" \t,"), text)
    severity = cast(Severity, grade["severity"].lower() if grade else group)
    return Finding(number=number or 0, where=where, severity=severity, text=text, gate=gate) if text else None


def graded(text: str) -> re.Match[str] | None:
    """The severity that follows the place, or opens the text."""
    head = text[:MAX_PLACE]
    found = [grade for pattern in (SET_OFF, BRACKETED) if (grade := re.search(pattern, head))]
    grade = min(found, key=lambda grade: grade.start(), default=None)
    if not grade or grade.end() == MAX_PLACE:
        return None
    where = head[: grade.start()]
    # Past the place, a severity word is part of the problem's wording ("a.py: grave: ... Confidence: low").
    if re.search(r"(?i)(?:confidence|likelihood|effort|priority|risk|impact)$", where):
        return None
    is_canonical = grade[0].startswith(":") and head[grade.end() :].startswith(":")
    colons_allowed = 1 if is_canonical else 0
    return grade if where.count(": ") <= colons_allowed else None


def _placed(where: str, text: str) -> tuple[str, str]:
    """The place and the text, where what stands before the severity is not the place, or nothing does."""
    if where and not text and not re.fullmatch(rf"`[^`]*+`|{FILE}", where):
        where, text = "", where
    if not where and (found := re.match(PLACE, text) or re.match(rf"\((?P<place>`?{FILE}`?)\)", text)):
        where, text = found["place"], after_break(text[found.end() :])
    elif not where and (found := re.search(r"(?i)\b(?:where|location|file): (?P<place>`[^`]++`|\S++)", text)):
        where = found["place"]
    return where.replace("`", "").rstrip(" :—–|"), text


def _cited(text: str) -> tuple[str, str | None]:
    """The text less its citation of a gate item, and that item. A citation of several stays, and the first counts."""
    # `[G-01]` anywhere, or `(G-01)` or `| G-01` at the end.
    if alone := list(re.finditer(rf"\s?(?:`?\[{ID}\]`?|(?:\({ID}\)|\| {ID})(?=\.?$))", text)):
        last = alone[-1]
        return (text[: last.start()] + re.sub(r"^\.$", "", text[last.end() :])).strip(" |"), ids_in(last[0])[0]
    several = re.search(rf"\[{ID}[,/ ]", text)
    return text, ids_in(several[0])[0] if several else None
