"""Reviews and rechecks: what they say, what is wrong with them, and the form in which they are kept."""

import re
from collections import Counter
from collections.abc import Sequence

from pydantic import BaseModel

from kaizen.artifacts.entries import items
from kaizen.artifacts.finding import SEVERITIES, Finding, Severity
from kaizen.artifacts.gate import GateLine, worst_lines
from kaizen.artifacts.lines import SEVERITY
from kaizen.artifacts.markdown import paragraphs
from kaizen.artifacts.review_reading import Reading
from kaizen.artifacts.verdict import Verdict, settled

__all__ = [
    "SEVERITIES",
    "Finding",
    "Review",
    "Severity",
    "Verdict",
    "read_review",
    "recheck_problems",
    "review_problems",
    "write_recheck",
    "write_review",
]

FORM = "`1. path:line: severity: problem. Fix.`, where severity is critical, high, medium or low"
MAX_QUOTE = 120


class Review(BaseModel):
    acceptance: list[GateLine] = []
    findings: list[Finding] = []
    verdicts: list[Verdict] = []
    remember: list[str] = []
    forget: list[str] = []
    says_none: bool = False
    tallies: list[str] = []  # closing lines, which only cross-check the findings
    unreadable: list[str] = []  # entries that look like findings but give no severity
    strays: list[str] = []  # findings outside the findings section
    unanswered: list[str] = []  # acceptance lines that give no result


def read_review(text: str) -> Review:
    """Reads a review or a recheck."""
    reading = Reading(text)
    return Review(
        acceptance=worst_lines(reading.acceptance),
        findings=_numbered(reading.findings),
        verdicts=settled(reading.stated, reading.unclear),
        remember=items(reading.lessons["remember"]),
        forget=items(reading.lessons["forget"]),
        says_none=reading.says_none,
        tallies=reading.tallies,
        unreadable=reading.unreadable,
        strays=reading.strays,
        unanswered=reading.unanswered,
    )


def _numbered(findings: list[Finding]) -> list[Finding]:
    """Each keeps its number if that is free, and else takes the next."""
    taken: set[int] = set()
    highest = 0
    for finding in findings:
        if not finding.number or finding.number in taken:
            finding.number = highest + 1
        taken.add(finding.number)
        highest = max(highest, finding.number)
    return findings


def review_problems(review: Review) -> list[str]:
    problems = _misreadings(review)
    if not (review.findings or review.says_none or review.unreadable or review.strays):
        problems.append(f"The review lists no findings. Under `## Findings`, write `None.` or one line each: {FORM}.")
    return problems


def recheck_problems(review: Review, asked: list[int]) -> list[str]:
    answered = {verdict.number for verdict in review.verdicts}
    return [
        f"Finding {number} has no verdict. Add the line `Finding {number} — closed: why`, "
        f"`Finding {number} — still open: why` or `Finding {number} — dismissed: why`."
        for number in asked
        if number not in answered
    ] + _misreadings(review)


def _misreadings(review: Review) -> list[str]:
    """Whatever suggests that the reviewer meant something other than what was read."""
    problems = [
        f'"{_short(line)}" looks like a finding but has no readable severity. Write it as {FORM}, '
        "or move it under `## Notes` if it is no finding."
        for line in review.unreadable
    ]
    problems += [
        f'"{_short(line)}" reads as a finding but is not listed as one. '
        "Put it under `## Findings`, outside any code fence, or remove it."
        for line in review.strays
    ]
    problems += [
        f"Finding {verdict.number} is dismissed without a reason. Write `Finding {verdict.number} — dismissed: why`."
        for verdict in review.verdicts
        if verdict.status == "dismissed" and not re.search(r"\w", verdict.why)
    ]
    still_open = sum(verdict.status == "open" for verdict in review.verdicts)
    problems += [
        f'"{_short(tally)}" does not match the {len(review.findings)} finding(s) that could be read. '
        f"Correct it, or list each finding under `## Findings` as {FORM}."
        for tally in _overcounts(review, still_open)
    ]
    if not review.findings and not still_open:
        problems += _unexplained(review)
    return problems


def _overcounts(review: Review, still_open: int) -> list[str]:
    """The closing lines that count findings which were not read. They may include the earlier ones still open."""
    return [tally for tally in review.tallies if _unread(tally.lower(), review.findings) > still_open]


def _unread(tally: str, findings: list[Finding]) -> int:
    """How many more findings a closing line counts than were read."""
    counts = re.findall(rf"(\d{{1,6}}) ({SEVERITY})\b", tally)  # `1 high`
    if not counts:  # `high: 1`
        counts = [(count, severity) for severity, count in re.findall(rf"({SEVERITY})[:= ] ?(\d{{1,6}})", tally)]
    if counts:
        read = Counter[str](finding.severity for finding in findings)
        return sum(max(int(count) - read[severity], 0) for count, severity in counts)
    if total := re.search(r"\d{1,6}", tally):
        return int(total[0]) - len(findings)
    return 1 if "fail" in tally and not findings else 0


def _unexplained(review: Review) -> list[str]:
    failed = [
        f"{line.id} is marked FAIL, but no finding is open. Add a finding that ends with [{line.id}], "
        "or name the earlier one in a line `Finding N — still open: why`."
        for line in review.acceptance
        if line.result == "FAIL"
    ]
    return failed + [
        f'"{_short(line)}" gives no result. Write PASS, FAIL or CANNOT VERIFY after the id.'
        for line in review.unanswered
    ]


def _short(line: str) -> str:
    return line if len(line) <= MAX_QUOTE else f"{line[:MAX_QUOTE]}…"


def write_review(text: str, findings: Sequence[Finding]) -> str:
    """The reviewer's text with the runner's findings and closing line."""
    reading = Reading(text)
    return _written(reading, settled(reading.stated, reading.unclear), findings)


def write_recheck(text: str, verdicts: Sequence[Verdict], findings: Sequence[Finding]) -> str:
    """The reviewer's text with the runner's verdicts, findings and closing line."""
    return _written(Reading(text), verdicts, findings)


def _written(reading: Reading, verdicts: Sequence[Verdict], findings: Sequence[Finding]) -> str:
    document = reading.document
    section = document.lines_of("findings")
    listed = "\n".join(f"{finding.number}. {finding.line}" for finding in findings) or "None."
    body = document.edited(
        section | reading.at["findings"] | reading.at["verdicts"], "findings", f"## Findings\n{listed}"
    )
    if verdicts and re.match(r"\s|```|~~~", body):  # it would read as the rest of the last verdict
        body = f"## Notes\n{body}"
    rescued = "\n".join(document.raw[at] for at in sorted(section & reading.at["acceptance"]))
    return paragraphs("\n".join(map(str, verdicts)), rescued, body, _closing(reading, verdicts, findings))


def _closing(reading: Reading, verdicts: Sequence[Verdict], findings: Sequence[Finding]) -> str:
    unverified = sum(line.result == "CANNOT VERIFY" for line in worst_lines(reading.acceptance))
    if not findings and not unverified:
        return "" if any(verdict.status == "open" for verdict in verdicts) else "PASS"
    counts = Counter(finding.severity for finding in findings)
    tally = ", ".join(f"{counts[severity]} {severity}" for severity in SEVERITIES)
    return f"FINDINGS: {tally}; {unverified} cannot verify" if unverified else f"FINDINGS: {tally}"
