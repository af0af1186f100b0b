import json
import os
import subprocess
import sys

import pytest

from kaizen.store.folder import make_folder
from kaizen.store.home import Home
from kaizen.store.locks import Busy, claim_tree, run_lock

# Holds a run while its child, which is slow to obey SIGTERM, is at work.
RUNNER = """
from pathlib import Path
from kaizen import process
from kaizen.store.locks import run_lock
child = "exec 2>&-; trap 'sleep 0.3; touch ended; exit' TERM; echo; sleep 60 & wait"
with run_lock(Path()):
    process.run(["sh", "-c", child], cwd=Path(), log=Path("log"), wall=60, on_line=lambda _: print(flush=True))
"""


def test_second_comer_is_told_the_holder(tmp_path):
    with run_lock(tmp_path), pytest.raises(Busy, match=f"held by process {os.getpid()}"), run_lock(tmp_path):
        pass
    with run_lock(tmp_path):
        pass
    assert os.listdir(tmp_path) == []


def test_killed_runners_lock_is_free_once_its_child_has_ended(tmp_path):
    with subprocess.Popen([sys.executable, "-c", RUNNER], cwd=tmp_path, stdout=subprocess.PIPE) as runner:
        runner.stdout.readline()
        runner.kill()
    with run_lock(tmp_path):
        assert (tmp_path / "ended").exists()


def test_claim_lasts_while_its_run_is_writing(tmp_path):
    home = Home(tmp_path)
    state = make_folder(home, "first") / "state.json"
    state.write_text(json.dumps({"stage": "build", "engine": {"writing": True}}))
    claim_tree(home, "first")
    with pytest.raises(Busy, match="kaizen abort --run first"):
        claim_tree(home, "second")
    state.write_text(json.dumps({"stage": "review", "engine": {}}))
    claim_tree(home, "second")


def test_links_that_came_with_a_clone_are_not_written_through(tmp_path):
    home, theirs = Home(tmp_path), tmp_path / "theirs"
    folder = make_folder(home, "run")
    theirs.write_bytes(b"\0\xff")
    (home.shared / "locks").mkdir()
    for link in (folder / ".holder", home.shared / "locks/tree.claim"):
        link.symlink_to(theirs)
    with run_lock(folder):
        claim_tree(home, "run")
    assert theirs.read_bytes() == b"\0\xff"
