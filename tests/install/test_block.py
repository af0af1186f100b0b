import pytest

from kaizen.errors import KaizenError
from kaizen.install.block import Block
from kaizen.install.place import Place
from kaizen.store.specs import digest
from tests.support.folders import lay_out


def marked(body):
    return f"<!-- kaizen:begin {digest(body)} -->\n{body}<!-- kaizen:end -->\n"


def block_in(root, old, **more):
    return Block(
        Place(lay_out(root, {"file": old})), {"path": "file", "text": "new\n", "comment": "<!-- {} -->"} | more
    )


def put(root, old, **more):
    block = block_in(root, old, **more)
    state = block.state()
    block.put()
    return state, (root / "file").read_bytes()


def windows(text):
    return ("\ufeff" + text.replace("\n", "\r\n")).encode()


def test_a_block_is_added_below_the_users_lines_with_their_line_ends(tmp_path):
    assert put(tmp_path, windows("a\nb")) == ("missing", windows("a\nb\n" + marked("new\n")))


def test_in_a_file_that_a_host_would_cut_short_it_goes_first(tmp_path):
    assert put(tmp_path, windows("a\nb"), top_beyond=2) == ("missing", windows(marked("new\n") + "a\nb"))


def test_an_unedited_block_is_refreshed_where_it_stands(tmp_path):
    assert put(tmp_path, windows(marked("old\n") + "mine")) == ("stale", windows(marked("new\n") + "mine"))


@pytest.mark.parametrize(
    ("old", "state"),
    [
        (windows(marked("new\n")), "current"),
        (marked("old\n").replace("old", "mine"), "edited"),
        (marked("old\n").replace("kaizen:end", ""), "edited"),
        (marked("old\n") * 2, "edited"),
    ],
)
def test_other_blocks_need_nothing_or_are_the_users(tmp_path, old, state):
    assert block_in(tmp_path, old).state() == state


def test_a_file_that_is_no_text_is_refused(tmp_path):
    with pytest.raises(KaizenError, match="not UTF-8"):
        block_in(tmp_path, b"caf\xe9").state()


@pytest.mark.parametrize("old", [b"", b"\n", b"a", b"a\n\n", windows(""), windows("a\nb"), b"long " * 9])
def test_removing_it_gives_the_old_bytes_back(tmp_path, old):
    block = block_in(tmp_path, old, top_beyond=20)
    block.put()
    block.remove()
    assert (tmp_path / "file").read_bytes() == old


def test_lines_added_below_it_are_not_joined_to_those_above(tmp_path):
    block = block_in(tmp_path, "a")
    block.put()
    (tmp_path / "file").write_text((tmp_path / "file").read_text() + "b\n")
    block.remove()
    assert (tmp_path / "file").read_text() == "a\nb\n"


def test_a_link_inside_the_project_is_kept(tmp_path):
    (tmp_path / "file").symlink_to("real")
    put(tmp_path, "mine\n")
    assert (tmp_path / "real").read_text() == "mine\n" + marked("new\n")
