"""A task for `kaizen eval`: a small project, a request, and a check that the agent never sees."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from kaizen.artifacts.front_matter import FrontMatter
from kaizen.errors import KaizenError
from kaizen.evidence.checks import Result, run_check
from kaizen.store.files import read_text, replace

_TASK = "task.md"


class Task(NamedTuple):
    folder: Path
    request: str
    hidden: str  # the command that judges the work
    checks: list[str]  # those that kaizen may run

    @property
    def name(self) -> str:
        return self.folder.name

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A copy of the project. It goes afterwards, so that no later try can find the hidden files in it."""
        with tempfile.TemporaryDirectory(prefix="kaizen-try-", ignore_cleanup_errors=True) as parent:
            tree = Path(parent).resolve() / self.name
            tree.mkdir()
            self.copy("project", tree)
            yield tree

    def copy(self, part: str, target: Path) -> None:
        """Over whatever is there. An installer may have added __pycache__."""
        source = self.folder / part
        for path in source.rglob("*"):
            name = path.relative_to(source)
            if path.is_file() and not {"__pycache__", ".git"}.intersection(name.parts):
                replace(target / name, path.read_bytes())
                if path.stat().st_mode & 0o100:
                    shutil.copymode(path, target / name)

    def judge(self, tree: Path, log: Path, wall: float) -> Result:
        self.copy("hidden", tree)
        return run_check(self.hidden, tree, log, wall, {}, lambda _line: None)


def find_tasks(folder: Path) -> list[Task]:
    """`folder` holds tasks, or is one."""
    files = [folder / _TASK] if (folder / _TASK).is_file() else sorted(folder.glob(f"*/{_TASK}"))
    if not files:
        raise KaizenError(f"{folder} holds no task. Each is a folder with {_TASK}, project/ and hidden/ in it.")
    return [_read(file) for file in files]


def _read(file: Path) -> Task:
    front = FrontMatter(read_text(file), str(file), ("hidden", "checks"))
    if not front.text("hidden"):
        raise front.error("hidden", "is missing. Give the command that judges the work.")
    if not front.body:
        raise KaizenError(f"{file}: the request is missing. Write it below the front matter.")
    if not (file.parent / "project").is_dir():
        raise KaizenError(f"{file.parent} has no project/. Put there the files that the agent starts from.")
    return Task(file.parent.resolve(), front.body, front.text("hidden"), front.texts("checks"))


def vet(task: Task, logs: Path, wall: float) -> None:
    """Before anything is spent: the hidden check must fail untouched, and pass with the solution if there is one."""
    for part, expected in (("project", "fail"), ("solution", "pass")):
        if (task.folder / part).is_dir():
            log = logs / f"{task.name}-{part}.log"
            with task.scratch() as tree:
                task.copy(part, tree)
                status = task.judge(tree, log, wall).status
            if status != expected:
                raise KaizenError(
                    f"{task.name}: the hidden check must {expected} on {part}/, and its result was `{status}`. "
                    f"Mend the task. What it printed is in {log}"
                )
