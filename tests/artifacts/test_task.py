"""The readers of the work map: tasks, proposals, the Keeper's answer, decisions, and criteria in a gate."""

import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kaizen.artifacts.criteria import holder, with_criteria
from kaizen.artifacts.decisions import unknown_superseded, with_decisions
from kaizen.artifacts.judgement import read_judgement
from kaizen.artifacts.plan import read_plan
from kaizen.artifacts.proposal import proposal_problems, read_proposal
from kaizen.artifacts.task import STATUSES, Task, with_status, write_task
from kaizen.artifacts.task_reading import read_task
from kaizen.errors import KaizenError
from tests.support.project import CHECK, PLAN
from tests.support.workmap import FILES, GAP, PASSED, QUESTION, REVISE, proposal

WORDS = ["it", "`a | b`", "Status:", "done", "(lock)", "**x**", "—", "#", "é", "None", "G-01", "proof:", "After:", "1."]
sentences = st.lists(st.sampled_from(WORDS), max_size=5).map(lambda words: " ".join(["So", *words, "ends"]))
paths = st.lists(st.sampled_from(["a.py", "my notes.md", "src/**", "*.{js,ts}", "a`b", "a``b", "x, y"]), unique=True)
tasks = st.builds(
    Task,
    id=st.just("001-a"),
    title=sentences | st.sampled_from(["Dependencies", "Outcome", "Status: done"]),
    outcome=st.just("") | sentences,
    done_when=st.lists(sentences, min_size=1, max_size=3, unique=True),
    boundaries=st.lists(sentences, max_size=2, unique=True),
    after=st.lists(st.sampled_from(["002-b-xkcd", "7"]), unique=True),
    reads=paths,
    touches=paths,
    status=st.sampled_from(STATUSES),
    reason=st.just("") | sentences,
    item=st.just("") | sentences,
    run=st.just(""),
    notes=st.sampled_from(["", "## Hints\n```sh\n# Done when\n```"]),
)
LINES = [
    *(proposal(head=QUESTION) + PASSED + REVISE).splitlines(),
    "- Status: done",
    "```",
    "===",
    "=== a (delete) ===",
]
noise = st.lists(st.sampled_from(LINES) | st.text(max_size=5), max_size=25).map("\n".join)


def read(text):
    return read_task("001-a", text, "a.md")


@given(tasks, st.sampled_from(["\n", "\r\n"]), st.sampled_from(["", "\ufeff"]))
def test_a_task_reads_back_as_it_was_written(task, end, mark):
    assert read(mark + write_task(task).replace("\n", end)) == task


@given(tasks, st.sampled_from(STATUSES), sentences)
def test_a_new_status_changes_nothing_else(task, status, reason):
    text = with_status("\ufeff" + write_task(task).replace("\n", "\r\n"), status, f"{reason}\n## x", "a-run")
    assert read(text) == task._replace(status=status, reason=f"{reason} ## x", run="a-run")
    assert text.startswith("\ufeff") and "\n" not in text.replace("\r\n", "")


@given(noise)
def test_any_text_is_read_or_refused_in_words(text):
    proposal_problems(read_proposal(text))
    read_judgement(text)
    try:
        task = read(text)
    except KaizenError as error:
        assert str(error).startswith("a.md")
    else:
        assert read(with_status(text, "blocked", "why")).done_when == task.done_when


def test_a_task_that_a_person_wrote_is_understood():
    task = read(
        "#\xa0Export\n**Status:** Blocked\nAfter: 001, 2\n\n"
        "Done when\n---------\n* [ ] Nothing, when empty,\n  is printed\n\n"
        "It ends with a newline.\n\n### READS:\n1. `a.md` (the format)\n2. b.md, c.md\n\n## Boundries\n- No new tool\n"
    )
    assert (task.status, task.after, task.reads) == ("blocked", ["001", "2"], ["a.md", "b.md", "c.md"])
    assert task.done_when == ["Nothing, when empty, is printed", "It ends with a newline."]


@pytest.mark.parametrize("title", ["Done when\n---------", "**Done when**", "Done when:", "# Done when"])
def test_a_line_in_a_section_is_never_a_field(title):
    text = f"# A\n\n{title}\n- It builds\n  - run: `make`\n- Status: 200 comes back\n"
    assert read(text).done_when == ["It builds - run: `make`", "Status: 200 comes back"]
    assert with_status(text, "done") == text.replace("# A\n", "# A\n- Status: done\n")


@pytest.mark.parametrize("title", ["Export\n======", "#\xa0Export", "Dependencies\n==="])
def test_a_first_status_goes_where_it_is_read(title):
    text = f"{title}\n\n## Done when\n- x\n\n## Hints\n```sh\n# install\n```\n"
    assert read(with_status(text, "done")) == read(text)._replace(status="done")


@pytest.mark.parametrize(
    ("head", "after"),
    [("After:\n- 001\n- 002", ["001", "002"]), ("**After:**\n\n* 001", ["001"]), ("After:\n\nSome words.", [])],
)
def test_what_a_task_waits_for_may_be_listed_below_its_label(head, after):
    assert read(f"# A\n{head}\n\n## Done when\n- x\n").after == after


def test_a_section_with_a_mistyped_title_is_kept_as_a_note():
    assert read("# A\n## Done when\n- x\n## Boundries\n- No new tool\n").notes == "## Boundries\n- No new tool"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("## Done when\n- x", "no title"),
        ("# A\n## Done when\n", "nothing says when"),
        ("# A\nStatus: active\n## Done when\n- x", "a.md:2: the status must be"),
        ("# A\nStatus: open\nStatus: done\n## Done when\n- x", "a.md:3: `Status` is set twice"),
        ("# A\n<<<<<<< HEAD\n## Done when\n- x", "a.md:2: a merge"),
        ("x" * 100_001, "Split the task"),
    ],
    ids=range(6),
)
def test_a_broken_task_says_what_is_wrong(text, said):
    with pytest.raises(KaizenError, match=said):
        read(text)


@pytest.mark.parametrize("dress", ["{}", "Here it is.\n\n````markdown\n{}````\n"])
def test_a_proposal_keeps_its_files_apart_from_its_own_sections(dress):
    found = read_proposal(dress.format(proposal(head=f"## Decisions\n- Never round.\n\n{QUESTION}")))
    assert dict(found.files) == FILES
    assert (found.summary, found.decisions) == ("Three small tasks.", ["Never round."])
    assert [each.text for each in found.questions] == ["Which currency?"]


def test_a_fence_around_a_file_and_a_longer_path_are_taken_off():
    found = read_proposal("=== `.kaizen/PROJECT.md` ===\n```markdown\n# A\n```\n=== tasks/1.md (delete) ===\n")
    assert found.files == [("PROJECT.md", "# A\n"), ("tasks/1.md", None)]


@pytest.mark.parametrize(
    ("line", "verdict"),
    [
        ("**Verdict:** Needs revision", "needs revision"),
        ("## Verdict\n\n`blocked`", "blocked"),
        ("Verdict: not passed", ""),
        ("Verdict: passed | needs revision | blocked", ""),
        ("Verdict: passed\nVerdict: blocked", ""),
    ],
)
def test_only_one_plain_verdict_counts(line, verdict):
    found = read_judgement(f"{line}\n\n## Gaps\n- {GAP}\n")
    assert (found.verdict, found.gaps) == (verdict, [GAP])


def test_decisions_are_numbered_once_and_supersede_only_what_is_on_record():
    record = with_decisions("", ["Use cents: floats drift."])
    longer = with_decisions(record, ["Use cents: floats drift.", "D-07: Use decimals. Supersedes D-01."])
    assert longer == record + "- D-02: Use decimals. Supersedes D-01.\n"
    assert unknown_superseded(longer, ["Unlike D-08. Supersedes D-2 and D-09"]) == ["D-09"]


UNHEADED = PLAN.replace("## Verification", "## Steps")


@given(st.lists(sentences, max_size=4), st.sampled_from([PLAN, UNHEADED, ""]), st.sampled_from(["", " — run: `a | b`"]))
def test_every_criterion_gets_into_the_gate_once_and_no_item_is_lost(texts, plan, command):
    criteria = [text + command for text in texts]
    whole, _ = with_criteria(plan, criteria)
    gate = read_plan(whole).gate
    assert all(holder(gate, criterion) for criterion in criteria)
    assert all(item in gate for item in read_plan(plan).gate)
    assert len({item.id for item in gate}) == len(gate)
    assert with_criteria(whole, criteria) == (whole, [])


@pytest.mark.parametrize(
    ("item", "holds"),
    [
        ("(block): half of 4 is 2. — proof: call it", True),
        (f"(block): Half of 4 is 2 — run: `{CHECK}`", True),
        ("(lock): Half of 4 is 2", False),
        ("(block): Half of 4 is 2, or nearly", False),
    ],
)
def test_only_its_very_words_at_the_block_tier_hold_a_criterion(item, holds):
    assert bool(holder(read_plan(f"## Gate\n- G-01 {item}").gate, "Half of 4 is 2")) == holds


@pytest.mark.parametrize("piece", ["=", "= ", "verdict ", "- Status", "*", " ", "`"])
def test_a_long_run_of_marks_takes_no_long_time(piece):
    text, began = piece * (90_000 // len(piece)), time.process_time()
    read_proposal(text), read_judgement(text), read(f"# A\n{text}\n## Done when\n- x\n## Reads\n- {text[:5000]}")
    assert time.process_time() - began < 3
