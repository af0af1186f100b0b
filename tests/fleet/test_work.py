import json
import os
import shutil
import signal
import subprocess
import sys
import time

import psutil
import pytest

from tests.support.fleet import until
from tests.support.programs import git


def test_tasks_run_side_by_side_and_nothing_is_merged_unasked(fleet):
    fleet.task("a").task("b").task("c", after="a")
    fleet.hook("build", 'until [ "$(grep -c "build start" "$desk/log")" -ge 2 ]; do sleep 0.05; done')
    assert fleet.work("--jobs", "2") == {"done": ["a", "b"], "held": ["c"]}
    assert "has not landed" in fleet.digest["held"][0]["reason"] and fleet.digest["cost"]["calls"] == 6
    assert fleet.git("rev-list", "--count", "main") == "1\n"
    fleet.kaizen("land", "--all")
    told = fleet.hook("build.c", "test -f a.txt || exit 1").kaizen("work")
    assert "-write-filec`: not landed" in told and "3 agent calls" in told and "kaizen land --all" in told


def test_tasks_whose_files_overlap_never_run_at_once(fleet):
    fleet.task("a", touches=["a.txt", "src/"]).task("b", touches=["b.txt", "src/*.py"])
    assert fleet.work("--jobs", "2") == {"done": ["a", "b"]}
    assert [line[0] for line in fleet.log] == ["a"] * 6 + ["b"] * 6


@pytest.mark.slow
def test_an_overlap_that_only_the_plans_show_keeps_the_builds_apart(fleet):
    fleet.task("a", touches=[]).task("b", touches=[]).hook("build", "sleep 0.5")
    fleet.hook("plan", "also='- `price.py` (change)'")
    assert fleet.work("--jobs", "2") == {"done": ["a", "b"]}
    assert [line.split()[2] for line in fleet.log if "build" in line] == ["start", "end"] * 2


def test_a_waiting_run_holds_nobody_up_is_announced_once_and_goes_on_when_decided(fleet):
    fleet.task("a").task("b").configure({"notify": 'echo "$KAIZEN_RUN_ID: $KAIZEN_REASON" >> ../told'})
    fleet.hook("plan.a", "echo 'BLOCKED: $(touch ../pwned) which?'; exit")
    assert fleet.work(code=3) == {"done": ["b"], "waiting": ["a"]}
    assert fleet.work() == {"done": ["b"], "waiting": ["a"]}
    assert fleet.read("../told").startswith(f"{fleet.state_of('a')['id']}: ") and fleet.read("../told").count("\n") == 1
    fleet.hook("plan.a", "").kaizen("approve", "--answer", "1=that one", "--no-run")
    assert fleet.work() == {"done": ["a", "b"]}


def test_a_failure_is_announced_once_and_its_words_stay_text(fleet):
    fleet.task("a").configure({"notify": 'echo "$KAIZEN_REASON" >> ../told'})
    fleet.hook("plan", "echo '$(touch pwned)' >&2; exit 3")
    assert fleet.work(code=4) == fleet.work(code=4) == {"failed": ["a"]}
    assert fleet.read("../told") == "mine: exit code 3: $(touch pwned)\n"
    assert not (fleet.root / "pwned").exists()


def test_with_land_and_push_dependent_tasks_flow_to_the_remote(fleet, tmp_path):
    git(tmp_path, "init", "-q", "--bare", "remote.git")
    fleet.git("remote", "add", "origin", str(tmp_path / "remote.git"))
    fleet.task("a").task("b", after="a").hook("build.b", "test -f a.txt || exit 1")
    assert fleet.configure({"work.land": True, "work.push": True}).work("--jobs", "2") == {"done": ["a", "b"]}
    assert fleet.read("b.txt") == git(tmp_path / "remote.git", "show", "main:b.txt") == "b\n"
    assert "Status: done" in git(tmp_path / "remote.git", "show", "main:.kaizen/tasks/b.md")


def test_a_task_waits_for_earlier_work_that_was_never_committed(fleet):
    fleet.task("a").task("b", after="a").kaizen("task", "start", "a")
    assert fleet.work() == {"held": ["b"]} and "is not committed" in fleet.digest["held"][0]["reason"]


def test_a_failing_set_up_stops_the_other_tasks_from_starting(fleet):
    fleet.task("a").task("b").configure({"worktree.setup": "false"})
    assert fleet.work(code=1) == {"failed": ["a"], "held": ["b"]}


@pytest.mark.slow
def test_two_at_once_never_take_the_same_task(fleet):
    for name in "abcd":
        fleet.task(name)
    both = [fleet.begin("--jobs", "2") for _ in range(2)]
    assert [each.communicate() and each.returncode for each in both] == [0, 0]
    assert sorted(line for line in fleet.log if "build start" in line) == [f"{name} build start" for name in "abcd"]
    assert len(list(fleet.root.glob(".kaizen/runs/[!.]*"))) == 4


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
@pytest.mark.slow
def test_a_signal_ends_every_agent_and_the_next_work_carries_on(fleet, number):
    work = fleet.task("a").task("b").hook("build", "WAIT").begin("--jobs", "2")
    until(lambda: sum("build start" in line for line in fleet.log) == 2)
    family = psutil.Process(work.pid).children(recursive=True)
    work.send_signal(number)
    work.communicate()
    assert work.returncode == (130 if number == signal.SIGTERM else -number)
    until(lambda: not any(map(alive, family)), 10)
    fleet.go()
    assert fleet.work("--jobs", "2") == {"done": ["a", "b"]}
    assert sum("plan start" in line for line in fleet.log) == 2


def alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_pause_takes_effect_between_steps(fleet):
    work = fleet.task("a").task("b").hook("plan", "WAIT").begin()
    until(lambda: fleet.log)
    fleet.kaizen("pause")
    fleet.go()
    assert "`kaizen resume` lets it go on" in work.communicate()[0]
    assert fleet.work("--once") == {"held": ["a", "b"]} and fleet.log == ["a plan start", "a plan end"]
    fleet.kaizen("resume")
    assert fleet.work("--once", "--jobs", "2") == {"done": ["a", "b"]}


@pytest.mark.parametrize("how", [["--worktree"], []])
def test_a_claim_holds_until_it_has_shown_no_life_for_long_enough(fleet, how):
    fleet.task("a").kaizen("task", "start", "a", "--agent", "self", *how)
    assert fleet.work("--once") == {"held": ["a"]}
    assert fleet.configure({"work.claim_minutes": 0.0001}).work("--once") == {"done": ["a"]}


def test_a_spent_budget_is_settled_before_any_agent_starts(fleet):
    fleet.task("a").configure({"budget.minutes": 0.001}).hook("plan", "sleep 0.1").work(code=4)
    assert fleet.work("--once") == {"held": ["a"]} and "budget is spent" in fleet.digest["held"][0]["reason"]
    assert fleet.configure({"budget.minutes": 0}).work("--once") == {"done": ["a"]}


@pytest.mark.slow
def test_a_usage_limit_stops_new_starts_and_can_be_sat_out(fleet, monkeypatch):
    limit = {"type": "rate_limit_event", "rate_limit_info": {"status": "rejected", "resetsAt": "SOON"}}
    events = [limit, {"type": "assistant", "error": "rate_limit"}, {"type": "result", "is_error": True}]
    lines = "".join(json.dumps(event) + "\n" for event in events).replace('"SOON"', "$(($(date +%s) + 4))")
    fleet.hook("claude", f"#!/bin/sh\ncat > /dev/null\ncat <<END\n{lines}END\n")
    (fleet.desk / "claude").chmod(0o755)
    monkeypatch.setenv("PATH", f"{fleet.desk}{os.pathsep}{os.environ['PATH']}")
    assert fleet.task("a").task("b").work("--agent", "claude", code=4) == {"failed": ["a"], "held": ["b"]}
    until_then = fleet.state_of("a")["engine"]["pause"]["retry_at"]
    assert fleet.work("--wait", "--agent", "mine") == {"done": ["a", "b"]}
    assert (fleet.desk / "a.plan.brief").stat().st_mtime >= until_then - 0.1


@pytest.mark.slow
def test_a_new_checkout_with_only_the_cached_folders_carries_a_run_on(fleet, tmp_path):
    fleet.task("a").task("b").configure({"work.land": True, "work.push": True}).hook("review.b", "exit 1")
    fleet.git("add", ".kaizen")
    fleet.git("commit", "-qm", "Tasks")
    git(tmp_path, "clone", "-q", "--bare", fleet.root, "remote.git")
    fleet.git("remote", "add", "origin", tmp_path / "remote.git")
    assert fleet.work("--once", code=4) == {"done": ["a"], "failed": ["b"]}
    old = shutil.move(fleet.root, tmp_path / "old")
    git(tmp_path, "clone", "-q", "remote.git", fleet.root)
    for name in ("runs", "snapshots"):
        shutil.copytree(f"{old}/.kaizen/{name}", fleet.root / ".kaizen" / name)
    shutil.rmtree(old)
    assert fleet.hook("review.b", "").work("--once") == {"done": ["b"]}
    assert git(tmp_path / "remote.git", "show", "main:b.txt") == "b\n"
    assert [line for line in fleet.log if "build start" in line] == ["a build start", "b build start"]


def later(fleet, hours):
    path = fleet.root / ".kaizen/runs/.schedule.json"
    paces = json.loads(path.read_text())
    path.write_text(json.dumps({lane: pace | {"slot": time.time() - hours * 3600} for lane, pace in paces.items()}))


@pytest.mark.slow
def test_slots_that_get_nothing_done_back_off_until_there_is_news(fleet):
    def tries(hours=0):
        later(fleet, hours)
        before = len(fleet.log)
        subprocess.run(["kaizen", "work", "--once"], cwd=fleet.root, capture_output=True)
        return len(fleet.log) > before

    fleet.task("a").hook("plan", "exit 1").work("--once", code=4)
    assert [tries(hours) for hours in (2.9, 3.1, 5.9, 6.1, 1000)] == [False, True, False, True, False]
    assert fleet.work("--once") == {"held": ["a"]} and "asleep" in fleet.digest["held"][0]["reason"]
    fleet.kaizen("steer", "Try again")
    assert [tries(), tries()] == [True, False]
    fleet.task("b")
    assert [tries(), tries()] == [True, False]


def test_a_slot_with_nothing_due_loads_no_engine(fleet):
    fleet.write({".kaizen/lanes.yml": "lanes: {one: a.txt}\n"})
    fleet.task("a").task("b", after="a").work()
    command = [sys.executable, "-X", "importtime", "-m", "kaizen", "work", "--once"]
    done = subprocess.run(command, cwd=fleet.root, capture_output=True, text=True, check=True)
    assert "Nothing was due" in done.stdout
    assert not [name for name in ("pydantic", "structlog", "transitions") if name in done.stderr]


def test_what_work_cannot_do_is_refused_before_any_run_is_made(fleet):
    fleet.task("a").kaizen("work", "--jobs", "0", code=2)
    assert "needs an agent" in fleet.kaizen("work", "--agent", "self", code=1)
    assert "cannot steer" in fleet.kaizen("work", env=os.environ | {"KAIZEN_STEP": "build"}, code=1)
    fleet.git("checkout", "-qd")
    assert "detached" in fleet.kaizen("work", code=1)
    assert not list(fleet.root.glob(".kaizen/runs/[!.]*"))
