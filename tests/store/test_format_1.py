"""Runs as format 1 stored them, in a plain folder. Never write `format-1/` again: every later kaizen must open it.

Its journals keep only their last save, and its snapshot store only what cannot be made again.
"""

import json
import shutil
from pathlib import Path

import pytest

from kaizen.engine.state import State
from tests.support.project import HALVED, PRICE, TESTED, Project

STORED = Path(__file__).with_name("format-1")


@pytest.fixture
def stored(tmp_path):
    project = Project(tmp_path, repository=False).configure({"approvals.review": True})
    shutil.copytree(STORED, project.root / ".kaizen", dirs_exist_ok=True)
    return project


@pytest.mark.parametrize("file", sorted(STORED.glob("runs/*/state.json")), ids=lambda file: file.parent.name)
def test_no_part_of_the_engines_record_is_lost(file):
    record = json.loads(file.read_text())["engine"]
    assert State.model_validate(record).model_dump(mode="json", exclude_defaults=True) == record


def test_a_run_that_waits_at_its_plan_is_built(stored):
    assert "What of an odd price?" in stored.kaizen("run", "--run", "thirds")
    stored.kaizen("approve", "--recommended", "--run", "thirds", code=3)

    assert stored.steps == ["build", "review"]
    assert sorted(run["group"] for run in stored.kaizen("status", "--json")["runs"]) == [
        "abandoned",
        "waiting",
        "waiting",
    ]


def test_a_run_that_waits_at_its_end_keeps_its_findings_its_diff_and_its_undo(stored):
    stored.write({"price.py": HALVED, "test_price.py": TESTED})
    report = stored.kaizen("approve", "--run", "halve")

    assert "## Fixed\n1. price.py:6: high" in report and "no odd price is tried" in stored.kaizen("backlog")
    assert "+def halve" in stored.kaizen("diff", "--run", "halve")
    stored.kaizen("undo")
    assert stored.steps == [] and stored.read("price.py") == PRICE
