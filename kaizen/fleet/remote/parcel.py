"""What travels of a run, and what a copy remembers of its remote. A parcel that arrives is a stranger's data."""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from typing import Annotated, Any

from pydantic import BaseModel, StringConstraints, ValidationError

from kaizen.engine.decisions.approval import EARLIER
from kaizen.engine.run import Run
from kaizen.engine.state import Header, State
from kaizen.engine.workflow import AgentStep, Workflow
from kaizen.errors import KaizenError
from kaizen.evidence.trees.store import EXECUTABLE, LINK, REGULAR
from kaizen.evidence.trees.transfer import Versions
from kaizen.store import yamlfile
from kaizen.store.header import FINISHED, FORMAT, PRIVATE
from kaizen.store.journal import Event, parse_events
from kaizen.store.names import JOURNAL, LOGS, REPORT, WORKFLOW

KEY = "remote"  # in state.json
LOCAL_KEYS = {KEY, "worktree", "branch", "landed"}  # these hold for one machine alone
RUN_ID = r"\w[\w-]{0,200}"

Id = Annotated[str, StringConstraints(pattern=r"^(?:[0-9a-f]{40}|[0-9a-f]{64})$")]


def key_of(name: str) -> str:
    """What Temporal gets in place of a run's id, which holds words of the request."""
    return hashlib.sha256(name.encode(errors="replace")).hexdigest()[:16]


class Link(BaseModel):
    """The run as it was when this copy last sent or received it."""

    name: str = ""  # of the git remote
    commit: str = ""
    digest: str = ""
    turn: int = 0
    paths: list[str] = []
    temporal: str = ""  # the server whose workers carry the run on
    unready: bool = False  # `worktree.setup` has yet to run


def link_in(header: Mapping[str, Any]) -> Link:
    try:
        return Link.model_validate(header.get(KEY) or {})
    except ValidationError:
        return Link()  # such a copy counts as one that has gone its own way, so nothing is overwritten


def link_of(run: Run) -> Link:
    return link_in(run.header.model_dump())


def relink(run: Run, **changes: Any) -> None:
    run.header = run.header.model_copy(update={KEY: link_of(run).model_dump() | changes})
    run.save()


class Parcel(BaseModel):
    header: Header
    state: State
    files: dict[str, str]
    head: Id  # the commit on which the work rests
    paths: list[str]
    snapshots: dict[Id, Versions]
    work: Id  # the snapshot of the tree as it was left
    digest: str

    @property
    def blobs(self) -> set[str]:
        return {entry.id for entries in self.snapshots.values() for entry in entries.values()}

    @property
    def workflow(self) -> Workflow:
        return Workflow.model_validate(yamlfile.parse(self.files.get(WORKFLOW, ""), WORKFLOW).data)

    def encode(self) -> bytes:
        return json.dumps(self.model_dump(exclude_defaults=True) | {"format": FORMAT}, indent=1).encode()


def travels(name: str, state: State) -> bool:
    """Whether a file of the run's folder does. Two that lie among the logs are none: a plan, and an answer."""
    if name in (WORKFLOW, JOURNAL, EARLIER):
        return True
    answer = state.opened.answer if state.opened else ""
    private = name.startswith((f"{LOGS}/", "attachments/", ".")) and name != answer
    return name.endswith(".md") and name != REPORT and not private


def events(journal: str) -> list[Event]:
    """Without the saved states, which name snapshots and paths of the machine that saved them."""
    return [event for event in parse_events(journal.split("\n")) if "state" not in event]


def decode(content: bytes, run_id: str) -> Parcel:
    try:
        data = json.loads(content)
        if isinstance(data, dict) and data.get("format") != FORMAT:
            raise KaizenError(f"Run {run_id} was pushed in another format. Upgrade kaizen on both machines.")
        parcel = Parcel.model_validate(data)
        fault = next(_faults(parcel), "")
    except (ValueError, RecursionError):
        fault = "it is not in the form that kaizen writes"
    if fault:
        raise KaizenError(f"Run {run_id} was not taken from the remote: {fault}. Ask whoever pushed it.")
    header = parcel.header.model_dump(exclude={*LOCAL_KEYS, PRIVATE})
    parcel.header = Header.model_validate(header | {"id": run_id})
    return parcel


def _faults(parcel: Parcel) -> Iterator[str]:
    state, workflow, paths = parcel.state, parcel.workflow, set(parcel.paths)
    for name in (*parcel.files, *paths, *filter(None, _named_files(state, workflow))):
        if {"", ".", "..", ".git"} & set(re.split(r"[/\\\0]", name.lower())):
            yield f"{name[:200]!r} leads out of the run's files"
    if strays := [name for name in parcel.files if not travels(name, state)]:
        yield f"{strays[0][:200]!r} is no file of a run"
    for entries in parcel.snapshots.values():
        for path, (mode, blob) in entries.items():
            if path not in paths or mode not in (REGULAR, EXECUTABLE, LINK) or not re.fullmatch("[0-9a-f]+", blob):
                yield f"its snapshot of {path[:200]!r} is damaged"
    if parcel.work not in parcel.snapshots or state.step not in (*workflow.steps, *FINISHED):
        yield "its state is damaged"


def _named_files(state: State, workflow: Workflow) -> Iterator[str]:
    """What the engine will read or write on the word of the state or the workflow."""
    yield from (state.report, state.latest, state.about, *state.trail, state.opened.answer if state.opened else "")
    for results in (state.baseline, state.results, state.waived_results):
        yield from (result.log for result in results.values())
    for step in workflow.steps.values():
        yield from (step.artifact, step.prompt) if isinstance(step, AgentStep) else ()
