"""A run's own git folder. It borrows the user's objects and reads none of their config, so it runs no filter."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from kaizen.evidence.git import Git, fields, joined, literal, locate, reporting

LINK, SUBMODULE, EXECUTABLE, REGULAR = "120000", "160000", "100755", "100644"
BIG_FILE = 32 * 2**20  # git streams a larger file, and diffs it as binary

# Snapshots hold the working files' very bytes, and no .gitattributes can hide a change from the diff.
ATTRIBUTES = "* -text -eol -crlf -filter -ident -working-tree-encoding !diff\n"
# With a split index, an edit rewrites a few entries rather than all. No shared part expires: git would delete the
# old one before the index names the new, and a kill in between would break the store.
CONFIG = f"""\
[core]
repositoryFormatVersion = 1
quotePath = false
bigFileThreshold = {BIG_FILE}
looseCompression = 1
untrackedCache = false
splitIndex = true
[splitIndex]
sharedIndexExpire = never
[pack]
compression = 0
[extensions]
objectFormat = """
# The user's settings that say how to read the working tree.
COPIED = ("core.excludesfile", "core.filemode", "core.symlinks", "core.ignorecase", "core.precomposeunicode")
# What running a project's tests leaves behind is nobody's work, even where its ignore rules forget to say so.
CACHES = ("__pycache__", "*.pyc", ".*_cache", ".hypothesis", ".nyc_output", ".coverage", ".DS_Store")
CLUTTER = (
    *CACHES, "node_modules", ".venv", ".tox", ".nox", ".cache", ".*-cache",
    ".gradle", ".next", ".turbo", ".terraform", ".env*",
)  # fmt: skip


class Entry(NamedTuple):
    mode: str
    id: str


class Origin(NamedTuple):
    """What the tree was when the store was made. It holds for the whole run, even if someone runs `git init`."""

    settings: dict[str, str]
    plain: bool = True
    prefix: str = ""  # from the repository's top to the tree: "" or "apps/web/"
    algorithm: str = "sha1"
    sparse: bool = False
    submodules: Sequence[str] = ()


class Store:
    """Paths here are relative to `top`, as they are in the user's index."""

    def __init__(self, tree: Path, folder: Path, hidden: Sequence[str], origin: Origin) -> None:
        self.tree, self.folder, self.origin = tree, folder, origin
        self.top = (tree, *tree.parents)[origin.prefix.count("/")]
        inside = (self.inside(path) for path in (*hidden, str(folder)))
        self.hidden = tuple(f"{origin.prefix}{path}/" for path in inside if path)
        env = {"GIT_DIR": str(folder), "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "LC_ALL": "C"}
        env |= {"GIT_CONFIG_COUNT": "0", "GIT_CONFIG_PARAMETERS": ""}
        settings = {key: origin.settings[key] for key in COPIED if key in origin.settings}
        # With this on, git notices when a file that a sparse checkout left out appears after all.
        settings["core.sparseCheckout"] = str(origin.sparse)
        flags = [part for key, value in settings.items() for part in ("-c", f"{key}={value}")]
        # It works even when the tree is gone. It has no index, which git would load for nothing, and touch.
        self.objects = Git(folder, env).using(folder / "no-index")
        self.git = Git(self.top, {**env, "GIT_WORK_TREE": str(self.top)}, flags)

    def inside(self, path: str) -> str | None:
        """A path in its plain form, relative to the tree ("" for the tree itself); None if it leads outside."""
        full = Path(os.path.normpath(self.tree / path))
        if "\0" in path or not full.is_relative_to(self.tree):
            return None
        return "/".join(full.relative_to(self.tree).parts)

    def hides(self, path: str) -> bool:
        return f"{path}/".startswith(self.hidden)

    def holds(self, path: str) -> bool:
        """Whether there is something at this path that git can store: a link, or a file that we may read."""
        full = f"{self.top}/{path}"
        return os.path.islink(full) or (os.path.isfile(full) and os.access(full, os.R_OK))

    def furnish(self) -> None:
        """Writes what git needs, on every opening: the project may have moved, or its excludes changed."""
        home = None if self.origin.plain else locate(self.tree)
        lenders = [home, *(locate(self.top / path) for path in self.origin.submodules)]
        for name in ("refs", "objects/pack"):
            (self.folder / name).mkdir(parents=True, exist_ok=True)
        self.write(".gitignore", "*\n")
        self.write("HEAD", "ref: refs/heads/none\n")
        self.write("config", CONFIG + ("sha256\n" if self.origin.algorithm == "sha256" else "sha1\n"))
        self.write("info/attributes", ATTRIBUTES)
        self.write("info/exclude", "\n".join([*CACHES, _read(home.common / "info/exclude")] if home else CLUTTER))
        self.write("objects/info/alternates", "".join(f"{each.common / 'objects'}\n" for each in lenders if each))

    def read(self, name: str) -> str:
        return _read(self.folder / name)

    def write(self, name: str, text: str) -> None:
        """Whole or not at all. It does not wait for the disk, as git does not for the objects beside it."""
        path = self.folder / name
        if _read(path) != text:
            path.parent.mkdir(parents=True, exist_ok=True)
            draft = path.with_name(f"{path.name}.{os.getpid()}")
            draft.write_bytes(os.fsencode(text))
            draft.replace(path)

    def note(self, name: str, ids: Iterable[str]) -> None:
        """Adds to a list of ids, each once."""
        self.write(name, "\n".join(dict.fromkeys([*self.read(name).split(), *ids])))

    @cached_property
    def empty(self) -> str:
        import hashlib

        return hashlib.new(self.origin.algorithm, b"tree 0\0").hexdigest()

    def put(self, git: Git, entries: Iterable[tuple[str, Entry | None]]) -> None:
        """Sets or removes index entries. They get no file times, so the next snapshot reads their files."""
        gone = Entry("0", "0" * len(self.empty))
        if lines := joined(f"{' '.join(entry or gone)}\t{path}" for path, entry in entries):
            git.run("update-index", "-z", "--index-info", stdin=lines)

    def read_in(self, paths: Sequence[str]) -> None:
        """Brings these index entries up to date with their working files."""
        if paths:
            self.git.run("update-index", "-z", "--add", "--remove", "--replace", "--stdin", stdin=joined(paths))

    def write_tree(self, git: Git) -> str:
        """The tree's part of an index. Objects may be missing: a partial clone never had some."""
        prefix = self.origin.prefix
        if prefix and not git.run("ls-files", "-z", "--", literal(prefix)):
            return self.empty
        tree = git.line("write-tree", "--missing-ok", *([f"--prefix={prefix}"] if prefix else []))
        self.note("trees", [tree])
        return tree

    def entries(self, tree: str, pathspecs: Sequence[str], ok: Sequence[int] = (0,)) -> Iterator[tuple[str, Entry]]:
        """The files and submodules of a tree or a commit."""
        for row in fields(self.objects.run("ls-tree", "-z", "-r", tree, "--", *pathspecs, ok=ok)):
            head, path = row.split("\t", 1)
            mode, _, target = head.split()
            yield path, Entry(mode, target)

    def has_loose(self, name: str) -> bool:
        return os.path.exists(f"{self.folder}/objects/{name[:2]}/{name[2:]}")

    def add_blob(self, content: bytes) -> str:
        return self.objects.line("hash-object", "-w", "--stdin", stdin=content)

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        import tempfile

        with reporting(), tempfile.TemporaryDirectory(dir=self.folder) as folder:
            yield Path(folder)


def load(path: Path) -> Any:
    """One of the store's JSON files; None if it was never written, or a power cut left it empty."""
    try:
        return json.loads(_read(path))
    except ValueError:
        return None


def staged(git: Git) -> dict[str, Entry]:
    rows = (row.split("\t", 1) for row in fields(git.run("ls-files", "-z", "--stage")))
    return {path: Entry(*head.split()[:2]) for head, path in rows}


def escaped(path: str) -> str:
    """As an ignore pattern or a glob that matches only this path."""
    return re.sub(r"[*?[\\]", r"\\\g<0>", path)


def _read(path: Path) -> str:
    try:
        return os.fsdecode(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return ""
