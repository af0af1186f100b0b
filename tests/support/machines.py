"""Clones of one bare remote, each standing for a machine."""

import json
import subprocess

from tests.support.programs import git
from tests.support.project import Project

REFS = "refs/kaizen/runs/"


class Origin:
    def __init__(self, project):
        self.base = project.root.parent
        self.path = self.base / "origin.git"
        git(self.base, "clone", "-q", "--bare", "--no-local", str(project.root), str(self.path))
        project.git("remote", "add", "origin", str(self.path))

    def clone(self, name):
        git(self.base, "clone", "-q", "--no-local", str(self.path), name)
        return Project(self.base, repository=False, files={}, name=name)

    def git(self, *args):
        return git(self.path, *args)

    @property
    def runs(self):
        return self.git("for-each-ref", "--format=%(refname:lstrip=3)", REFS).split()

    def parcel(self, run_id, back=0):
        return json.loads(self.git("show", f"{REFS}{run_id}~{back}:parcel.json"))

    def everything(self):
        """Every object that it was ever sent."""
        command = ["git", "cat-file", "--batch-all-objects", "--batch"]
        return subprocess.run(command, cwd=self.path, check=True, capture_output=True).stdout.decode(errors="replace")

    def rewrite(self, run_id, parcel):
        """As someone without kaizen might."""

        def piped(text, *args):
            done = subprocess.run(["git", *args], cwd=self.path, input=text, text=True, check=True, capture_output=True)
            return done.stdout.strip()

        rows = [row for row in self.git("ls-tree", REFS + run_id).splitlines() if not row.endswith("parcel.json")]
        rows.append(f"100644 blob {piped(json.dumps(parcel), 'hash-object', '-w', '--stdin')}\tparcel.json")
        tree = piped("\n".join(rows) + "\n", "mktree")
        self.git("update-ref", REFS + run_id, piped("By hand", "commit-tree", "-p", REFS + run_id, tree))


def tree_of(project):
    """Where the only run's work is."""
    return project.root / project.state.get("worktree", "")
