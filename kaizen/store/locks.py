"""One runner to a run, and one writing step to a working tree.

The locks are the system's, on folders: they end with their process, and need no room on the disk.
"""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from kaizen.errors import KaizenError
from kaizen.store.files import replace
from kaizen.store.home import Home
from kaizen.store.names import HOLDER
from kaizen.store.runs import run_ids
from kaizen.store.summary import holder, summarise

_PATIENCE = 30  # seconds; a shared file is only held for one write, and a dead runner's agent is ended sooner still


class Busy(KaizenError):
    """Someone else holds it."""


@contextmanager
def run_lock(folder: Path, patience: float = 0) -> Iterator[None]:
    """Waits `patience` seconds for a holder that lives. After a kill, it waits until the agent or check is gone too."""

    def refusal(waited: float) -> str:
        pid = holder(str(folder))
        if waited < (patience if pid else _PATIENCE):
            return ""
        who = f"process {pid}" if pid else "another kaizen"
        return f"Run {folder.name} is held by {who}. It is free again as soon as that ends or is stopped."

    with _locked(folder, refusal) as descriptor:
        os.set_inheritable(descriptor, True)  # for the watchdog of `process.run`
        try:
            replace(folder / HOLDER, b"%d" % os.getpid())
            yield
        finally:
            with suppress(OSError):  # it only serves the message
                (folder / HOLDER).unlink()


@contextmanager
def shared_lock(home: Home) -> Iterator[None]:
    """Around a change to a file that all runs share."""
    message = f"Another kaizen holds {home.shared}. Try again when it has ended."
    home.shared.mkdir(exist_ok=True)
    with _locked(home.shared, lambda waited: message if waited > _PATIENCE else ""):
        yield


@contextmanager
def landing_lock(home: Home) -> Iterator[None]:
    """It waits for as long as another landing's checks take, since each must see what the last one landed."""
    with _locked(home.worktrees, lambda _waited: ""):
        yield


@contextmanager
def _locked(folder: Path, refusal: Callable[[float], str]) -> Iterator[int]:
    """Tries until `refusal`, given the seconds so far, has something to say."""
    import fcntl

    descriptor, started = os.open(folder, os.O_RDONLY), time.monotonic()
    try:
        while True:
            with suppress(BlockingIOError):
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            if message := refusal(time.monotonic() - started):
                raise Busy(message)
            time.sleep(0.02)
        yield descriptor
    finally:
        fcntl.flock(descriptor, fcntl.LOCK_UN)  # closing alone would leave it to whoever inherited it
        os.close(descriptor)


def claim_tree(home: Home, run_id: str) -> None:
    """Stored, because an agent that drives a run has no process between calls.

    A claim lasts while its run's saved state says that it is writing, so there is nothing to release or to leak.
    """
    if home.tree != home.root:  # a worktree is one run's alone
        return
    with shared_lock(home):
        if _claimant(home) != run_id:
            refuse_if_claimed(home, run_id)
            replace(_claim(home), os.fsencode(run_id))


def refuse_if_claimed(home: Home, run_id: str) -> None:
    name = _claimant(home)
    other = summarise(home, name) if name != run_id and name in run_ids(home) else None
    if other and other.private.get("writing") and not (other.finished or other.awaiting):
        raise Busy(
            f"Run {name} is writing to this folder. That ends when it reaches its review "
            f"(`kaizen run --run {name}`) or is abandoned (`kaizen abort --run {name}`). "
            f"Run {run_id} has to wait until then."
        )


def _claimant(home: Home) -> str:
    return os.fsdecode(_claim(home).read_bytes()) if _claim(home).is_file() else ""


def _claim(home: Home) -> Path:
    return home.tree / ".kaizen" / "locks" / "tree.claim"
