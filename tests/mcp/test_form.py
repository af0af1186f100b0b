"""From a decision to a form, and from what the person filled in to a choice."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kaizen.artifacts.plan import read_plan
from kaizen.engine.decision import KILL, Choice, Decision, Option, numbered
from kaizen.errors import KaizenError
from kaizen.mcp.form import Form

ONE, OPEN = read_plan("## Open questions\nQ1: Which?\n- Up (recommended)\n- Down\n\nQ2: Why?\n").questions
OPTIONS = [
    Option("approve", "approve --recommended", "builds it, with the recommended answers"),
    Option("approve", "approve --commit", "commits each unit"),
    Option("approve", "approve --drop N", "leaves out item N"),
    Option("approve", "approve --take N", "adds suggestion N"),
    Option("reject", 'reject "REASON"', "asks anew"),
    KILL,
]
QUESTIONS = {1: ONE, 2: OPEN, 4: ONE.model_copy(update={"multiple": True})}
DECISION = Decision("a new kind", "Title", "Text", OPTIONS, numbered(["a", "b"]), numbered(["c"]), QUESTIONS)
APPROVE, REJECT = "Approve: goes on with your answers", "Send it back: asks anew"


def form(ticks=True):
    return Form(DECISION, ticks)


def test_every_part_of_a_decision_has_a_field_and_none_has_a_default():
    fields = form().schema()["properties"]
    assert list(fields) == ["action", "q1", "q1_words", "q2_words", "q4", "q4_words", "drop", "take", "commit", "text"]
    assert fields["action"]["enum"] == [APPROVE, REJECT, "Abandon: abandons the run"]
    assert fields["q1"]["enum"] == fields["q4"]["items"]["enum"] == ["1. Up (recommended)", "2. Down"]
    assert (fields["drop"]["items"]["enum"], fields["take"]["items"]["enum"]) == (["1. a", "2. b"], ["1. c"])
    assert not any("default" in field for field in fields.values())
    assert form(ticks=False).schema()["properties"]["drop"]["description"].endswith("1. a\n2. b")


@pytest.mark.parametrize(
    "lists",
    [
        {"q4": ["1. Up (recommended)", "2. Down"], "drop": ["2. b"], "take": ["1. c"]},
        {"q4": "1, 2", "drop": "2", "take": " 1"},
    ],
)
def test_ticks_and_typed_numbers_give_the_same_choice(lists):
    filled = {"action": APPROVE, "q1": "2. Down", "q1_words": "mostly", "q2_words": "7", "commit": True, "text": "Go"}
    answers = {1: 'Down, "mostly"', 2: '"7"', 4: "1,2"}
    assert form().choice(filled | lists, "me") == Choice("approve", "me", "Go", answers, False, [2], [1], [], True)


@pytest.mark.parametrize(
    ("filled", "why"),
    [
        ({"action": "approve"}, "no choice"),
        ({"action": APPROVE, "drop": "the first"}, "takes numbers"),
        ({"action": APPROVE, "q4": "3", "q4_words": "too"}, "no option 3"),
        ({"action": REJECT, "drop": ["1. a"]}, "“Drop” goes only with “Approve”"),
    ],
)
def test_what_cannot_be_read_is_refused_and_never_dropped(filled, why):
    with pytest.raises(KaizenError, match=why):
        form().choice(filled, "me")


VALUES = st.one_of(st.none(), st.booleans(), st.floats(), st.integers(), st.text(), st.lists(st.text(), max_size=3))


@given(st.dictionaries(st.sampled_from(list(form().schema()["properties"])[1:]), VALUES))
def test_whatever_a_client_sends_is_read_or_refused(filled):
    try:
        assert form().choice(filled | {"action": APPROVE}, "me").action == "approve"
    except KaizenError as error:
        assert str(error)
