import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from kaizen.artifacts.answer import marked
from kaizen.artifacts.markdown import Document, clean
from kaizen.artifacts.plan import read_plan


def test_clean_drops_the_byte_order_mark_and_carriage_returns():
    assert clean("\ufeffone\r\ntwo\rthree\n") == "one\ntwo\nthree\n"


@pytest.mark.parametrize("language", ["markdown", "md", ""])
def test_clean_unwraps_an_answer_and_keeps_the_fences_inside(language):
    inner = "## Goal\nShip it.\n```sh\nmake\n```\n"
    assert clean(f"```{language}\n{inner}```\n") == inner
    assert clean(f"Here it is:\n```{language}\n{inner}```\nEnjoy.") == f"Here it is:\n{inner}Enjoy."


@pytest.mark.parametrize(
    "text", ["```python\nx = 1\n```", "## Goal\n```md\n## Sample\n```", "```\none\n```\nand\n```\ntwo\n```"]
)
def test_clean_leaves_code_samples_fenced(text):
    assert clean(text) == text


@pytest.mark.parametrize(
    "heading",
    ["## 7. RISKS", "# Risks", "### Risks:", "**Risks**", "**Risks:**", "Risks:", "Risks\n-----", "## ⚠️ Risks (two)"],
)
def test_a_heading_is_found_whatever_its_number_case_and_level(heading):
    assert read_plan(f"{heading}\n- Stock runs out\n").risks == ["Stock runs out"]


def test_a_section_runs_past_a_lower_heading_and_ends_at_an_equal_one():
    assert read_plan("## Risks\n- one\n### Rare\n- two\n## Appendix\n- three\n").risks == ["one", "two"]


def test_a_hash_inside_a_fence_is_no_heading():
    assert read_plan("## Risks\n- one\n```\n# install\n```\n- two\n").risks == ["one # install", "two"]


def test_a_fence_right_below_a_nested_item_may_hold_a_blank_line():
    text = "## Work list\n- one\n    ```\n    make\n\n    # risks\n    ```\n- two\n"
    assert read_plan(text).work == ["one make # risks", "two"]


BLOCKS = ["", "tea", "# A", "  ## B ##", "### C#", "#", "#no", "####### no", "\nD\n===", "\nTea\n---"]
BLOCKS += ["```sh\n# E\n\n~~~\n```", "~~~\n```\n~~~~", "````\n```\n## F\n````", "```a``` b"]


@given(st.lists(st.sampled_from(BLOCKS), max_size=8).map("\n".join))
def test_headings_and_fences_are_those_of_commonmark(text):
    document = Document(f"## Top\n{text}", {})
    tokens = MarkdownIt().parse("\n".join(document.raw))
    assert [(each.span, each.level, each.title) for each in document.headings.values()] == [
        (range(*token.map), int(token.tag[1]), tokens[at + 1].content)
        for at, token in enumerate(tokens)
        if token.type == "heading_open"
    ]
    assert {line.fence for line in document.lines} - {None} == {range(*t.map) for t in tokens if t.type == "fence"}


def test_nothing_that_is_read_holds_a_nul():
    plan = read_plan("# Tea\0\n- G-01 (block): Hot? — run: `brew\0`")
    assert (plan.title, plan.gate[0].command) == ("Tea\ufffd", "brew\ufffd")


def test_a_fence_that_is_never_closed_hides_nothing():
    assert read_plan("## Steps\n```sh\nmake\n## Risks\n- one\n").risks == ["one"]


def test_a_rule_below_a_line_does_not_make_it_a_heading():
    assert read_plan("## Goal\nSell more tea.\n---\n## Risks\n- one\n---\n").goal == "Sell more tea."


@pytest.mark.parametrize(
    "text",
    [
        "BLOCKED: Which one?",
        "\ufeff\r\n**Blocked:** Which one?\r\n",
        "**BLOCKED**: Which one?",
        "**BLOCKED: Which one?**",
        "## BLOCKED:\nWhich one?",
        "```\nBLOCKED: Which one?\n```",
    ],
)
def test_marked_gives_what_follows_the_word(text):
    assert marked(text, "BLOCKED") == "Which one?"


@pytest.mark.parametrize("text", ["", "Done.\nBLOCKED: no", "Blocked users are hidden: yes", "UNBLOCKED: yes"])
def test_marked_looks_only_at_the_very_start(text):
    assert marked(text, "BLOCKED") is None
