"""Takes a run's edits back out of the working tree, and leaves everyone else's."""

import os
import stat
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from kaizen.errors import KaizenError
from kaizen.evidence.git import reporting
from kaizen.evidence.snapshots import Change, Snapshots
from kaizen.evidence.trees.store import BIG_FILE, EXECUTABLE, LINK, Entry

MAX_NAMED = 20
DRAFT = ".kaizen-undo"  # one name, so that a second attempt clears away what a killed one left

Version = Entry | None  # of one path; None where it is absent


class Span(NamedTuple):
    before: str
    after: str
    paths: Sequence[str]


class Collision(KaizenError):
    def __init__(self, paths: Sequence[str]) -> None:
        self.paths = sorted(paths)
        more = f" and {len(paths) - MAX_NAMED} more" if len(paths) > MAX_NAMED else ""
        super().__init__(
            f"Later changes are in the way at {', '.join(self.paths[:MAX_NAMED])}{more}, so nothing was undone. "
            "Take those changes back and try again, or undo by hand: `kaizen diff` shows the run's edits."
        )


class _Conflict(Exception):
    pass


def revert(snapshots: Snapshots, edits: Sequence[Span], *, dry_run: bool = False) -> list[str]:
    """All or nothing. The edits come oldest first. Returns the paths that changed, or would."""
    history = _history(snapshots, edits)
    if not history:
        return []
    with reporting():
        current = _current(snapshots, history)
        targets: dict[str, Version] = {}
        collisions = []
        for path, steps in history.items():
            try:
                target = _undone(snapshots, [change for _, change in steps], current[path])
                if target != current[path]:
                    targets[path] = target
            except _Conflict:
                collisions.append(path)
        top = snapshots.store.tree
        collisions += [path for path in targets if _obstructed(top, path, current[path], targets)]
        if collisions:
            raise Collision(collisions)
        _check_writable(top, targets)
        if not dry_run:
            _apply(snapshots, targets)
    return sorted(targets)


def _history(snapshots: Snapshots, edits: Sequence[Span]) -> dict[str, list[tuple[str, Change]]]:
    """For each path its changes, oldest first, each with the snapshot that it led to."""
    history: dict[str, list[tuple[str, Change]]] = {}
    for edit in edits:
        paths = set(edit.paths)
        for change in snapshots.changes(edit.before, edit.after):
            if change.path in paths:
                history.setdefault(change.path, []).append((edit.after, change))
    return history


def _current(snapshots: Snapshots, history: Mapping[str, list[tuple[str, Change]]]) -> dict[str, Version]:
    now = snapshots.take(list(history))
    last = {path: steps[-1] for path, steps in history.items()}
    since = {
        after: {change.path: change for change in snapshots.changes(after, now)}
        for after in {after for after, _ in last.values()}
    }
    return {path: _new(since[after].get(path, change)) for path, (after, change) in last.items()}


def _old(change: Change) -> Version:
    return Entry(change.old_mode, change.old) if change.old else None


def _new(change: Change) -> Version:
    return Entry(change.new_mode, change.new) if change.new else None


def _undone(snapshots: Snapshots, changes: Sequence[Change], current: Version) -> Version:
    """The working file joins in last, so that one which is already undone merges cleanly with the result."""
    if current == _old(changes[0]):
        return current
    latest = without = _new(changes[-1])
    for change in reversed(changes):
        without = _merged(snapshots, _new(change), without, _old(change))
    return _merged(snapshots, latest, current, without)


def _merged(snapshots: Snapshots, base: Version, ours: Version, theirs: Version) -> Version:
    if base == theirs or ours == theirs:
        return ours
    if base == ours:
        return theirs
    if not (base and ours and theirs) or LINK in (base.mode, ours.mode, theirs.mode):
        raise _Conflict
    mode = theirs.mode if ours.mode == base.mode else ours.mode
    if len({base.id, ours.id, theirs.id}) < 3:
        return Entry(mode, theirs.id if ours.id == base.id else ours.id)
    return Entry(mode, _merged_text(snapshots, [ours.id, base.id, theirs.id]))


def _merged_text(snapshots: Snapshots, ids: Sequence[str]) -> str:
    store = snapshots.store
    with store.scratch() as folder:
        for name, content in snapshots.blobs(ids, BIG_FILE):
            if content is None or b"\0" in content:
                raise _Conflict
            (folder / name).write_bytes(content)
        files = [str(folder / name) for name in ids]
        # Up to 127, the exit code is the number of conflicts.
        if store.objects.exit_code("merge-file", "--quiet", *files, ok=range(128)):
            raise _Conflict
        return store.add_blob(Path(files[0]).read_bytes())


def _obstructed(top: Path, path: str, current: Version, targets: Mapping[str, Version]) -> bool:
    """Whether something that is to stay is where this path, or one of its folders, has to go."""

    def leaves(place: Path) -> bool:
        name = place.relative_to(top).as_posix()
        return name in targets and targets[name] is None

    full = top / path
    if current and os.path.isfile(full) and not os.access(full, os.R_OK):
        return True  # no snapshot has seen what it holds now
    if targets[path] is None:
        return False
    for folder in (top / parent for parent in reversed(PurePosixPath(path).parents[:-1])):
        becomes_file = targets.get(folder.relative_to(top).as_posix())
        if becomes_file or (os.path.lexists(folder) and not _is_folder(folder)):
            return not leaves(folder)
    if _is_folder(full):
        return not all(_is_folder(inner) or leaves(inner) for inner in full.rglob("*"))
    return current is None and os.path.lexists(full)


def _is_folder(path: Path) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


def _check_writable(top: Path, targets: Mapping[str, Version]) -> None:
    for folder in {next(filter(_is_folder, (top / path).parents)) for path in targets}:
        if not os.access(folder, os.W_OK):
            raise KaizenError(f"{folder} is read-only, so nothing was undone. Make it writable and try again.")


def _apply(snapshots: Snapshots, targets: Mapping[str, Version]) -> None:
    """Everything is written out in the store first, so that a full disk or a lost blob changes nothing."""
    store = snapshots.store
    written = {path: entry for path, entry in targets.items() if entry}
    with store.scratch() as folder:
        git = store.git.using(folder / "index")
        store.put(git, written.items())
        git.run("checkout-index", "--all", f"--prefix={folder}/files/")
        for path in targets.keys() - written.keys():
            _remove(store.tree, path)
        for path, entry in written.items():
            _install(folder / "files" / path, store.tree / path, entry)


def _remove(top: Path, path: str) -> None:
    (top / path).unlink(missing_ok=True)
    with suppress(OSError):  # the first folder that is not empty ends it
        for parent in PurePosixPath(path).parents[:-1]:
            (top / parent).rmdir()


def _install(source: Path, target: Path, entry: Entry) -> None:
    import shutil

    if _is_folder(target):
        shutil.rmtree(target)  # only empty folders are left in it
    if entry.mode != LINK and target.is_file() and not target.is_symlink():
        source.chmod(_permissions(stat.S_IMODE(target.stat().st_mode), entry))
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(DRAFT)  # the store may be on another disk, and a copy is not atomic
    draft.unlink(missing_ok=True)
    shutil.move(source, draft)
    draft.replace(target)


def _permissions(now: int, entry: Entry) -> int:
    """A private file stays private: git knows only the executable bit."""
    if (entry.mode == EXECUTABLE) == bool(now & stat.S_IXUSR):
        return now
    if entry.mode == EXECUTABLE:
        return now | ((now & 0o444) >> 2)  # whoever may read it may run it
    return now & ~0o111
