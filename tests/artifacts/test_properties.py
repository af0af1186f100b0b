import re
import textwrap
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kaizen.artifacts.answer import marked
from kaizen.artifacts.backlog import read_backlog, severity, with_items, with_status
from kaizen.artifacts.gate import GateLine
from kaizen.artifacts.memory import with_lessons
from kaizen.artifacts.plan import known_track, plan_problems, read_plan
from kaizen.artifacts.report import read_report, report_problems, write_report
from kaizen.artifacts.request import slug, title
from kaizen.artifacts.review import (
    SEVERITIES,
    Finding,
    Verdict,
    read_review,
    recheck_problems,
    review_problems,
    write_recheck,
)
from tests.support.answers import PLAN, RECHECK, REPORT, REVIEW

ANSWERS = [(PLAN, read_plan), (REPORT, read_report), (REVIEW, read_review), (RECHECK, read_review)]
LINES = [*(PLAN + REPORT + REVIEW + RECHECK).splitlines(), "```", "---", "**Findings**", "## Commit", "None.", "PASS"]
MARKS = [*"\n\r\t `|#>:-—([])?", "**", "1. ", "- ", "high", "G-1", "Finding 2", "closed", "- open: ", "- [ ] ", "a.py"]

shuffled = st.lists(st.sampled_from(LINES), max_size=25).map("\n".join)
noise = st.lists(st.sampled_from(LINES) | st.sampled_from(MARKS) | st.text(max_size=4), max_size=30).map("".join)
WORDS = ["it", "leaks", "high", "low:", "`a | b`", "PASS", "closed", "none", "—", "1.", "(see", "x)", "é", "#", "G-01"]
sentences = st.lists(st.sampled_from(WORDS), max_size=6).map(lambda words: " ".join(["So", *words, "ends."]))
numbers = st.integers(1, 99)
findings = st.builds(
    Finding,
    number=numbers,
    where=st.sampled_from(["", "a.py:3", "docs/My notes.md", "src/__init__.py:1-9, b.py", "step 4", "low.py", "open"]),
    severity=st.sampled_from(SEVERITIES),
    text=sentences,
    gate=st.sampled_from([None, "G-01", "R-02"]),
)
verdicts = st.builds(Verdict, number=numbers, why=sentences)
gate_lines = st.builds(GateLine, id=numbers.map("G-{:02}".format), evidence=sentences)
paths = st.text("ab./`*:1 -|é[(", min_size=1, max_size=8).filter(str.strip)


def wrapped(text):
    return "\n".join(
        textwrap.fill(line, 40, subsequent_indent="   ", break_on_hyphens=False)
        if len(line) > 50 and "FINDINGS" not in line
        else line
        for line in text.splitlines()
    )


FORMS = [
    lambda text: re.sub(r"(?m)^## (.*)", lambda found: f"## {found[1].upper()}", text),
    lambda text: re.sub(r"(?m)^## (.*)", r"## 3. \1", text),
    lambda text: re.sub(r"(?m)^## (.*)", r"**\1**", text),
    lambda text: re.sub(r"(?m)^## ", "### ", text),
    lambda text: re.sub(r"(?m)^- ", "* ", text),
    lambda text: re.sub(r" — (?!proof)", " - ", text),
    wrapped,
    lambda text: text.replace("\n", "\n\n"),
    lambda text: text.replace("\n", "  \n"),
    lambda text: f"```markdown\n{text}\n```",
    lambda text: f"Sure, here is my answer.\n\n{text}",
    lambda text: re.sub(r"`[^`\n]+`| ", lambda found: "\xa0" if found[0] == " " else found[0], text),
    lambda text: text.replace("\n", "\r\n"),
    lambda text: f"\ufeff{text}",
]


def use_everything(text):
    plan, review = read_plan(text), read_review(text)
    plan_problems(plan), report_problems(read_report(text), plan.gate)
    review_problems(review), recheck_problems(review, [1])
    write_recheck(text, review.verdicts, review.findings), write_report(text, {}, [], [])
    marked(text, "BLOCKED"), known_track(text), title(text)
    with_lessons(text, [text], [text], 5), with_items(text, [(text, "")])
    for item in read_backlog(text)[:3]:
        severity(item), with_status(text, item, "rejected", "no")


@given(noise | shuffled)
def test_no_text_raises(text):
    use_everything(text)


@given(st.sampled_from(ANSWERS), st.sets(st.sampled_from(range(len(FORMS)))))
def test_form_does_not_change_the_model(answer, chosen):
    text, read = answer
    varied = text
    for position in sorted(chosen):
        varied = FORMS[position](varied)
    assert read(varied) == read(text)


@given(
    shuffled,
    st.lists(verdicts, unique_by=lambda v: v.number, max_size=3),
    st.lists(findings, unique_by=lambda f: f.number, max_size=3),
)
def test_a_written_recheck_reads_back(text, verdicts, findings):
    review = read_review(write_recheck(text, verdicts, findings))
    assert (review.verdicts, review.findings) == (verdicts, findings)


@given(
    shuffled,
    st.dictionaries(paths, sentences, max_size=3),
    st.lists(gate_lines, unique_by=lambda line: line.id, max_size=3),
)
def test_a_written_report_reads_back_and_is_stable(text, changed, gate):
    written = write_report(text, changed, ["`make` passed"], gate)
    report = read_report(written)
    assert (report.changed, report.gate) == (changed, gate)
    assert write_report(written, changed, ["`make` passed"], gate) == written


@given(noise, st.lists(st.tuples(noise, sentences), max_size=3))
def test_backlog_items_are_added_only_once(text, items):
    once = with_items(text, items)
    assert once.startswith(text)
    assert with_items(once, items) == once


@given(st.text())
def test_a_slug_is_always_safe(text):
    assert re.fullmatch(r"(?=.{1,40}$)[a-z0-9]+(-[a-z0-9]+)*", slug(text))


@pytest.mark.parametrize("piece", [" ", "`a", "(", "*", ": ", "a.", "| ", "G-1 ", "> ```\nb\n", "```x\n", "  more\n"])
def test_repetition_does_not_make_reading_quadratic(piece):
    filler = piece * (20_000 // len(piece))
    text = "".join(
        f"## {heading}\n{start}{filler}x\n"
        for heading, start in [("Findings", "1. a"), ("File manifest", "- a"), ("Gate", "G-01 a")]
    )
    began = time.process_time()
    read_plan(text), read_report(text), read_review(text)
    assert time.process_time() - began < 5


def test_many_brackets_in_a_path_take_no_long_time():
    began = time.process_time()
    read_plan("## File manifest\n- " + "(new." * 40_000 + "x")
    assert time.process_time() - began < 2
