"""Making a run's parcel. All that decides what may leave the machine is here."""

import hashlib
import json
import re
from collections.abc import Collection
from typing import Any, NamedTuple

from kaizen.engine import changes, findings
from kaizen.engine.run import Run
from kaizen.engine.state import Edit, Header, State
from kaizen.errors import KaizenError
from kaizen.evidence import credentials, repository
from kaizen.evidence.git import Git, batches, literal
from kaizen.evidence.trees.store import BIG_FILE
from kaizen.evidence.trees.transfer import Versions, taken, versions
from kaizen.fleet.remote.parcel import LOCAL_KEYS, Parcel, events, link_of, travels
from kaizen.prose import listed
from kaizen.store.names import JOURNAL

SNAPSHOT_ID = r'(?<=")[0-9a-f]{40,64}(?=")'  # in a state, as JSON


class Unsafe(KaizenError):
    """Something would leave the machine that must not."""


class _Work(NamedTuple):
    tree: str
    paths: set[str]  # that travel
    behind: set[str]  # that changed during the run, and stay


def pack(run: Run) -> tuple[Parcel, list[str]]:
    """The parcel, and the paths that changed during the run and are not in it."""
    work, store = _work(run), run.snapshots.store
    state = _confined(run.state, work.paths)
    named = set(re.findall(SNAPSHOT_ID, json.dumps(state))) & taken(store)
    snapshots = {tree: versions(store, tree, work.paths) for tree in sorted({*named, work.tree})}
    _refuse_overlap(run, work)
    _take_credentials_out(run, work, snapshots)
    files = {name: credentials.redact(text) for name, text in _files(run).items()}
    files[JOURNAL] = "".join(f"{json.dumps(_redacted(event))}\n" for event in events(run.folder.read(JOURNAL)))
    parcel = Parcel(
        header=Header.model_validate(run.header.model_dump(exclude=LOCAL_KEYS)),
        state=State.model_validate(_redacted(state)),
        files=files,
        head=repository.head(run.home.tree),
        paths=sorted(work.paths),
        snapshots=snapshots,
        work=work.tree,
        digest=_digest(run, work),
    )
    return parcel, sorted(work.behind)


def fingerprint(run: Run) -> str:
    """Changes with anything that a push would send."""
    return _digest(run, _work(run))


def _digest(run: Run, work: _Work) -> str:
    head = repository.head(run.home.tree) if run.in_worktree else ""
    state = State.model_validate(run.state.model_dump()).model_dump()  # as it would be read back, 0 as 0.0
    parts = [state, _files(run), versions(run.snapshots.store, work.tree, work.paths), head]
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def _files(run: Run) -> dict[str, str]:
    folder = run.folder.path
    names = (path.relative_to(folder).as_posix() for path in folder.rglob("*") if not path.is_symlink())
    return {name: run.folder.read(name) for name in names if name != JOURNAL and travels(name, run.state)}


def _work(run: Run) -> _Work:
    run.disturb()
    state = run.state
    tree, edits = run.snapshot(), list(state.edits)
    if state.writing and (half := changes.unrecorded(run)):
        edits.append(half)
    elif not run.in_worktree and state.closed and (last := state.undone or state.diff) and last.after:
        tree = last.after  # what has been done to its files since is other work
    own = {*link_of(run).paths, *(path for edit in edits for path in edit.paths)}
    paths = own - _ignored(run, own)
    return _Work(tree, paths, {*own, *(path for edit in edits for path in edit.others)} - paths)


def _start(run: Run) -> str:
    """The tree before the run's first edit."""
    state = run.state
    return state.edits[0].before if state.edits else state.opened.tree if state.opened else run.snapshot()


def _ignored(run: Run, paths: set[str]) -> set[str]:
    """Now, or before the run changed the rules."""
    ignored = Git(run.home.tree).ignored(paths)
    if any(path.rpartition("/")[2] == ".gitignore" for path in paths):
        ignored |= run.snapshots.ignored_in(_start(run), paths) - _committed(run, paths).keys()
    return ignored


def _committed(run: Run, paths: Collection[str]) -> Versions:
    return versions(run.snapshots.store, run.snapshots.of_commit("HEAD"), paths)


def _confined(state: State, paths: set[str]) -> dict[str, Any]:
    """With edits that speak of those paths alone."""
    state = state.model_copy(deep=True)
    spans = [*state.edits, state.diff, state.drift, state.undone, state.stop.edit if state.stop else None]
    for edit in filter(None, spans):
        edit.paths, edit.others = sorted(paths.intersection(edit.paths)), sorted(paths.intersection(edit.others))
    state.drift = state.drift if state.drift and state.drift.others else None
    return state.model_dump(exclude_defaults=True)


def _redacted(value: Any) -> Any:
    match value:
        case dict():
            return {credentials.redact(key): _redacted(inner) for key, inner in value.items()}
        case list():
            return [_redacted(inner) for inner in value]
    return credentials.redact(value) if isinstance(value, str) else value


def _refuse_overlap(run: Run, work: _Work) -> None:
    """A file cannot go without what the person had written in it before the run came to it."""
    state, store = run.state, run.snapshots.store
    unseen = work.paths - set(link_of(run).paths) if not run.in_worktree else set()
    earlier = set()
    for edit in [*state.edits, Edit(before=state.opened.tree if state.opened else work.tree, after="")]:
        unseen -= set(edit.paths) if edit.found else set()  # that is the very work that was put to the run
        earlier |= set(versions(store, edit.before, unseen).items())
        unseen -= set(edit.paths)
    if not earlier:
        return
    paths = {path for path, _ in earlier}
    committed, now = _committed(run, paths), versions(store, work.tree, paths)
    suspects = {(path, entry.id) for path, entry in earlier if committed.get(path, "") not in (entry, now.get(path))}
    # HEAD may have moved on, by the run's own commits for one.
    log = ("log", "--format=", "--raw", "--no-abbrev", "--no-show-signature", "HEAD", "--")
    scopes = batches(literal(path) for path, _ in suspects)
    history = {word for scope in scopes for word in Git(run.home.tree).line(*log, *scope).split()}
    if shared := sorted({path for path, blob in suspects if blob not in history}):
        raise Unsafe(
            f"Nothing was pushed: {listed(shared)} also holds uncommitted work that is not the run's. "
            "If that may leave this machine, commit the file and push again."
        )


def _take_credentials_out(run: Run, work: _Work, snapshots: dict[str, Versions]) -> None:
    """One that the run added and took out again is still in the snapshots between."""
    store = run.snapshots.store
    first = versions(store, _start(run), work.paths)
    places = {entry.id: path for entries in (first, *snapshots.values()) for path, entry in entries.items()}
    secrets, cleaned = {}, {}
    for blob, content in run.snapshots.blobs(places, BIG_FILE):
        if content is None:
            limit = f"{BIG_FILE >> 20} MB, the most that kaizen searches for credentials"
            raise Unsafe(f"Nothing was pushed: `{places[blob]}` is larger than {limit}. Have git ignore it.")
        text = content.decode("latin-1")
        if found := {text[start:end] for start, end, _ in credentials.locate(text)}:
            secrets[blob], cleaned[blob] = found, store.add_blob(credentials.redact(text).encode("latin-1"))
    known = {secret for entry in first.values() for secret in secrets.get(entry.id, ())}
    added = {blob for blob, found in secrets.items() if found - known}
    judged = work.paths - _dismissed(run)
    if holding := [path for path, entry in snapshots[work.tree].items() if path in judged and entry.id in added]:
        raise Unsafe(f"Nothing was pushed: a credential was added to {listed(holding)}. Take it out first.")
    for entries in snapshots.values():
        for path in judged.intersection(entries):
            if entries[path].id in added:
                entries[path] = entries[path]._replace(id=cleaned[entries[path].id])


def _dismissed(run: Run) -> set[str]:
    """The files in which the reviewer has called every credential none."""
    raised = [entry for entry in run.state.findings if entry.rule.startswith(findings.CREDENTIAL)]
    rules = {entry.rule for entry in raised if entry.status == "rejected"}
    rules -= {entry.rule for entry in raised if entry.status != "rejected"}
    return {rule.removeprefix(findings.CREDENTIAL) for rule in rules}
