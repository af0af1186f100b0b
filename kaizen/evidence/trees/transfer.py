"""Moving snapshots between machines. Only some paths of each travel, and the other side supplies the rest."""

from collections.abc import Collection, Mapping

from kaizen.evidence.git import batches, literal
from kaizen.evidence.snapshots import Change, Snapshots
from kaizen.evidence.trees.store import Entry, Store

Versions = dict[str, Entry]  # by path; one that is not among them is absent


def versions(store: Store, tree: str, paths: Collection[str]) -> Versions:
    scopes = batches(map(literal, sorted(paths)))
    found = {path: entry for scope in scopes for path, entry in store.entries(tree, scope)}
    return {path: found[path] for path in sorted(found.keys() & paths)}


def taken(store: Store) -> set[str]:
    """The id of every snapshot so far."""
    return set(store.read("trees").split())


def overlay(snapshots: Snapshots, base: str, paths: Collection[str], sent: Mapping[str, Versions]) -> dict[str, str]:
    """For each snapshot that was sent, one that has its versions of `paths`, and all else as it is in `base`."""
    store = snapshots.store
    made = {}
    with store.scratch() as folder:
        git = store.objects.using(folder / "index")
        git.run("read-tree", base)
        for name, entries in sent.items():
            store.put(git, [*((path, None) for path in paths), *entries.items()])
            made[name] = git.line("write-tree", "--missing-ok")
    store.note("trees", made.values())
    # No ref holds what was fetched, so `git gc` will take it from the repository.
    snapshots.keep([Change(path, "added", "", entry.id) for each in sent.values() for path, entry in each.items()])
    return made
