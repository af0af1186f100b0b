import pytest

from kaizen.install.block import put_block
from kaizen.store.specs import digest
from tests.support.folders import lay_out


def block(body):
    return f"<!-- kaizen:begin {digest(body)} -->\n{body}<!-- kaizen:end -->\n"


def put(root, old):
    result = put_block(lay_out(root, {"file": old}), "file", "new\n", "<!-- {} -->")
    return result, (root / "file").read_bytes()


def windows(text):
    return ("\ufeff" + text.replace("\n", "\r\n")).encode()


def test_a_block_is_added_below_the_users_lines_with_their_line_ends(tmp_path):
    assert put(tmp_path, windows("a\nb")) == ("written", windows("a\nb\n" + block("new\n")))


def test_an_unedited_block_is_refreshed_where_it_stands(tmp_path):
    assert put(tmp_path, windows(block("old\n") + "mine")) == ("refreshed", windows(block("new\n") + "mine"))


@pytest.mark.parametrize(
    ("old", "result"),
    [
        (windows(block("new\n")), "current"),
        (block("old\n").replace("old", "mine").encode(), "edited"),
        (block("old\n").replace("kaizen:end", "").encode(), "edited"),
        (block("old\n").encode() * 2, "edited"),
        (b"caf\xe9", "foreign"),
    ],
)
def test_anything_else_is_left_alone(tmp_path, old, result):
    assert put(tmp_path, old) == (result, old)


def test_a_link_inside_the_project_is_kept(tmp_path):
    (tmp_path / "file").symlink_to("real")
    put(tmp_path, "mine\n")
    assert (tmp_path / "real").read_text() == "mine\n" + block("new\n")
