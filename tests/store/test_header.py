import json
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kaizen.store.header import read_header, settled, updated


@pytest.mark.parametrize(
    ("found", "position"),
    [
        ({}, ("?", None, 0)),
        ({"stage": "Implement", "awaiting": "null", "iteration": "1"}, ("build", None, 1)),
        ({"stage": "fix"}, ("build", None, 1)),
        ({"stage": "building", "awaiting": "plan"}, ("plan", "approvals.plan", 0)),
        ({"stage": "abandoned", "awaiting": "findings"}, ("abandoned", None, 0)),
        ({"stage": "done", "awaiting": "approvals.review"}, ("review", "approvals.review", 0)),
        ({"stage": "polishing", "awaiting": "legal.signoff", "iteration": -1}, ("polishing", "legal.signoff", 0)),
    ],
)
def test_a_position_is_read_in_any_tools_words(found, position):
    header = settled(found | {"id": "other", "status": "running"}, "folder")
    assert (header["stage"], header["awaiting"], header["iteration"]) == position
    assert (header["id"], header["status"]) == ("folder", "running")


@given(
    st.dictionaries(st.sampled_from(["stage", "awaiting", "iteration"]), st.text() | st.floats() | st.lists(st.none()))
)
def test_any_value_gives_a_position(found):
    header = settled(found, "folder")
    assert isinstance(header["stage"], str)
    assert header["iteration"] >= 0


def test_a_byte_order_mark_is_dropped(tmp_path):
    (tmp_path / "state.json").write_text(json.dumps({"stage": "done"}), "utf-8-sig")
    assert read_header(str(tmp_path))["stage"] == "done"


@pytest.mark.parametrize("content", ["", "[]", "[" * 100_000], ids=["empty", "list", "deep"])
def test_what_is_no_object_is_refused(tmp_path, content):
    (tmp_path / "state.json").write_text(content)
    with pytest.raises(ValueError, match=r"Expecting|object|nested"):
        read_header(str(tmp_path))


def test_the_time_is_read_in_any_form_or_else_from_the_file(tmp_path):
    (tmp_path / "state.json").touch()
    written = ("2027-01-05T09:30:00+07:00", "2027-01-05T02:30:00.120Z", "2027-01-05", "soon")
    times = [updated({"updated": each}, str(tmp_path)) for each in written]
    assert times == [
        1799116200,
        1799116200.12,
        datetime(2027, 1, 5).timestamp(),
        (tmp_path / "state.json").stat().st_mtime,
    ]
