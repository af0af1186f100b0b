"""One runner to a run, and one writing step to a working tree."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from kaizen.errors import KaizenError
from kaizen.store.home import Home
from kaizen.store.runs import HOLDER, holder, summarise

_PATIENCE = 30  # seconds; a shared file is only ever held for one write


class Busy(KaizenError):
    """Someone else holds it."""


@contextmanager
def run_lock(folder: Path) -> Iterator[None]:
    lock = FileLock(folder / ".lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        who = f"process {pid}" if (pid := holder(str(folder))) else "another kaizen"
        raise Busy(
            f"Run {folder.name} is held by {who}. It is free again as soon as that ends or is stopped."
        ) from None
    try:
        (folder / HOLDER).write_text(str(os.getpid()))
        yield
    finally:
        (folder / HOLDER).unlink(missing_ok=True)
        lock.release()


@contextmanager
def shared_lock(home: Home) -> Iterator[None]:
    """Around a change to a file that all runs share."""
    try:
        with FileLock(home.shared / "locks" / "shared.lock", timeout=_PATIENCE):
            yield
    except Timeout:
        raise Busy("Another kaizen holds .kaizen/locks/shared.lock. Try again when it has ended.") from None


def claim_tree(home: Home, run_id: str) -> None:
    """Stored, because an agent that drives a run has no process between calls.

    A claim lasts while its run's saved state says that it is writing, so there is nothing to release or to leak.
    """
    with shared_lock(home):
        refuse_if_claimed(home, run_id)
        _claim(home).parent.mkdir(parents=True, exist_ok=True)
        _claim(home).write_text(run_id, encoding="utf-8")


def refuse_if_claimed(home: Home, run_id: str) -> None:
    name = _claim(home).read_text(encoding="utf-8") if _claim(home).exists() else ""
    other = summarise(home, name) if name not in ("", run_id) else None
    if other and other.private.get("writing") and not (other.finished or other.awaiting):
        raise Busy(
            f"Run {name} is writing to this folder. That ends when it reaches its review "
            f"(`kaizen run --run {name}`) or is abandoned (`kaizen abort --run {name}`). "
            f"Run {run_id} has to wait until then."
        )


def _claim(home: Home) -> Path:
    return home.tree / ".kaizen" / "locks" / "tree.claim"
