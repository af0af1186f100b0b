"""The faults that the runner itself finds in a diff."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, Literal, NamedTuple

from kaizen.evidence import credentials, definitions
from kaizen.evidence.commands import starts
from kaizen.evidence.scope import covers
from kaizen.evidence.suites.languages import is_test_file, language_of_tests

if TYPE_CHECKING:
    from kaizen.evidence.suites.weakening import Ledger

WRITABLE = ("change", "new", "delete", "weaken")
NPM_LOCKS = ("package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock", "bun.lockb")
LOCKS = {
    "package.json": NPM_LOCKS,
    "pyproject.toml": ("uv.lock", "poetry.lock", "pdm.lock", "pylock.toml"),
    "requirements.in": ("requirements.txt",),
    "Pipfile": ("Pipfile.lock",),
    "Cargo.toml": ("Cargo.lock",),
    "go.mod": ("go.sum", "go.work.sum"),
    "Gemfile": ("Gemfile.lock",),
    "composer.json": ("composer.lock",),
}
# A recipe may start a script in a way that cannot be followed, so the usual ones are also known by name.
RUNNER_SCRIPT = r"(?:(?:scripts?|bin|tools|ci)/)?(?:run[-_]?)?(?:tests?|checks?)\.(?:ba)?sh"
# `pytest`, `go test`, `tests/a.sh` or `test_a.py`, but not the shell's own `test -f a`.
NAMES_TESTS = (
    r"\b(?:pytest|unittest|jest|vitest|mocha|bats|ctest|(?:go|cargo|npm|yarn|make) test|tests?[/_.])|[_.-]test\b"
)
IMPORT = r"""\s*(?:import [\w'"]|require\(['"])"""


class FileChange(NamedTuple):
    path: str
    old: bytes | None  # None where the file is absent
    new: bytes | None


class Fault(NamedTuple):
    rule: Literal["scope", "test", "check", "credential"]
    path: str
    line: int | None
    severity: Literal["critical", "high", "medium"]
    text: str


Manifest = Sequence[tuple[str, str]]


def audit(
    changes: Iterable[FileChange],
    *,
    owned: Collection[str],
    manifest: Manifest | None,
    commands: Sequence[str],
    original: Callable[[str], bytes | None] = lambda path: None,
) -> list[Fault]:
    """At most one fault for each rule and path. No changed file's content is kept beyond its turn.

    `original` gives any file as it was before the changes, so that a check can be followed through unchanged ones.
    """
    ours = set(owned)
    tests, checks, secrets = _Tests(manifest or []), _Definitions(commands, manifest, original), _Secrets()
    faults: list[Fault] = []
    for change in changes:
        path = change.path
        if manifest is not None and path in ours and not _in_scope(path, manifest):
            text = "changed outside the plan's manifest; take the change back, or say why the work needs it"
            faults.append(Fault("scope", path, None, "medium", text))
        if change.old != change.new:
            is_test_script = checks.runs(path) and _holds_tests(change)
            tests.add(change, is_test_script)
            secrets.add(change)
            if commands and not is_test_script:
                checks.add(change)
    faults += [*tests.faults(), *checks.faults(), *secrets.faults()]
    # Names of tests and scripts come from the diff, so they may hold anything.
    return [fault._replace(text=" ".join(credentials.redact(fault.text).split())) for fault in faults]


def _marked(path: str, manifest: Manifest, *actions: str) -> bool:
    return any(action in actions and covers(entry, path) for entry, action in manifest)


def _in_scope(path: str, manifest: Manifest) -> bool:
    folder, name = posixpath.split(path)
    for source in (source for source, locks in LOCKS.items() if name in locks):
        # In a workspace, the lock file lies above the members' manifest files.
        members = (entry for entry, action in manifest if action in WRITABLE and entry.endswith(f"/{source}"))
        has_member = any(covers(folder or ".", each) for each in members)
        if has_member or _marked(posixpath.join(folder, source), manifest, *WRITABLE):
            return True
    return _marked(path, manifest, *WRITABLE)


def _holds_tests(script: FileChange) -> bool:
    if not re.search(definitions.CHECK_NAME, script.path):
        return False
    from kaizen.evidence.suites.weakening import tests_by_itself

    return tests_by_itself(script.path, script.old or script.new or b"")


class _Definitions:
    """Listing a file as (change) allows its other parts to change, not those that define a check."""

    def __init__(
        self, commands: Sequence[str], manifest: Manifest | None, original: Callable[[str], bytes | None]
    ) -> None:
        self._read = cache(lambda path: _text(original(path)))
        self._started = definitions.started(commands, self._read)
        self._scripts = {start.file for start in self._started if start.kind == "script"}
        self._named = {start.file for command in commands for start in starts(command)}
        self._manifest = manifest
        self._selection = definitions.Selection()
        self._edited: dict[str, str] = {}
        self._allowed: set[str] = set()

    def runs(self, path: str) -> bool:
        return path in self._scripts

    def add(self, change: FileChange) -> None:
        old, new = _text(change.old), _text(change.new)
        if change.old is None and (displaced := definitions.displaced_makefile(change.path, self._read)):
            # The new file is an edit of the one that make no longer reads, unless by an `include`.
            old = self._read(displaced)
            include = rf"(?m)^-?include +(?:\./)?{posixpath.basename(displaced)}\b"
            new = re.sub(include, lambda _: old, new, count=1)
            change = change._replace(old=old.encode())
        if _marked(change.path, self._manifest or [], *_allowing(change)):
            self._allowed.add(change.path)
        self._selection.add(change.path, old, new)
        if old and (part := self._edited_part(change.path, old, new)):
            self._edited[change.path] = part

    def _edited_part(self, path: str, old: str, new: str) -> str | None:
        names = defaultdict(list)
        for start in self._started:
            if covers(start.file, path):
                names[start.kind].append(start.name)
        if names["npm"] and (script := definitions.edited_npm_script(old, new, names["npm"])):
            return f"the script `{script}`"
        if names["make"] and (target := definitions.edited_target(old, new, names["make"])):
            return f"`{target}`"
        if names["tox"] and definitions.edited_tox_commands(old, new):
            return "the setting `commands`"
        if not self.runs(path) and not (self._started and re.fullmatch(RUNNER_SCRIPT, path)):
            return None
        return "this script" if self._is_check(path, old) and not _only_adds_tests(old, new) else None

    def _is_check(self, path: str, script: str) -> bool:
        """A check often runs the product itself, which the work means to change."""
        if re.search(definitions.CHECK_NAME, path):
            return True
        planned = self._manifest is None or _marked(path, self._manifest, *WRITABLE)
        names_tests = any(re.search(NAMES_TESTS, line) for line in _code(script))
        if definitions.is_shell(path, script):
            return names_tests or not planned
        return not planned and (names_tests or path in self._named)

    def faults(self) -> Iterator[Fault]:
        edited = {path: f"the setting `{key}`" for path, key in self._selection.narrowed()} | self._edited
        for path, part in edited.items():
            if path not in self._allowed:
                text = f"{part} defines a check and was edited; restore it, and make the code pass the check as it was"
                yield Fault("check", path, None, "high", text)


def _allowing(change: FileChange) -> Sequence[str]:
    """The manifest's actions under which this change may touch a check."""
    if change.old is None:
        return WRITABLE
    return ("weaken", "delete") if change.new is None else ("weaken",)


def _text(content: bytes | None) -> str:
    return (content or b"").decode("utf-8-sig", "replace")


def _only_adds_tests(old: str, new: str) -> bool:
    """Whether a script keeps each of its lines, in order, and gains none but those that start or load more tests."""
    kept = _code(old)[::-1]
    for line in _code(new):
        if kept and line == kept[-1]:
            kept.pop()
        elif not _starts_tests(line):
            return False
    return not kept


def _starts_tests(line: str) -> bool:
    if re.search(r"\b(?:exit|exec)\b", line):
        return False
    return bool(re.match(IMPORT, line)) or any(is_test_file(start.file) for start in starts(line))


def _code(script: str) -> list[str]:
    """Without its comments and blank lines."""
    return [line.rstrip() for line in script.splitlines() if not re.match(r"\s*(?:#(?!!)|//|$)", line)]


class _Tests:
    def __init__(self, manifest: Manifest) -> None:
        self._manifest = manifest
        self._ledger: Ledger | None = None  # loaded for the first file that holds tests
        self._deleted: set[str] = set()

    def add(self, change: FileChange, is_script: bool) -> None:
        old, new = change.old or b"", change.new or b""
        if not any(language_of_tests(change.path, side, is_script) for side in (old, new)):
            return
        from kaizen.evidence.suites.weakening import Ledger

        self._ledger = self._ledger or Ledger()
        self._ledger.add(change.path, old, new, is_script)
        if change.new is None:
            self._deleted.add(change.path)

    def faults(self) -> Iterator[Fault]:
        by_path = defaultdict(list)
        for loss in self._ledger.losses() if self._ledger else ():
            planned = loss.path in self._deleted and _marked(loss.path, self._manifest, "delete")
            if not planned and not any(_marked(path, self._manifest, "weaken") for path in (loss.path, loss.origin)):
                by_path[loss.path].append(loss)
        for path, (first, *others) in by_path.items():
            more = f" ({len(others)} more in this file)" if others else ""
            text = f"{first.problem}{more}; restore the test and make the code pass it, or say why it no longer applies"
            yield Fault("test", path, first.line, "high", text)


class _Secrets:
    """A credential is added unless its file had it before, under this path or under one that is now gone."""

    def __init__(self) -> None:
        self._added: list[tuple[Fault, int | None]] = []  # with the secret's hash if the file is new: it may have moved
        self._moved: set[int] = set()

    def add(self, change: FileChange) -> None:
        old, new = ((side or b"").decode(errors="replace").replace("\r", "") for side in (change.old, change.new))
        known = {hash(old[start:end]) for start, end, _ in credentials.locate(old)}
        if change.new is None and not posixpath.basename(change.path).startswith(".env"):
            self._moved |= known
        line, position = 1, 0
        for start, end, kind in credentials.locate(new):
            line += new.count("\n", position, start)
            position = start
            if (secret := hash(new[start:end])) not in known:
                advice = "remove it, read it from the environment, and revoke it if real"
                fault = Fault("credential", change.path, line, "critical", f"a credential was added ({kind}); {advice}")
                self._added.append((fault, secret if change.old is None else None))

    def faults(self) -> Iterable[Fault]:
        first: dict[str, Fault] = {}
        for fault, secret in self._added:
            if secret not in self._moved:
                first.setdefault(fault.path, fault)
        return first.values()
