"""The rules of a run, for the conversation that drives it and for an agent that kaizen started for it."""

from __future__ import annotations

import os

from kaizen.hooks.conversation import RUN, Conversation
from kaizen.hooks.project import Project, within
from kaizen.hooks.verdict import Verdict
from kaizen.store.header import FINISHED, PRIVATE, read_header
from kaizen.store.home import CHECKOUTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_NO_EDITS = (
    "`kaizen next` says what is due. An answer goes to `kaizen submit` on stdin, or in a file outside the project."
)


def own_agent() -> str:
    """The access of an agent that kaizen started, and else nothing."""
    return os.environ.get("KAIZEN_ACCESS", "")


class Driven:
    def __init__(self, project: Project, folder: str, header: dict[str, Any]) -> None:
        self.project, self.folder, self.header = project, folder, header
        self.id: str = header["id"]
        self.state: dict[str, Any] = header[PRIVATE]

    @property
    def tree(self) -> str:
        worktree = self.header.get("worktree")
        if not isinstance(worktree, str):
            worktree = f".kaizen/{CHECKOUTS}/{self.id}"
        folder = os.path.join(self.project.root, worktree)
        return os.path.realpath(folder) if os.path.isdir(folder) else self.project.root

    @property
    def writing(self) -> bool:
        """The public keys count too: a tool that goes by the files alone leaves the engine's record behind."""
        if access := own_agent():
            return access == "write"
        return bool(self.state.get("writing")) or (self.header["stage"] == "build" and not self.header["awaiting"])

    def judge(self, paths: list[str]) -> list[Verdict]:
        """Scratch files pass: those outside the project, and those that git ignores."""
        if any(map(self._is_runners, paths)):
            return [Verdict("run-files", f"The files of run {self.id} are the runner's to write.", _NO_EDITS)]
        inside = [path for path in paths if within(self.tree, path) or within(self.project.root, path)]
        found = [(verdict, path) for path in inside if (verdict := self._judge_work(path))]
        found.sort(key=lambda pair: pair[0].rank)
        for verdict, path in found:
            if self.project.would_track(path):
                return [verdict]
        return []

    def _is_runners(self, path: str) -> bool:
        """A file of the run, or a folder in the project that holds them all."""
        holds_them = within(path, self.folder) and within(self.project.root, path) not in ("", ".")
        return bool(within(self.folder, path) or holds_them)

    def _judge_work(self, path: str) -> Verdict | None:
        name = self.project.show(path)
        if not self.writing:
            return Verdict("no-edits", f"{name} cannot be changed now: run {self.id} {self._hindrance()}.", _NO_EDITS)
        if not self._planned(within(self.tree, path)):
            advice = "Leave it as it was, or say in your report why the work needs it."
            return Verdict("manifest", f"{name} is outside the approved manifest of run {self.id}.", advice)
        if self.project.settings["approvals"]["each_file"]:
            return Verdict("each-file", f"{name} is about to be changed, and approvals.each_file is on.")
        return None

    def _hindrance(self) -> str:
        if self.header["stage"] == "plan":
            return "has no approved plan yet"
        return "awaits the person's decision" if self.header["awaiting"] else "is being reviewed"

    def _planned(self, name: str) -> bool:
        """What the run has changed already may be changed again, if only to take it back."""
        if not name:
            return False
        entries = list(self.state.get("writable", []))
        units = self.state.get("units")
        if units and units[-1].get("status", "open") == "open":
            entries += units[-1].get("files", [])
        if not entries or name in entries or name in self.state.get("diff", {}).get("paths", []):
            return True
        from kaizen.evidence.scope import covers

        return any(covers(entry, name) for entry in entries)


def driven(project: Project, conversation: Conversation) -> Driven | None:
    """A run that is over or unreadable binds nobody, nor does one that has dropped the engine's record."""
    run_id = os.environ.get("KAIZEN_RUN_ID") if own_agent() else conversation.read(RUN)
    if not (run_id and project.runs):
        return None
    folder = os.path.join(project.runs, run_id)
    try:
        header = read_header(folder)
    except (OSError, ValueError):
        return None
    is_open = header["stage"] not in FINISHED and isinstance(header.get(PRIVATE), dict)
    return Driven(project, folder, header) if is_open else None
