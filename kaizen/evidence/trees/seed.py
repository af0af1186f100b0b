"""Opens a store. The first opening seeds it from the user's index, so that unchanged files need not be read."""

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path

from kaizen.evidence.git import Git, Location, fields, joined, locate
from kaizen.evidence.trees.store import COPIED, SUBMODULE, Entry, Origin, Store, load, staged

# Attributes under which a blob may differ from its working file: in any way at all, or by line ends and so in size.
REWRITES = {"filter", "ident", "working-tree-encoding"}
CONVERTS = {"text", "eol", "crlf", *REWRITES}
SKIP_WORKTREE = ("S", "s")  # its tags in `git ls-files -v`


def open_store(tree: Path, folder: Path, hidden: Sequence[str]) -> Store:
    recorded = load(folder / "origin.json")
    store = Store(tree, folder, hidden, Origin(**recorded) if recorded else _survey(tree))
    store.furnish()
    if not recorded:
        store = Store(tree, folder, hidden, _seed(store))
        store.furnish()
        store.write("origin.json", json.dumps(store.origin._asdict()))  # last: without it, all is done again
    return store


def _survey(tree: Path) -> Origin:
    keys = "|".join([*COPIED, "core.autocrlf", "core.attributesfile", "extensions.objectformat"])
    rows = fields(Git(tree).run("config", "-z", "--get-regexp", f"^({keys})$", ok=(0, 1)))
    settings = {}
    for row in rows:
        key, has_value, value = row.partition("\n")
        settings[key] = value if has_value else "true"
    home = locate(tree)
    if not home or home.ignores(tree):
        return Origin(settings)
    prefix = "".join(f"{part}/" for part in tree.relative_to(home.top).parts)
    return Origin(settings, plain=False, prefix=prefix, algorithm=settings.get("extensions.objectformat", "sha1"))


def _seed(store: Store) -> Origin:
    for name in ("index", "index.lock", "last.json"):
        (store.folder / name).unlink(missing_ok=True)
    home = locate(store.tree)
    if store.origin.plain or not home or not (home.private / "index").exists():
        return store.origin
    for source in (home.private / "index", *home.private.glob("sharedindex.*")):
        _copy_index(source, store.folder / source.name)
    listing = store.git.run("ls-files", "-z", "--stage", "-v")
    origin = _straighten(store, _odd(store, listing))
    if _autocrlf(store) or b".gitattributes\0" in listing or _untracked_attributes(store, home):
        _unconvert(store, home)
    return origin


def _odd(store: Store, listing: bytes) -> list[tuple[str, Entry, str]]:
    """The rows that are hidden, or are not a file or link with no mark (tag H). One search: there may be a million."""
    hidden = b"".join(b"|[^\t]*\t" + re.escape(os.fsencode(folder[:-1])) for folder in store.hidden)
    row = rb"(.) (\d+) (\w+) \d\t([^\0]*)"  # H 100644 ID 0<tab>PATH
    rows = re.findall(rb"\0(?=(?!H 1[02])%s)%s" % (hidden, row), b"\0" + listing)
    return [(tag, Entry(mode, blob), path) for tag, mode, blob, path in (map(os.fsdecode, each) for each in rows)]


def _copy_index(source: Path, target: Path) -> None:
    """With its time: git rereads files that are as new as the index, since they may have changed in that second."""
    with source.open("rb") as file:
        target.write_bytes(file.read())
        written = os.fstat(file.fileno()).st_mtime_ns
    os.utime(target, ns=(written, written))


def _straighten(store: Store, odd: Sequence[tuple[str, Entry, str]]) -> Origin:
    """Drops hidden paths and submodules, and clears the marks that would make git overlook a file."""
    updates: list[tuple[str, Entry | None]] = []
    submodules = []
    sparse = False
    for tag, entry, path in odd:
        if store.hides(path):
            updates.append((path, None))
        elif entry.mode == SUBMODULE:
            updates.append((path, None))
            submodules += _checked_out(store, path)
        elif tag in SKIP_WORKTREE and not os.path.lexists(store.top / path):
            sparse = True  # left out of the checkout, which is not the same as deleted
        else:
            updates += [(path, None), (path, entry)]
    store.put(store.git, updates)
    return store.origin._replace(sparse=sparse, submodules=submodules)


def _checked_out(store: Store, path: str) -> list[str]:
    """This submodule and those within it, as far as they are present."""
    home = locate(store.top / path)
    if not path.startswith(store.origin.prefix) or not home or home.top != store.top / path:
        return []
    inner = [name for name, entry in staged(Git(home.top)).items() if entry.mode == SUBMODULE]
    return [path, *(found for name in inner for found in _checked_out(store, f"{path}/{name}"))]


def _autocrlf(store: Store) -> bool:
    return store.origin.settings.get("core.autocrlf", "").lower() not in ("", "false", "no", "off", "0")


def _untracked_attributes(store: Store, home: Location) -> bool:
    personal = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    places = [f"{personal}/git/attributes", "/etc/gitattributes", f"{home.common}/info/attributes"]
    places += [f"{folder}/.gitattributes" for folder in (home.top, store.tree)]
    return "core.attributesfile" in store.origin.settings or any(map(os.path.exists, places))


def _unconvert(store: Store, home: Location) -> None:
    """Reads again the files whose blobs went through a conversion, and notes which blob stands for which."""
    entries = staged(store.git)
    suspects, rewritten = _convertible(store, [path for path in entries if path.startswith(store.origin.prefix)])
    if not suspects:
        return
    from concurrent.futures import ThreadPoolExecutor

    ids = "".join(f"{entries[path].id}\n" for path in suspects).encode()
    with ThreadPoolExecutor() as pool:  # git has to open every loose blob, which takes longer than all the rest
        asking = pool.submit(store.objects.run, "cat-file", "--buffer", "--batch-check=%(objectsize)", stdin=ids)
        stale = _stale(store, home)
        file_sizes = [_size(f"{store.top}/{path}") for path in suspects]
        blob_sizes = asking.result().splitlines()
    converted = [
        path
        for path, file_size, blob_size in zip(suspects, file_sizes, blob_sizes, strict=True)
        if (path in rewritten or path in stale or file_size != blob_size) and store.holds(path)
    ]
    if not converted:
        return
    unnoticed = [path for path in converted if path not in stale]  # a snapshot reads the stale ones anyway
    store.put(store.git, ((path, entries[path]) for path in unnoticed))
    written = (home.private / "index").stat().st_mtime_ns  # finer than git, which sees whole seconds
    clean = {path for path in unnoticed if os.lstat(store.top / path).st_mtime_ns <= written}
    store.read_in(sorted(clean))
    raw = staged(store.git) if clean else {}
    pairs = {path: {entries[path].id: raw[path].id} if path in clean and path in raw else {} for path in converted}
    store.write("converted.json", json.dumps(pairs))


def _convertible(store: Store, paths: Sequence[str]) -> tuple[list[str], set[str]]:
    """The paths that git may convert, and those of them where the size would not show it."""
    found = fields(Git(store.top).run("check-attr", "-z", "--stdin", "--all", stdin=joined(paths)))
    convertible, rewritten = set(), set()
    for path, attribute, value in zip(found[::3], found[1::3], found[2::3], strict=True):
        if attribute in CONVERTS and value != "unset":
            convertible.add(path)
            if attribute in REWRITES:
                rewritten.add(path)
    return list(paths) if _autocrlf(store) else [path for path in paths if path in convertible], rewritten


def _stale(store: Store, home: Location) -> set[str]:
    """The files touched since the user's index saw them. By times alone: comparing contents would take the filters."""
    with store.scratch() as folder:
        index = folder / "index"
        index.write_bytes((home.private / "index").read_bytes())
        later = index.stat().st_mtime + 2  # no file is as new as this, so git reads none
        os.utime(index, (later, later))
        return set(fields(store.git.using(index).run("diff-files", "-z", "--name-only", "--ignore-submodules")))


def _size(path: str) -> bytes:
    try:
        return b"%d" % os.lstat(path).st_size
    except OSError:
        return b""
