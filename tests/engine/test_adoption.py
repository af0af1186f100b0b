"""Runs that another tool wrote, or carried on, by files alone."""

import json
import re

import pytest

from tests.support.folders import fingerprints, lay_out
from tests.support.project import FINDINGS, FLOORED, HALVED, HIGH, LOW, REPORT, TESTED, Project, built

ID = "2027-01-04-halve"
FIX, RECHECK = "05-iterations/01-fix.md", "05-iterations/01-recheck.md"

# As a model writes them when it follows the original spec from memory.
ASKED = {"00-request.md": "\ufeff# Request (verbatim)\r\n\r\n> /kaizen lite let me halve a price\r\n"}
PLANNED = ASKED | {
    "01-plan.md": """\
## 1. Track
software

## 2. Work list
* add `halve`
* test it

## 3. File manifest
| File | Action |
|---|---|
| `price.py` | change |
| `test_price.py` | change |

## 4. Verification
- **G-1** (block) Does the script pass?

## 5. Open questions
None — all settled.
"""
}
APPROVED = PLANNED | {"02-approval.md": "**Yes, but keep it short.**"}
BUILT = APPROVED | {
    "03-impl.md": "## Produced\n- `price.py:5` and `test_price.py`\n\n- **G-01 PASS** — exit 0, no output\n"
}
CLEAN = BUILT | {"04-review.md": "No findings.\n"}
FAULTED = BUILT | {
    "04-review.md": "# Findings\n1. high — `price.py:6`: it floors\n2. low — wording\n\nFINDINGS: 1 high, 1 low\n"
}
FIXED = FAULTED | {FIX: "Used true division in `price.py`.\n"}
RECHECKED = FIXED | {RECHECK: "**Finding 1 — closed.**\n"}
WORK = {"price.py": HALVED, "test_price.py": TESTED}


def foreign(project, files, stage, awaiting=None, iteration=0, **keys):
    state = {"mode": "approve", "stage": stage, "awaiting": awaiting, "iteration": iteration, **keys}
    lay_out(project.root / ".kaizen/runs" / ID, files | {"state.json": json.dumps(state)})
    if "03-impl.md" in files:
        project.write(WORK)


def carry(project, files, stage, awaiting=None, iteration=0, keep=True, **keys):
    """Another tool takes a run of kaizen's further."""
    state = project.state | {"stage": stage, "awaiting": awaiting, "iteration": iteration, **keys}
    if not keep:
        del state["engine"]
    lay_out(project.run, files | {"state.json": json.dumps(state)})


def decided(project, words):
    earlier = project.run / "02-approval.md"
    return {earlier.name: (earlier.read_text() if earlier.exists() else "") + words}


def half(files, name, until):
    return files | {name: files[name].partition(until)[0]}


@pytest.mark.parametrize(
    ("files", "position", "steps", "rests"),
    [
        (ASKED, ("plan",), "plan", "approvals.plan"),
        (half(PLANNED, "01-plan.md", "## 3"), ("plan",), "plan", "approvals.plan"),
        (PLANNED, ("planning",), "", "approvals.plan"),
        (PLANNED, ("plan", "plan"), "", "approvals.plan"),
        (PLANNED, ("build",), "", "approvals.plan"),
        (PLANNED | {"02-approval.md": "Rejected: too broad."}, ("build",), "", "approvals.plan"),
        (APPROVED, ("implement",), "build review", None),
        (half(BUILT, "03-impl.md", "- **G"), ("build",), "build review", None),
        (BUILT, ("build",), "review", None),
        (BUILT, ("review",), "review", None),
        (half(FAULTED, "04-review.md", "ors"), ("review",), "review", None),
        (CLEAN, ("review",), "", None),
        (CLEAN, ("done", "approvals.review"), "", "approvals.review"),
        (FAULTED, ("review",), "fix recheck", None),
        (FAULTED, ("review", "findings"), "", "findings"),
        (FAULTED, ("fix",), "fix recheck", None),
        (FIXED, ("build", None, "1"), "recheck", None),
        (FIXED, ("review", None, 0), "recheck", None),
        (RECHECKED, ("review", None, 1), "", None),
        (FAULTED | {RECHECK: "Finding 1 PASS: exact now\n"}, ("review", None, 1), "", None),
        (FIXED | {RECHECK: "Finding 1: not closed\n"}, ("review", None, 1), "fix recheck", None),
    ],
)
def test_a_foreign_run_resumes_and_repeats_nothing(project, files, position, steps, rests):
    foreign(project, files, *position)

    project.kaizen("run", code=3 if rests else 0)

    assert project.steps == steps.split()
    assert project.state["awaiting"] == rests
    assert rests or (project.state["stage"], project.read("price.py")) == ("done", HALVED)


def test_looking_writes_nothing_and_resuming_keeps_what_is_not_kaizens(project):
    newer = {"notes.md": "Be brief.\n", "stages.log": "x\n", "report.json": "{}", "attachments/a.png": b"\xff"}
    files = FAULTED | newer | {"06-backlog.md": "# Backlog\n* open: offer thirds"}
    foreign(project, files, "review", "findings", track="docs+ops", session={"n": [1]}, agent="cursor")
    before = fingerprints(project.root)

    assert re.search(rf"Waiting on you\n.*{ID}(?s:.*)Backlog: 1 open", project.kaizen("status"))
    assert "offer thirds" in project.kaizen("backlog")
    assert fingerprints(project.root) == before
    report = project.kaizen("fix", "1")

    assert "no snapshot and no results from before" in report
    assert "adopted from another tool" in report
    assert "Yes, but keep it short" in project.brief("fix")
    assert (project.state["session"], project.state["track"]) == ({"n": [1]}, "docs+ops")
    assert project.findings == {1: "fixed", 2: "backlog"}
    assert all(fingerprints(project.run)[project.run / name] == before[project.run / name] for name in newer)


def test_a_plan_that_was_sent_back_is_not_built_even_in_auto(project):
    foreign(project, PLANNED | {"02-approval.md": "Rejected (revise): too broad.\n"}, "plan", mode="auto")

    project.kaizen("run", code=3)

    assert project.steps == ["plan"]
    assert "too broad" in project.brief("plan")


def test_a_foreign_auto_run_needs_no_recorded_approval(project):
    foreign(project, PLANNED, "build", mode="auto")
    project.kaizen("run")
    assert project.steps == ["build", "review"]


@pytest.mark.parametrize("position", [("review",), ("build",), ("build", None, 1)])
def test_a_foreign_review_never_edits_unasked(project, position):
    foreign(project, ASKED | {"04-review.md": FAULTED["04-review.md"]}, *position, mode="review-only")
    project.kaizen("run", code=3)
    assert (project.steps, project.position) == ([], ("review", "findings", 0))


def test_a_foreign_review_looks_at_the_uncommitted_work(project):
    project.write(WORK)
    foreign(project, ASKED, "review", mode="review")
    project.kaizen("run")
    assert "+def halve" in project.brief("review")


def test_work_that_is_committed_already_is_still_the_diff(project):
    foreign(project, BUILT, "review")
    project.git("commit", "-qam", "Halve")

    project.kaizen("run")

    assert "+def halve" in project.brief("review")
    assert "+def double" not in project.brief("review")


def test_in_a_plain_folder_the_named_files_are_reviewed_and_never_undone(tmp_path):
    project = Project(tmp_path, repository=False)
    project.write({"diary.txt": "private\n"})
    foreign(project, BUILT, "build", "approvals.each_file")

    assert "approve --drop" not in project.kaizen("run", code=3)
    project.kaizen("approve")

    assert project.steps == ["review"]
    assert "+def halve" in project.brief("review")
    assert "diary" not in project.brief("review")
    assert "nothing to undo" in project.kaizen("undo", "--run", ID, code=1)


def test_a_run_with_a_checkout_of_its_own_is_built_there(project):
    checkout = project.root / ".kaizen/wt" / ID
    project.git("worktree", "add", "-q", str(checkout))
    foreign(project, APPROVED, "build")

    project.kaizen("run", cwd=checkout)

    assert (checkout / "price.py").read_text() == HALVED
    assert "halve" not in project.read("price.py")


def test_a_rechecks_own_list_continues_the_numbers(project):
    recheck = "Finding 1 closed\n\n## New findings\n1. price.py:7: high: zero crashes. Guard it.\n"
    foreign(project, FIXED | {RECHECK: recheck}, "review", "findings", 1)

    project.kaizen("run", code=3)

    assert project.findings == {1: "fixed", 2: "open", 3: "open"}
    assert "3. price.py:7: high: zero crashes" in project.artifact("04-review.md")


def test_a_foreign_finding_takes_its_tiers_severity_and_a_recheck_continues_the_numbers(project):
    review = {"04-review.md": "## Findings\n1. price.py:6: low: it floors. Divide. [G-01]\n"}
    again = {FIX: "Tried.\n", RECHECK: "Finding 1: still open\n\n## Findings\n1. price.py:6: low: as it was.\n"}
    foreign(project, BUILT | review | again, "review", None, 1)

    assert "whose tier makes it high" in project.kaizen("run")
    assert (project.steps, project.findings) == (["fix", "recheck"], {1: "fixed", 2: "backlog"})


def test_an_unknown_stop_is_not_guessed_at_and_can_be_abandoned(project):
    foreign(project, PLANNED, "polishing", "legal.signoff", mode=7)

    assert "legal.signoff" in project.kaizen("status")
    project.kaizen("run", code=1)
    project.kaizen("abort")

    assert (project.steps, project.position) == ([], ("abandoned", None, 0))


def test_done_without_the_acceptance_that_the_config_asks_for_still_waits(project):
    project.configure({"approvals.review": True})
    foreign(project, CLEAN, "done")

    project.kaizen("approve")

    assert project.kaizen("status", "--json")["runs"][0]["group"] == "done"


@pytest.mark.parametrize("keep", [True, False])
def test_a_run_changes_hands_at_every_stage(project, keep):
    project.script(review=FINDINGS).configure({"auto_fix.enabled": False})
    project.start()

    project.write({"price.py": FLOORED, "test_price.py": TESTED})
    carry(project, decided(project, "- plan approved\n") | {"03-impl.md": REPORT}, "review", keep=keep)
    project.kaizen("run", code=3)
    project.write(WORK)
    fixed = {FIX: "Mended `price.py`.\n", "06-backlog.md": f"- open: {LOW}\n"}
    carry(project, decided(project, "\nFix 1.\n") | fixed, "review", None, 1, keep)
    project.kaizen("run")

    assert project.steps == ["plan", "review", "recheck"]
    assert project.findings == {1: "fixed", 2: "backlog"}
    assert project.artifact("06-backlog.md").count(LOW) == 1
    assert "+    return n / 2" in project.brief("recheck")


@pytest.mark.parametrize("state_too", [True, False])
def test_a_build_that_another_tool_finished_is_measured_and_can_be_undone(project, state_too):
    project.script(build={"exit": 1}).approved(code=4)
    project.write(WORK)
    carry(project, {"03-impl.md": REPORT}, "review" if state_too else "build")

    report = project.kaizen("run")
    project.kaizen("undo")

    assert project.steps == ["plan", "build", "review"]
    assert "before, passed; after, passed" in report
    assert "halve" not in project.read("price.py")


@pytest.mark.parametrize("edit", [{}, {"keep": False}, {"mode": "auto"}, {"mode": "review-only"}])
def test_editing_the_state_does_not_skip_the_approval(project, edit):
    project.start()
    carry(project, {}, "build", **edit)

    project.kaizen("run", code=0 if edit.get("mode") == "review-only" else 3)

    assert "build" not in project.steps


def test_an_adopted_approval_does_not_cover_a_later_plan(project):
    foreign(project, APPROVED, "build")
    project.script(build={"exit": 1}).kaizen("run", code=4)
    lay_out(project.run, {"01-plan.md": APPROVED["01-plan.md"].replace("test it", "drop the tests")})
    project.kaizen("run", code=3)
    carry(project, {}, "build")

    project.kaizen("run", code=3)

    assert project.steps == ["build"]


@pytest.mark.parametrize("position", [("done",), ("review", "approvals.review")])
def test_editing_the_state_does_not_skip_the_review(project, position):
    project.script(review=[{"exit": 1}, "No findings."]).approved(code=4)
    carry(project, {}, *position)

    assert ("done without a review" in project.kaizen("status")) == (position == ("done",))
    project.kaizen("run")

    assert project.steps == ["plan", "build", "review", "review"]


def test_a_persons_edit_of_the_review_is_the_truth(project):
    project.script(build=built(FLOORED), review=FINDINGS).configure({"auto_fix.enabled": False}).approved(code=3)
    own = "price.py:1: medium: it has no docstring. Add one."
    lay_out(project.run, {"04-review.md": f"## Findings\n1. {HIGH.replace('high', 'low')}\n3. {own}\n"})
    project.script(recheck="Finding 3 — closed: it has one.")

    project.kaizen("fix", "3")

    assert own in project.brief("fix")
    assert project.findings == {1: "backlog", 2: "rejected", 3: "fixed"}
    assert "price.py:6: low" in project.artifact("06-backlog.md")
    assert LOW not in project.artifact("06-backlog.md")


@pytest.mark.parametrize("edited", ["", FINDINGS.replace("high", "hgih")], ids=["emptied", "mistyped"])
def test_a_review_that_cannot_be_read_loses_no_finding(project, edited):
    project.script(review=FINDINGS).configure({"auto_fix.enabled": False}).approved(code=3)
    lay_out(project.run, {"04-review.md": edited})

    assert HIGH in project.kaizen("run", code=3)

    assert (project.findings, project.artifact("04-review.md")) == ({1: "open", 2: "open"}, edited)


def test_what_kaizen_writes_suits_the_original_tools_readers(project):
    late = "price.py:7: low: no type hint. Add one."
    recheck = f"**Finding 1** (high) — fixed\n\n### Findings\n- {late}\n"
    report = REPORT + "\n## Commit\nfeat: halve a price\n"
    project.script(build=built(FLOORED, report), review=FINDINGS, recheck=recheck)
    project.configure({"approvals.review": True}).approved(code=3)
    project.kaizen("approve")

    state, build = project.state, project.artifact("03-impl.md")
    assert {"id", "mode", "runner", "agent", "track", "updated"} <= state.keys()
    assert project.position == ("done", None, 1)
    assert re.search(r"(?m)^accepted: \S+ by user via chat$", project.artifact("02-approval.md"))
    assert re.findall("`(.*?)`", build.partition("## Changed\n")[2].partition("\n##")[0]) == list(WORK)
    assert build.partition("## Commit\n")[2].partition("\n##")[0].strip() == "feat: halve a price"
    assert f"## Findings\n1. {HIGH}\n2. {LOW}\n3. {late}\n" in project.artifact("04-review.md")
    assert project.artifact(RECHECK).startswith("Finding 1 — closed")
    assert all(line.startswith("- open: ") for line in project.artifact("06-backlog.md").splitlines())
    assert project.run.name == state["id"]
