"""Outside programs that some tests need."""

import os
import subprocess

import pytest


def require(found, reason):
    """Skip for a user who lacks the program. CI installs everything, so there it is a failure."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def git(folder, *args):
    return subprocess.run(["git", *args], cwd=folder, check=True, capture_output=True, text=True).stdout
