"""The faults that the runner itself finds in a diff."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from kaizen.evidence import credentials, definitions
from kaizen.evidence.commands import Start, starts
from kaizen.evidence.scope import covers
from kaizen.evidence.suites.languages import language_of_tests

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
# An npm script or a target that is not in the diff cannot be read, so what it may start is known by name.
RUNNER_SCRIPT = r"(?:(?:scripts?|bin|tools|ci)/)?(?:run[-_]?)?(?:tests?|checks?)\.(?:ba)?sh"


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
    changes: Iterable[FileChange], *, owned: Collection[str], manifest: Manifest | None, commands: Sequence[str]
) -> list[Fault]:
    """At most one fault for each rule and path. No file's content is kept beyond its turn."""
    ours = set(owned)
    tests, checks, secrets = _Tests(manifest or []), _Definitions(commands, manifest), _Secrets()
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

    def __init__(self, commands: Sequence[str], manifest: Manifest | None) -> None:
        self._started = [start for command in commands for start in starts(command)]
        self._manifest = manifest
        self._selection = definitions.Selection()
        self._edited: dict[str, str] = {}
        self._allowed: set[str] = set()

    def runs(self, path: str) -> bool:
        return Start("script", path) in self._started

    def add(self, change: FileChange) -> None:
        if _marked(change.path, self._manifest or [], *_allowing(change)):
            self._allowed.add(change.path)
        old, new = ((side or b"").decode("utf-8-sig", "replace") for side in (change.old, change.new))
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
        # A gate command often runs the product itself, which the plan means to change.
        planned = self._manifest is None or _marked(path, self._manifest, *WRITABLE)
        is_product = planned and not re.search(definitions.CHECK_NAME, path)
        return "this script" if not is_product and _code(old) != _code(new) else None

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
