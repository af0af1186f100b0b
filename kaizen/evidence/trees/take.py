"""Brings a store's index up to date with the working tree."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from typing import NamedTuple

from kaizen.errors import KaizenError
from kaizen.evidence.git import Git, batches, fields, is_behind_link, literal
from kaizen.evidence.trees.store import CLUTTER, REGULAR, Entry, Store, escaped, load, staged

MAX_UNTRACKED = 256 * 2**20  # a larger file is data, and is copied only if it is tracked or the manifest names it
# Files that mark a virtual environment or a cache, whatever its folder is called.
MARKERS = ("/pyvenv.cfg", "/CACHEDIR.TAG", "/conda-meta/history")


class Wanted(NamedTuple):
    """What counts although it is ignored."""

    files: set[str]
    patterns: list[str]  # ignore rules that let files back in, which opens no ignored folder
    within: list[str]  # pathspecs that name an ignored folder, or a glob in one


def take(store: Store, include: Sequence[str]) -> str:
    (store.folder / "index.lock").unlink(missing_ok=True)  # a killed git's: our caller holds the run's lock
    last = load(store.folder / "last.json")
    if last and last["index"] != _stamp(store):
        last = None
    wanted = _wanted(store, include)
    # Looking for named files takes a process, which those that are in the index do not need.
    sought = wanted._replace(files=wanted.files.difference(last["indexed"])) if last else wanted
    entered: set[str] = set()
    while _catch_up(store, sought, entered):
        sought = wanted
    if last and last["index"] == _stamp(store):
        tree, indexed = str(last["tree"]), sorted(wanted.files)  # git found none of them to add or to remove
    else:
        tree, indexed = store.write_tree(store.git), []
    store.write("last.json", json.dumps({"index": _stamp(store), "tree": tree, "indexed": indexed}))
    return tree


def _stamp(store: Store) -> str:
    """git ends an index with a checksum of all of it, file times included."""
    try:
        with open(store.folder / "index", "rb") as index:
            index.seek(-32, os.SEEK_END)
            return index.read().hex()
    except FileNotFoundError:
        return ""


def _catch_up(store: Store, wanted: Wanted, entered: set[str]) -> bool:
    """One look at the tree. True if what it did to the index may bring more files into view."""
    stale, found = _look(store, wanted)
    nested = sorted({path for path in found if path.endswith("/")} - entered)
    entered.update(nested)
    # git will not read in a path that has become a folder or a pipe, or lies behind a link.
    displaced = [path for path, status in stale.items() if _displaced(store, path, status)]
    store.put(store.git, [*((path, None) for path in displaced), *_doorways(store, nested)])
    changed = {path for path, status in stale.items() if status == "D" or store.holds(path)} - set(displaced)
    store.read_in([*sorted(changed), *(path for path in found if store.holds(path) and path not in nested)])
    return bool(nested or displaced)


def _displaced(store: Store, path: str, status: str) -> bool:
    full = store.top / path
    return os.path.lexists(full) and (status == "D" or not (os.path.isfile(full) or os.path.islink(full)))


def _look(store: Store, wanted: Wanted) -> tuple[dict[str, str], list[str]]:
    """The index entries that are out of date, with git's letter for how, and the paths that are new to it."""
    scope = ["--", literal(store.origin.prefix)] if store.origin.prefix else []
    others = ["ls-files", "-z", "--others"]
    hidden = [f"--exclude=/{escaped(folder[:-1])}" for folder in store.hidden]
    named = batches([*map(literal, sorted(wanted.files)), *wanted.within])
    differing, untracked, *ignored = store.git.together(
        ["diff-files", "-z", "--name-status", *scope],
        [*others, "--exclude-standard", *wanted.patterns, *hidden, *scope],
        *([*others, *hidden, "--", *batch] for batch in named),
    )
    rows = fields(differing)
    found = [path for path in _unmarked(store, fields(untracked)) if not _huge(store, path)]
    for path in fields(b"".join(ignored)):
        if path in wanted.files or not (_clutter(path.removeprefix(store.origin.prefix)) or _huge(store, path)):
            found.append(path)
    return dict(zip(rows[1::2], rows[::2], strict=True)), list(dict.fromkeys(found))


def _unmarked(store: Store, paths: list[str]) -> list[str]:
    """In a plain folder, leaves out every folder that holds one of the MARKERS."""
    if not store.origin.plain:
        return paths
    marked = tuple(path.removesuffix(marker) + "/" for marker in MARKERS for path in paths if path.endswith(marker))
    return [path for path in paths if not path.startswith(marked)]


def _clutter(path: str) -> bool:
    return any(fnmatchcase(part, pattern) for part in path.split("/") for pattern in CLUTTER)


def _huge(store: Store, path: str) -> bool:
    try:
        return os.lstat(f"{store.top}/{path}").st_size > MAX_UNTRACKED
    except OSError:
        return False


def _doorways(store: Store, nested: Sequence[str]) -> Iterator[tuple[str, Entry]]:
    """git treats a nested repository as a plain folder once the index has an entry in it, even one that is gone."""
    for folder in nested:
        yield f"{folder}.kaizen-doorway", Entry(REGULAR, store.empty)
        try:
            tracked = staged(Git(store.top / folder))
        except KaizenError:
            continue  # damaged, or someone else's: only its tracked but ignored files are missed
        for path in (f"{folder}{name}" for name in tracked):
            if store.holds(path) and not store.hides(path):
                yield path, Entry(REGULAR, store.empty)


def _wanted(store: Store, include: Sequence[str]) -> Wanted:
    wanted = Wanted(set(), [], [])
    broad = []
    for entry in filter(None, map(store.inside, include)):
        path = store.origin.prefix + entry
        if store.holds(path) and not is_behind_link(store.top, path):
            wanted.files.add(path)
        elif (split := _split(store, entry)) is not None:
            broad.append(split)
    closed = store.git.ignored({f"{folder}/" for folder, _ in broad if folder}, "--no-index")
    for folder, glob in broad:
        start = f"{escaped(folder)}/" if folder else ""
        if f"{folder}/" in closed:
            wanted.within.append(f":(glob){start}{glob or '**'}")
        elif glob.rpartition("/")[2].strip("*?."):  # `src/**` says no more than `src/`
            wanted.patterns.append(f"--exclude=!/{start}{glob}")
    return wanted


def _split(store: Store, entry: str) -> tuple[str, str] | None:
    """A folder or a glob, as the real folder where it starts and the rest. None for what is neither."""
    folder, rest = store.tree, PurePosixPath(entry).parts
    while rest and os.path.isdir(folder / rest[0]) and not os.path.islink(folder / rest[0]):
        folder, rest = folder / rest[0], rest[1:]
    if rest and not re.search(r"[*?[]", rest[0]):
        return None
    return "/".join(folder.relative_to(store.top).parts), "/".join(rest)
