import pytest

from kaizen.artifacts.answer import marked
from kaizen.artifacts.markdown import clean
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
