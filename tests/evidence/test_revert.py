import os
import shutil
import stat

import pytest

from kaizen.errors import KaizenError
from kaizen.evidence.revert import Collision, Span, revert
from tests.support.folders import lay_out
from tests.support.programs import git
from tests.support.trees import bound_by_permissions, commit_all, contents, repository, snapshots_of


def text(**replaced):
    return "".join(f"{replaced.get(letter, letter)}\n" for letter in "abcdefghij")


@pytest.fixture
def tree(tmp_path):
    return repository(tmp_path / "tree", {"app/f.txt": text(), "app/old/gone.txt": "x", "app/image": b"\0one"}) / "app"


def edit(tree, action):
    """A writing step: new contents by name, or a function."""
    snapshots = snapshots_of(tree)
    before = snapshots.take()
    action() if callable(action) else lay_out(tree, action)
    after = snapshots.take()
    return Span(before, after, [change.path for change in snapshots.changes(before, after)])


def undo(tree, *edits, **options):
    return revert(snapshots_of(tree), edits, **options)


def test_every_kind_of_change_is_taken_back_and_can_be_put_back(tree):
    lay_out(tree, {"file": "x", "folder/inner": "x", "run": "x", "private": "x", "日本\n語": "x"})
    (tree / "private").chmod(0o600)
    (tree / "link").symlink_to("f.txt")
    was = contents(tree)

    def work():
        for name in ("file", "link"):
            (tree / name).unlink()
        for name in ("old", "folder"):
            shutil.rmtree(tree / name)
        (tree / "run").chmod(0o755)
        (tree / "link").symlink_to("nowhere")
        lay_out(tree, dict.fromkeys(["file/inner", "folder", "new/deep/x", "private", "image", "日本\n語"], b"\0two"))

    step = edit(tree, work)
    built = contents(tree)
    assert undo(tree, step, dry_run=True) == sorted(step.paths)
    assert contents(tree) == built

    undoing = edit(tree, lambda: undo(tree, step))
    assert contents(tree) == was
    assert not (tree / "new").exists()
    assert not os.access(tree / "run", os.X_OK)
    assert stat.S_IMODE((tree / "private").stat().st_mode) == 0o600
    assert undo(tree, step) == []

    undo(tree, undoing)
    assert contents(tree) == built
    assert os.access(tree / "run", os.X_OK)


def test_the_persons_edits_before_between_and_after_stay_even_on_a_second_attempt(tree):
    lay_out(tree, {"f.txt": text(a="before")})
    first = edit(tree, {"f.txt": text(a="before", d="built"), "theirs": "x"})._replace(paths=["f.txt"])
    lay_out(tree, {"f.txt": text(a="before", d="built", g="between")})
    second = edit(tree, {"f.txt": text(a="before", d="fixed", g="between")})
    lay_out(tree, {"f.txt": text(a="before", d="fixed", g="between", j="after")})
    (tree / "f.txt").chmod(0o755)

    assert undo(tree, first, second) == ["f.txt"]
    assert undo(tree, first, second) == []
    assert (tree / "f.txt").read_text() == text(a="before", g="between", j="after")
    assert os.access(tree / "f.txt", os.X_OK)
    assert (tree / "theirs").exists()


def test_a_collision_names_every_file_and_changes_nothing(tree):
    def work():
        lay_out(tree, {"f.txt": text(d="built"), "image": b"\0two", "new": "x", "fine": "x"})
        (tree / "old/gone.txt").unlink()

    step = edit(tree, work)
    was = contents(lay_out(tree, {"f.txt": text(d="mine"), "image": b"\0three", "new": "y", "old/gone.txt": "y"}))
    with pytest.raises(Collision, match="nothing was undone") as caught:
        undo(tree, step)
    assert caught.value.paths == ["f.txt", "image", "new", "old/gone.txt"]
    assert contents(tree) == was


def test_nothing_is_written_through_a_link(tree, tmp_path):
    step = edit(tree, lambda: shutil.rmtree(tree / "old"))
    (tmp_path / "outside").mkdir()
    (tree / "old").symlink_to(tmp_path / "outside")
    with pytest.raises(Collision):
        undo(tree, step)
    assert contents(tmp_path / "outside") == {}


def test_a_link_that_the_run_put_in_a_folders_place_is_removed_not_followed(tree, tmp_path):
    was = contents(tree)
    outside = lay_out(tmp_path / "outside", {"gone.txt": "theirs"})
    undo(tree, edit(tree, lambda: (shutil.rmtree(tree / "old"), (tree / "old").symlink_to(outside))))
    assert contents(tree) == was
    assert contents(outside) == {"gone.txt": b"theirs"}


def test_a_folder_with_someone_elses_file_does_not_give_way(tree):
    step = edit(tree, lambda: ((tree / "f.txt").unlink(), lay_out(tree, {"f.txt/inner": "x"})))
    lay_out(tree, {"f.txt/mine": "x"})
    with pytest.raises(Collision):
        undo(tree, step)


def test_the_very_bytes_come_back_under_autocrlf(tmp_path):
    git(repository(tmp_path, {}), "config", "core.autocrlf", "true")
    commit_all(lay_out(tmp_path, {"dos": "a\r\nb\r\n", "unix": "a\nb\n", "mixed": "a\r\nb\n"}))
    was = contents(tmp_path)
    undo(tmp_path, edit(tmp_path, dict.fromkeys(was, "other\n")))
    assert contents(tmp_path) == was


def test_an_edit_in_a_nested_repository_is_taken_back(tree):
    was = contents(repository(tree / "vendor", {"lib.py": "1\n"}))
    undo(tree, edit(tree, {"vendor/lib.py": "2\n"}))
    assert contents(tree / "vendor") == was


def test_a_lost_blob_changes_nothing(tree):
    os.utime(tree / "f.txt", (1e9, 1e9))
    git(tree, "add", "f.txt")
    blob = git(tree, "rev-parse", "HEAD:app/f.txt").strip()
    step = edit(tree, {"f.txt": "new", "added": "x"})
    (tree.parent / ".git/objects" / blob[:2] / blob[2:]).unlink()
    was = contents(tree)
    with pytest.raises(KaizenError, match=blob):
        undo(tree, step)
    assert contents(tree) == was


def test_a_read_only_folder_changes_nothing(tree):
    step = edit(tree, {"f.txt": "new", "old/gone.txt": "new"})
    was = contents(tree)
    code = "import pathlib, pytest; from kaizen.evidence.revert import *; from tests.support.trees import *\n"
    code += f"print(pytest.raises(KaizenError, revert, snapshots_of(pathlib.Path()), [{step!r}]).value)"
    (tree / "old").chmod(0o555)
    assert "old is read-only" in bound_by_permissions(code, tree)
    (tree / "old").chmod(0o755)
    assert contents(tree) == was
