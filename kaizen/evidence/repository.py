"""The user's own repository. Only `branch_off` and `commit` write to it."""

import os
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, count
from pathlib import Path, PurePosixPath

from kaizen.errors import KaizenError
from kaizen.evidence.git import (
    Git,
    Location,
    batches,
    fields,
    is_behind_link,
    is_id,
    joined,
    literal,
    locate,
    reporting,
)

REMOTE_HEAD = "refs/remotes/origin/HEAD"
# While one of these is in the git folder, a commit would complete someone else's work.
BUSY = {
    "MERGE_HEAD": "a merge is under way",
    "CHERRY_PICK_HEAD": "a cherry-pick is under way",
    "REVERT_HEAD": "a revert is under way",
    "index.lock": "another git command holds index.lock",
}


def in_git(tree: Path) -> bool:
    return locate(tree) is not None


def head(tree: Path) -> str:
    """A run asks this at every step, so git is started only where the answer is not in a file of its own."""
    home = locate(tree)
    if not home:
        return ""
    with suppress(OSError):  # the branch is packed, in a reftable, or has no commit yet
        target = os.fsdecode((home.private / "HEAD").read_bytes()).rstrip("\n")
        if target.startswith("ref: refs/heads/"):
            target = os.fsdecode((home.common / target.removeprefix("ref: ")).read_bytes()).rstrip("\n")
        if is_id(target):
            return target
    return commit_id(tree, "HEAD")


def branch(tree: Path) -> str:
    """The one that is checked out: `HEAD` where none is, and nothing outside git."""
    if not (home := locate(tree)):
        return ""
    name = os.fsdecode((home.private / "HEAD").read_bytes()).strip().partition("ref: refs/heads/")[2]
    if name == ".invalid":  # the file is a stand-in, since the refs are in a reftable
        name = Git(tree).line("branch", "--show-current")
    return name or "HEAD"


def commit_id(tree: Path, revision: str) -> str:
    """The commit that a revision names, or ""."""
    if not revision or revision[0] in "-^" or "\0" in revision or not in_git(tree):
        return ""
    found = Git(tree).line("rev-parse", "--quiet", "--verify", f"{revision}^{{commit}}", ok=(0, 1, 128))
    return found if found.isalnum() else ""  # a range prints its ends even as it fails


def commit_at(tree: Path, moment: float) -> str:
    """The commit that the current branch had reached by then, or ""."""
    tip = commit_id(tree, "HEAD")
    return tip and Git(tree).line("rev-list", "-1", "--first-parent", f"--min-age={int(moment)}", tip, "--")


def commit_before_change(tree: Path, paths: Sequence[str]) -> str:
    """The parent of the latest commit that changed one of the paths; else HEAD."""
    inside = (path for path in paths if not os.path.isabs(path) and ".." not in PurePosixPath(path).parts)
    scope = next(batches(map(literal, inside)), None)
    if not scope or not commit_id(tree, "HEAD"):
        return "HEAD"
    latest = Git(tree).line("rev-list", "-1", "HEAD", "--", *scope)
    return (latest and commit_id(tree, f"{latest}^")) or "HEAD"


def resolve_range(tree: Path, target: str) -> tuple[str, str] | None:
    """The two commits to compare for A..B, A...B or one commit, whose parent is "" if it is the first."""
    dots = "..." if "..." in target else ".."
    start, is_range, end = target.partition(dots)
    if not is_range:
        only = commit_id(tree, target)
        return (commit_id(tree, f"{only}^"), only) if only else None
    if not (start or end):
        return None
    first, last = commit_id(tree, start or "HEAD"), commit_id(tree, end or "HEAD")
    if not (first and last):
        return None
    return (Git(tree).line("merge-base", first, last, ok=(0, 1)) if dots == "..." else first), last


def branch_off(tree: Path, name: str, from_any: bool = False) -> str | None:
    """Leaves the default branch, or with `from_any` any branch, for a new one. Returns its name if it did."""
    home = locate(tree)
    if not home:
        return None
    git = Git(tree)
    branches, current, remote_default = _branches(git)
    leaving = current and current != name and (from_any or current == (remote_default or _local_default(git, branches)))
    if not leaving or home.ignores(tree):
        return None
    name = _free_name(name, branches)
    git.run("branch", "--no-track", "--", name)
    try:
        git.run("symbolic-ref", "-m", f"checkout: moving from {current} to {name}", "HEAD", f"refs/heads/{name}")
    except KaizenError:
        git.run("update-ref", "-d", f"refs/heads/{name}", ok=range(256))
        raise
    return name


def _branches(git: Git) -> tuple[set[str], str, str]:
    """All branches, the current one, and the remote's default. "" where there is none."""
    branches, current, remote_default = set(), "", ""
    listing = git.line("for-each-ref", "--format=%(HEAD):%(refname):%(symref)", "refs/heads", REMOTE_HEAD)
    for row in filter(None, listing.split("\n")):
        mark, ref, target = row.split(":")  # no ref may have a colon in its name
        if ref == REMOTE_HEAD:
            remote_default = target.removeprefix("refs/remotes/origin/")
            continue
        branch = ref.removeprefix("refs/heads/")
        branches.add(branch)
        if mark == "*":
            current = branch
    return branches, current, remote_default


def _local_default(git: Git, branches: set[str]) -> str | None:
    configured = git.line("config", "init.defaultBranch", ok=(0, 1))
    return next((name for name in (configured, "main", "master") if name in branches), None)


def _free_name(name: str, branches: set[str]) -> str:
    """Branches are files to git: beside `a` there can be no `a/b`, and the other way round."""
    if any(name.startswith(f"{branch}/") for branch in branches):
        name = name.replace("/", "-")
    taken = branches | {str(folder) for branch in branches for folder in PurePosixPath(branch).parents}
    names = chain([name], (f"{name}-{number}" for number in count(2)))
    return next(each for each in names if each not in taken)


def commit(tree: Path, paths: Sequence[str], message: str) -> str:
    """Commits these files as they are now, and nothing else. Returns the new HEAD: the old one if none differs."""
    import tempfile

    home = _ready(tree, paths)
    git = Git(tree)
    present = {path for path in paths if _is_file(tree, path)}
    ignored = git.ignored(present)
    paths = [path for path in paths if path not in ignored]
    # The commit is put together in an index of its own, so the person's is as it was until that has worked.
    with reporting(), tempfile.TemporaryDirectory(prefix="kaizen-", dir=home.private) as folder:
        index = Path(folder, "index")
        _prepare(git.using(index), home, index, paths, present - ignored)
        if git.using(index).exit_code("diff", "--cached", "--quiet", "--no-ext-diff", "--no-textconv", ok=(0, 1)):
            Git(tree, trusted=True).using(index).run("commit", "--quiet", "--file=-", stdin=os.fsencode(message))
    if paths:  # with none, this would unstage everything
        from_stdin = ("--pathspec-from-file=-", "--pathspec-file-nul")
        Git(tree, trusted=True).run("reset", "--quiet", *from_stdin, stdin=joined(map(literal, paths)))
    return head(tree)


def _ready(tree: Path, paths: Sequence[str]) -> Location:
    home = locate(tree)
    if not home:
        raise KaizenError(f"Cannot commit: {tree} is not in a git repository. Run `git init` there first.")
    for marker, reason in BUSY.items():
        if (home.private / marker).exists():
            raise KaizenError(f"Cannot commit: {reason} in {home.top}. Let that finish, then try again.")
    for folder in {(tree / path).parent for path in paths if _is_file(tree, path)}:
        if (inner := locate(folder)) and inner.top != home.top:
            raise KaizenError(f"Cannot commit: {inner.top} is a repository of its own. Commit the changes by hand.")
    return home


def _is_file(tree: Path, path: str) -> bool:
    return not is_behind_link(tree, path) and (os.path.islink(tree / path) or os.path.isfile(tree / path))


def _prepare(git: Git, home: Location, index: Path, paths: Sequence[str], present: set[str]) -> None:
    """Makes an index of HEAD and these paths. Starting from the person's keeps the file times, so little is read."""
    import shutil

    if (home.private / "index").exists():
        shutil.copy2(home.private / "index", index)
    git.run("read-tree", *(["--reset", "HEAD"] if head(git.folder) else ["--empty"]))
    gone = [path for path in paths if path not in present]
    git.run("update-index", "-z", "--force-remove", "--stdin", stdin=joined(gone))
    # git would overlook the edits to a file with either of these marks.
    marked = joined(row[2:] for row in fields(git.run("ls-files", "-z", "-v")) if row[0] != "H" and row[2:] in present)
    if marked:
        for option in ("--no-assume-unchanged", "--no-skip-worktree"):
            git.run("update-index", "-z", option, "--stdin", stdin=marked)
    git.run("update-index", "-z", "--add", "--replace", "--stdin", stdin=joined(present))
