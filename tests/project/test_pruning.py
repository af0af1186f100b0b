import json
import os

from kaizen.project.pruning import prune
from kaizen.store.home import Home
from kaizen.store.locks import run_lock
from tests.support.folders import lay_out


def home_with(root, **stages):
    for day, (name, stage) in enumerate(stages.items(), 1):
        state = json.dumps({"stage": stage, "updated": f"2027-01-0{day}T00:00:00Z"})
        lay_out(root / ".kaizen", {f"runs/{name}/state.json": state, f"snapshots/{name}/info/attributes": ""})
    return Home(root)


def test_unfinished_and_held_runs_stay_and_open_items_are_rescued(tmp_path):
    home = home_with(tmp_path, unfinished="build", held="done", old="done", latest="done")
    lay_out(home.runs, {"old/06-backlog.md": "- open: Offer thirds too.\n"})
    with run_lock(home.runs / "held"):
        prune(home, 1, "latest")
    assert sorted(os.listdir(home.runs)) == sorted(os.listdir(home.snapshots)) == ["held", "latest", "unfinished"]
    assert "Offer thirds too." in home.orphans.read_text()


def test_leftovers_of_a_pruning_take_nothing_else_with_them(tmp_path):
    home = home_with(tmp_path, reused="build", latest="done")
    for name in ("", "..", "reused"):
        (home.runs / f".pruned-{name}").mkdir()
    prune(home, 1, "latest")
    assert sorted(os.listdir(home.runs)) == sorted(os.listdir(home.snapshots)) == ["latest", "reused"]
