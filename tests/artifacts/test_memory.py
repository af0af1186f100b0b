import pytest

from kaizen.artifacts.memory import with_lessons

MEMORY = "# Lessons\n- Prices are `Decimal` in the till.\n- Prices are `Decimal` in the till and the ledger.\n"


def test_a_lesson_is_added_once_on_one_line_with_the_files_line_ends():
    text = "\ufeff# Lessons\r\nUse C++."
    assert with_lessons(text, ["use c++", "Use\nC.", "use C", " "], [], 100) == text + "\r\n- Use C.\r\n"


@pytest.mark.parametrize(
    "name", ["prices are decimal in the till", '"Prices are `Decimal` in the till." — no longer so']
)
def test_forgetting_drops_only_the_line_named(name):
    assert with_lessons(MEMORY, [], [name], 100) == "# Lessons\n- Prices are `Decimal` in the till and the ledger.\n"


def test_a_lesson_may_be_named_by_its_opening_words():
    assert "ledger" not in with_lessons(MEMORY, [], ["Prices are Decimal in the till and…"], 100)


@pytest.mark.parametrize("name", ["", "Prices", "Prices are Decimal in", "Lessons", "ledger"])
def test_a_vague_name_drops_nothing(name):
    assert with_lessons(MEMORY, [], [name], 100) == MEMORY


def test_over_the_cap_the_oldest_lessons_go_and_the_title_stays():
    assert with_lessons("# L\n- a\n- b\n", ["c"], [], 3) == "# L\n- b\n- c\n"
    assert with_lessons("# L\n- a\n", ["b", "c", "d"], [], 3) == "# L\n- c\n- d\n"
