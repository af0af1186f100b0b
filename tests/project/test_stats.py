import json
import shutil

import pytest

from kaizen.project.stats import Group, groups, records, remember
from kaizen.store.home import Home
from kaizen.store.runs import run_ids
from tests.support.folders import lay_out


def journal(root, name, *events, agent="codex", tokens=90, stage="done", at="2027-01-01", rounds=0, **engine):
    def call(who, **more):
        return {"event": "called", "agent": who, "model": "m", "seconds": 10, "output_tokens": 10, **more}

    engine = {"results": {"make": {"status": "pass"}}, "check_seconds": 5} | engine
    lines = [
        {"event": "started", "at": at},
        call("planner", input_tokens=90),
        {"event": "saved", "state": {"stage": "build", "engine": {"writing": True}}},
        call(agent, input_tokens=tokens),
        *events,
        {"event": "saved", "state": {"stage": stage, "iteration": rounds, "engine": engine}},
    ]
    lay_out(root, {f".kaizen/runs/{name}/events.jsonl": "\n".join([*map(json.dumps, lines), "[]", '{"cut'])})
    return root / ".kaizen/runs" / name


def test_runs_are_grouped_by_their_builder(tmp_path):
    failed, disproved = {"event": "moved", "outcome": "fail"}, {"event": "disproved", "item": "G-01"}
    journal(tmp_path, "clean")
    journal(tmp_path, "fixed", rounds=2, tokens=None)
    journal(tmp_path, "given-up", failed, disproved, disproved, stage="abandoned")
    journal(tmp_path, "under-way", stage="review")
    journal(tmp_path, "silent", agent="mine", tokens=None)
    assert groups(records(Home(tmp_path))) == [
        Group("codex", "m", 3, 2, first_try=1, judged=3, rounds=2 / 3, false_claims=2, tokens=400, seconds=37.5),
        Group("mine", "m", 1, 1, first_try=1, judged=1, rounds=0, false_claims=0, tokens=None, seconds=25),
    ]


@pytest.mark.parametrize("engine", [{"results": {}}, {"waived": ["make"]}, {"failures": {"make": "exit 1"}}])
def test_done_without_passing_checks_is_not_verified(tmp_path, engine):
    journal(tmp_path, "a", **engine)
    [record] = records(Home(tmp_path))
    assert (record.verified, record.first_try) == (False, None)


def test_a_record_outlasts_its_run_and_counts_once(tmp_path):
    home = Home(tmp_path)
    taught = [{"event": "taught", "step": step, "lessons": ["db"]} for step in ("plan", "build", "build")]
    folder = journal(tmp_path, "a", *taught)
    lay_out(home.runs, {".history.jsonl": '{"id": 1}\n{"cut'})
    remember(home, folder)
    remember(home, folder)
    [live] = records(home)
    shutil.rmtree(folder)
    assert (records(home), live.lessons, run_ids(home)) == ([live], {"db": 2}, [])
    journal(tmp_path, "a", at="2027-01-02")
    assert len(records(home)) == 2


@pytest.mark.parametrize("remembering", [False, True])
def test_records_follow_a_journal_that_changes(tmp_path, remembering):
    home, memory = Home(tmp_path), {} if remembering else None
    journal(tmp_path, "one", stage="build")
    assert records(home, memory) == records(home, memory) and records(home, memory)[0].stage == "build"
    folder = journal(tmp_path, "one")
    assert [record.stage for record in records(home, memory)] == ["done"]
    assert (tmp_path / ".kaizen/cache/records.json").exists() != remembering
    shutil.rmtree(folder)
    assert records(home, memory) == []
