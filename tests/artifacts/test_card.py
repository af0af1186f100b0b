import pytest

from kaizen.artifacts.card import Card, card_problems, read_card

FILES = "## Files\n- `a.py` (change)\n- `b.py` (read)\n"


@pytest.mark.parametrize(
    "head",
    [
        "Intent: Halve it.\nActions: logic and new file\nLast: yes\n",
        "## Intent\n\nHalve it.\n## Actions\n- logic, new_file (a test)\n**Last:** True\n",
    ],
)
def test_a_value_stands_beside_its_label_or_below_it(head):
    assert read_card(head + FILES) == Card(intent="Halve it.", files=["a.py"], actions=["logic", "new-file"], last=True)


@pytest.mark.parametrize(
    "head", ["Intent:\nActions: logic\n", "Actions: logic\n## Intent\n", "Actions: logic\nIntent: \n"]
)
def test_an_empty_field_does_not_take_the_next_for_its_value(head):
    assert card_problems(read_card(head + FILES), ["logic"]) == ["The card has no intent. Add a line `Intent: ...`."]
