"""Starting a run, and opening one that exists. Either way the caller holds it until the block ends."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError

from kaizen.artifacts.request import slug, title
from kaizen.engine import changes
from kaizen.engine.foreign import adoption
from kaizen.engine.run import Run, Site
from kaizen.engine.state import Edit, Header, State
from kaizen.engine.workflow import AgentStep, Mode, Workflow, compiled, dump_workflow, load_workflow
from kaizen.engine.worktree import ready
from kaizen.errors import KaizenError
from kaizen.evidence import repository
from kaizen.evidence.scope import covers
from kaizen.project import worktrees
from kaizen.store.folder import Folder, make_folder
from kaizen.store.header import FINISHED, FORMAT, PRIVATE, settled
from kaizen.store.home import CHECKOUTS, Home
from kaizen.store.journal import last_state
from kaizen.store.locks import run_lock
from kaizen.store.names import JOURNAL, REQUEST, STATE, WORKFLOW
from kaizen.store.summary import summarise

MAX_REQUEST = 1 << 20
# Models also write the word that began the run.
_MODES = {"plan": "plan-only", "review": "review-only", "lite": "approve", "full": "approve"}


@contextmanager
def start_run(
    site: Site,
    request: str,
    mode: Mode,
    targets: Sequence[str] = (),
    workflow: Workflow | str = "default",
    worktree: bool = False,
) -> Iterator[Run]:
    """`targets` is what a `review-only` run looks at.

    A `worktree` is only put on the record here. It is made when the run is first driven or opened.
    """
    if not request.strip():
        raise KaizenError('The request is empty. Say what you want: kaizen start "REQUEST"')
    if len(request) > MAX_REQUEST:
        raise KaizenError(f"The request is longer than {MAX_REQUEST >> 20} MB. Put it in a file, and name the file.")
    workflow = compiled(site.home.root, workflow) if isinstance(workflow, str) else workflow
    if mode == "plan-only" and not workflow.approval:
        raise KaizenError(
            f"The workflow {workflow.name} has no plan to stop at. Use `kaizen start`, or another workflow."
        )
    if worktree and mode == "review-only":
        raise KaizenError("A review changes nothing, so it has no worktree. Leave that out, or set another `mode`.")
    base = worktrees.base(site.home) if worktree else None
    path = make_folder(site.home, f"{date.today()}-{slug(request)}")
    with run_lock(path):
        folder = Folder(path, site.listener)
        keys = worktrees.keys(site.home, path.name, base) if base else {}
        header = Header.model_validate({"id": path.name, "mode": mode, "track": site.config.track.default} | keys)
        state = State(step=workflow.first(mode), title=title(request), commit_units=worktree)
        run = Run(at_work(site, header), folder, workflow, header, state)
        folder.write(REQUEST, request)
        folder.write(WORKFLOW, dump_workflow(workflow))
        try:
            if mode == "review-only":
                changes.add_edit(run, _target(run, targets))
        except KaizenError:
            for made in (path, site.home.snapshots / run.id):
                shutil.rmtree(made, ignore_errors=True)
            raise
        run.record("started", run=run.id, mode=mode, workflow=workflow.name)
        if base:
            run.note(
                f"The work is in `{keys['worktree']}`, which starts from the last commit of `{base[0]}`. "
                f"When the run is done, `kaizen land --run {run.id}` brings it there."
            )
        if not workflow.approval and mode != "review-only":
            run.decided("Approved", "the request itself", f"the workflow {workflow.name} has no plan")
        yield run


def _target(run: Run, targets: Sequence[str]) -> Edit:
    """Paths, whole; or a range of commits; or the uncommitted work."""
    snapshots, missing = run.snapshots, [name for name in targets if not Path(name).exists()]
    commits = repository.resolve_range(run.home.tree, missing[0]) if missing and len(targets) == 1 else None
    if missing and not commits:
        raise KaizenError(
            f"{missing[0]!r} is neither a path nor a commit. Give paths, or one range such as main..HEAD."
        )
    wanted = [] if commits else [run.home.show(Path(name).absolute()) for name in targets]
    run.include(wanted)
    if commits:
        before, after = (snapshots.of_commit(commit) for commit in commits)
    else:
        before, after = snapshots.empty() if wanted else snapshots.of_commit("HEAD"), run.snapshot()
    paths = [p for p in run.changed(before, after) if not wanted or any(w == "." or covers(w, p) for w in wanted)]
    if not paths:
        raise KaizenError("There is nothing to review there. Name paths, or a range: kaizen review main..HEAD")
    return Edit(before=before, after=after, paths=sorted(paths), found=True)


@contextmanager
def open_run(site: Site, run_id: str, abandoning: bool = False, patience: float = 0) -> Iterator[Run]:
    path = site.home.runs / run_id
    if not path.is_dir():
        raise KaizenError(f"Run {run_id} is gone. `kaizen status` lists the others.")
    with run_lock(path, patience):
        folder = Folder(path, site.listener)
        folder.recover()
        yield _load(site, folder, abandoning)


def _load(site: Site, folder: Folder, abandoning: bool) -> Run:
    found, damage = _read_state(site, folder, abandoning)
    header = _header(found, site.home.show(folder.path / STATE), abandoning)
    try:
        workflow = _workflow(site, folder)
    except KaizenError:
        if not abandoning:
            raise
        return _without_workflow(site, folder, header, found)
    state = _record(found, workflow)
    if not state:  # another tool may have dropped the record while it carried the run on
        state = _record(last_state(folder.path / JOURNAL) or {}, workflow)
        if state and PRIVATE in found:
            damage = "The engine's record in state.json was damaged, so the state was rebuilt from the journal."
        folder.journal.record("restored" if state else "found")
    first = State(step=workflow.first(header.mode), title=title(folder.read(REQUEST)))
    run = Run(at_work(site, header), folder, workflow, header, state or first)
    ready(run, usable=not (abandoning or run.ending))
    if damage:
        _note_damage(run, damage)
    if adoption.understood(run) or not abandoning:
        adoption.catch_up(run, foreign=not state)
    return run


def _without_workflow(site: Site, folder: Folder, header: Header, found: dict[str, Any]) -> Run:
    """Good only for abandoning. The default stands in, and the record is kept even if its step is not one of those."""
    workflow = compiled(site.home.root)
    step = header.stage if header.stage in FINISHED else workflow.start
    state = _record(found, workflow)
    if not state and isinstance(record := found.get(PRIVATE), dict):
        state = _record({PRIVATE: record | {"step": step, "opened": None}}, workflow)
    state = state or State(step=step, title=title(folder.read(REQUEST)))
    run = Run(at_work(site, header), folder, workflow, header, state)
    ready(run, usable=False)
    run.note(f"`{run.path(WORKFLOW)}` could not be read, so `kaizen undo` may not cover the last step's edits.")
    return run


def _read_state(site: Site, folder: Folder, abandoning: bool) -> tuple[dict[str, Any], str]:
    """What state.json holds; or else the last state in the journal, and what was wrong with the file."""
    summary = summarise(site.home, folder.path.name)
    damage = summary.damage if summary else "state.json is missing"
    if summary and not damage:
        return summary.header, ""
    recorded = last_state(folder.path / JOURNAL)
    if not (recorded or abandoning):
        raise KaizenError(
            f"{site.home.show(folder.path)}: {damage}, and there is no journal to rebuild it from. "
            f"Mend it by hand, or give the run up: `kaizen abort --run {folder.path.name}`"
        )
    outcome = "so the state was rebuilt from the journal" if recorded else "and no journal holds the state"
    return (summary.header if summary else {}) | settled(recorded or {}, folder.path.name), f"{damage}, {outcome}."


def _note_damage(run: Run, damage: str) -> None:
    state = run.folder.path / STATE
    if state.exists():
        shutil.copyfile(state, run.log("damaged-state.json"))
    run.note(damage)


def _header(found: dict[str, Any], where: str, abandoning: bool) -> Header:
    if isinstance(found.get("format"), int) and found["format"] > FORMAT:
        raise KaizenError(f"{where} has format {found['format']}, which is newer than this kaizen. Upgrade kaizen.")
    texts = {key: _text(found[key]) for key in ("runner", "agent", "track", "updated") if found.get(key)}
    word = _text(found.get("mode") or "approve").strip().lower().replace("_", "-")
    mode = _MODES.get(word, word)
    if mode not in get_args(Mode):
        if not abandoning:
            modes = ", ".join(get_args(Mode))
            raise KaizenError(f"{where}: the mode {word[:40]!r} is none of {modes}. Mend it, then `kaizen run`.")
        mode = "approve"
    position = {key: found[key] for key in ("id", "stage", "awaiting", "iteration")}
    unknown = {key: value for key, value in found.items() if key != PRIVATE and key not in Header.model_fields}
    return Header.model_validate(unknown | position | texts | {"mode": mode})


def _text(value: object) -> str:
    return "+".join(map(str, value)) if isinstance(value, list) else str(value)


def _workflow(site: Site, folder: Folder) -> Workflow:
    """The run's own copy. A run that has none gets the default."""
    if (folder.path / WORKFLOW).exists():
        return load_workflow(folder.path / WORKFLOW)
    folder.write(WORKFLOW, dump_workflow(workflow := compiled(site.home.root)))
    return workflow


def _record(found: dict[str, Any], workflow: Workflow) -> State | None:
    """The engine's own record, if there is a sound one."""
    try:
        state = State.model_validate(found.get(PRIVATE))
    except ValidationError:
        return None
    step = workflow.steps.get(state.step)
    if state.opened and not isinstance(step, AgentStep):
        return None
    return state if step or state.step in FINISHED else None


def at_work(site: Site, header: Header) -> Site:
    """With the tree that holds the run's work: its worktree until that lands, or one that the original tool made."""
    home, keys = site.home, header.model_dump()
    if worktrees.has(keys) and (header.stage not in FINISHED or worktrees.unlanded(home, keys)):
        return replace(site, home=Home(home.root, worktrees.tree(home, header.id)))
    checkout = home.shared / CHECKOUTS / header.id
    return replace(site, home=Home(home.root, checkout)) if (checkout / ".git").exists() else site
