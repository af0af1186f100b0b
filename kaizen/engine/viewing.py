"""A run to look at. It takes no lock, saves nothing and takes no snapshot, so a runner may be at work on it."""

from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path

from pydantic import ValidationError

from kaizen.artifacts.request import title
from kaizen.engine import stops
from kaizen.engine.decision import Decision
from kaizen.engine.foreign import reviews
from kaizen.engine.opening import at_work
from kaizen.engine.run import Run, Site
from kaizen.engine.state import Header, State
from kaizen.engine.workflow import Workflow, compiled, load_workflow
from kaizen.errors import KaizenError
from kaizen.evidence.snapshots import Snapshots
from kaizen.evidence.trees.store import Store
from kaizen.store.config import Config, validate
from kaizen.store.folder import Folder
from kaizen.store.header import FINISHED
from kaizen.store.home import Home
from kaizen.store.layers import merge
from kaizen.store.names import LOGS, REQUEST, WORKFLOW
from kaizen.store.summary import Summary

_KEPT = 16
_workflows: dict[str, Workflow] = {}  # by their text, which most runs share


class Files(Folder):
    """Follows no link out of the run's folder, and makes nothing in it."""

    def place(self, name: str) -> Path:
        path = self.path / name
        if self.path.is_symlink() or not path.resolve().is_relative_to(self.path.resolve()):
            raise KaizenError(f"{name} of run {self.path.name} leads out of its folder, so it is not shown.")
        return path

    def read(self, name: str) -> str:
        self.place(name)
        return super().read(name)

    def log(self, name: str) -> Path:
        return self.place(f"{LOGS}/{name}")


class _Taken(Snapshots):
    @cached_property
    def store(self) -> Store:
        if not (self._folder / "origin.json").is_file():  # opening the store would make it
            raise KaizenError("This run's snapshots are gone, so its changes cannot be shown.")
        return super().store


class Viewed(Run):
    def __init__(self, site: Site, summary: Summary) -> None:
        self.files = files = Files(Path(summary.folder), site.listener)
        workflow = _workflow(site.home, files)
        position = summary.stage, summary.awaiting, summary.header.get("iteration", 0)
        header, state = Header(id=summary.id), State(step=workflow.start, title=title(files.read(REQUEST)))
        recorded = False
        with suppress(ValidationError):
            header, found = Header.model_validate(summary.header), State.model_validate(summary.private)
            if recorded := found.step in (*workflow.steps, *FINISHED):
                state = found
        super().__init__(at_work(site, header), files, workflow, header, state)
        self.snapshots = _Taken(self.home.tree, self.home.snapshots / self.id, self.home.own_paths())
        # Otherwise another tool has moved it, or its state is damaged, and only opening it can tell what is due.
        self.followed = recorded and not summary.damage and self.position == position

    def decision(self) -> Decision | None:
        """As it was last put. `verbs.decide` finds out whether it still stands."""
        if not (self.followed and self.state.stop):
            return None
        reviews.reread(self)
        return stops.KINDS[self.state.stop.kind].describe(self, self.state.stop)

    def snapshot(self) -> str:
        raise NotImplementedError("a snapshot needs the run's lock")

    def save(self) -> None:
        raise NotImplementedError("saving needs the run's lock")


def view_run(home: Home, summary: Summary) -> Viewed:
    return Viewed(Site(home, current_config(home)), summary)


def current_config(home: Home) -> Config:
    """Unlike `load_config`, it writes no cache."""
    return _config(home.root, repr(home.settings))


@lru_cache(maxsize=_KEPT)
def _config(root: Path, _settings: str) -> Config:
    return validate(merge(root))


def _workflow(home: Home, files: Files) -> Workflow:
    if not (text := files.read(WORKFLOW)):
        return compiled(home.root)
    if text not in _workflows:
        _workflows[text] = load_workflow(files.path / WORKFLOW)
    return _workflows[text]
