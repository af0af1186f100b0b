"""One attempt at a run's next step: fetch it, do the step in a worktree that is thrown away, and push.

Attempts can overlap, and the remote takes only the first that is pushed. As a program, this takes a remote's name and
a run's key. It prints JSON lines: texts for the worker's output, and last the run's standing and commit.
"""

import json
import os
import shutil
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from kaizen.engine import verbs
from kaizen.engine.briefs import Brief
from kaizen.engine.run import Site
from kaizen.engine.state import Pause, State
from kaizen.errors import KaizenError
from kaizen.evidence.credentials import redact
from kaizen.evidence.snapshots import Snapshots
from kaizen.fleet.carrying import carry, reason_of
from kaizen.fleet.pool import end_with
from kaizen.fleet.remote.git import Remote, Stale
from kaizen.fleet.remote.packing import Unsafe, pack
from kaizen.fleet.remote.parcel import KEY, Parcel, key_of
from kaizen.fleet.remote.unpacking import set_up, unpack
from kaizen.project import worktrees
from kaizen.store.config import load_config
from kaizen.store.home import Home

_FOLDER = ".attempt-"  # and the process's id
_MAX_LINE = 4000  # characters


class _Done(Exception):
    """The step is over, and the next one is about to begin."""


def advance(remote: Remote, key: str) -> tuple[str, str]:
    """Where the run stands afterwards, and at which commit."""
    found = [(run_id, tip) for run_id, tip in remote.tips().items() if key_of(run_id) == key]
    if not found:
        raise KaizenError(f"No run on {remote.name} has the key {key}. Is that the remote to which it was pushed?")
    run_id, tip = found[0]
    remote.fetch({run_id: tip})
    parcel = remote.read(run_id, tip)
    if (standing := _standing(parcel.state)) != "due":
        return standing, tip
    with _workplace(remote.root, parcel.head) as home:
        try:
            parcel = _Step(home).take(parcel.model_copy(deep=True))
        except KaizenError as error:  # another try would meet the same, and the person can read this only in the run
            parcel.state.pause, parcel.digest = Pause(kind="error", reason=redact(str(error))), ""
        try:
            commit = remote.send(Snapshots(home.tree, home.snapshots / run_id).store, parcel, tip)
        except Stale:
            _tell(f"{run_id}  someone else moved it first, so this attempt is dropped")
            return "due", tip
    _tell(f"{run_id}  pushed at {parcel.state.step}" + (f": {p.reason}" if (p := parcel.state.pause) else ""))
    return "waiting" if parcel.state.pause else _standing(parcel.state), commit


def _standing(state: State) -> str:
    """A usage limit passes by itself. Any other pause is for the person to end."""
    paused = state.pause and (state.pause.kind != "limit" or (state.pause.retry_at or 0) > time.time())
    return "over" if state.closed else "waiting" if state.stop or paused else "due"


class _Step:
    """The checks that are due and then one agent call, in that order, since a brief quotes logs that never travel."""

    def __init__(self, home: Home) -> None:
        self._site = Site(home, load_config(home.root)[0], self._hear)
        self._answered = False

    def take(self, parcel: Parcel) -> Parcel:
        (self._site.home.runs / parcel.header.id).mkdir(parents=True)
        # The work map is marked where the finished run is pulled, and not in a worker's clone.
        keys = {"task_id": "", KEY: {"paths": parcel.paths}}
        self._run = run = unpack(self._site, parcel, keys)
        set_up(run)
        with suppress(_Done):
            if isinstance(outcome := carry(run), Brief):
                verbs.pause(run, "error", f"{reason_of(outcome)}. Name an agent that the workers have.")
        after = pack(run)[0]
        after.header = parcel.header.model_copy(update=after.header.model_dump(exclude={"task_id"}))
        return after

    def _hear(self, event: Mapping[str, Any]) -> None:
        """The run has just been saved when a check or an agent is about to start, so it can be left there."""
        self._answered |= event["event"] == "called"
        if event["event"] in ("calling", "checking"):
            if self._answered:
                with suppress(Unsafe):  # such as a credential, which the review and its fix may yet take out
                    pack(self._run)
                    raise _Done
            _tell(f"{self._run.id}  {event['step']}: {event.get('agent') or event['command']} ...")


@contextmanager
def _workplace(root: Path, commit: str) -> Iterator[Home]:
    """The settings are the clone's. The tree, the run's folder and its snapshots are this attempt's alone."""
    clone, name = Home(root), f"{_FOLDER}{os.getpid()}"
    home = Home(root, worktrees.tree(clone, name))
    home.data = clone.worktrees / f"{name}.data"
    home.runs, home.snapshots = home.data / "runs", home.data / "snapshots"
    try:
        _clear(clone, name)
        worktrees.add(clone, name, commit)
        home.tree.mkdir(parents=True, exist_ok=True)
        yield home
    finally:
        _clear(clone, name)


def _clear(clone: Home, name: str) -> None:
    shutil.rmtree(clone.worktrees / f"{name}.data", ignore_errors=True)
    worktrees.remove(clone, name)


def sweep(clone: Home) -> None:
    """Clears away the attempts that were killed."""
    import psutil

    for folder in clone.worktrees.glob(f"{_FOLDER}*"):
        if (pid := folder.name.removeprefix(_FOLDER)).isdecimal() and not psutil.pid_exists(int(pid)):
            _clear(clone, folder.name)


def _tell(told: str | tuple[str, str]) -> None:
    print(json.dumps(told[:_MAX_LINE]), flush=True)


def main(remote: str, key: str) -> None:
    with suppress(KeyboardInterrupt, BrokenPipeError):
        end_with(sys.stdin.fileno())
        try:
            _tell(advance(Remote(Path.cwd(), remote), key))
        except (KaizenError, OSError) as error:
            _tell(str(error))
        except KeyboardInterrupt:
            _tell("An attempt was called off, and its agent is ended.")
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
