"""One of the user's commits, in the form that a snapshot of its checkout would have."""

from collections.abc import Iterator

from kaizen.errors import KaizenError
from kaizen.evidence.git import literal
from kaizen.evidence.repository import commit_id
from kaizen.evidence.trees.store import BIG_FILE, LINK, SUBMODULE, Entry, Store, load

SAMPLE = 8000  # the bytes that git itself looks at to tell text from binary


def tree_of(store: Store, revision: str) -> str:
    commit = commit_id(store.tree, revision)
    if not commit and revision not in ("", "HEAD"):
        raise KaizenError(f"There is no commit {revision!r} in {store.tree}. `git log --oneline` lists the commits.")
    if not commit or store.origin.plain:
        return store.empty
    converted = load(store.folder / "converted.json") or {}
    entries = [
        (path, _as_checked_out(store, path, entry, converted[path]) if path in converted else entry)
        for path, entry in _entries(store, commit)
        if not store.hides(path)
    ]
    with store.scratch() as folder:
        git = store.git.using(folder / "index")
        store.put(git, entries)
        return store.write_tree(git)


def _entries(store: Store, commit: str, folder: str = "") -> Iterator[tuple[str, Entry]]:
    """A submodule that is checked out gives its files, as it does in a snapshot."""
    scope = [literal(store.origin.prefix)] if store.origin.prefix and not folder else []
    ok = (0, 128) if folder else (0,)  # a submodule may never have fetched the commit
    for name, entry in store.entries(commit, scope, ok):
        if entry.mode != SUBMODULE:
            yield folder + name, entry
        elif folder + name in store.origin.submodules:
            yield from _entries(store, entry.id, f"{folder}{name}/")


def _as_checked_out(store: Store, path: str, entry: Entry, known: dict[str, str]) -> Entry:
    """The working file's own blob where that is known to stand for this one; else at least its line ends."""
    if entry.id in known:
        return entry._replace(id=known[entry.id])
    if entry.mode == LINK or not _has_crlf(store, path):
        return entry
    if int(store.objects.line("cat-file", "-s", entry.id)) > BIG_FILE:
        return entry
    content = store.objects.run("cat-file", "blob", entry.id)
    return entry if b"\r" in content else entry._replace(id=store.add_blob(content.replace(b"\n", b"\r\n")))


def _has_crlf(store: Store, path: str) -> bool:
    if not store.holds(path) or (store.top / path).is_symlink():
        return False
    with open(store.top / path, "rb") as file:
        start = file.read(SAMPLE)
    return b"\r\n" in start and b"\0" not in start
