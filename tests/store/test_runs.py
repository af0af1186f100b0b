import json

import pytest

from kaizen.errors import KaizenError
from kaizen.store.home import Home
from kaizen.store.runs import list_runs, select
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
