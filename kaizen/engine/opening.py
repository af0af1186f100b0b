"""Starting a run, and opening one that exists. Either way the caller holds it until the block ends."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from kaizen.artifacts.request import slug, title
from kaizen.engine import adoption, changes
from kaizen.engine.run import Run, Site
from kaizen.engine.state import Edit, Header, State
from kaizen.engine.workflow import WORKFLOW, Mode, load_workflow
from kaizen.errors import KaizenError
from kaizen.evidence import repository
from kaizen.evidence.scope import covers
from kaizen.resources import shipped
from kaizen.store.files import read_text
from kaizen.store.folder import Folder, make_folder
from kaizen.store.header import FORMAT, PRIVATE, STATE
from kaizen.store.journal import last_state
from kaizen.store.locks import run_lock
from kaizen.store.runs import JOURNAL, REQUEST, summarise

MAX_REQUEST = 1 << 20
DEFAULT = "spec/workflows/default.yml"


@contextmanager
def start_run(
    site: Site, request: str, mode: Mode, targets: Sequence[str] = (), source: Path | None = None
) -> Iterator[Run]:
    """`targets` is what a `review-only` run looks at; `source` is the workflow's file."""
    if not request.strip():
        raise KaizenError('The request is empty. Say what you want: kaizen start "REQUEST"')
    if len(request) > MAX_REQUEST:
        raise KaizenError(f"The request is longer than {MAX_REQUEST >> 20} MB. Put it in a file, and name the file.")
    source = source or shipped(DEFAULT)
    workflow = load_workflow(source)
    path = make_folder(site.home, f"{date.today()}-{slug(request)}")
    with run_lock(path):
        folder = Folder(path, site.listener)
        header = Header(id=path.name, mode=mode, track=site.config.track.default)
        run = Run(site, folder, workflow, header, State(step=workflow.first(mode), title=title(request)))
        folder.write(REQUEST, request)
        folder.write(WORKFLOW, read_text(source))
        run.record("started", run=run.id, mode=mode, workflow=workflow.name)
        try:
            if mode == "review-only":
                changes.add_edit(run, _target(run, targets))
        except KaizenError:
            for made in (path, site.home.snapshots / run.id):
                shutil.rmtree(made, ignore_errors=True)
            raise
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
def open_run(site: Site, run_id: str, abandoning: bool = False) -> Iterator[Run]:
    path = site.home.runs / run_id
    if not path.is_dir():
        raise KaizenError(f"Run {run_id} is gone. `kaizen status` lists the others.")
    with run_lock(path):
        folder = Folder(path, site.listener)
        folder.recover()
        yield _load(site, folder, abandoning)


def _load(site: Site, folder: Folder, abandoning: bool) -> Run:
    summary = summarise(site.home, folder.path.name)
    found, damage = (summary.header, summary.damage) if summary else ({}, "state.json is missing")
    where = site.home.show(folder.path / STATE)
    if isinstance(found.get("format"), int) and found["format"] > FORMAT:
        raise KaizenError(f"{where} has format {found['format']}, which is newer than this kaizen. Upgrade kaizen.")
    state = _state(found)
    if not state and (recorded := last_state(folder.path / JOURNAL)):
        damage = damage or ("the engine's record in state.json is damaged" if PRIVATE in found else "")
        found, state = found if "stage" in found and found["stage"] != "?" else recorded, _state(recorded)
    elif damage:
        raise KaizenError(f"{where}: {damage}, and there is no journal to rebuild it from. Mend it by hand.")
    if not (folder.path / WORKFLOW).exists():
        folder.write(WORKFLOW, read_text(shipped(DEFAULT)))
    workflow = load_workflow(folder.path / WORKFLOW if (folder.path / WORKFLOW).exists() else shipped(DEFAULT))
    header = _header(found | {"id": folder.path.name}, where)
    known = state if state and (state.step in workflow.steps or state.step in ("done", "abandoned")) else None
    run = Run(
        site,
        folder,
        workflow,
        header,
        known or State(step=workflow.first(header.mode), title=title(folder.read(REQUEST))),
    )
    if damage:
        _keep_damaged(run, damage)
    if not known or run.position != (header.stage, header.awaiting, header.iteration):
        adoption.adopt(run, abandoning)
    adoption.reread_findings(run)
    return run


def _state(found: dict[str, Any]) -> State | None:
    try:
        return State.model_validate(found.get(PRIVATE))
    except ValidationError:
        return None


def _header(found: dict[str, Any], where: str) -> Header:
    given = {
        key: value
        for key, value in found.items()
        if key != PRIVATE and (value is not None or key not in Header.model_fields)
    }
    mode = str(given.get("mode") or "approve").strip().lower().replace("_", "-")
    try:
        return Header.model_validate(given | {"mode": mode, "format": FORMAT, "updated": str(given.get("updated", ""))})
    except ValidationError as error:
        first = error.errors()[0]
        raise KaizenError(f"{where}: {first['loc'][0]}: {first['msg']}. Mend it, then `kaizen run`.") from None


def _keep_damaged(run: Run, damage: str) -> None:
    state = run.folder.path / STATE
    if state.exists():
        shutil.copyfile(state, run.log("damaged-state.json"))
    run.note(f"{damage}, so it was rebuilt from the journal.")
