"""Pushing and pulling one run. Neither ever replaces a copy that has something which the other lacks."""

import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace

from kaizen.driver.agents import DEFAULT, known
from kaizen.engine.opening import open_run
from kaizen.engine.run import Run, Site
from kaizen.engine.workflow import DONE
from kaizen.errors import KaizenError
from kaizen.evidence import repository
from kaizen.evidence.git import Git
from kaizen.evidence.revert import Span, revert
from kaizen.fleet.remote.git import Remote, Stale
from kaizen.fleet.remote.packing import fingerprint, pack
from kaizen.fleet.remote.parcel import KEY, LOCAL_KEYS, Link, Parcel, link_of, relink
from kaizen.fleet.remote.unpacking import Obstructed, unpack
from kaizen.project import worktrees
from kaizen.store.folder import make_folder
from kaizen.store.home import Home
from kaizen.store.locks import Busy, refuse_if_claimed, run_lock


class Diverged(KaizenError):
    def __init__(self, run_id: str, remote: str) -> None:
        super().__init__(
            f"Run {run_id} has moved on both here and on {remote}. "
            f"`kaizen pull {remote} --run {run_id}` fetches that copy, and keeps this one as a run of its own."
        )


def opened(site: Site, run_id: str, patience: float = 0) -> AbstractContextManager[Run]:
    """Without the set-up of a worktree that is missing, since no step is to be run in it."""
    return open_run(site, run_id, abandoning=True, patience=patience)


def push(run: Run, remote: Remote) -> list[str]:
    """Returns the paths that changed during the run and stay behind."""
    link, tip = link_of(run), remote.tip(run.id)
    if tip and tip != link.commit:
        raise Stale(run.id, remote.name)
    run.save()
    parcel, behind = pack(run)
    if not tip or parcel.digest != link.digest:
        commit = remote.send(run.snapshots.store, parcel, tip)
        relink(run, name=remote.name, commit=commit, digest=parcel.digest, turn=run.state.turn, paths=parcel.paths)
    return behind


def push_changes(run: Run, remote: Remote) -> None:
    """A copy with nothing to say is not stale, though a worker may have moved the run on just now."""
    if fingerprint(run) != link_of(run).digest:
        push(run, remote)


def again(run: Run, agent: str | None) -> None:
    """What `kaizen run` means for a run that workers carry on: its pause is over, and `agent` takes over."""
    if agent:
        run.state.agents = {DEFAULT: known(run.site, agent)}
    if run.state.pause and (agent or run.state.pause.kind != "limit"):
        run.resume()


def catch_up(run: Run, remote: Remote) -> Run:
    """The run as the remote has it: a new object, unless there was nothing to fetch."""
    link, tip = link_of(run), remote.tip(run.id)  # under the run's lock, or a push from here could overtake it
    if tip in ("", link.commit):
        return run
    remote.fetch({run.id: tip})
    parcel, digest = remote.read(run.id, tip), fingerprint(run)
    if parcel.digest == digest:  # this very copy, whose push was cut short before it was noted
        return _linked(run, remote, tip, parcel)
    if digest != link.digest or not remote.descends(tip, link.commit):
        raise Diverged(run.id, remote.name)
    return _linked(_settled(_in_place(run, parcel) or _in_worktree(run.site, parcel, link)), remote, tip, parcel)


@contextmanager
def receive(site: Site, remote: Remote, run_id: str, tip: str, temporal: str = "") -> Iterator[Run]:
    """A run that is not here yet."""
    remote.fetch({run_id: tip})
    parcel, folder = remote.read(run_id, tip), site.home.runs / run_id
    site.home.make_data_folders()
    folder.mkdir()
    with run_lock(folder):
        try:
            run = _in_worktree(site, parcel, Link(temporal=temporal))
        except BaseException:
            shutil.rmtree(folder)
            raise
        yield _linked(_settled(run), remote, tip, parcel)


def set_aside(site: Site, run_id: str) -> str:
    """Makes this machine's copy a run of its own, with all its work, and returns its id."""
    home = site.home
    with opened(site, run_id) as run:
        name = make_folder(home, f"{run_id}-local").name
        keys: dict[str, object] = {KEY: Link(unready=link_of(run).unready).model_dump()}
        if (checkout := home.worktrees / run_id).exists():
            Git(home.root).run("worktree", "move", "--", str(checkout), str(home.worktrees / name))
            keys["worktree"] = home.show(worktrees.tree(home, name))
        run.header = run.header.model_copy(update=keys | {"id": name})
        run.save()
        (home.snapshots / run_id).rename(home.snapshots / name)
        run.folder.path.rename(home.runs / name)
    with run_lock(home.runs / name):  # which clears away the holder's mark that moved with the folder
        return name


def _linked(run: Run, remote: Remote, tip: str, parcel: Parcel) -> Run:
    relink(run, name=remote.name, commit=tip, turn=run.state.turn, paths=parcel.paths)
    relink(run, digest=fingerprint(run))
    return run


def _settled(run: Run) -> Run:
    """The work map is no part of a run, so a task that was finished elsewhere is marked here too."""
    if run.task_id and run.state.closed and run.state.step == DONE:
        from kaizen.engine.tasking import settle

        settle(run)
    return run


def _in_place(run: Run, parcel: Parcel) -> Run | None:
    """Where the run's work is already. None if that is the person's own checkout, and is best left alone."""
    home, sent = run.home, set(link_of(run).paths)
    committed, moved = run.snapshots.of_commit("HEAD"), repository.head(home.tree) != parcel.head
    edited = sorted(set(run.changed(committed, run.snapshot())).intersection(parcel.paths) - sent)
    keys = run.header.model_dump(include={*LOCAL_KEYS, "base_branch", "base_sha"})
    if home.tree == home.root:
        if moved or edited or not sent:
            return None
        parcel.state.commit_units = run.state.commit_units  # nobody asked for commits in this checkout
        with suppress(Obstructed, Busy):
            refuse_if_claimed(home, run.id)
            return unpack(run.site, parcel, keys)
        return None
    if edited:
        raise Obstructed([str(home.tree / path) for path in edited])
    if moved:  # what is taken out here is on the remote, and comes back with the parcel
        revert(run.snapshots, [Span(committed, run.snapshot(), sorted(sent))])
        git = Git(home.tree, trusted=True)
        git.run("update-index", "-q", "--refresh", ok=(0, 1))
        git.run("reset", "--quiet", "--keep", "--no-recurse-submodules", parcel.head)
    parcel.state.commit_units = True
    return unpack(run.site, parcel, keys)


def _in_worktree(site: Site, parcel: Parcel, link: Link) -> Run:
    home, run_id = Home(site.home.root), parcel.header.id
    if (home.worktrees / run_id).exists():
        raise Obstructed([home.show(home.worktrees / run_id)])
    keys = worktrees.keys(home, run_id, _base(home, parcel))
    there = replace(site, home=Home(home.root, worktrees.tree(home, run_id)))
    parcel.state.commit_units = True  # as in any worktree, so that the work can land
    shutil.rmtree(home.snapshots / run_id, ignore_errors=True)  # it belongs to another tree
    try:
        worktrees.add(home, run_id, parcel.head, keys["branch"])
        there.home.tree.mkdir(parents=True, exist_ok=True)
        return unpack(there, parcel, keys | {KEY: link.model_dump() | {"unready": True}})
    except BaseException:
        worktrees.remove(home, run_id)
        Git(home.root).run("update-ref", "-d", f"refs/heads/{keys['branch']}")
        raise


def _base(home: Home, parcel: Parcel) -> tuple[str, str]:
    """The run's own, as far as this repository has it."""
    branch, start = (str(getattr(parcel.header, key, "")) for key in ("base_branch", "base_sha"))
    start = repository.commit_id(home.root, start) or parcel.head
    return branch if worktrees.tip(home, branch) else worktrees.base(home)[0], start
