import json

import pytest

from kaizen.errors import KaizenError
from kaizen.project.backlog import open_entries
from kaizen.store.home import Home
from kaizen.store.runs import list_runs, run_ids, select
from tests.support.folders import configured, lay_out


def home_with(root, **runs):
    for name, state in runs.items():
        lay_out(root / ".kaizen/runs", {f"2027-01-05-{name}/state.json": json.dumps(state)})
    return Home(root)


def test_the_run_that_moved_last_comes_first(tmp_path):
    home = home_with(tmp_path, a={"updated": "2027-01-06"}, b={"updated": "2027-01-05"})
    lay_out(home.runs, {"notes.txt": "", "2027-01-07-empty/00-request.md": "x"})
    assert [run.id for run in list_runs(home)] == ["2027-01-05-a", "2027-01-05-b"]


def test_a_run_is_chosen_by_name_or_by_being_the_only_one(tmp_path):
    home = home_with(tmp_path, tea={"stage": "plan"}, teapot={"stage": "done"})

    assert select(home, "POT", none="").id == "2027-01-05-teapot"
    assert select(home, "2027-01-05-tea", none="").id == "2027-01-05-tea"
    assert select(home, None, lambda run: not run.finished, none="").id == "2027-01-05-tea"
    with pytest.raises(KaizenError, match="--run 2027-01-05-teapot"):
        select(home, "tea", none="")


@pytest.mark.parametrize(
    ("line", "awaiting"),
    [("accepted: 2027-01-05T09:30Z by user via board", None), ("accepted: later today, they said", "approvals.review")],
)
def test_only_the_exact_line_is_an_acceptance(tmp_path, line, awaiting):
    home = home_with(configured(tmp_path, "approvals: {review: true}\n"), a={"stage": "done"})
    lay_out(home.runs / "2027-01-05-a", {"03-impl.md": "`a.py`", "02-approval.md": f"{line}\r\n"})
    assert list_runs(home)[0].awaiting == awaiting


def test_many_closed_runs_are_listed_from_a_cache_that_follows_each_change(tmp_path):
    closed = {"stage": "done", "updated": "2027-01-05", "engine": {"closed": True, "title": "Tea", "turn": 7}}
    home = home_with(tmp_path, **{f"r{number}": closed for number in range(120)})
    lay_out(home.runs, {f"{name}/06-backlog.md": "- open: Buy milk\n" for name in run_ids(home)})
    cold = list_runs(home), open_entries(home, list_runs(home))

    assert {path.name for path in (tmp_path / ".kaizen/cache").iterdir()} == {"runs.json", "backlog.json"}
    assert (list_runs(home), open_entries(home, list_runs(home))) == cold and len(cold[1]) == 120
    assert (cold[0][0].title, cold[0][0].private["turn"]) == ("Tea", 7)

    lay_out(home.runs, {"2027-01-05-r5/state.json": '{"stage": "build"}', "2027-01-05-r6/06-backlog.md": "- done: x"})
    assert select(home, None, lambda run: not run.finished, none="").id == "2027-01-05-r5"
    assert len(open_entries(home, list_runs(home))) == 119
