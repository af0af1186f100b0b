"""A git remote as a place for runs. Each has a ref of its own there, and none is made in this repository.

A run's commit holds `parcel.json` and the contents that it names. Its parents are the run's previous commit and the
commit on which the work rests.
"""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from kaizen import process
from kaizen.errors import KaizenError
from kaizen.evidence import repository
from kaizen.evidence.checks import tail
from kaizen.evidence.credentials import redact
from kaizen.evidence.git import INHERITED, MAX_COMPLAINT, Git, locate
from kaizen.evidence.trees.store import REGULAR, Entry, Store
from kaizen.fleet.remote.parcel import RUN_ID, Parcel, decode

REFS = "refs/kaizen/runs/"
MAX_PARCEL = 64 << 20
_PARCEL = "parcel.json"
_SILENCE, _WALL = 300, 3600  # seconds
_UNATTENDED = {"GIT_TERMINAL_PROMPT": "0", "GIT_ASKPASS": "", "SSH_ASKPASS_REQUIRE": "never", "GCM_INTERACTIVE": "0"}


class Stale(KaizenError):
    def __init__(self, run_id: str, remote: str) -> None:
        super().__init__(
            f"Nothing was pushed: {remote} has a newer copy of run {run_id}. "
            f"`kaizen pull {remote} --run {run_id}` fetches it, and keeps anything that was done here meanwhile."
        )


class Remote:
    def __init__(self, root: Path, name: str) -> None:
        self.root, self.name, self._git = root, name, Git(root)
        found = locate(root)
        if not found or found.ignores(root) or not repository.head(root):
            raise KaizenError(f"A run moves through git, and {root} has no commit. Commit your files, or clone them.")
        if name not in self._git.line("remote").split("\n"):
            raise KaizenError(f"There is no git remote {name!r}. Name one of `git remote`, or `git remote add` it.")

    def tips(self, run_id: str = "*") -> dict[str, str]:
        """The latest commit of each run."""
        listing = self._talk("ls-remote", "--refs", "--", self.name, REFS + run_id)
        return {name: commit for commit, name in re.findall(rf"(?m)^([0-9a-f]+)\t{REFS}({RUN_ID})$", listing)}

    def tip(self, run_id: str) -> str:
        return self.tips(run_id).get(run_id, "")

    def fetch(self, tips: Mapping[str, str]) -> None:
        if tips:
            quiet = ("--no-tags", "--refmap=", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc")
            self._talk("fetch", "--progress", *quiet, "--", self.name, *(REFS + run_id for run_id in tips))

    def read(self, run_id: str, commit: str) -> Parcel:
        """Of a commit that has been fetched."""
        size = self._git.line("cat-file", "-s", f"{commit}:{_PARCEL}", ok=(0, 128))
        if not size or int(size) > MAX_PARCEL:
            raise KaizenError(f"{REFS}{run_id} on {self.name} holds no run that kaizen can read. Ask who pushed it.")
        parcel = decode(self._git.run("cat-file", "blob", f"{commit}:{_PARCEL}"), run_id)
        held = set(self._git.line("ls-tree", "--full-tree", commit).split())
        # Or it could name a commit or a file that only this machine has, and the next push would send that.
        if not (self.descends(commit, parcel.head) and parcel.blobs <= held):
            raise KaizenError(f"Run {run_id} on {self.name} lacks some of its work. Ask whoever pushed it.")
        return parcel

    def descends(self, commit: str, earlier: str) -> bool:
        return not self._git.exit_code("merge-base", "--is-ancestor", "--", earlier, commit, ok=(0, 1, 128))

    def send(self, store: Store, parcel: Parcel, after: str) -> str:
        """Returns the new commit. The push is never forced, so of two that come `after` one commit, one is refused."""
        run_id, content = parcel.header.id, parcel.encode()
        if not re.fullmatch(RUN_ID, run_id):
            raise KaizenError(f"{run_id!r} cannot name a ref. Rename the run's folder to letters, digits and dashes.")
        if len(content) > MAX_PARCEL:
            raise KaizenError(f"The files of run {run_id} exceed {MAX_PARCEL >> 20} MB. Shorten its journal.")
        if after and not repository.commit_id(self.root, after):
            self.fetch({run_id: after})
        # The run's store sees the repository's objects as well as its own.
        objects = {"GIT_OBJECT_DIRECTORY": str(store.folder / "objects")}
        tree = _tree(store, {_PARCEL: store.add_blob(content)} | {blob: blob for blob in parcel.blobs})
        parents = [part for parent in (after, parcel.head) if parent for part in ("-p", parent)]
        subject = f"Run {run_id}: {parcel.state.step}"
        commit = Git(self.root, objects).line("commit-tree", *parents, "-m", subject, tree)
        try:
            only = ("--no-follow-tags", "--recurse-submodules=no")
            self._talk("push", "--progress", *only, "--", self.name, f"{commit}:{REFS}{run_id}", env=objects)
        except KaizenError:
            if (tip := self.tip(run_id)) == after:
                raise
            if tip != commit:
                raise Stale(run_id, self.name) from None
        return commit

    def _talk(self, *args: str, env: Mapping[str, str] = {}) -> str:
        """With no terminal to ask on, within limits of time, and not outliving this process."""
        import tempfile

        said: list[bytes] = []
        with tempfile.TemporaryDirectory() as folder:
            log, errors = Path(folder, "out"), Path(folder, "errors")
            command = ["env", *_unset(env), "git", *args]
            env = {**_UNATTENDED, **env}
            ended = process.run(
                command, cwd=self.root, log=log, errors=errors, wall=_WALL, idle=_SILENCE, env=env, on_line=said.append
            )
            words = "it stopped answering" if ended.timed_out else redact(tail(errors, MAX_COMPLAINT)).strip()
        if ended.code or ended.timed_out:
            raise KaizenError(
                f"git {args[0]} failed with {self.name}: {words}\nPut that right, then try again. "
                "git may not ask for a password here, so it needs a credential helper or an ssh agent."
            )
        return os.fsdecode(b"".join(said))


def _unset(kept: Iterable[str]) -> list[str]:
    """Arguments of `env` for the variables that could point git at another repository."""
    spared = (*INHERITED, *_UNATTENDED, *kept, "GIT_HTTP_", "GIT_PROXY_")
    return [f"-u{name}" for name in os.environ if name.startswith("GIT_") and not name.startswith(spared)]


def _tree(store: Store, blobs: Mapping[str, str]) -> str:
    with store.scratch() as folder:
        git = store.objects.using(folder / "index")
        store.put(git, ((name, Entry(REGULAR, blob)) for name, blob in blobs.items()))
        return git.line("write-tree")
