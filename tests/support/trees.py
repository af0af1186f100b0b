"""Small working trees and repositories for the tests of snapshots and git."""

import os
import subprocess
import sys

from kaizen.evidence.snapshots import Snapshots
from tests.support.folders import lay_out
from tests.support.programs import git


def repository(folder, files, *options):
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init", "-q", *options)
    if files:
        commit_all(lay_out(folder, files))
    return folder


def commit_all(folder):
    git(folder, "add", "-A", "-f", "--", ".", ":!.kaizen/snapshots")
    git(folder, "commit", "-qm", "Work")
    return git(folder, "rev-parse", "HEAD").strip()


def snapshots_of(folder):
    return Snapshots(folder, folder / ".kaizen/snapshots/run", [".kaizen"])


def statuses(snapshots, before, after):
    return {change.path: change.status for change in snapshots.changes(before, after)}


def contents(folder):
    """Every file's bytes and every link's target, less git's and kaizen's own."""
    paths = [path for path in folder.rglob("*") if not {".git", ".kaizen"} & set(path.relative_to(folder).parts)]
    return {
        path.relative_to(folder).as_posix(): os.readlink(path) if path.is_symlink() else path.read_bytes()
        for path in paths
        if path.is_symlink() or path.is_file()
    }


def bound_by_permissions(code, folder):
    """Runs Python where file permissions hold, as they do not for root, and returns what it printed."""
    drop = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
    env = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    done = subprocess.run([*drop, sys.executable, "-c", code], cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()
