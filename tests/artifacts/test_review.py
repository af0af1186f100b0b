import pytest

from kaizen.artifacts.review import (
    Finding,
    Verdict,
    read_review,
    recheck_problems,
    review_problems,
    write_recheck,
    write_review,
)
from tests.support.answers import RECHECK, REVIEW

CRASH = "tea.py:14: high: fails when empty. Guard it."


def lines(text):
    return [f"{finding.number}. {finding.line}" for finding in read_review(text).findings]


def statuses(text):
    return {verdict.number: verdict.status for verdict in read_review(text).verdicts}


def test_a_whole_review_is_read_and_accepted():
    review = read_review(REVIEW)
    assert review.findings == [
        Finding(
            number=1,
            where="till.py:8",
            severity="high",
            text="`round` sends 0.125 down to the even cent. Use `Decimal`.",
        ),
        Finding(
            number=2, where="till.py:3", severity="low", text="the name `lt` says nothing. Spell it out.", gate="G-02"
        ),
    ]
    assert [(line.id, line.result) for line in review.acceptance] == [("G-01", "PASS"), ("G-02", "FAIL")]
    assert (review.remember, review.verdicts, review_problems(review)) == (["Money is never a float here."], [], [])


@pytest.mark.parametrize(
    "body",
    [
        CRASH,
        f"- {CRASH}",
        f"> 1. {CRASH}",
        f"**1.** {CRASH}",
        f"### 1. {CRASH}",
        f"Finding 1: {CRASH}",
        f"### tea.py\n1. {CRASH}",
        f"\x1b[31m1. {CRASH}\x1b[0m",
        "1. tea.py:14: 🔴 high: fails when empty. Guard it.",
        f"One thing:\n```\n1. {CRASH}\n```",
        "1. high — `tea.py:14`: fails when empty. Guard it.",
        "1. `tea.py:14`: **HIGH**: fails when empty.\nGuard it.",
        "**1. tea.py:14 - high - fails when empty.** Guard it.",
        "1) [High] tea.py:14 — fails when empty. Guard it.",
        "1. tea.py:14 (high): fails when empty. Guard it.",
        "1. tea.py:14   high   fails when empty.\n   Guard it.",
        "### 1. tea.py:14: high\nfails when empty.\n\nGuard it.",
        "### High\n1. tea.py:14: fails when empty. Guard it.\n### Low\nNone.",
        "| # | Where | Severity | Problem |\n|-|-|-|-|\n| 1 | `tea.py:14` | high | fails when empty. Guard it. |",
        "| Severity | Where | Problem |\n|-|-|-|\n| High | tea.py:14 | fails when empty. Guard it. |",
    ],
)
@pytest.mark.parametrize("heading", ["## Findings\n", "# Findings\n", ""])
def test_finding_forms(heading, body):
    assert lines(heading + body) == [f"1. {CRASH}"]
    assert review_problems(read_review(heading + body)) == []


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("2. low — phrasing", "2. low: phrasing"),
        ("`tea.py:2`: low: vague name. Fix: rename.", "1. tea.py:2: low: vague name. Fix: rename."),
        ("tea.py:3-8, pot.py:2: high: both leak", "1. tea.py:3-8, pot.py:2: high: both leak"),
        ("tea.py `brew` - low - too slow", "1. tea.py brew: low: too slow"),
        ("1. step 4   high   No way back.", "1. step 4: high: No way back."),
        ("1. low.py: medium: risk: high: very", "1. low.py: medium: risk: high: very"),
        ("1. a.py: high: breaks.\n   1. Open it\n   2. Save", "1. a.py: high: breaks. 1. Open it 2. Save"),
        ("1. a.py: high: breaks.\n- Fix: guard", "1. a.py: high: breaks. Fix: guard"),
        ("1. a.py: high: breaks:\n```\n# x\na.py:3: error: bad\n```", "1. a.py: high: breaks: # x a.py:3: error: bad"),
        ("### 1. Leak\n- **Severity:** medium\n- It grows.", "1. medium: Leak It grows."),
        ("Finding 1 (high) — fixed buffers overflow", "1. high: fixed buffers overflow"),
        ("1. G-02: high: FAIL on empty (G-2)", "1. G-02: high: FAIL on empty [G-02]"),
    ],
)
def test_place_severity_and_text(body, expected):
    assert lines(f"## Findings\n{body}") == [expected]
    assert review_problems(read_review(f"## Findings\n{body}")) == []


def test_numbers_are_kept_where_they_are_free():
    found = read_review("## Findings\n4. a: high: w\nb: low: x\n### Low\n1. c: low: y\n1. d: low: z").findings
    assert [finding.number for finding in found] == [4, 5, 1, 6]


def test_numbered_lines_outside_the_findings_section_are_no_findings():
    text = f"1. Read the diff\n## Findings\n1. {CRASH}\n## Notes\n2. Ran the tests"
    assert (lines(text), review_problems(read_review(text))) == ([f"1. {CRASH}"], [])


@pytest.mark.parametrize(
    "text",
    [
        "No findings.",
        "G-01 PASS: 4 passed\nNo findings.\nPASS",
        "## Findings\n- None\n\nFINDINGS: 0 critical, 0 high, 0 medium, 0 low; 1 cannot verify",
        "## Findings\nNone. I tried an empty list too.\n\n---\n**PASS**",
        "**Findings:** none",
        "Finding 1 — dismissed: the key is a sample\n## Findings\nNone.",
    ],
)
def test_clean_reviews(text):
    assert (lines(text), review_problems(read_review(text))) == ([], [])


def test_findings_count_even_beside_a_closing_pass():
    text = "## Findings\n1. a.py: low: typo\n\nPASS"
    assert (lines(text), review_problems(read_review(text))) == (["1. a.py: low: typo"], [])


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("", "lists no findings"),
        ("Looks good to me.\n\nPASS", "lists no findings"),
        ("## Findings\n\n## Notes\nNone.", "lists no findings"),
        ("## Findings\nNone of the tests pass.", "no readable severity"),
        ("## Findings\nNone, except that it loses data.", "no readable severity"),
        ("## Findings\nNo critical findings.", "no readable severity"),
        ("## Findings\nNone.\n\nHowever, it loses data.", "no readable severity"),
        ("## Findings\nNone.\n- it loses data", "no readable severity"),
        ("## Findings\n1. a.py:3: the limit is too low", "no readable severity"),
        ("## Findings\n1. a.py:3: grave: it leaks. Confidence: low", "no readable severity"),
        (f"## Findings\n{CRASH}\npot.py:2: blocker: leaks", "no readable severity"),
        (f"## Findings\n1. {CRASH}\n\nFinding 2: it leaks", "no readable severity"),
        ("No findings.\n1. a.py:3: P1: it leaks", "no readable severity"),
        (f"## Findings\nNone.\n## Notes\n1. {CRASH}", "not listed as one"),
        (f"## Findings\nNone.\n## Remembered\n- {CRASH}", "not listed as one"),
        ("## Findings\nNone.\n\nFINDINGS: 0 critical, 1 high, 0 medium, 0 low", "does not match"),
        ("## Findings\n1. a: low: x\n\n**FINDINGS:** 1 high", "does not match"),
        ("## Findings\nNone.\n\nFINDINGS: critical 0, high 1", "does not match"),
        ("## Findings\nNone.\n## Forget\n- x\n\nFINDINGS: critical: 0, high: 1", "does not match"),
        ("## Findings\nNone.\nIt loses data, critical.", "no readable severity"),
        ("## Findings\nNone.\n### Data loss\nSaving wipes the file.", "no readable severity"),
        ("## Findings\nNone.\n## Blocking\n- a.py:3: saving wipes the file", "no readable severity"),
        ("## Findings\n1. a.py: low: typo\n   2. b.py:3: severe: it leaks", "no readable severity"),
        ("## Findings\n1. a.py: low: typo\nREADME: blocker: wrong command", "no readable severity"),
        ("No findings.\nFINDINGS: 2", "does not match"),
        ("No findings.\n\nVerdict: FAIL", "does not match"),
        ("G-01 FAIL: it leaks\n## Findings\nNone.", "G-01 is marked FAIL"),
        ("## Acceptance\nG-01 PASS: ran\nG-02 PARTIAL: half\n## Findings\nNone.", "gives no result"),
        ("Finding 1 — dismissed.\n## Findings\nNone.", "without a reason"),
    ],
)
def test_doubt_is_never_a_clean_review(text, problem):
    (found,) = review_problems(read_review(text))
    assert problem in found


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("**Finding 1 — closed.**", {1: "closed"}),
        ("Finding 1 PASS: gone", {1: "closed"}),
        ("finding #1 closed", {1: "closed"}),
        ("Finding 2 (high) — fixed", {2: "closed"}),
        ("Findings 1 and 3 closed", {1: "closed", 3: "closed"}),
        ("Findings 1-3 are resolved by the guard", {1: "closed", 2: "closed", 3: "closed"}),
        ("1. Finding 2 — closed: gone", {2: "closed"}),
        ("2. closed: gone", {2: "closed"}),
        ("### Finding 2\nClosed. It is gone.", {2: "closed"}),
        ("| Finding | Status | Why |\n|-|-|-|\n| 2 | fixed | gone |", {2: "closed"}),
        ("Finding 2 — still open", {2: "open"}),
        ("Finding 2 — still open: high: as before", {2: "open"}),
        ("Finding 2 FAIL: as before", {2: "open"}),
        ("Finding 2: not closed", {2: "open"}),
        ("Finding 2 — fixed in part", {2: "open"}),
        ("Finding 2 — fixed, but only for lists", {2: "open"}),
        ("Finding 2 — closed\nFinding 2 — still open", {2: "open"}),
        ("Finding 3 – dismissed: a sample key", {3: "dismissed"}),
    ],
)
@pytest.mark.parametrize("heading", ["", "## Findings\n"])
def test_verdict_forms(heading, line, expected):
    review = read_review(heading + line)
    assert (statuses(heading + line), review.findings, recheck_problems(review, list(expected))) == (expected, [], [])


def test_an_unclear_verdict_is_open_but_a_mention_does_not_reopen():
    assert statuses("Finding 1 — closed: gone\nFinding 2 — hard to say\n\nFinding 1 was subtle.") == {
        1: "closed",
        2: "open",
    }


def test_a_recheck_answers_every_finding_put_to_it():
    (problem,) = recheck_problems(read_review(RECHECK), [1, 2, 5])
    assert problem.startswith("Finding 5 has no verdict.")


def test_prose_under_a_rechecks_findings_is_not_clean():
    (problem,) = recheck_problems(read_review("Finding 1 — closed: gone\n## Findings\nThe fix loses data."), [1])
    assert "no readable severity" in problem


def test_a_rechecks_count_may_include_what_is_still_open():
    text = "G-01 FAIL: as before\nFinding 1 — still open: same\n\nFINDINGS: 0 critical, 1 high"
    assert recheck_problems(read_review(text), [1]) == []
    assert len(recheck_problems(read_review(text.replace("still open", "closed")), [1])) == 2


def test_lessons_to_keep_and_to_drop():
    review = read_review("No findings.\n## Remembered\nNone.\n## Forget\n- Prices are\n  floats.\nPASS")
    assert (review.remember, review.forget) == ([], ["Prices are floats."])


def test_a_canonical_answer_is_written_as_it_came():
    assert write_review(REVIEW, read_review(REVIEW).findings) == REVIEW
    recheck = read_review(RECHECK)
    assert write_recheck(RECHECK, recheck.verdicts, recheck.findings) == RECHECK


def test_the_runners_findings_replace_the_reviewers_and_the_rest_is_kept():
    text = (
        "Intro.\n\n**Findings**\n1. Finding 1 — dismissed: a sample\nR-01 CANNOT VERIFY: no till\n- a: low: x\n\nPASS"
    )
    findings = [Finding(number=2, where="a", severity="high", text="x\ny", gate="G-01")]
    assert write_review(text, findings) == (
        "Finding 1 — dismissed: a sample\n\nR-01 CANNOT VERIFY: no till\n\nIntro.\n\n"
        "## Findings\n2. a: high: x y [G-01]\n\n"
        "FINDINGS: 0 critical, 1 high, 0 medium, 0 low; 1 cannot verify\n"
    )


def test_a_recheck_ends_in_pass_only_when_nothing_is_open():
    text = "**Finding 1** fixed\n\nPASS"
    closed, still = Verdict(number=1, status="closed", why="gone"), Verdict(number=1, status="open", why="in the diff")
    assert write_recheck(text, [closed], []) == "Finding 1 — closed: gone\n\n## Findings\nNone.\n\nPASS\n"
    assert write_recheck(text, [still], []) == "Finding 1 — still open: in the diff\n\n## Findings\nNone.\n"
