import os

import pytest

from kaizen.errors import KaizenError
from kaizen.store.files import MAX_MEGABYTES, read_exact, read_text, write_atomic


def test_reading_drops_the_bom_and_line_ends_unless_exact(tmp_path):
    path = tmp_path / "a"
    path.write_bytes(b"\xef\xbb\xbfone\r\ntwo\rthree\n")
    assert read_text(path) == "one\ntwo\nthree\n"
    assert read_exact(path) == "\ufeffone\r\ntwo\rthree\n"


def test_a_missing_file_is_empty_only_for_an_edit(tmp_path):
    assert read_exact(tmp_path / "a") == ""
    with pytest.raises(FileNotFoundError):
        read_text(tmp_path / "a")


def test_another_encoding_is_refused_with_its_line(tmp_path):
    (tmp_path / "a").write_bytes("one\ncafé".encode("latin-1"))
    with pytest.raises(KaizenError, match=r"a:2: .*Save the file as UTF-8"):
        read_text(tmp_path / "a")


def test_a_huge_file_is_refused(tmp_path):
    (tmp_path / "a").touch()
    os.truncate(tmp_path / "a", 2**33)
    with pytest.raises(KaizenError, match=f"larger than {MAX_MEGABYTES} MB"):
        read_text(tmp_path / "a")


def test_writing_makes_parents_and_translates_nothing(tmp_path):
    write_atomic(tmp_path / "a/b/c", "é\r\n\n")
    assert (tmp_path / "a/b/c").read_bytes() == "é\r\n\n".encode()
    assert os.listdir(tmp_path / "a/b") == ["c"]


def test_writing_keeps_a_link_and_the_mode(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.touch(0o750)
    link.symlink_to("real")
    write_atomic(link, b"new")
    assert link.is_symlink()
    assert (real.read_text(), real.stat().st_mode & 0o777) == ("new", 0o750)


def test_a_failed_write_names_the_real_path_and_leaves_nothing(tmp_path):
    (tmp_path / "a").mkdir()
    with pytest.raises(IsADirectoryError) as caught:
        write_atomic(tmp_path / "a", "text")
    assert caught.value.filename == str(tmp_path / "a")
    assert os.listdir(tmp_path) == ["a"]
