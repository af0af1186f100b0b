"""Sorts the entries of a review or a recheck by what they are, and keeps count of what fits nowhere."""

import re

from kaizen.artifacts.entries import Entry, entries, singly
from kaizen.artifacts.finding import FILE, PLACE, Finding, graded, read_finding
from kaizen.artifacts.gate import ID, GateLine, gate_lines
from kaizen.artifacts.lines import BREAK, SEVERITY, after_break, says_none, unbolded
from kaizen.artifacts.markdown import Document, Section
from kaizen.artifacts.titles import REVIEW, kind_of, words_of
from kaizen.artifacts.verdict import Verdict, named_findings, stated_verdicts

MAX_GROUP_TITLE = 60
COUNT = rf"(?:\d{{1,6}} (?:{SEVERITY})\b|(?:{SEVERITY})[:= ] ?\d{{1,6}}(?=[,;]|\.?$))"
# A closing line: `FINDINGS: 2`, `FINDINGS: 1 high, 0 low`, `high: 1, low: 0`, `PASS` or `Verdict: FAIL`.
TALLY = (
    rf"(?i)[^\w(]*+(?:(?:final |overall )?(?:verdict|result|total)\W++)?(?:findings\W++(?=\d{{1,6}}(?:\.?$|\s\())|"
    rf"(?:findings\W++)?(?={COUNT}(?:[,;]|\.?$))|findings\W++(?={COUNT})|(?P<word>pass|fail)(?:ed)?\W*+$)"
)
GROUP = rf"({SEVERITY})(?: severity| priority)?(?: findings| issues)?"
# A label that opens a part of the finding above it.
DETAIL = (
    r"(?i)(?:(?:suggested )?fix|remedy|repro\w*|steps[a-z ]{0,20}|evidence|why|impact|expected|actual|scenario|example"
    r"|details?|problem|description|severity|confidence|where|location|file|gate)\s?:"
)
# A finding that is graded on some other scale.
MISGRADED = r"(?i)[^:]{1,200}+(?::[\d-]++)?: (?:blocker|blocking|major|minor|severe|serious|moderate|nit|P\d): "
# Words by which prose takes back a "None".
DOUBT = rf"(?i)(?:^|[.;] )(?:however|but|except|that said)\b|\b(?:{SEVERITY})(?::|[ -]severity)|, (?:{SEVERITY})\.?$"


class Reading:
    def __init__(self, text: str) -> None:
        self.document = Document(text, REVIEW)
        self._has_section = bool(self.document.of("findings"))
        self.says_none = False
        self.findings: list[Finding] = []
        self.stated: list[Verdict] = []
        self.unclear: list[Verdict] = []
        self.acceptance: list[GateLine] = []
        self.tallies: list[str] = []
        self.lessons: dict[str, list[Entry]] = {"remember": [], "forget": []}
        self.unreadable: list[str] = []
        self.unanswered: list[str] = []
        # Where each sort of line is, for the writers.
        self.at: dict[str, set[int]] = {"findings": set(), "verdicts": set(), "acceptance": set()}
        for section in self.document.sections:
            self._read(section)
        self.strays = self._strays()

    def _read(self, section: Section) -> None:
        listed = section.kind == "findings"
        open_to_findings = listed or not (self._has_section or section.kind in self.lessons)
        group = ""  # the severity of the subheading above
        prose = []
        for entry in _with_details(entries([section], _starts), listed):
            text = unbolded(entry.text)
            if self._took_answer(entry, text):
                continue
            numbers, rest = named_findings(text)
            if section.kind in self.lessons:
                self.lessons[section.kind].append(entry)
            elif open_to_findings and (heading := _group(entry)):
                group = heading
            elif open_to_findings and (says_none(text) if listed or group else _denies_findings(text)):
                self.says_none = True
                group = ""
                self.at["findings"].update(entry.at)
                prose.append(entry)
            elif open_to_findings and self._took_finding(entry, group, listed):
                continue
            elif numbers and not listed:
                self.unclear += [Verdict(number=number, status="open", why=after_break(rest)) for number in numbers]
                self.at["verdicts"].update(entry.at)
            elif section.kind == "acceptance" and re.match(rf"\W?{ID}", text):
                self.unanswered.append(text)
            elif _resembles_finding(entry, listed) and (listed or (not section.kind and self._is_misplaced(text))):
                self.unreadable.append(text)
            elif listed:
                group = "" if entry.marker == "heading" else group
                prose.append(entry)
        if not self.findings:
            self.unreadable += [entry.text for entry in prose if self._is_doubtful(entry)]

    def _is_misplaced(self, text: str) -> bool:
        """Under an unknown heading, what resembles a finding is one if none is listed or it follows a "None"."""
        return not self._has_section or (self.says_none and re.match(rf"`?{FILE}(?<=\d)", text) is not None)

    def _is_doubtful(self, prose: Entry) -> bool:
        """Whether prose that stands where no finding was read may be one. Beside a "None" it must take that back."""
        text = unbolded(prose.text)
        if self.says_none:
            return re.search(DOUBT, text) is not None
        return prose.marker != "heading" and not text.endswith(":")

    def _took_answer(self, entry: Entry, text: str) -> bool:
        """Takes a verdict, a gate line or the closing line, each of which counts wherever it stands."""
        if verdicts := stated_verdicts(entry):
            self.stated += verdicts
            self.at["verdicts"].update(entry.at)
        elif not _is_finding(entry) and (lines := gate_lines(text)):
            self.acceptance += lines
            self.at["acceptance"].update(entry.at)
        elif _is_tally(entry):
            self.tallies.append(unbolded(entry.parts[0]))
            self.at["findings"].add(entry.at[0])
        else:
            return False
        return True

    def _took_finding(self, entry: Entry, group: str, listed: bool) -> bool:
        if not (listed or group or entry.number is not None or _is_finding(entry)):
            return False
        finding = read_finding(entry.parts, entry.number, group)
        if finding:
            self.findings.append(finding)
            self.at["findings"].update(entry.at)
        return finding is not None

    def _strays(self) -> list[str]:
        """Lines in the very form of a finding that were not read as one, because of where they stand."""
        known = {(finding.where, finding.severity) for finding in self.findings}
        strays = []
        for line in singly(self.document.lines):
            is_read = line.at[0] in self.at["findings"] and not line.fenced
            if not is_read and _is_finding(line) and not stated_verdicts(line):
                finding = read_finding(line.parts, line.number)
                if finding and (finding.where, finding.severity) not in known:
                    strays.append(line.text)
        return strays


def _is_finding(line: Entry) -> bool:
    """Whether a line has a finding's form beyond doubt: a severity, some text, and a number, a place or a list."""
    text = unbolded(line.parts[0])
    grade = graded(text)
    if not grade or _is_tally(line) or re.match(DETAIL, text) or gate_lines(text[: grade.start()]):
        return False
    if line.fenced or line.indent > 1:
        return bool(line.marker or re.match(PLACE, text)) and bool(after_break(text[grade.end() :]))
    return line.number is not None or bool(after_break(text[grade.end() :]))


def _denies_findings(text: str) -> bool:
    return says_none(text) and re.search(r"(?i)\bno [a-z ]{0,8}(?:finding|issue)", text[:40]) is not None


def _is_tally(entry: Entry) -> bool:
    found = re.match(TALLY, unbolded(entry.parts[0]))
    # A bare PASS in a fence or a list is some tool's output.
    return found is not None and not (found["word"] and (entry.fenced or entry.indent > 1))


def _group(entry: Entry) -> str:
    """The severity that a subheading gives to the findings below it."""
    if entry.number is not None or len(entry.parts) > 1 or len(entry.parts[0]) >= MAX_GROUP_TITLE:
        return ""
    found = re.fullmatch(GROUP, words_of(entry.parts[0]))
    return found[1] if found else ""


def _starts(line: Entry) -> bool:
    text = unbolded(line.text)
    if _is_finding(line) or gate_lines(text) or _is_tally(line):
        return True
    if not line.fenced and re.match(MISGRADED, text):
        return True
    numbers, rest = named_findings(text)
    if line.fenced or line.indent > 1:
        return bool(numbers and stated_verdicts(line))
    if _denies_findings(text):
        return True
    names_one = numbers and (stated_verdicts(line) or re.match(rf"\s?{BREAK}", rest))
    return bool(names_one or re.match(PLACE, text) or re.match(rf"{ID}\s?(?:{BREAK}|[A-Z(])", text))


def _resembles_finding(entry: Entry, listed: bool) -> bool:
    text = unbolded(entry.text)
    if entry.number is not None or re.match(PLACE, text) or re.match(MISGRADED, text) or named_findings(text)[0]:
        return True
    if entry.marker == "heading":
        return listed and len(entry.parts) > 1
    return listed and bool(entry.marker or graded(text) or re.match(rf"`?{FILE}(?<=\d)\b", text))


def _with_details(found: list[Entry], listed: bool) -> list[Entry]:
    """Joins to a finding or a verdict the paragraphs and labelled bullets below it."""
    joined: list[Entry] = []
    takes_details = False
    for entry in found:
        if takes_details and _is_detail(entry, joined[-1], listed):
            joined[-1].parts.extend(entry.parts)
            joined[-1].at.extend(entry.at)
            continue
        joined.append(entry)
        is_titled = entry.marker == "heading" and (
            entry.number is not None
            or named_findings(entry.text)[0]
            or (listed and not _group(entry) and not kind_of(entry.text, REVIEW))
        )
        takes_details = bool(is_titled or _is_finding(entry) or (listed and entry.number is not None))
    return joined


def _is_detail(entry: Entry, above: Entry, listed: bool) -> bool:
    text = unbolded(entry.text)
    if re.match(DETAIL, text):
        return True
    if entry.marker == "heading" or _starts(entry) or _group(entry) or says_none(text):
        return False
    return above.marker == "heading" or (listed and not _resembles_finding(entry, listed))
