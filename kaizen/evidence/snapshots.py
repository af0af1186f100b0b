"""Snapshots of a working tree: git trees in the run's own store, which touch no index, stash or ref of the user's."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from functools import cached_property
from pathlib import Path
from typing import IO, Literal, NamedTuple

from kaizen.errors import KaizenError
from kaizen.evidence.git import batches, fields, is_id, literal, reporting
from kaizen.evidence.trees.commit import tree_of
from kaizen.evidence.trees.seed import open_store
from kaizen.evidence.trees.store import BIG_FILE, Store
from kaizen.evidence.trees.take import take

MAX_LINE = 2**16  # bytes of one line of a patch
DIFF = ("diff-tree", "-r", "--no-renames", "--no-ext-diff", "--no-textconv")
# Lists the objects that it is given, and the folders in them. What the user's repository has lost already, or a
# partial clone never had, is passed over.
PRESENT = (
    "rev-list", "--objects", "--no-object-names", "--filter=blob:none",
    "--missing=allow-any", "--ignore-missing", "--stdin",
)  # fmt: skip


class Change(NamedTuple):
    """Ids and modes are "" on the side where the path is absent."""

    path: str
    status: Literal["added", "changed", "deleted"]
    old: str
    new: str
    old_mode: str = ""
    new_mode: str = ""


class Snapshots:
    def __init__(self, tree: Path, store: Path, hidden: Sequence[str] = ()) -> None:
        self.tree, self._folder, self._hidden = tree, store, hidden

    @cached_property
    def store(self) -> Store:
        with reporting():
            return open_store(self.tree.resolve(), self._folder.resolve(), self._hidden)

    def take(self, include: Sequence[str] = ()) -> str:
        """The id of the tree as it is now. The caller holds the run's lock.

        An ignored file counts from the first snapshot that includes it, and looks added beside any earlier one.
        """
        with reporting():
            try:
                return take(self.store, include)
            except KaizenError:
                return take(self.store, include)  # git gives up on a file that changes while it is being read

    def of_commit(self, revision: str) -> str:
        """Comparable with `take()`. "" is no commit, as is HEAD before the first one."""
        with reporting():
            return tree_of(self.store, revision)

    def empty(self) -> str:
        return self.store.empty

    def changes(self, before: str, after: str) -> list[Change]:
        if before == after:
            return []
        try:
            rows = fields(self.store.objects.run(*DIFF, "-z", *_ids(before, after)))
        except KaizenError as error:
            if "bad object" not in str(error):
                raise
            raise KaizenError(
                "This run's snapshots are gone. Your files are as they were; `kaizen abort` ends it."
            ) from None
        return [_change(head, path) for head, path in zip(rows[::2], rows[1::2], strict=True)]

    def ignored_in(self, tree: str, paths: Iterable[str]) -> set[str]:
        """Those of the paths that the snapshot's own ignore files kept out of it."""
        rules = [each for each in self.changes(self.empty(), tree) if each.path.rpartition("/")[2] == ".gitignore"]
        contents = self.blobs([rule.new for rule in rules], BIG_FILE)
        with self.store.scratch() as folder:
            for rule, (_, content) in zip(rules, contents, strict=True):
                (folder / rule.path).parent.mkdir(parents=True, exist_ok=True)
                (folder / rule.path).write_bytes(content or b"")
            git = self.store.git._replace(folder=folder, env={**self.store.git.env, "GIT_WORK_TREE": str(folder)})
            return git.ignored(set(paths), "--no-index")

    def stat(self, before: str, after: str, paths: Sequence[str] | None = None) -> dict[str, tuple[int, int]]:
        """Lines added and removed; (0, 0) for a binary file."""
        counts = {}
        for scope in _scopes(before, after, paths):
            for row in fields(self.store.objects.run(*DIFF, "-z", "--numstat", *scope)):
                added, removed, path = row.split("\t", 2)
                counts[path] = (0, 0) if added == "-" else (int(added), int(removed))
        return counts

    def patch(self, before: str, after: str, paths: Sequence[str] | None = None, limit: int | None = None) -> str:
        """A unified diff, cut without a mark after `limit` bytes."""
        text = bytearray()
        with closing(self.patch_lines(before, after, paths)) as lines:
            for line in lines:
                text += line
                if limit is not None and len(text) >= limit:
                    break
        return text[:limit].decode(errors="replace")

    def patch_lines(self, before: str, after: str, paths: Sequence[str] | None = None) -> Generator[bytes, None, None]:
        """Each line ends in a newline."""
        for scope in _scopes(before, after, paths):
            with self.store.objects.stream(*DIFF, "--patch", *scope) as output:
                while line := output.readline(MAX_LINE):
                    yield line if line.endswith(b"\n") else line + _end_of_line(output)

    def blobs(self, ids: Iterable[str], limit: int) -> Iterator[tuple[str, bytes | None]]:
        """Each blob's content, or None where it has more than `limit` bytes. "" is passed over."""
        if not (wanted := _ids(*filter(None, ids))):
            return
        with self.store.objects.stream("cat-file", "--batch", "--buffer", stdin=_lines(wanted)) as output:
            while header := output.readline().decode().split():
                if header[1] != "blob":
                    raise KaizenError(f"The content {header[0]} is neither in {self._folder} nor in the repository.")
                size = int(header[2])
                if size <= limit:
                    yield header[0], output.read(size)
                else:
                    _skip(output, size)
                    yield header[0], None
                output.readline()  # the newline after the content

    def keep(self, changes: Sequence[Change]) -> None:
        """Copies in what is only borrowed from the user: these blobs, and the folders of every snapshot so far."""
        if not changes:
            return
        store = self.store
        with reporting():
            kept = set(store.read("kept").split())

            def borrowed(ids: Iterable[str]) -> list[str]:
                return [name for name in ids if name not in kept and not store.has_loose(name)]

            blobs = borrowed(blob for change in changes for blob in (change.old, change.new) if blob)
            # Blobs go first: one that git meets in a folder is filtered out for good.
            present = store.objects.line(*PRESENT, stdin=_lines([*blobs, *store.read("trees").split()]))
            if needed := borrowed(present.split()):
                store.objects.run("pack-objects", "-q", "--window=0", "objects/pack/pack", stdin=_lines(needed))
                store.note("kept", needed)


def _ids(*ids: str) -> Sequence[str]:
    """Ids come back from the run's files, which anyone may edit, and must never reach git as options."""
    for name in ids:
        if not is_id(name):
            raise KaizenError(f"{name!r} is not the id of a snapshot or of a file in one. Check the run's state.json.")
    return ids


def _lines(ids: Iterable[str]) -> bytes:
    return "".join(f"{name}\n" for name in ids).encode()


def _scopes(before: str, after: str, paths: Sequence[str] | None) -> list[list[str]]:
    if before == after:
        return []
    groups = [[]] if paths is None else batches(literal(path) for path in sorted(set(paths)) if path)
    return [[*_ids(before, after), "--", *group] for group in groups]


def _change(head: str, path: str) -> Change:
    old_mode, new_mode, old, new, letter = head[1:].split()
    if letter == "A":
        return Change(path, "added", "", new, "", new_mode)
    if letter == "D":
        return Change(path, "deleted", old, "", old_mode, "")
    return Change(path, "changed", old, new, old_mode, new_mode)


def _end_of_line(output: IO[bytes]) -> bytes:
    """Reads past the rest of an over-long line, and gives what to put in its place."""
    rest = output.readline(MAX_LINE)
    mark = b"\n" if rest == b"\n" else b" [line cut]\n"
    while rest and not rest.endswith(b"\n"):
        rest = output.readline(MAX_LINE)
    return mark


def _skip(output: IO[bytes], size: int) -> None:
    while size and (piece := output.read(min(size, MAX_LINE))):
        size -= len(piece)
