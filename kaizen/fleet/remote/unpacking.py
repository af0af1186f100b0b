"""Making a parcel a run of this machine. Nothing here runs a command of the parcel's, or of the project's."""

import json
import os
import re
from collections.abc import Mapping

from kaizen.engine import worktree
from kaizen.engine.report import report
from kaizen.engine.run import Run, Site
from kaizen.engine.state import State
from kaizen.engine.workflow import load_workflow
from kaizen.errors import KaizenError
from kaizen.evidence import repository
from kaizen.evidence.git import Git
from kaizen.evidence.revert import Collision, Span, revert
from kaizen.evidence.snapshots import Snapshots
from kaizen.evidence.trees.transfer import overlay
from kaizen.fleet.remote.packing import SNAPSHOT_ID
from kaizen.fleet.remote.parcel import Parcel, events
from kaizen.prose import listed
from kaizen.store.files import replace
from kaizen.store.folder import Folder
from kaizen.store.names import JOURNAL, REPORT, WORKFLOW


class Obstructed(KaizenError):
    """Local work is where the parcel's has to go."""

    def __init__(self, paths: list[str]) -> None:
        super().__init__(f"{listed(paths)} is in the way of the run's work. Move it, and pull again.")


def unpack(site: Site, parcel: Parcel, keys: Mapping[str, object]) -> Run:
    """Into a tree at the parcel's commit. The caller holds the run's lock, and `keys` go into the header."""
    home, run_id = site.home, parcel.header.id
    trees = _bring_work(Snapshots(home.tree, home.snapshots / run_id, home.own_paths()), parcel)
    state = re.sub(SNAPSHOT_ID, lambda found: trees.get(found[0], found[0]), json.dumps(parcel.state.model_dump()))
    folder = Folder(home.runs / run_id, site.listener)
    for name, text in parcel.files.items():
        if name in (JOURNAL, WORKFLOW):
            text = "".join(f"{json.dumps(event)}\n" for event in events(text)) if name == JOURNAL else text
            replace(folder.path / name, text.encode(errors="replace"))
        else:
            folder.write(name, text)
    header, workflow = parcel.header.model_copy(update=keys), load_workflow(folder.path / WORKFLOW)
    run = Run(site, folder, workflow, header, State.model_validate(json.loads(state)))
    here = repository.branch(home.tree)  # the work rests on the same commit, under this machine's name for it
    run.state.checkout, run.state.branch = run.state.checkout._replace(branch=here), run.state.branch and here
    folder.write(REPORT, report(run))
    run.save()
    return run


def _bring_work(snapshots: Snapshots, parcel: Parcel) -> dict[str, str]:
    """Returns the snapshot of this machine that stands for each of the parcel's."""
    store = snapshots.store
    if any(store.hides(store.origin.prefix + name) for path in parcel.paths for name in (path, path.lower())):
        raise KaizenError(f"Run {parcel.header.id} was not taken from the remote: it writes among kaizen's own files.")
    present = [path for path in parcel.paths if os.path.lexists(snapshots.tree / path)]
    if private := Git(snapshots.tree).ignored(present):
        raise Obstructed(sorted(private))
    now = snapshots.take(parcel.state.include)
    trees = overlay(snapshots, now, parcel.paths, parcel.snapshots)
    try:
        revert(snapshots, [Span(trees[parcel.work], now, parcel.paths)])
    except Collision as collision:
        raise Obstructed(collision.paths) from None
    return trees


def set_up(run: Run) -> None:
    """Here it comes after the run's earlier steps, so what it leaves behind has to be kept out of the next one's."""
    run.disturb()
    before = run.snapshot()
    worktree.set_up(run, run.home.tree, f"`kaizen run --run {run.id}`")
    run.disturb()
    run.state.litter = sorted({*run.state.litter, *run.changed(before, run.snapshot())})
