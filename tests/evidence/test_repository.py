import pytest

from kaizen.errors import KaizenError
from kaizen.evidence.repository import branch_off, commit, head, in_git, resolve_range
from tests.support.folders import lay_out
from tests.support.programs import git
from tests.support.trees import commit_all, repository


@pytest.fixture
def tree(tmp_path):
    return repository(tmp_path / "tree", {"a": "1", "b": "1", "app/c": "1", "app/d": "1", ".gitignore": "*.log\n"})


def branch(tree):
    return git(tree, "branch", "--show-current").strip()


def committed(tree):
    return git(tree, "show", "--format=", "--name-status", "--no-renames").replace("\t", " ").splitlines()


def hook(tree, body):
    (lay_out(tree, {".git/hooks/pre-commit": f"#!/bin/sh\n{body}\n"}) / ".git/hooks/pre-commit").chmod(0o755)


def test_a_plain_folder_needs_no_git(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    (tmp_path / ".git").mkdir()  # as some sandboxes leave
    assert (in_git(tmp_path), head(tmp_path), branch_off(tmp_path, "x")) == (False, "", None)
    assert resolve_range(tmp_path, "HEAD") is None
    with pytest.raises(KaizenError, match="git init"):
        commit(tmp_path, ["a"], "Message")


def test_a_repository_with_no_commit(tmp_path):
    lay_out(repository(tmp_path, {}), {"a": "1", "b": "1"})
    git(tmp_path, "add", "b")
    assert (in_git(tmp_path), head(tmp_path), branch_off(tmp_path, "x")) == (True, "", None)
    assert commit(tmp_path, ["a"], "First") == head(tmp_path) != ""
    assert committed(tmp_path) == ["A a"]
    assert git(tmp_path, "status", "--porcelain") == "A  b\n"


def test_head_is_what_git_says_wherever_it_is_kept(tree):
    git(tree, "worktree", "add", "-qb", "other/branch", "../linked")
    linked = tree.parent / "linked"
    assert commit_all(lay_out(linked, {"a": "2"})) == head(linked) != head(tree / "app")
    for command in ("pack-refs --all", "commit -q --allow-empty -m Later", "switch -q --detach HEAD^"):
        git(tree, *command.split())
        assert head(tree / "app") == git(tree, "rev-parse", "HEAD").strip()


def test_main_is_left_though_the_remotes_default_names_a_branch_that_is_gone(tree):
    git(tree, "symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/master")  # as a rename leaves it
    assert branch_off(tree, "x") == "x"


def test_branching_leaves_files_and_index_alone(tree):
    git(lay_out(tree, {"a": "2"}), "add", "a")
    git(tree, "branch", "kaizen/x")
    index = (tree / ".git/index").read_bytes()
    assert branch_off(tree / "app", "kaizen/x") == branch(tree) == "kaizen/x-2"
    assert (tree / ".git/index").read_bytes() == index
    assert branch_off(tree, "again") is None
    git(tree, "switch", "-q", "-")
    assert branch(tree) == "main"


def test_only_the_default_branch_is_left(tree):
    git(tree, "update-ref", "refs/remotes/origin/trunk", "HEAD")
    git(tree, "symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/trunk")
    assert branch_off(tree, "x") is None
    git(tree, "switch", "-q", "--detach")
    assert branch_off(tree, "x") is None
    git(tree, "branch", "kaizen")
    git(tree, "worktree", "add", "-qb", "trunk", "../linked")
    assert branch_off(tree.parent / "linked", "kaizen/x") == branch(tree.parent / "linked") == "kaizen-x"


def test_an_outer_repository_that_ignores_the_project_keeps_its_branch(tree):
    assert branch_off(lay_out(tree / "project.log", {"a": ""}), "x") is None


def test_a_branch_that_cannot_be_made_leaves_nothing(tree):
    lay_out(tree, {".git/HEAD.lock": ""})
    with pytest.raises(KaizenError, match=r"HEAD\.lock"):
        branch_off(tree, "x")
    with pytest.raises(KaizenError, match="not a valid branch name"):
        branch_off(tree, "--force")
    assert git(tree, "branch") == "* main\n"


@pytest.mark.parametrize("place", ["main", "detached", "worktree"])
def test_a_commit_holds_exactly_the_paths_given(tree, place):
    if place == "detached":
        git(tree, "switch", "-q", "--detach")
    if place == "worktree":
        git(tree, "worktree", "add", "-q", "../linked")
        tree = tree.parent / "linked"
    git(lay_out(tree, {"a": "staged", "app/c": "staged"}), "add", "a", "app/c")
    lay_out(tree, {"b": "unstaged", "app/c": "2", "app/*": "x", "app/:new": "x", "app/other": "x", "app/x.log": "x"})
    (tree / "app/d").unlink()
    lay_out(tree, {"app/d/inner": "x"})

    made = commit(tree / "app", ["c", "d", "d/inner", "*", ":new", "x.log", "never"], "-Subject\n\n# Body")

    assert made == git(tree, "rev-parse", "HEAD").strip()
    assert committed(tree) == ["A app/*", "A app/:new", "M app/c", "D app/d", "A app/d/inner"]
    assert git(tree, "log", "-1", "--format=%B").strip() == "-Subject\n\n# Body"
    assert git(tree, "status", "--porcelain") == "M  a\n M b\n?? app/other\n"
    assert commit(tree / "app", ["c"], "Again") == commit(tree, [], "Nothing") == made
    assert git(tree, "diff", "--cached", "--name-only") == "a\n"


@pytest.mark.parametrize("mark", ["--assume-unchanged", "--skip-worktree"])
def test_a_marked_file_is_committed_as_it_is(tree, mark):
    git(tree, "update-index", mark, "a")
    commit(lay_out(tree, {"a": "22"}), ["a"], "Message")
    assert git(tree, "show", "HEAD:a") == "22"


def test_a_commit_in_a_sparse_checkout_deletes_nothing(tree):
    git(tree, "sparse-checkout", "set", "--cone", "--sparse-index", "other")
    commit(lay_out(tree, {"a": "22"}), ["a"], "Message")
    assert committed(tree) == ["M a"]
    assert git(tree, "status", "--porcelain") == ""


def test_a_failing_hook_is_quoted_and_leaves_the_index_as_it_was(tree):
    hook(tree, "git diff --cached --name-only; (: </dev/tty) 2>/dev/null || echo no terminal; exit 1")
    git(lay_out(tree, {"a": "2", "new": "x"}), "add", "a")
    was = head(tree), (tree / ".git/index").read_bytes()
    with pytest.raises(KaizenError, match="failed: new\nno terminal"):
        commit(tree, ["new"], "Message")
    assert (head(tree), (tree / ".git/index").read_bytes()) == was


def test_what_a_formatting_hook_adds_is_not_left_staged(tree):
    hook(tree, "echo formatted > a; git add a")
    commit(lay_out(tree, {"a": "2"}), ["a"], "Message")
    assert git(tree, "show", "HEAD:a") == "formatted\n"
    assert git(tree, "status", "--porcelain") == ""


def test_no_commit_completes_a_merge_or_swallows_a_nested_repository(tree):
    repository(tree / "vendor", {"x": "1"})
    with pytest.raises(KaizenError, match="repository of its own"):
        commit(tree, ["vendor/x"], "Message")
    with pytest.raises(KaizenError, match="merge"):
        commit(lay_out(tree, {".git/MERGE_HEAD": head(tree), "a": "2"}), ["a"], "Message")


def test_ranges(tree):
    first = head(tree)
    git(tree, "switch", "-qc", "side")
    side = commit_all(lay_out(tree, {"a": "2"}))
    git(tree, "switch", "-q", "main")
    main = commit_all(lay_out(tree, {"b": "2"}))
    git(tree, "tag", "-am", "Tag", "v1")
    expected = {
        "main..side": (main, side),
        "main...side": (first, side),
        "side..": (side, main),
        "v1": (first, main),
        first[:8]: ("", first),
    }
    expected |= dict.fromkeys(["", "..", "../tree", "app", "a", "nope..main", "--all", "main..--all", "^main", "a\0"])
    assert {target: resolve_range(tree / "app", target) for target in expected} == expected
