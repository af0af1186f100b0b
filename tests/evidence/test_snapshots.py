import os
import shutil
import subprocess
import sys
import time

import pytest

from kaizen.errors import KaizenError
from kaizen.evidence.snapshots import MAX_LINE, Snapshots
from kaizen.evidence.trees.take import MAX_UNTRACKED
from tests.support.folders import lay_out
from tests.support.programs import git
from tests.support.trees import bound_by_permissions, commit_all, contents, repository, snapshots_of, statuses

FILES = {"a.txt": "one\n", "src/b.txt": "two\n", "src/c.txt": "three\n"}


def listed(snapshots, include=()):
    return set(statuses(snapshots, snapshots.empty(), snapshots.take(include)))


def make(kind, root):
    if kind == "plain":
        return lay_out(root, FILES)
    if kind == "no commit":
        return lay_out(repository(root, {}), FILES)
    if kind == "subfolder":
        repository(root, {"other.txt": "x", **{f"apps/w [1]/{name}": text for name, text in FILES.items()}})
        return root / "apps/w [1]"
    if kind == "ignored by an outer repository":
        return lay_out(repository(root, {".gitignore": "*\n"}) / "project", FILES)
    repository(root, FILES, *(["--object-format=sha256"] if kind == "sha256" else []))
    if kind == "worktree":
        git(root, "worktree", "add", "-q", "../linked")
        return root.parent / "linked"
    options = {"split index": "--split-index", "index v4": "--index-version=4", "untracked cache": "--untracked-cache"}
    if kind in options:
        git(root, "update-index", options[kind])
    if kind in ("assume-unchanged", "skip-worktree"):
        git(root, "update-index", f"--{kind}", "a.txt")
    return root


UNCOMMITTED = ["plain", "no commit", "ignored by an outer repository"]
COMMITTED = ["repository", "subfolder", "worktree", "sha256", "split index", "index v4", "untracked cache"]


@pytest.mark.parametrize("kind", [*UNCOMMITTED, *COMMITTED, "assume-unchanged", "skip-worktree"])
def test_every_kind_of_tree_shows_what_changed(tmp_path, kind):
    tree = make(kind, tmp_path / "My App: (old)")
    snapshots = snapshots_of(tree)
    before = snapshots.take()
    assert set(statuses(snapshots, snapshots.empty(), before)) == set(FILES)
    assert snapshots.of_commit("HEAD") == (snapshots.empty() if kind in UNCOMMITTED else before)

    lay_out(tree, {"a.txt": "uno\n", "new/d.txt": "four\n", ".kaizen/state.json": "{}"})
    (tree / "src/b.txt").unlink()
    after = snapshots_of(tree).take()

    assert statuses(snapshots, before, after) == {"a.txt": "changed", "new/d.txt": "added", "src/b.txt": "deleted"}
    assert "-one\n+uno\n" in snapshots.patch(before, after)
    assert snapshots.take() == after


def test_the_users_repository_is_left_as_it_was(tmp_path):
    tree = lay_out(repository(tmp_path, FILES), {"a.txt": "staged\n"})
    git(tree, "add", "a.txt")
    was = contents(tree / ".git")
    snapshots = snapshots_of(tree)
    before = snapshots.take()
    lay_out(tree, {"a.txt": "edited\n", "new.txt": "new\n"})
    snapshots.keep(snapshots.changes(before, snapshots.take()))
    snapshots.of_commit("HEAD")
    assert contents(tree / ".git") == was
    assert git(tree, "status", "--porcelain") == "MM a.txt\n?? new.txt\n"


def test_all_of_the_users_excludes_count_but_not_against_tracked_files(tmp_path, home):
    root = repository(tmp_path, {".gitignore": "*.log\n", "app/kept.log": "x", "app/.kaizen/config.yml": "x"})
    lay_out(home, {"ignores": "*.swp\n"})
    git(root, "config", "core.excludesFile", "~/ignores")
    lay_out(root, {".git/info/exclude": "/app/notes\n", "app/a.log": "", "app/a.swp": "", "app/notes": "", "app/a": ""})
    lay_out(root, {"app/.gitignore": "!.kaizen\n!.kaizen/**\n", "app/.kaizen/new": "", "outside": ""})
    snapshots = snapshots_of(root / "app")
    assert listed(snapshots, [".kaizen/new"]) == {"kept.log", "a", ".gitignore"}
    assert set(statuses(snapshots, snapshots.empty(), snapshots.of_commit("HEAD"))) == {"kept.log"}


def test_a_plain_folder_leaves_out_caches_environments_and_secrets(tmp_path):
    clutter = [".env", ".env.local", "node_modules/a/b.js", "x/__pycache__/m.pyc", ".pytest_cache/v", ".venv/bin/x"]
    clutter += ["py311/pyvenv.cfg", "py311/lib/x.py", "target/CACHEDIR.TAG", "target/debug/x"]
    snapshots = snapshots_of(lay_out(tmp_path, dict.fromkeys([*clutter, "py311.md"], "x")))
    assert listed(snapshots) == {"py311.md"}
    assert listed(snapshots, [".env"]) == {"py311.md", ".env"}


def test_git_init_in_the_middle_of_a_run_changes_nothing(tmp_path):
    before = snapshots_of(lay_out(tmp_path, {**FILES, ".env": "x"})).take()
    repository(tmp_path, FILES)
    assert snapshots_of(tmp_path).take() == before


@pytest.mark.parametrize(
    ("include", "expected"),
    [
        (["src/a.local"], {"src/a.local"}),
        (["./node_modules/m/i.js"], {"node_modules/m/i.js"}),
        (["src/[id].local"], {"src/[id].local"}),
        (["dist/"], {"dist/a.js", "dist/deep/b.css"}),
        (["dist/**/*.css"], {"dist/deep/b.css"}),
        (["**/a.local"], {"src/a.local"}),
        ([".", "src/", "src/**", "*", "**/*", "**/*.js", "node_modules"], set()),
        (["missing", "missing/*.js", "../up", "/", "", ".git/config", ".git", "out/up", "out/*", "a\0b"], set()),
    ],
)
def test_manifest_paths_count_even_when_ignored(tmp_path, include, expected):
    tree = repository(tmp_path / "tree", {".gitignore": "node_modules/\ndist/\n*.local\n/out\n", "src/x": ""})
    ignored = ["src/a.local", "src/[id].local", "src/node_modules/i.js", "node_modules/m/i.js", "dist/a.js"]
    lay_out(tree, dict.fromkeys([*ignored, "dist/deep/b.css", "dist/node_modules/c.js", "../up"], "x"))
    (tree / "out").symlink_to(tmp_path)
    assert listed(snapshots_of(tree), include) - {".gitignore", "src/x"} == expected


def test_an_empty_subfolder_is_the_empty_tree(tmp_path):
    (repository(tmp_path, FILES) / "new").mkdir()
    snapshots = snapshots_of(tmp_path / "new")
    assert snapshots.take() == snapshots.of_commit("HEAD") == snapshots.of_commit("") == snapshots.empty()


@pytest.mark.parametrize("revision", ["nope", "--all", "HEAD:a.txt", "HEAD..HEAD"])
def test_an_unknown_revision_is_refused(tmp_path, revision):
    with pytest.raises(KaizenError, match="no commit"):
        snapshots_of(repository(tmp_path, FILES)).of_commit(revision)


def test_any_file_name_survives(tmp_path):
    names = ["日本語.txt", "a\nb", "tab\there", "-rf", ":(top)x", "*", 'q"\\', " space "]
    names += [os.fsdecode(b"latin\xe9")] if sys.platform == "linux" else []
    snapshots = snapshots_of(repository(tmp_path, dict.fromkeys(names, "old\n")))
    before = snapshots.take()
    lay_out(tmp_path, dict.fromkeys(names, "new\nnewer\n"))
    after = snapshots.take(names)
    assert statuses(snapshots, before, after) == dict.fromkeys(names, "changed")
    assert [snapshots.stat(before, after, [name]) for name in names] == [{name: (2, 1)} for name in names]
    assert "+++ b/日本語.txt" in snapshots.patch(before, after)


def test_links_modes_and_changes_of_type(tmp_path):
    tree = repository(tmp_path / "tree", {**FILES, "run": "x", "pipe": "x", "repo": "x"})
    snapshots = snapshots_of(tree)
    before = snapshots.take()
    (tree / "run").chmod(0o755)
    (tree / "src").rename(tmp_path / "moved")
    (tree / "src").symlink_to(tmp_path / "moved")
    for name in ("a.txt", "pipe", "repo"):
        (tree / name).unlink()
    os.mkfifo(tree / "pipe")
    repository(tree / "repo", {"inner": "x"})
    lay_out(tree, {"a.txt/inner": "x"})
    assert {change.path: change.new_mode for change in snapshots.changes(before, snapshots.take())} == {
        **dict.fromkeys([*FILES, "pipe", "repo"], ""),
        "run": "100755",
        "src": "120000",
        "a.txt/inner": "100644",
        "repo/inner": "100644",
    }


def test_an_edit_of_the_same_size_within_the_same_second_is_seen(tmp_path):
    snapshots = snapshots_of(repository(tmp_path, {"a": "0"}))
    seen = set()
    for digit in "123456789":
        lay_out(tmp_path, {"a": digit})
        seen.add(snapshots.take())
    assert len(seen) == 9
    assert snapshots.of_commit("HEAD") not in seen


def test_files_in_submodules_and_nested_repositories_are_files_like_any_other(tmp_path):
    library = repository(tmp_path / "library", {"lib.py": "1\n", ".gitignore": "*.o\n", "tracked.o": ""})
    tree = repository(tmp_path / "tree", FILES)
    for name in ("sub", "absent"):
        git(tree, "-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library), name)
    commit_all(tree)
    git(tree, "submodule", "deinit", "-q", "absent")
    snapshots = snapshots_of(tree)
    before = snapshots.take()
    assert snapshots.of_commit("HEAD") == before

    lay_out(tree, {"sub/lib.py": "2\n", "sub/junk.o": ""})
    repository(tree / "cloned", {"x": "x"})
    lay_out(repository(tree / "cloned/fresh", {}), {"y": "y"})
    repository(tree / "bare", {})
    after = snapshots.take()
    assert statuses(snapshots, before, after) == {
        "sub/lib.py": "changed",
        "cloned/x": "added",
        "cloned/fresh/y": "added",
    }
    assert snapshots.take() == after


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_what_a_sparse_checkout_leaves_out_is_not_deleted(tmp_path, index):
    tree = repository(tmp_path, {**FILES, "far/away.txt": "x\n"})
    git(tree, "sparse-checkout", "set", "--cone", index, "src")
    snapshots = snapshots_of(tree)
    before = snapshots.take()
    assert before == snapshots.of_commit("HEAD")
    lay_out(tree, {"far/away.txt": "y\n", "far/new.txt": ""})
    assert statuses(snapshots, before, snapshots.take()) == {"far/away.txt": "changed", "far/new.txt": "added"}


def test_a_merge_conflict_is_a_file_with_markers(tmp_path):
    tree = repository(tmp_path, FILES)
    git(tree, "switch", "-qc", "other")
    commit_all(lay_out(tree, {"a.txt": "theirs\n"}))
    git(tree, "switch", "-q", "main")
    commit_all(lay_out(tree, {"a.txt": "ours\n"}))
    subprocess.run(["git", "merge", "other"], cwd=tree, capture_output=True)
    git(lay_out(tree, {"intended": "x"}), "add", "-N", "intended")
    snapshots = snapshots_of(tree)
    assert "+<<<<<<< HEAD" in snapshots.patch(snapshots.of_commit("HEAD"), snapshots.take())
    assert listed(snapshots) == {*FILES, "intended"}
    assert listed(snapshots_of(tree / "src")) == {"b.txt", "c.txt"}


@pytest.mark.parametrize(
    ("setting", "attributes"),
    [("core.autocrlf=true", ""), ("a.b=c", "* text eol=crlf"), ("filter.rot.clean=tr a-z b-za", "*.txt filter=rot")],
)
def test_converted_files_are_held_as_their_very_bytes(tmp_path, setting, attributes):
    git(repository(tmp_path, {}), "config", *setting.split("="))
    lay_out(tmp_path, {"a.txt": "one\r\ntwo\r\n", "b.txt": "same\r\n", ".git/info/attributes": attributes})
    for name in ("a.txt", "b.txt"):
        os.utime(tmp_path / name, (1e9, 1e9))
    commit_all(tmp_path)
    snapshots = snapshots_of(tmp_path)
    before = snapshots.take()
    assert snapshots.of_commit("HEAD") == before
    (tmp_path / "b.txt").touch()
    lay_out(tmp_path, {"a.txt": "one\r\nTWO\r\n"})
    [change] = snapshots.changes(before, snapshots.take())
    assert list(snapshots.blobs([change.old], 100)) == [(change.old, b"one\r\ntwo\r\n")]


def test_uncommitted_work_under_autocrlf_differs_only_by_its_edits(tmp_path):
    git(repository(tmp_path, {}), "config", "core.autocrlf", "true")
    commit_all(lay_out(tmp_path, {"a.txt": "one\r\ntwo\r\nthree\r\n"}))
    snapshots = snapshots_of(lay_out(tmp_path, {"a.txt": "one\r\n2\r\nthree\r\n"}))
    assert snapshots.stat(snapshots.of_commit("HEAD"), snapshots.take()) == {"a.txt": (1, 1)}


def test_nothing_that_the_config_names_is_run_and_no_attribute_hides_a_change(tmp_path):
    tree = repository(tmp_path / "tree", {**FILES, ".gitattributes": "* filter=f diff=d\na.txt -diff\n"})
    lay_out(tree, {".git/hooks/post-index-change": f"#!/bin/sh\ntouch {tmp_path}/ran\n"})
    script = tree / ".git/hooks/post-index-change"
    script.chmod(0o755)
    for key in (
        "core.fsmonitor",
        "filter.f.clean",
        "filter.f.smudge",
        "diff.external",
        "diff.d.textconv",
        "core.pager",
    ):
        git(tree, "config", key, str(script))
        git(tree, "config", "--global", key, str(script))
    snapshots = snapshots_of(lay_out(tree, {"a.txt": "uno\n", "src/b.txt": "dos\n"}))
    assert "+uno" in snapshots.patch(snapshots.of_commit("HEAD"), snapshots.take())
    assert not (tmp_path / "ran").exists()


def test_unreadable_files_and_a_read_only_repository(tmp_path):
    tree = lay_out(repository(tmp_path, FILES), {"secret": "x", "closed/x": "x", "a.txt": "edited", "new": "x"})
    locked = [tree / name for name in ("secret", "closed", "a.txt", "src")]
    for path in locked:
        path.chmod(0)
    subprocess.run(["chmod", "-R", "a-w", tree / ".git"], check=True)
    code = "import pathlib, tests.support.trees as t; s = t.snapshots_of(pathlib.Path())\n"
    code += "print(t.statuses(s, s.of_commit('HEAD'), s.take(['secret', 'closed/x'])))"
    try:
        assert bound_by_permissions(code, tree) == "{'new': 'added'}"
    finally:
        subprocess.run(["chmod", "-R", "u+rwX", tree], check=True)


def test_a_huge_untracked_file_is_left_out(tmp_path):
    os.truncate(lay_out(tmp_path, {"data.bin": "", "a": ""}) / "data.bin", MAX_UNTRACKED + 1)
    assert listed(snapshots_of(tmp_path)) == {"a"}


def test_a_patch_is_bounded(tmp_path):
    snapshots = snapshots_of(tmp_path)
    before = snapshots.take()
    lay_out(tmp_path, {"image": b"\0" * 5000, "long": "x" * (3 * MAX_LINE) + "\nend\n", "many": "line\n" * 100_000})
    after = snapshots.take()
    assert snapshots.patch(before, after, ["image"]).endswith("\nBinary files /dev/null and b/image differ\n")
    assert list(snapshots.patch_lines(before, after, ["long"]))[-2:] == [
        b"+" + b"x" * (MAX_LINE - 1) + b" [line cut]\n",
        b"+end\n",
    ]
    assert len(snapshots.patch(before, after, ["many"], limit=1000)) == 1000
    assert snapshots.patch(before, after, []) == ""
    assert snapshots.stat(before, after) == {"image": (0, 0), "long": (2, 0), "many": (100_000, 0)}
    blobs = snapshots.blobs([change.new for change in snapshots.changes(before, after)][::-1], 5000)
    assert [content for _, content in blobs] == [None, None, b"\0" * 5000]


def test_more_paths_than_fit_on_a_command_line(tmp_path):
    snapshots = snapshots_of(lay_out(tmp_path, {"z": "x\n"}))
    paths = [f"{number}{'x' * 200}" for number in range(1000)] + ["z"]
    assert snapshots.stat(snapshots.empty(), snapshots.take(paths), paths) == {"z": (1, 0)}


@pytest.mark.parametrize("name", ["--output=x", "f" * 40])
def test_a_wrong_id_is_refused(tmp_path, name):
    snapshots = snapshots_of(tmp_path)
    with pytest.raises(KaizenError, match=name):
        snapshots.patch(name, snapshots.take())
    with pytest.raises(KaizenError, match=name):
        list(snapshots.blobs([name], 10))


def test_kept_changes_outlive_the_users_objects_and_a_move(tmp_path):
    tree = repository(tmp_path / "tree", {**FILES, "deep/er/x": "x"})
    snapshots = snapshots_of(tree)
    before = snapshots.take()
    commit_all(lay_out(tree, {"src/b.txt": "dos\n"}))
    after = snapshots.take()
    snapshots.keep(snapshots.changes(before, after))
    tree = tree.rename(tmp_path / "moved")
    assert "+three" in snapshots_of(tree).patch(snapshots.empty(), after)
    shutil.rmtree(tree / ".git/objects")
    (tree / ".git/objects").mkdir()
    assert snapshots_of(tree).patch(before, after).endswith("-two\n+dos\n")
    assert statuses(snapshots_of(tree), after, snapshots_of(lay_out(tree, {"n": ""})).take()) == {"n": "added"}


def test_a_store_killed_at_any_instant_still_works(tmp_path):
    tree = lay_out(repository(tmp_path / "tree", FILES), {"new": "x"})
    expected = snapshots_of(tree).take()
    code = "import sys, pathlib; from kaizen.evidence.snapshots import Snapshots\n"
    code += "s = Snapshots(*map(pathlib.Path, sys.argv[1:]), ['.kaizen']); print(flush=True); s.take(); input()"
    for step in range(8):
        store = tmp_path / f"store{step}"
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen([sys.executable, "-c", code, tree, store], start_new_session=True, **pipes) as child:
            child.stdout.readline()
            time.sleep(step * 0.004)
            os.killpg(child.pid, 9)
        lay_out(store, {"index.lock": ""})
        assert Snapshots(tree, store, [".kaizen"]).take() == expected


def test_a_store_that_cannot_be_written_is_reported(tmp_path):
    with pytest.raises(KaizenError, match="permissions"):
        snapshots_of(lay_out(tmp_path, {".kaizen": "a file"})).take()


def test_a_partial_clone_fetches_nothing(tmp_path):
    origin = repository(tmp_path / "origin", {**FILES, "far/away.txt": "x\n", "far/.gitattributes": "* text\n"})
    git(origin, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "-q", "--filter=blob:none", "--sparse", origin.as_uri(), "clone")
    tree = tmp_path / "clone"
    was = contents(tree / ".git")
    snapshots = snapshots_of(lay_out(tree, {"a.txt": "uno\n"}))
    changes = snapshots.changes(snapshots.of_commit("HEAD"), snapshots.take())
    snapshots.keep(changes)
    assert [change.path for change in changes] == ["a.txt"]
    assert contents(tree / ".git") == was


def test_a_converted_file_behind_a_new_link_is_deleted(tmp_path):
    tree = repository(tmp_path / "tree", {**FILES, ".gitattributes": "* text=auto\n"})
    (tree / "src").symlink_to((tree / "src").rename(tmp_path / "moved"))
    assert listed(snapshots_of(tree)) == {".gitattributes", "a.txt", "src"}


def test_a_file_that_git_cannot_store_is_an_error_not_a_gap(tmp_path):
    snapshots_of(tmp_path).take()
    objects = lay_out(tmp_path, {"new": "x"}) / ".kaizen/snapshots/run/objects"
    objects.chmod(0o555)
    code = "import pathlib, pytest; from kaizen.errors import *; from tests.support.trees import *\n"
    code += "print(pytest.raises(KaizenError, snapshots_of(pathlib.Path()).take).value)"
    assert "insufficient permission" in bound_by_permissions(code, tmp_path)
    objects.chmod(0o755)
    assert listed(snapshots_of(tmp_path)) == {"new"}


def test_an_edit_rewrites_little_of_the_index(tmp_path):
    files = {f"file{number}": "x" for number in range(200)}
    for name in lay_out(tmp_path, files).iterdir():
        os.utime(name, (1e9, 1e9))
    snapshots = snapshots_of(repository(tmp_path, {"a": "0"}))
    for digit in "123":
        lay_out(tmp_path, {"a": digit})
        assert snapshots.stat(snapshots.of_commit("HEAD"), snapshots.take()) == {"a": (1, 1)}
    [shared] = snapshots.store.folder.glob("sharedindex.*")
    assert (snapshots.store.folder / "index").stat().st_size < shared.stat().st_size / 10


def test_an_ignored_manifest_file_is_found_whenever_it_comes_into_view(tmp_path):
    tree = repository(tmp_path / "tree", {".gitignore": "out\n"})
    snapshots = snapshots_of(tree)

    def seen():
        first, second = (listed(snapshots, ["out/a"]) for _ in range(2))
        assert first == second
        return "out/a" in first

    (tree / "out").symlink_to(lay_out(tmp_path / "elsewhere", {"a": "x"}))
    assert not seen()
    (tree / "out").unlink()
    lay_out(tree, {"out/a": "x"})
    assert seen()
    (tree / "out/a").unlink()
    assert not seen()
    lay_out(tree, {"out/a": "x"})
    assert seen()


def test_a_blob_that_is_lost_does_not_keep_the_rest_from_being_kept(tmp_path):
    snapshots = snapshots_of(repository(tmp_path, FILES))
    before = snapshots.take()
    lay_out(tmp_path, {"a.txt": "uno\n", "src/b.txt": "dos\n"})
    lost, other = snapshots.changes(before, snapshots.take())
    (tmp_path / ".git/objects" / lost.old[:2] / lost.old[2:]).unlink()
    snapshots.keep([lost, other])
    shutil.rmtree(tmp_path / ".git/objects")
    assert list(snapshots.blobs([other.old], 10)) == [(other.old, b"two\n")]
