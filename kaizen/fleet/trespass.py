"""Commits that left their lane."""

import os
from typing import NamedTuple

from kaizen.errors import KaizenError
from kaizen.evidence import repository
from kaizen.evidence.git import Git, fields
from kaizen.project import lanes
from kaizen.store.home import Home

_FORMAT = f"%H%x00%P%x00%(trailers:key={lanes.TRAILER},valueonly,unfold,separator=%x01)%x00%s"


class Commit(NamedTuple):
    id: str
    subject: str
    lane: str
    outside: list[str]  # the paths that it changed, and that are neither its lane's nor shared


def commits(home: Home, revisions: str, only: str | None = None) -> list[Commit]:
    """Those in a range, or the one named, that have a lane's trailer. One without is a person's, and may touch all."""
    if not (ends := repository.resolve_range(home.root, revisions)):
        raise KaizenError(f"{revisions!r} is neither a commit nor a range of them, such as main..HEAD.")
    git, every = Git(home.root), lanes.load(home)
    span = [ends[1], *([f"^{ends[0]}"] if ends[0] else [])]
    rows = fields(git.run("log", "-z", "--reverse", "--no-show-signature", f"--format={_FORMAT}", *span, "--"))
    prefix, only = git.line("rev-parse", "--show-prefix"), every.known(only)
    found = []
    for id, parents, trailers, subject in zip(*[iter(rows)] * 4, strict=True):
        for lane in dict.fromkeys(filter(None, trailers.split("\1"))):
            if only in ("", lane):
                changed = git.run(
                    "diff-tree", "-r", "-z", "--name-only", "--root", "--no-commit-id", *parents.split()[:1], id
                )
                paths = [os.path.relpath(f"/{path}", f"/{prefix}") for path in fields(changed)]
                found.append(Commit(id, subject, lane, [path for path in paths if not every.allows(lane, path)]))
    return found
