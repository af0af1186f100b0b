"""The builder's report on a build or a fix."""

import re
from collections.abc import Iterator

from pydantic import BaseModel

from kaizen.artifacts.entries import Entry, entries, items
from kaizen.artifacts.gate import GateItem, GateLine, gate_lines, worst_lines
from kaizen.artifacts.lines import CODE, after_break, code_of, code_span, one_line, says_none, unbolded
from kaizen.artifacts.markdown import FENCE, Document, Section, paragraphs
from kaizen.artifacts.paths import bare_path, is_command, is_pathlike, leading_spans, normal
from kaizen.artifacts.titles import REPORT
from kaizen.artifacts.verdict import named_findings, reason_after

DECLINED = r"declined|rejected|won['’]t fix|will not fix"
# Words that add nothing when they are all that sets evidence apart from the item.
FILLER = (
    "a an the is are was it do does did has have yes ok true pass passed done verified confirmed checked as expected"
)


class Report(BaseModel):
    changed: dict[str, str] = {}
    deviations: list[str] = []
    undone: list[str] = []
    gate: list[GateLine] = []
    commit: str = ""


def read_report(text: str) -> Report:
    document = Document(text, REPORT)
    everything = entries(document.sections, _is_answer)
    closing = _gate(entries(document.of("gate"), _is_answer))
    answered = {line.id for line in closing}
    return Report(
        changed=_changed(document),
        deviations=items(_prose(document.of("deviations"))),
        undone=items(_prose(document.of("undone"))),
        gate=closing + [line for line in _gate(everything) if line.id not in answered],
        commit=_commit(document, {at for entry in everything if _is_answer(entry) for at in entry.at}),
    )


def _gate(found: list[Entry]) -> list[GateLine]:
    return worst_lines([line for entry in found for line in gate_lines(entry.text)])


def _declined(entry: Entry) -> dict[int, str]:
    numbers, rest = named_findings(entry.text)
    why = reason_after(DECLINED, rest) if numbers else None
    return {} if why is None else dict.fromkeys(numbers, why)


def _is_answer(entry: Entry) -> bool:
    """A gate line or a declined finding, either of which counts wherever it stands."""
    return bool(gate_lines(entry.text) or _declined(entry))


def _prose(sections: list[Section]) -> list[Entry]:
    return [entry for entry in entries(sections, _is_answer) if not _is_answer(entry)]


def _commit(document: Document, answers: set[int]) -> str:
    lines = [line for section in document.of("commit") for line in section.lines if line.at not in answers]
    fence = next((line.fence for line in lines if line.text.strip()), None)
    kept = (line.text for line in lines if (not fence or line.at in fence) and not re.fullmatch(FENCE, line.text))
    message = "\n".join(kept).strip()
    if span := re.fullmatch(CODE, message):
        return span["code"]
    return "" if says_none(message) else message


def _changed(document: Document) -> dict[str, str]:
    listed = document.of("changed")
    reasons: dict[str, list[str]] = {}
    for entry in _change_entries(listed or document.of("")):
        for path, reason in _named(entry, bool(listed)):
            reasons.setdefault(path, []).append(reason)
    return {path: " ".join(dict.fromkeys(filter(None, said))) for path, said in reasons.items()}


def _change_entries(sections: list[Section]) -> list[Entry]:
    def starts(line: Entry) -> bool:
        return _is_answer(line) or (line.text.startswith("`") and bool(line.marker or line.indent < 2))

    return [entry for entry in entries(sections, starts) if not _is_answer(entry)]


def _named(entry: Entry, listed: bool) -> Iterator[tuple[str, str]]:
    """The paths that open an entry, with the reason after them. Failing that, every path in its code spans."""
    text = unbolded(entry.text)
    paths, rest = leading_spans(text)
    if text.startswith("``"):  # written by `_quoted`
        yield from ((path, after_break(rest)) for path in paths)
        return
    if not paths and listed and entry.marker != "heading" and not says_none(text):
        paths, rest = bare_path(text)
    paths = [path for path in paths if is_pathlike(path) or (listed and not is_command(path))]
    if not paths:
        paths, rest = [path for path in map(code_of, re.finditer(CODE, text)) if is_pathlike(path)], text
    reason = after_break(rest)
    yield from ((normal(path), reason) for path in paths)


def report_problems(report: Report, gate: list[GateItem]) -> list[str]:
    lines = {line.id: line for line in report.gate}
    problems = []
    for item in gate:
        line = lines.get(item.id)
        if line is None:
            problems.append(
                f"{item.id} has no line. Under `## Gate`, add `{item.id} PASS: evidence`, "
                f"`{item.id} FAIL: what is wrong` or `{item.id} CANNOT VERIFY: why`."
            )
        elif line.result == "PASS" and not _stems(line.evidence) - _stems(FILLER):
            problems.append(f"{item.id} PASS gives no evidence. Say what you ran or read, and what came back.")
        elif line.result == "PASS" and not _stems(line.evidence) - _stems(f"{FILLER} {item.text}"):
            problems.append(f"{item.id} PASS only restates the item. Say what you ran or read, and what came back.")
    return problems


def _stems(text: str) -> set[str]:
    """The words, cut so that "Does it pass?" and "it passes" compare equal."""
    return {
        re.sub(r"(?<=\w\w)(?:ing|ed|es|e|s+)$", "", word[:40]).rstrip("s") for word in re.findall(r"\w+", text.lower())
    }


def write_report(text: str, changed: dict[str, str], checks: list[str], gate: list[GateLine]) -> str:
    """The builder's text with the runner's `## Changed`, `## Checks` and closing `## Gate`."""
    document = Document(text, REPORT)
    replaced = document.lines_of("changed", "checks", "gate")
    found = entries(document.sections, _is_answer)
    old_gate = {at for entry in found if gate_lines(entry.text) for at in entry.at}
    rescued = [
        f"Finding {number} — declined: {why}"
        for entry in found
        if entry.at[0] in replaced
        for number, why in _declined(entry).items()
    ]
    # Such as the reason for a new dependency, which a reviewer has to see.
    remarks = [
        f"- {one_line(entry.text)}"
        for entry in _change_entries(document.of("changed"))
        if not (says_none(entry.text) or any(_named(entry, listed=True)))
    ]
    listed = [f"- {_quoted(path)}: {_unquoted(reason)}".removesuffix(": ") for path, reason in changed.items()]
    return paragraphs(
        "\n".join(rescued),
        document.edited(replaced | old_gate, "changed", _section("Changed", listed)),
        _section("Notes", remarks) if remarks else "",
        _section("Checks", [f"- {one_line(check).removeprefix('- ')}" for check in checks]) if checks else "",
        _section("Gate", [str(line) for line in gate]),
    )


def _section(title: str, lines: list[str]) -> str:
    return "\n".join([f"## {title}", *(lines or ["None."])])


def _quoted(path: str) -> str:
    """A code span. A path that tolerant reading would alter gets a wider one, which is read as it stands."""
    path = path.replace("\n", "\\n").replace("\r", "\\r")
    return code_span(path, padded=normal(path) != path or is_command(path))


def _unquoted(reason: str) -> str:
    """Other tools commit every path that is in backticks under this heading, so a reason may hold none."""
    return re.sub(CODE, lambda span: span["code"] if is_pathlike(span["code"]) else span[0], one_line(reason))
