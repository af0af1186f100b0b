import pytest

from kaizen.artifacts.gate import GateItem, GateLine
from kaizen.artifacts.plan import read_plan
from kaizen.artifacts.report import Report, read_report, report_problems, write_report
from tests.support.answers import PLAN, REPORT

MEASURED = [GateLine(id="G-01", result="FAIL", evidence="exit 1 (measured)")]


def gate(text):
    return [str(line) for line in read_report(text).gate]


def test_a_whole_report_is_read_and_accepted():
    report = read_report(REPORT)
    assert report == Report(
        changed={"till.py": "rounds every line before adding up.", "tests/test_till.py": "covers half a cent."},
        undone=["Refunds are still not rounded."],
        gate=[
            GateLine(id="G-01", result="PASS", evidence="`pytest -q` printed 4 passed"),
            GateLine(id="G-02", result="CANNOT VERIFY", evidence="no style guide was found"),
        ],
    )
    assert report_problems(report, read_plan(PLAN).gate) == []


@pytest.mark.parametrize("heading", ["## Changed\n", "## What changed\n", "## Produced\n", "**Files changed**\n", ""])
def test_the_changed_files_are_found_under_any_heading_or_none(heading):
    assert read_report(f"{heading}- `a.py`: sorts\n").changed == {"a.py": "sorts"}


@pytest.mark.parametrize(
    ("body", "paths"),
    [
        ("- `a.py:14` — sorts", ["a.py"]),
        ("- `docs/Tea list.md`", ["docs/Tea list.md"]),
        ("- `pytest -q`\n- `python3 a.py` was run", []),
        ("- `b*.txt`", ["b*.txt"]),
        ("- `a.py`, `Makefile`: now like `c.py`", ["a.py", "Makefile"]),
        ("I edited `a.py` and `b.py` to call `total()`.", ["a.py", "b.py"]),
        ("- a.py: sorts\n- Tidied up.", ["a.py"]),
        ("| File | Why |\n|-|-|\n| `a.py` | sorts |", ["a.py"]),
        ("None.", []),
    ],
)
def test_changed_forms(body, paths):
    assert list(read_report(f"## Changed\n{body}").changed) == paths


@pytest.mark.parametrize("heading", ["Deviations", "Verification", "Left unchanged"])
@pytest.mark.parametrize("top", ["## Changed\n", ""])
def test_a_path_under_another_heading_is_only_mentioned(top, heading):
    assert list(read_report(f"{top}- `a.py`\n## {heading}\n- `b.py`\nG-01 PASS: ran `c.py`").changed) == ["a.py"]


@pytest.mark.parametrize("form", ["{}", "```text\n{}\n```\nThat is all."])
def test_the_commit_message_loses_its_fence_and_the_gate_lines(form):
    message = "fix: round prices\n\nChanges:\n- whole cents"
    assert read_report(f"## Commit\n{form.format(message)}\n\nG-01 PASS: 4 passed").commit == message


@pytest.mark.parametrize(
    "line",
    [
        "- **G-02 PASS** — 9 passed",
        "g2: pass - 9\n  passed",
        "1. `G-02` (block): ✅ PASSED: 9 passed",
        "G-02 (lock): Is it tidy? — PASS: 9 passed",
        "| Id | Result | Evidence |\n|-|-|-|\n| G-02 | PASS | 9 passed |",
        "The results:\n```\nG-02 PASS: 9 passed\n```",
    ],
)
def test_gate_line_forms(line):
    assert gate(line) == ["G-02 PASS: 9 passed"]


def test_one_line_may_answer_several_items():
    assert gate("G-01, G-03 PASS\nR-1 FAIL: no undo\nR PASS: seen") == [
        "G-01 PASS:",
        "G-03 PASS:",
        "R-01 FAIL: no undo",
        "R PASS: seen",
    ]


@pytest.mark.parametrize("line", ["G-01 NOT PASS: broke", "G-01: pass rate is 3%", "G-01 should PASS soon"])
def test_a_pass_is_never_guessed(line):
    assert gate(line) == []


def test_the_gate_section_outranks_a_baseline_and_the_worse_result_stands_within_it():
    text = "## Baseline\nG-01 FAIL: red\n## Gate\nG-01 PASS: green\nG-02 FAIL: slow\nG-02 PASS: quick"
    assert gate(text) == ["G-01 PASS: green", "G-02 FAIL: slow"]


def test_declined_findings_and_notes():
    report = read_report(
        "## Not done\n- None.\n- **Findings 2 and 4 — declined:** by design\n## Out of scope\nNo refunds."
    )
    assert report.undone == ["No refunds."]


@pytest.mark.parametrize(
    ("text", "problems"),
    [
        ("All good.", ["G-01 has no line"]),
        ("G-01 PASS", ["G-01 PASS gives no evidence"]),
        ("G-01 PASS: verified ✓", ["G-01 PASS gives no evidence"]),
        ("G-01 PASS: Yes, the export includes every row.", ["G-01 PASS only restates the item"]),
        ("G-01 PASS: the export includes 12 of 12 rows", []),
        ("G-01 FAIL: one is lost", []),
    ],
)
def test_each_item_needs_a_line_and_a_pass_needs_evidence(text, problems):
    items = [GateItem(id="G-01", tier="block", text="Does the export include every row?")]
    assert [problem.split(".")[0] for problem in report_problems(read_report(text), items)] == problems


def test_the_runner_replaces_the_builders_claims_and_keeps_the_rest():
    text = (
        "Done.\n\n## What changed\n- `x.py`: y\nFinding 2 — declined: by design\n\n"
        "## Commit\nfix: round\n\n```\nG-01 PASS: trust me\n```\n"
    )
    assert write_report(text, {"a.py": "like `b.py`, in `total`"}, ["pytest: 1 failed"], MEASURED) == (
        "Finding 2 — declined: by design\n\nDone.\n\n## Changed\n- `a.py`: like b.py, in `total`\n\n"
        "## Commit\nfix: round\n\n## Checks\n- pytest: 1 failed\n\n## Gate\nG-01 FAIL: exit 1 (measured)\n"
    )


@pytest.mark.parametrize("path", ["My notes.md", "a`b``.txt", "`", "log:12", "make -j", "LICENSE", "**x**", " a"])
def test_any_path_is_read_back(path):
    written = write_report(REPORT, {path: "why"}, [], MEASURED)
    assert read_report(written).changed == {path: "why"}
    assert "## Checks" not in written


@pytest.mark.parametrize(
    ("body", "read"), [("None.", []), ("No deviations from the plan.", []), ("Used a table.", ["Used a table."])]
)
def test_deviations(body, read):
    assert read_report(f"## Deviations\n{body}\n\nG-01 PASS: 4 passed").deviations == read
