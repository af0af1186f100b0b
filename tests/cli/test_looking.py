"""`status`, `backlog`, `show`, `diff`, `config` and `init`."""

import json
import os
import re
import subprocess
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.project import ASKING, FINDINGS, FLOORED, HALVED, PLAN, REQUEST, built


def leave_run(project, run_id, stage, hours=0, backlog="", **more):
    """As another tool would have written it."""
    state = {"stage": stage, "updated": (datetime.now(UTC) - timedelta(hours=hours)).isoformat(), **more}
    project.write({f".kaizen/runs/{run_id}/state.json": json.dumps(state)})
    if backlog:
        project.write({f".kaizen/runs/{run_id}/06-backlog.md": f"- open: {backlog}\n"})


def test_status_is_an_inbox(project):
    assert "No runs yet" in project.kaizen()
    leave_run(project, "asking", "plan", hours=3, awaiting="approvals.plan")
    leave_run(project, "halfway", "build", agent="self")
    leave_run(project, "dropped", "abandoned", backlog="not wanted")
    for day in range(7):
        leave_run(project, f"old-{day}", "done", hours=24 * day + 25, backlog="later")
    project.write({".kaizen/runs/2026-01-01-torn/state.json": "{"})
    text = project.kaizen("status")
    titles = ["Waiting on you", "Unreadable", "In flight", "Done", "Abandoned", "Backlog: 7 open"]
    assert re.findall("(?m)^(" + "|".join(titles) + ")", text) == titles
    assert re.search(r"asking +3 h ago\n.*\n +kaizen run --run asking\n +kaizen approve --run asking\n", text)
    assert "kaizen next --run halfway" in text
    assert "old-4" in text and "old-5" not in text
    assert "old-6" in project.kaizen("status", "--all")


def test_status_keeps_long_ids_within_80_columns_and_its_commands_work(project, terminal):
    ids = [f"2026-01-01-{'very-' * 15}long-{end}" for end in ("one", "two")]
    for run_id in ids:
        leave_run(project, run_id, "plan", awaiting="approvals.plan")
    lines = terminal("status").ends(0).splitlines()[1:]
    assert max(map(len, lines)) <= 80
    parts = [line.split()[3] for line in lines if "kaizen approve" in line]
    assert sorted(project.kaizen("show", "--run", part, "--json")["id"] for part in parts) == ids


def test_backlog_lists_and_closes(project):
    project.script(build=built(FLOORED), review=FINDINGS).approved()
    text = project.kaizen("backlog")
    assert "#1 Offer thirds too." in text and re.search(r"(?m)^- #\d test_price.py:4: low", text)
    assert "'dnoe' is not among backlog.statuses" in project.kaizen("backlog", "dnoe", "no such item", code=1)
    assert "Marked done: Offer thirds" in project.kaizen("backlog", "done", "1")
    assert "Say why" in project.kaizen("backlog", "reject", "odd price", code=1)
    project.kaizen("backlog", "reject", "odd price", "prices are even")
    assert "prices are even" in project.artifact("06-backlog.md")
    assert [item["text"] for item in project.kaizen("backlog", "--json")["items"]] == ["No price list uses it yet."]


def test_the_backlog_says_how_to_take_an_item_up(project):
    leave_run(project, "finished", "done", backlog="Paint the shed")
    assert "`kaizen task add --from finished#1`" in project.kaizen("backlog")
    assert project.kaizen("task", "add", "--from", "finished#1", "--json")["title"] == "Paint the shed"


def test_pruning_rescues_open_items_and_spares_unfinished_and_unreadable_runs(project):
    project.configure({"state.keep_runs": 1})
    leave_run(project, "finished", "done", hours=9, backlog="Paint the shed")
    leave_run(project, "waiting", "plan", hours=99, awaiting="approvals.plan")
    project.write({".kaizen/runs/2026-01-01-torn/state.json": "{"})
    latest = project.kaizen("auto", REQUEST, "--json")["run"]
    kept = {run["id"] for run in project.kaizen("status", "--json")["runs"]}
    assert kept == {latest, "2026-01-01-torn", "waiting"}
    assert "## Orphaned\n- #1 Paint the shed" in project.kaizen("backlog")
    project.kaizen("backlog", "done", "orphan#1")
    assert "Orphaned" not in project.kaizen("backlog")


def test_show_and_diff_follow_the_run(project):
    project.start()
    assert "the plan needs your approval" in project.kaizen("show")
    assert project.kaizen("show", "plan") == PLAN
    assert "no 04-review.md yet" in project.kaizen("show", "review", code=1)
    assert "no change" in project.kaizen("diff")
    project.write({"mine.txt": "not the run's\n"})
    project.kaizen("approve")
    assert project.kaizen("show").startswith("# Done: Halve a price")
    patch = project.kaizen("diff")
    assert "mine.txt" not in patch
    project.git("checkout", "--", ".")
    subprocess.run(["git", "apply"], cwd=project.root, input=patch, text=True, check=True)
    assert project.read("price.py") == HALVED


def test_config_reads_writes_and_refuses(project, home, terminal):
    assert project.kaizen("config", "auto_fix.min_severity") == "high\n"
    project.kaizen("config", "auto_fix.min_severity", "low")
    project.kaizen("config", "model.default", "`big` PASS", "--global")
    assert "big" in (home / ".kaizen/config.yml").read_text()
    assert terminal("config", "model.default").ends(0) == "`big` PASS\n"
    before = project.read(".kaizen/config.yml")
    assert "auto_fix.min_severity" in project.kaizen("config", "auto_fix.min_severity", "dire", code=1)
    assert project.read(".kaizen/config.yml") == before
    assert re.search(r"auto_fix.min_severity: low +# .*config.yml\n", project.kaizen("config"))


def test_init_finds_the_checks_and_can_be_repeated(project, tmp_path):
    folder = tmp_path / "My App (old)"
    folder.mkdir()
    (folder / "Makefile").write_text("test:\n\ttrue\n")
    assert "`make test`" in project.kaizen("init", cwd=folder)
    assert "already set up" in project.kaizen("install", cwd=folder)


@pytest.mark.parametrize("cache", ["warm", "cold"])
def test_looking_loads_nothing_heavy(cache, project):
    project.kaizen("auto", REQUEST)
    if cache == "cold":
        (project.root / ".kaizen/cache/config.json").unlink()
    for command in ("status", "backlog", "show", "diff", "init"):
        text = project.kaizen(command, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
        loaded = set(re.findall(r"(?m)^import time:.*\| +(\w+)", text))
        assert "kaizen" in loaded
        assert not loaded & {"pydantic", "questionary", "transitions", "structlog"}, command
        if (command, cache) == ("status", "warm"):
            assert not loaded & {"yaml", "subprocess", "dataclasses", "markdown_it"}


def test_status_offers_no_bare_approve_for_a_plan_with_open_questions(project):
    project.script(plan=ASKING).start()
    text = project.kaizen("status")
    assert f"kaizen run --run {project.run.name}" in text and "kaizen approve" not in text
    project.script(plan=PLAN).kaizen("reject", "Decide that yourself", code=3)
    assert f"kaizen approve --run {project.run.name}" in project.kaizen("status")
