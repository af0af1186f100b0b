"""Faults that users of similar tools have met, where no test of one module shows them."""

import json
import os
import re
import subprocess

import pytest

from kaizen.project.pruning import prune
from kaizen.store.home import Home
from tests.support.folders import lay_out
from tests.support.project import CLEAN, HALVED, PLAN, PRICE, REQUEST, built


@pytest.mark.parametrize("mode", ["auto", "start"])
def test_a_reviewer_that_moves_head_stops_the_run(project, mode):
    project.script(review=[{"shell": "git commit -q --allow-empty -m Moved", "say": CLEAN}, CLEAN])
    project.configure({"approvals.plan": False})

    assert "HEAD moved" in project.kaizen(mode, REQUEST, code=3)


def test_a_reviewer_that_discards_the_build_costs_no_work(project):
    project.script(review=[{"shell": "git checkout -q -- price.py", "say": CLEAN}, CLEAN]).approved(code=3)
    assert project.read("price.py") == PRICE

    project.kaizen("reject", "Put it back")

    assert project.read("price.py") == built()["write"]["price.py"]
    assert project.steps == ["plan", "build", "review", "review"]


def test_resuming_a_review_again_and_again_repeats_no_earlier_step(project):
    project.script(review=[{"exit": 1}] * 3 + [CLEAN]).approved(code=4)
    for code in (4, 4, 0):
        project.kaizen("run", code=code)

    assert project.steps == ["plan", "build", *["review"] * 4]
    assert re.search("mine: 6 agent calls, .*tokens and cost unknown", project.artifact("report.md"))


def test_a_plan_and_a_config_with_a_byte_order_mark_and_crlf_read_the_same(project):
    project.start()
    config = project.root / ".kaizen/config.yml"
    for path, text in ((project.run / "01-plan.md", PLAN), (config, config.read_text())):
        path.write_text(text, encoding="utf-8-sig", newline="\r\n")

    assert "before, passed; after, passed" in project.kaizen("approve")


def test_resuming_after_a_rejection_waits_again(project):
    project.start()
    project.kaizen("reject", "Think of odd prices", "--no-run")
    for _ in range(2):
        project.kaizen("run", code=3)

    assert (project.position, project.steps) == (("plan", "approvals.plan", 0), ["plan", "plan"])


def test_the_same_request_twice_at_once_gives_two_runs(project):
    command = ["kaizen", "start", REQUEST, "--json"]
    starts = [subprocess.Popen(command, cwd=project.root, stdout=subprocess.PIPE) for _ in range(2)]
    runs = {json.loads(start.communicate()[0])["run"] for start in starts}

    assert [start.returncode for start in starts] == [3, 3]
    assert [(project.root / ".kaizen/runs" / run / "01-plan.md").read_text() for run in runs] == [PLAN, PLAN]


def test_no_work_lives_in_the_systems_temporary_folder(project, tmp_path_factory, monkeypatch):
    temporary = tmp_path_factory.mktemp("temporary")
    monkeypatch.setenv("TMPDIR", str(temporary))
    project.script(build=built(exit=1)).kaizen("auto", REQUEST, "--worktree", code=4)

    [tree] = project.root.glob(".kaizen/worktrees/2*")
    assert (tree / "price.py").read_text() == HALVED
    assert list(temporary.iterdir()) == []


def test_status_in_a_linked_worktree_names_its_own_root_and_needs_no_runs(project):
    project.git("add", ".kaizen/config.yml")
    project.git("commit", "-qm", "Add the settings")
    project.git("worktree", "add", "-q", "linked")
    project.start()
    linked = project.root / "linked"

    status = project.kaizen("status", "--json", cwd=linked)

    assert (status["root"], status["runs"]) == (str(linked), [])
    assert str(linked) in project.kaizen("status", cwd=linked)
    assert not (linked / ".kaizen/runs").exists()


def test_usage_is_shown_for_each_stage_and_unknown_where_none_is_reported(project, tmp_path, monkeypatch):
    events = [
        {"type": "item.completed", "item": {"type": "agent_message", "text": CLEAN}},
        {"type": "turn.completed", "usage": {"input_tokens": 1200, "output_tokens": 34}},
    ]
    stand_in = "\n".join(["#!/bin/sh", "cat > /dev/null", "cat <<'END'", *map(json.dumps, events), "END"])
    lay_out(tmp_path, {"bin/codex": stand_in}).joinpath("bin/codex").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)

    project.configure({"agent.review": "codex"}).kaizen("auto", REQUEST)

    assert re.findall(r"(?m)^- (\w+ \(\w+\)): .*?, (.*)", project.artifact("report.md")) == [
        ("plan (mine)", "tokens and cost unknown"),
        ("build (mine)", "tokens and cost unknown"),
        ("review (codex)", "1,234 tokens, cost unknown"),
    ]


def test_a_finding_with_a_bar_is_listed_whole_before_and_after_its_run_is_pruned(project):
    finding = "price.py:6: low: the type is int | float. Say so."
    project.script(review=f"## Findings\n1. {finding}\n").kaizen("auto", REQUEST)
    run, listed = project.run.name, [f"1. {finding}", "No price list uses it yet.", "Offer thirds too."]
    assert sorted(item["text"] for item in project.kaizen("backlog", "--json")["items"]) == listed

    prune(home := Home(project.root), 0, "another")

    assert sorted(item["text"] for item in project.kaizen("backlog", "--json")["items"]) == listed
    assert f"- open: Offer thirds too. | suggested by the plan | from {run}\n" in home.orphans.read_text()
