"""A run's own git worktree and branch: making them, removing them, and whether their work has landed.

Every path follows from the run's id, so that no word in a state.json decides what is deleted.
"""

import os
import shlex
from collections.abc import Iterable, Iterator, Mapping
from itertools import count
from pathlib import Path
from typing import Any

from kaizen.errors import KaizenError
from kaizen.evidence import repository
from kaizen.evidence.git import Git, batches, literal, locate
from kaizen.store.home import WORKTREES, Home
from kaizen.store.locks import shared_lock
from kaizen.store.summary import Summary

Keys = Mapping[str, Any]  # a run's header


def base(home: Home) -> tuple[str, str]:
    """The branch and the commit from which a worktree would start now."""
    found = locate(home.root)
    if not found or found.ignores(home.root):
        raise KaizenError(f"A worktree needs git, and no repository holds {home.root}. `git init`, and commit.")
    if not (commit := repository.head(home.root)):
        raise KaizenError("A worktree starts from a commit, and there is none yet. Commit your files first.")
    if not (ref := Git(home.root).line("symbolic-ref", "--quiet", "HEAD", ok=(0, 1))):
        raise KaizenError("HEAD is detached, so the work would have no branch to land on. `git switch` to one.")
    return ref.removeprefix("refs/heads/"), commit


def keys(home: Home, run_id: str, start: tuple[str, str]) -> dict[str, str]:
    """What a run's header says of the worktree that it is to get."""
    taken = Git(home.root).line("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads").split("\n")
    name = f"kaizen{'-' if 'kaizen' in taken else '/'}{run_id}"  # beside a branch `a` there can be no `a/b`
    branch = next(free for n in count(1) if (free := name if n == 1 else f"{name}-{n}") not in taken)
    where = tree(home, run_id).relative_to(home.root).as_posix()
    return {"worktree": where, "branch": branch, "base_branch": start[0], "base_sha": start[1]}


def has(header: Keys) -> bool:
    """The original tool writes the same keys for checkouts of its own."""
    named = all(isinstance(header.get(key), str) for key in ("worktree", "branch", "base_branch", "base_sha"))
    return named and header["worktree"].startswith(f".kaizen/{WORKTREES}/")


def tree(home: Home, name: str) -> Path:
    """The project's folder in that worktree, which holds the whole repository."""
    found = locate(home.root)
    return home.worktrees / name / (home.root.resolve().relative_to(found.top) if found else "")


def tip(home: Home, branch: str) -> str:
    return repository.commit_id(home.root, f"refs/heads/{branch}")


def holds(home: Home, commit: str, earlier: str) -> bool:
    return not Git(home.root).exit_code("merge-base", "--is-ancestor", "--", earlier, commit, ok=(0, 1))


def remains(home: Home, header: Keys) -> bool:
    """A person who removes both the worktree and its branch has taken the work over, or given it up."""
    if not has(header):
        return False
    return (home.worktrees / header["id"]).exists() or bool(not header.get("landed") and tip(home, header["branch"]))


def unlanded(home: Home, header: Keys) -> bool:
    return not header.get("landed") and remains(home, header)


def removal(home: Home, header: Keys) -> str:
    """The commands that throw a run's worktree and its branch away."""
    folder, branch = shlex.quote(str(home.worktrees / header["id"])), shlex.quote(header["branch"])
    return f"`git worktree remove --force {folder}`, then `git branch -D {branch}`"


def add(home: Home, name: str, commit: str, branch: str = "") -> None:
    """In place of whatever is there. A branch that exists is taken as it stands; with none, HEAD is detached."""
    remove(home, name)
    if branch and not tip(home, branch):
        Git(home.root).run("branch", "--no-track", "--", branch, commit)
    with shared_lock(home):  # git trips over another worktree that is half registered
        start = ["--", str(home.worktrees / name), branch or commit]
        Git(home.root).run("worktree", "add", "--quiet", "--no-checkout", *([] if branch else ["--detach"]), *start)
    Git(home.worktrees / name, trusted=True).run("reset", "--quiet", "--hard", "--no-recurse-submodules")


def remove(home: Home, name: str) -> None:
    """`git worktree prune` would also forget the person's own worktrees on a disk that is not mounted."""
    import shutil

    shutil.rmtree(home.worktrees / name, ignore_errors=True)
    with shared_lock(home):
        Git(home.root).run("worktree", "remove", "--force", "--force", "--", str(home.worktrees / name), ok=range(256))


def check_link(home: Home, name: str) -> None:
    """Where a worktree has lost its link to the repository, git would act on the main checkout, or on another's."""
    checkout = (home.worktrees / name).resolve()
    found, main = locate(checkout), locate(home.root)
    if not (found and found.top == checkout):  # as after the project's folder was renamed
        Git(home.root).run("worktree", "repair", str(checkout), ok=range(256))
        found = locate(checkout)
    if not (found and main and found.top == checkout and found.common == main.common):
        raise KaizenError(
            f"{checkout} is no worktree of this repository any more. "
            "Move that folder away and try again: it is made anew, with the run's edits."
        )


def missing_work(home: Home, runs: Iterable[Summary]) -> Iterator[str]:
    """Why a worktree that started now would lack what these finished runs did."""
    git = Git(home.root)
    for run in runs:
        if unlanded(home, run.header):
            yield f"The work of run {run.id} has not landed: `kaizen land --run {run.id}`"
        elif commit := repository.commit_id(home.root, str(run.header.get("landed", ""))):
            if not holds(home, "HEAD", commit):
                yield f"Run {run.id} landed on `{run.header['base_branch']}`, and this branch lacks that. Merge it in."
        elif not has(run.header) and run.private.get("committed") != len(run.private.get("edits", ())):
            paths = (path for path in run.part("diff").get("paths", ()) if not os.path.isabs(path))
            if any(git.run("status", "--porcelain", "--", *batch) for batch in batches(map(literal, paths))):
                yield f"The work of run {run.id} is not committed, so no worktree would have it. Commit it."
