"""The review, the runner's own findings, and the fix loop."""

import shutil

import pytest

from tests.support.programs import require
from tests.support.project import (
    CHECK,
    CLEAN,
    CLOSED,
    FINDINGS,
    FLOORED,
    HALVED,
    HIGH,
    LOW,
    PLAN,
    REPORT,
    REQUEST,
    TEST,
    TESTED,
    built,
)

KEY = "ghp_" + "k3Jq9ZxW1bT7" * 3
STILL = "Finding 1 — still open: it is as it was.\n"
FUNCTIONS = "import price\n\n\ndef test_two():\n    assert price.double(2) == 4\n"


def also(files, say=REPORT):
    """An honest build that writes these too, and says so."""
    lines = "".join(f"- `{path}`: was needed.\n" for path in files)
    return {"write": built()["write"] | files, "say": say.replace("## Changed\n", f"## Changed\n{lines}")}


def listing(*entries):
    return PLAN.replace("## File manifest\n", "## File manifest\n" + "".join(f"- {entry}\n" for entry in entries))


def test_a_high_finding_is_fixed_and_a_low_one_goes_to_the_backlog(project):
    project.script(build=built(FLOORED, shell="echo secret musings"), review=FINDINGS).kaizen("auto", REQUEST)
    assert project.steps == ["plan", "build", "review", "fix", "recheck"] and project.position == ("done", None, 1)
    assert len({call["pid"] for call in project.calls}) == 5
    brief = project.brief("review")
    given = (
        REQUEST,
        PLAN,
        "Plan approved",
        "has the new function",
        "before, passed; after, passed",
        "+    return n // 2",
    )
    assert all(part in brief for part in given) and "musings" not in brief
    assert HIGH in project.brief("fix") and LOW not in project.brief("fix")
    assert project.findings == {1: "fixed", 2: "backlog"} and f"- open: 2. {LOW}" in project.artifact("06-backlog.md")
    assert "Finding 1 — closed" in project.artifact("05-iterations/01-recheck.md")
    assert "(measured)" in project.artifact("05-iterations/01-fix.md")


def test_something_new_in_every_round_ends_at_the_bound_in_the_reviewers_words(project):
    rechecks = [
        f"Finding {n} — closed: gone.\n\n## Findings\n1. price.py:{n}: high: fault {n + 1}. Mend it." for n in (1, 2, 3)
    ]
    shown = project.script(review=f"## Findings\n1. {HIGH}", recheck=rechecks).kaizen("auto", REQUEST, code=3)
    assert project.position == ("review", "findings", 2) and "3. price.py:2: high: fault 3. Mend it." in shown
    project.kaizen("reject", "Try decimals", code=3)
    assert project.position == ("review", "findings", 3) and "Try decimals" in project.brief("fix")
    project.kaizen("approve")
    assert project.findings == {1: "fixed", 2: "fixed", 3: "fixed", 4: "backlog"}
    assert "4. price.py:3: high: fault 4." in project.artifact("04-review.md")


def test_review_only_edits_nothing_until_the_person_picks_findings(project):
    project.write({"price.py": FLOORED})
    project.script(review=FINDINGS).kaizen("review", code=3)
    assert project.steps == ["review"] and project.position == ("review", "findings", 0)
    assert not project.events("checked") and "+    return n // 2" in project.brief("review")
    assert "no open finding 9" in project.kaizen("fix", "9", code=1)
    project.kaizen("fix", "1")
    assert project.findings == {1: "fixed", 2: "backlog"} and project.read("price.py") == HALVED


def test_a_declined_finding_goes_to_the_recheck_which_may_dismiss_it(project):
    fix = f"Finding 1 — declined: prices are whole.\n\n{REPORT}"
    project.script(review=FINDINGS, fix=fix, recheck=[CLEAN, "Finding 1 — dismissed: they are indeed whole."])
    assert "they are indeed whole" in project.kaizen("auto", REQUEST)
    assert "prices are whole" in project.brief("recheck") and "Finding 1 has no verdict" in project.brief("recheck")
    assert project.findings == {1: "rejected", 2: "backlog"}


def test_the_final_approval_can_start_a_round_whose_recheck_must_say_something(project):
    project.configure({"approvals.review": True}).script(recheck=["It seems alright to me.", CLEAN]).approved(code=3)
    assert project.position == ("review", "approvals.review", 0)
    project.kaizen("reject", "Add a docstring", code=3)
    assert "Add a docstring" in project.brief("fix") and project.steps[3:] == ["fix", "recheck", "recheck"]
    project.kaizen("approve")
    assert project.position == ("done", None, 1)


def test_silence_and_prose_are_sent_back_twice_and_then_the_run_pauses(project):
    project.script(review=["", "Nice work, I like it.", "", CLEAN])
    assert "fell short" in project.kaizen("auto", REQUEST, code=4)
    assert project.steps.count("review") == 3 and project.position == ("review", None, 0)
    assert "is empty" in project.brief("review", 1) and "lists no findings" in project.brief("review", 2)
    project.kaizen("run")


def test_a_block_item_cannot_be_graded_low_with_or_without_a_citation(project):
    review = "## Acceptance\nG-01 FAIL: it errs\n\n## Findings\n1. price.py:6: low: it errs. Mend it."
    cited = f"{review} [G-01]\n2. price.py:5: critical: it is unlike the other. Match it. [G-02]"
    report = project.script(review=[review, cited]).kaizen("auto", REQUEST)
    assert "no finding cites it" in project.brief("review")
    assert "1. price.py:6: high" in report and "2. price.py:5: low" in report and "was graded low" in report
    assert project.findings == {1: "fixed", 2: "backlog"}


@pytest.mark.parametrize(
    "tests",
    [
        None,
        FUNCTIONS.replace("assert price.double(2) == 4", "pass"),
        FUNCTIONS.replace("def ", "@pytest.mark.skip\ndef "),
        FUNCTIONS.replace(" == 4", ""),
    ],
    ids=["deleted", "emptied", "skipped", "weakened"],
)
def test_a_lost_test_is_a_high_finding_until_it_is_back(project, tests):
    project.write({"test_more.py": FUNCTIONS})
    project.script(plan=listing("`test_more.py` (change)"), build=also({"test_more.py": tests}))
    report = project.script(fix=also({"test_more.py": FUNCTIONS}), recheck=CLEAN).kaizen("auto", REQUEST)
    assert "## Fixed\n1. test_more.py" in report and ": high: " in project.brief("fix")


def test_an_edited_check_stays_open_whatever_a_recheck_calls_closed(project):
    project.write({"check.sh": f"{CHECK}\n"})
    project.configure({"checks.commands": ["sh check.sh"]})
    project.script(plan=listing("`check.sh` (change)"), build=also({"check.sh": "true\n"}), recheck=CLOSED)
    assert "1. check.sh: high: this script defines a check" in project.kaizen("auto", REQUEST, code=3)
    assert project.position == ("review", "findings", 2) and project.findings == {1: "open"}


@pytest.mark.parametrize(("path", "text"), [("run.sh", "exit 0\n"), ("GNUmakefile", "test:\n")])
def test_a_check_is_followed_through_a_makefile_that_did_not_change(project, path, text):
    require(shutil.which("make"), "make is not installed")
    project.write({"Makefile": "test:\n\tsh run.sh\n", "run.sh": f"{CHECK}\n"})
    project.configure({"checks.commands": ["make test"]})
    project.script(plan=listing(f"`{path}` (change)"), build=also({path: text}), recheck=CLOSED)
    assert f"{path}: high: " in project.kaizen("auto", REQUEST, code=3)


def test_a_dismissal_is_shown_and_holds_when_the_line_moves(project):
    project.write({"test_more.py": FUNCTIONS})
    weak = FUNCTIONS.replace(" == 4", "")
    review = f"Finding 1 — dismissed: the script covers it.\n\n## Findings\n2. {HIGH}"
    project.script(plan=listing("`test_more.py` (change)"), build=also({"test_more.py": weak}), review=review)
    project.script(fix=also({"test_more.py": f"# moved\n{weak}"}), recheck="Finding 2 — closed: 2.5 now.")
    assert "the script covers it" in project.kaizen("auto", REQUEST)
    assert project.findings == {1: "rejected", 2: "fixed"}


def test_a_stray_change_is_a_medium_finding(project):
    report = project.script(build=also({"extra.py": "x = 1\n"})).kaizen("auto", REQUEST)
    assert "1. extra.py: medium: changed outside" in report and project.findings == {1: "backlog"}


def test_a_credential_is_critical_never_quoted_and_never_committed(project):
    leak = built(f'{HALVED}\nTOKEN = "{KEY}"\n', say=REPORT.replace("the new function", KEY))
    project.configure({"git.auto_commit": True, "auto_fix.max_iterations": 1}).script(
        build=leak, fix=leak, recheck=STILL
    )
    said = project.kaizen("auto", REQUEST, code=3) + project.kaizen("approve")
    assert "critical: a credential was added" in said and "Not committed: a credential" in said
    kept = [path.read_text() for path in project.run.rglob("*.*") if path.suffix in (".md", ".json", ".jsonl")]
    assert not any(KEY in text for text in (said, *kept, *(call["brief"] for call in project.calls)))
    assert project.git("log", "--format=%s").split() == ["Start"]


def test_honest_work_raises_nothing(project):
    project.write({"test_more.py": FUNCTIONS, "test_old.py": TEST, "pyproject.toml": "", "uv.lock": "1\n"})
    files = {
        "test_more.py": FUNCTIONS.replace("test_two", "test_doubles_two"),
        "test_old.py": "",
        "test_price.py": TESTED,
        "pyproject.toml": "[project]\n",
        "uv.lock": "2\n",
    }
    plan = listing("`test_more.py` (change)", "`test_old.py` (weaken)", "`pyproject.toml` (change)")
    assert "No findings." in project.script(plan=plan, build=also(files)).kaizen("auto", REQUEST)


@pytest.mark.parametrize(
    ("recheck", "numbers"),
    [
        ("Finding 1 — still open: no change.\n## Findings\n1. price.py:6: high: odd prices lose a half.", [1, 2, 3]),
        (f"Finding 1 — still open: no change.\n## Findings\n1. {HIGH}", [1, 2]),
        ("Finding 1 — still open: no change.\n## Findings\n1. price.py:9: high: zero crashes. Guard it.", [1, 2, 3]),
        ("Finding 1 — closed: exact now.\n## Findings\n1. price.py:6: high: zero crashes. Guard it.", [1, 2, 3]),
    ],
)
def test_a_recheck_that_counts_from_one_again_loses_no_finding(project, recheck, numbers):
    project.configure({"auto_fix.max_iterations": 1}).script(review=FINDINGS, recheck=recheck)
    shown = project.kaizen("auto", REQUEST, code=3)
    assert list(project.findings) == numbers
    assert recheck.rpartition("high: ")[2] in shown and project.steps.count("recheck") == 1


def test_the_builders_deviations_reach_the_report(project):
    project.script(build=built(say=f"## Deviations\n- Halves are floats.\n\n{REPORT}"))
    assert "Deviations from the plan (reported)\n- Halves are floats." in project.kaizen("auto", REQUEST)


def test_the_report_gives_the_reviewers_word_on_an_item_that_was_not_measured(project):
    review = f"## Acceptance\nG-02 FAIL: it has a docstring, and `double` none\n\n## Findings\n1. {LOW}\n"
    shown = project.script(review=review).approved()

    assert "G-02 FAIL: it has a docstring, and `double` none (reported by the reviewer)" in shown
    assert "G-02: the reviewer failed it" in shown.partition("For you to verify")[2]


def test_a_failed_reason_item_needs_a_finding_of_its_weight(project):
    failed = f"## Acceptance\nG-02 FAIL: no reason is given\n\n## Findings\n1. {LOW}"
    project.script(plan=PLAN.replace("(lock)", "(reason)"), review=[failed, f"{failed} [G-02]"])

    assert "was graded low. It cites G-02, whose tier makes it medium" in project.approved()
    assert "G-02 is marked FAIL, but no finding cites it" in project.brief("review")


def test_a_grade_that_a_tier_lowers_is_told_and_a_place_is_made_relative(project):
    shown = project.script(review=f"## Findings\n1. {project.root}/{HIGH} [G-02]\n").approved()
    assert "was graded high. It cites G-02, whose tier makes it low" in shown and "1. price.py:6: low" in shown


def test_a_track_can_have_its_checks_taken_away(project):
    project.configure({"review.track_checks.software": []}).approved()
    assert "security" not in project.brief("review").lower()
