import json

import pytest

from tests.support.folders import fingerprints, lay_out
from tests.support.project import HALVED, REQUEST


@pytest.mark.parametrize("content", ['{"stage": "rev', "{}", None])
def test_a_damaged_state_is_shown_and_rebuilt_from_the_journal(project, content):
    project.start()
    state = project.run / "state.json"
    state.write_text(content) if content else state.unlink()

    assert "Unreadable" in project.kaizen("status")
    project.kaizen("run", code=3)

    assert "rebuilt from the journal" in project.kaizen("approve")
    assert project.steps == ["plan", "build", "review"]


def test_a_damaged_run_with_no_journal_is_left_alone_and_blocks_no_other(project):
    broken = lay_out(project.root / ".kaizen/runs/2027-01-01-old", {"state.json": '{"stage": "rev'})
    project.configure({"state.keep_runs": 1}).approved()

    assert "no journal" in project.kaizen("run", code=1)
    assert (broken / "state.json").read_text() == '{"stage": "rev'

    assert "Abandoned" in project.kaizen("abort")
    assert [path.read_text() for path in broken.glob("logs/*damaged-state.json")] == ['{"stage": "rev']


@pytest.mark.parametrize("wrong", [["a", 1], {"step": []}, 1.5])
def test_wrong_types_do_not_stop_a_run(project, wrong):
    project.start()
    keys = dict.fromkeys(["id", "runner", "agent", "track", "iteration", "updated", "format", "engine"], wrong)
    lay_out(project.run, {"state.json": json.dumps(project.state | keys)})

    assert "Waiting on you" in project.kaizen("status")
    project.kaizen("approve")

    assert project.read("price.py") == HALVED


@pytest.mark.parametrize(("keys", "remedy"), [({"format": 2}, "Upgrade"), ({"mode": "yolo"}, "plan-only")])
def test_a_state_that_cannot_be_understood_is_refused_and_kept(project, keys, remedy):
    state = json.dumps({"stage": "plan", **keys})
    lay_out(project.root / ".kaizen/runs/2027-01-01-odd", {"state.json": state})

    assert remedy in project.kaizen("run", code=1)
    assert project.artifact("state.json") == state


def test_another_products_files_are_neither_runs_nor_overwritten(project):
    theirs = {"spec.md": "# Ours\n", "runs/17/state.json": '{"status": "ok"}', "runs/18/events.jsonl": "{}\n"}
    folder = lay_out(project.root / ".kaizen", theirs)
    project.configure({"version": 1, "scheduler": {"cron": "daily"}, "state.keep_runs": 1})
    before = fingerprints(folder)

    assert project.kaizen("status", "--json")["runs"] == []
    project.approved()

    assert before.items() <= fingerprints(folder).items()


def test_the_same_request_twice_gives_two_runs(project):
    first, second = (project.kaizen("start", REQUEST, "--json", code=3)["run"] for _ in range(2))
    assert first != second


@pytest.mark.parametrize(
    ("target", "seen", "unseen"),
    [([], "+draft", "+def halve"), (["HEAD~1..HEAD"], "+def halve", "+draft"), (["price.py"], "+def double", "+draft")],
)
def test_a_review_looks_at_its_target(project, target, seen, unseen):
    project.write({"price.py": HALVED})
    project.git("commit", "-qam", "Halve")
    project.write({"notes.txt": "draft\n"})

    project.kaizen("review", *target)

    assert seen in project.brief("review")
    assert unseen not in project.brief("review")


@pytest.mark.parametrize("target", [[], ["nowhere.py"]])
def test_a_review_of_nothing_leaves_no_run(project, target):
    project.kaizen("review", *target, code=1)
    assert not list((project.root / ".kaizen/runs").iterdir())
