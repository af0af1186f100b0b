import subprocess
import sys

import pytest

from kaizen.artifacts.backlog import Item, names, read_backlog, severity, whole, with_items, with_status
from kaizen.errors import KaizenError


def only(text):
    (item,) = read_backlog(text)
    return item


def test_headings_and_notes_are_no_items():
    assert only("# Backlog\n\n- open: buy cups\n  - open: a note\n- later: x\n") == Item(
        "open", "buy cups", "- open: buy cups", 2, 1
    )


def test_suffixes_are_cut_from_the_text_and_kept_in_the_line():
    line = "- done: pipe `a | b` | from 2027-01-01-a | 2027-01-05-b"
    assert only(line) == Item("done", "pipe `a | b`", line, 0, 1)


def test_other_forms_are_items_without_a_position():
    text = "- [ ] low: a\n- done: b\n* open: c\n- **open**: d\n- [x] e\n- rejected: f | no\n"
    assert [(item.status, item.text, item.position) for item in read_backlog(text)] == [
        ("open", "low: a", None),
        ("done", "b", 1),
        ("open", "c", None),
        ("open", "d", None),
        ("done", "e", None),
        ("rejected", "f", 2),
    ]


def test_a_project_may_have_its_own_statuses():
    assert read_backlog("- parked: x", ("open", "parked"))[0].status == "parked"


def test_new_items_are_appended_once_in_the_files_own_form():
    text = "\ufeff- done: a | b | shipped\r\n- [ ] low: c\r\n- [x] d\r\n- rejected: e | no"
    new = [("a | b", ""), ("low: c", ""), ("d", ""), ("e", "again"), ("a | z", ""), ("f\ng", "from r"), ("f g", "")]
    assert with_items(text, new) == text + "\r\n- open: a \\| z\r\n- open: f g | from r\r\n"
    assert with_items(text, []) == text


@pytest.mark.parametrize("said", ["int | None", "a | | b |", r"a \| b \\| c", r"`a | b` | `c \| d`", "a\xa0|\xa0b"])
def test_a_bar_in_the_text_starts_no_suffix(said):
    text = with_items("", [(said, "a note")])
    assert only(text).text == said.replace("\xa0", " ")
    assert text.endswith(" | a note\n")
    assert names(only(text), 1, said)
    assert with_items(text, [(said, "")]) == text


@pytest.mark.parametrize(
    ("before", "status", "after"),
    [
        ("- open: open it", "done", "- done: open it | why"),
        ("* **Open**: a", "rejected", "* **rejected**: a | why"),
        ("- [ ] low: a", "done", "- [x] low: a | why"),
        ("- [ ] low: a", "rejected", "- [x] rejected: low: a | why"),
    ],
)
def test_a_status_changes_in_place(before, status, after):
    text = f"\ufeff{before}\r\n  a note\r\n"
    changed = with_status(text, only(text), status, "why")
    assert changed == f"\ufeff{after}\r\n  a note\r\n"
    assert only(changed)._replace(raw="") == only(text)._replace(raw="", status=status)


def test_an_item_that_has_moved_is_refused():
    with pytest.raises(KaizenError, match="changed since"):
        with_status("- open: b\n- open: a\n", only("- open: a\n"), "done", "")


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("- done: 1. a.py: high: in other words", True),
        ("- rejected: see a.py: high: it leaks | fine", True),
        ("- open: a.py: high: it drips", False),
        ("- done: 12. b.py: low: typo", False),
    ],
)
def test_an_item_names_a_finding_by_number_or_text(line, named):
    assert names(only(line), 1, "a.py: high: it leaks") is named


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("high: leaks", "high"),
        ("2. a.py:3: critical: leaks", "critical"),
        ("[low] typo", "low"),
        ("Finding 4 (medium) — slow", "medium"),
        ("typo (review 2, low)", "low"),
        ("the shelf is too low", None),
        ("paint it (low priority)", None),
    ],
)
def test_severity(text, expected):
    assert severity(only(f"- open: {text}")) == expected


def test_what_status_imports_is_light():
    code = (
        "import sys, kaizen.artifacts.backlog, kaizen.artifacts.request, kaizen.artifacts.memory\n"
        "assert not {'pydantic', 'markdown_it', 'dataclasses'} & set(sys.modules)\n"
        "import kaizen.artifacts.plan, kaizen.artifacts.report, kaizen.artifacts.review\n"
        "assert 'markdown_it' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("line", ["\x1b[1m- open: buy cups\x1b[0m", "- \x1b[32mopen\x1b[0m: buy \x1b[1mcups\x1b[0m"])
def test_colour_codes_hide_no_item(line):
    item = only(line)
    assert (item.status, item.text, whole(line, item)) == ("open", "buy cups", "buy cups")
    assert with_items(line, [("buy cups", "")]) == line
    assert only(with_status(line, item, "done", ""))[:2] == ("done", "buy cups")


@pytest.mark.parametrize("line", ["- open: pen | blue", "* [ ] pen | blue", "- **open:** pen | blue"])
def test_the_whole_of_an_item_starts_at_its_text_and_takes_in_its_notes(line):
    text = f"{line}\n  a note\n\n  not its note\n"
    assert whole(text, only(text)) == "pen | blue | a note"


def test_no_break_spaces_are_spaces():
    text = "-\xa0open:\xa02.\xa0a.py:\xa0low:\xa0typo\xa0|\xa0from\xa0r"
    item = only(text)
    assert (item.text, severity(item), names(item, 2, "")) == ("2. a.py: low: typo", "low", True)
    assert with_items(text, [(item.text, "")]) == text
