"""Finds a project's Python tests, and the command that really runs them."""

import os
import re
from collections import deque
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from shlex import quote

MAX_FOLDERS = 50
MAX_ENTRIES = 2_000  # looked at in one folder
MAX_TEST_FILES = 30
MAX_SCRIPTS = 5
MAX_CHARACTERS = 200_000  # read of one file

_TEST_FOLDERS = ("tests", "test")
_SETTINGS = ("pyproject.toml", "setup.cfg", "tox.ini")
_REQUIREMENTS = ("setup.py", "Pipfile", "requirements.txt", "requirements-dev.txt", "requirements-test.txt")
_PYTEST_SECTION = r"^\[(tool[.:])?pytest"  # [tool.pytest.ini_options], [tool:pytest] or [pytest]
_PLAIN_TEST = r"^(async def test|def test|class Test\w*(\(\))?:)"  # outside a TestCase, so only pytest finds it
_TEST_METHOD = r"^[ \t]+(async )?def test"


def python_checks(root: Path) -> list[str]:
    tests = {path.relative_to(root): text_of(path) for path in islice(_test_files(root), MAX_TEST_FILES)}
    settings = "\n".join(text_of(root / name) for name in _SETTINGS)
    configured = (root / "pytest.ini").is_file() or _has(_PYTEST_SECTION, settings)
    if not tests and not configured:
        return []
    python, has_pytest = _interpreter(root)
    pytest = f"{python} -m pytest -q"
    sources = "\n".join(tests.values())
    functions = _has(_PLAIN_TEST, sources)
    cases = [path for path, text in tests.items() if _has(_TEST_METHOD, text)]
    if not functions and not cases:  # pytest would find no test, and exit 5
        scripts = [path for path, text in tests.items() if _has(r"^[ \t]*assert\b", text)]
        return _scripts(python, scripts) or ([pytest] if configured else [])
    if configured or _points_to_pytest(root, settings, sources):
        return [pytest]
    if (root / "manage.py").is_file():
        return [f"{python} manage.py test"]
    if has_pytest:
        return [pytest]
    if not functions and "unittest" in sources:
        return [_unittest(root, python, cases)]
    runs_itself = len(tests) <= MAX_SCRIPTS and all(_has("^if __name__ ==", text) for text in tests.values())
    return _scripts(python, list(tests)) if runs_itself else [pytest]


def text_of(path: Path) -> str:
    """The start of a file, for a guess. What cannot be read is empty."""
    try:
        if path.is_file():
            with open(path, encoding="utf-8-sig", errors="replace") as file:
                return file.read(MAX_CHARACTERS)
    except OSError:
        pass
    return ""


def _has(pattern: str, text: str) -> bool:
    return bool(re.search(pattern, text, re.MULTILINE))


def _test_files(root: Path) -> Iterator[Path]:
    """Looks where tests live: the top, test folders, src and packages."""
    pending = deque([(root, False)])
    for _ in range(MAX_FOLDERS):
        if not pending:
            return
        folder, among_tests = pending.popleft()
        names = _listing(folder)
        for name in names:
            if re.fullmatch(r"(test_.*|.*_test|tests?)\.py", name) and name.isprintable():
                yield folder / name
        for name in dict.fromkeys([*_TEST_FOLDERS, *filter(str.isidentifier, names)]):
            path = folder / name
            if name in _TEST_FOLDERS and os.path.isdir(path):
                pending.appendleft((path, True))
            elif os.path.isdir(path) and (among_tests or name == "src" or os.path.isfile(path / "__init__.py")):
                pending.append((path, among_tests))


def _listing(folder: Path) -> list[str]:
    try:
        with os.scandir(folder) as entries:
            return sorted(entry.name for entry in islice(entries, MAX_ENTRIES))
    except OSError:
        return []


def _interpreter(root: Path) -> tuple[str, bool]:
    """How to start the project's Python, and whether pytest is known to be installed for it."""
    for python in (".venv/bin/python", "venv/bin/python"):
        if (root / python).exists():
            return python, (root / python).with_name("pytest").exists()
    for tool in ("uv", "poetry"):
        if (root / f"{tool}.lock").is_file():
            return f"{tool} run python", 'name = "pytest"' in text_of(root / f"{tool}.lock")
    folder = next((each for each in os.get_exec_path() if os.path.isfile(os.path.join(each, "python3"))), None)
    return "python3", folder is not None and os.path.isfile(os.path.join(folder, "pytest"))


def _points_to_pytest(root: Path, settings: str, sources: str) -> bool:
    return (
        any((root / folder / "conftest.py").is_file() for folder in ("", *_TEST_FOLDERS))
        or _has(r"^(import|from) pytest\b", sources)
        or any("pytest" in text for text in (settings, *(text_of(root / name) for name in _REQUIREMENTS)))
    )


def _unittest(root: Path, python: str, files: list[Path]) -> str:
    """Left to itself, discovery enters packages only and takes test*.py only, and may pass with no test run."""
    folder = Path(os.path.commonpath([path.parent for path in files]))
    in_packages = all((root / each / "__init__.py").is_file() for each in [folder, *folder.parents][:-1])
    options = "" if in_packages else f" -s {folder.as_posix()}"
    if not all(path.name.startswith("test") for path in files):
        options += " -p '*test*.py'"
    return f"{python} -m unittest" + (f" discover{options}" if options else "")


def _scripts(python: str, paths: list[Path]) -> list[str]:
    """A script in a folder cannot import the project's modules unless it is told where they are."""
    return [
        f"{'PYTHONPATH=. ' if path.parent.parts else ''}{python} {quote(path.as_posix())}"
        for path in paths[:MAX_SCRIPTS]
    ]
