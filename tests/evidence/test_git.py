import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kaizen.errors import KaizenError
from kaizen.evidence.git import MAX_ARGUMENTS, Git, batches, fields, joined
from tests.support.trees import repository


def test_a_missing_git_says_what_to_do(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(KaizenError, match="Install git"):
        Git(tmp_path).run("version")


def test_a_failure_has_gits_words_also_when_streamed(tmp_path):
    git = Git(repository(tmp_path, {}))
    with pytest.raises(KaizenError, match="Not a valid object name nope"):
        git.run("cat-file", "-p", "nope")
    with pytest.raises(KaizenError, match="Not a valid object name nope"), git.stream("cat-file", "-p", "nope") as out:
        out.read()


def test_inherited_variables_do_not_redirect_git(tmp_path, monkeypatch):
    ours, other = repository(tmp_path / "ours", {"ours": ""}), repository(tmp_path / "other", {"other": ""})
    monkeypatch.setenv("GIT_DIR", str(other / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(other / ".git/index"))
    monkeypatch.setenv("GIT_AUTHOR_NAME", "Someone")
    assert Git(ours).line("ls-files") == "ours"
    assert Git(ours).line("var", "GIT_AUTHOR_IDENT").startswith("Someone <")


@given(st.lists(st.binary(min_size=1).filter(lambda name: b"\0" not in name)))
def test_names_in_any_encoding_go_there_and_back(names):
    paths = [os.fsdecode(name) for name in names]
    assert joined(paths) == b"".join(name + b"\0" for name in names)
    assert fields(joined(paths)) == paths


def test_long_lists_are_split_without_loss():
    paths = [f"{number:0100}" for number in range(1000)]
    groups = list(batches(paths))
    assert [path for group in groups for path in group] == paths
    assert max(len(" ".join(group)) for group in groups) <= MAX_ARGUMENTS
