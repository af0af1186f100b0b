"""Every test gets an empty home, a bare environment and a PATH on which no agent CLI can be found."""

import os
import shutil
import signal
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support.project import Project

AGENT_CLIS = {"codex", "claude", "agy", "gemini", "opencode", "copilot", "agent", "cursor-agent"}
KEPT = ("CI", "TMPDIR")

# A suite that is started in the background inherits an ignored Ctrl-C, and would pass that on to all that it starts.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("quick", derandomize=True, max_examples=100, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def plain_path(tmp_path_factory):
    """This Python's scripts, then the system's programs less every agent."""
    links = tmp_path_factory.mktemp("bin")
    homes = [Path(found).parent for name in ("git", "node") if (found := shutil.which(name))]
    for folder in dict.fromkeys([*homes, *map(Path, os.defpath.split(os.pathsep))]):
        for program in folder.iterdir():
            if program.name not in AGENT_CLIS and not os.path.lexists(links / program.name):
                (links / program.name).symlink_to(program)
    return os.pathsep.join([str(Path(sys.executable).parent), str(links)])


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch, plain_path):
    folder = tmp_path_factory.mktemp("home")
    (folder / ".gitconfig").write_text(
        "[user]\nname = Tester\nemail = tester@example.com\n[init]\ndefaultBranch = main\n"
    )
    for name in list(os.environ):
        if name not in KEPT and not name.startswith("PYTEST_"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("PATH", plain_path)
    monkeypatch.setenv("LANG", "C.UTF-8")
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    return folder


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)
