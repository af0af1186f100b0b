import json
import subprocess
import sys
from collections import Counter
from contextlib import ExitStack, closing, contextmanager

import psutil
import pytest

from kaizen.fleet.remote.parcel import key_of
from kaizen.fleet.temporal.client import queue_of
from tests.support.fleet import Fleet, until
from tests.support.machines import REFS, Origin
from tests.support.project import BROKEN, HALVED, built
from tests.support.temporal import Worker, ask, dev_server, histories, history

NAMES = "abcdefghij"
LONG = 240  # seconds; only a failure waits that long
# The first build on a machine says so, and goes on only when it is told to.
FIRST_BUILD = 'if mkdir "$desk/first" 2>/dev/null; then echo "$name $$" > "$desk/stuck"; WAIT; fi'


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    with dev_server(tmp_path_factory.mktemp("temporal")) as found:
        yield found


@pytest.fixture
def hire(address):
    with ExitStack() as workers:
        yield lambda machine, jobs=1: workers.enter_context(closing(Worker(machine, address, jobs)))


def shared(project):
    """With a first commit like no other test's, and so with a task queue of its own."""
    project.git("commit", "-q", "--amend", "-m", str(project.root))
    return Origin(project)


def machine(origin, name):
    origin.git("clone", "-q", "--no-local", ".", str(origin.base / name))
    return Fleet(origin.base, repository=False, files={}, name=name)


def stuck(machine):
    """The task and the process of the build that waits."""
    path = machine.desk / "stuck"
    until(lambda: path.exists() and path.read_text().endswith("\n"), LONG)
    name, pid = path.read_text().split()
    return name, int(pid)


def gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@contextmanager
def watching(fleet, address):
    with fleet.begin("--temporal", address, "--wait", "--json") as feeder:
        try:
            yield feeder
        finally:
            feeder.terminate()


@pytest.mark.slow
def test_ten_runs_record_each_step_once_though_one_worker_is_frozen_and_one_killed(fleet, address, hire):
    origin = shared(fleet)
    fleet.configure({"mode": "approve"})
    for name in NAMES:
        fleet.task(name)
    frozen, killed = (hire(machine(origin, name), jobs=2) for name in ("frozen", "killed"))
    frozen.machine.hook("build", FIRST_BUILD)

    assert fleet.work("--temporal", address, code=3) == {"waiting": list(NAMES)}
    runs = fleet.kaizen("status", "--json")["runs"]
    assert [run["awaiting"] for run in runs] == ["approvals.plan"] * 10

    with watching(fleet, address) as feeder:
        for run in runs:
            assert "is with the workers" in fleet.kaizen("approve", "--run", run["id"])
        name, _ = stuck(frozen.machine)
        frozen.freeze()
        # The other worker takes that build over, and the two then race to push it.
        killed.machine.hook(f"build.{name}", FIRST_BUILD)
        _, builder = stuck(killed.machine)
        frozen.machine.go()
        frozen.thaw()
        killed.process.kill()
        until(lambda: gone(builder))
        output, errors = feeder.communicate(timeout=LONG)
    assert [row["name"] for row in json.loads(output)["done"]] == list(NAMES), output + errors

    for run in runs:
        events = map(json.loads, origin.parcel(run["id"])["files"]["events.jsonl"].splitlines())
        steps = Counter((event["event"], event.get("step")) for event in events)
        assert [step for event, step in steps if event == "called"] == ["plan", "build", "review"]
        assert {count for (event, _), count in steps.items() if event in ("called", "moved", "decided", "ended")} == {1}
    started = Counter(frozen.machine.log + killed.machine.log)
    assert started[f"{name} build start"] >= 2 and not fleet.log

    fleet.kaizen("land", "--all")
    assert [fleet.read(f"{name}.txt") for name in NAMES] == [f"{name}\n" for name in NAMES]
    assert {task["state"] for task in fleet.kaizen("task", "--json")["tasks"]} == {"done"}
    recorded = histories(address, queue_of(fleet.root))
    text = "".join(recorded).lower()
    assert len(recorded) == 10 and origin.git("rev-parse", REFS + run["id"]).strip() in text
    assert not [word for word in ("write", "filea", ".txt", str(origin.base).lower()) if word in text]


@pytest.mark.slow
def test_an_error_reaches_the_person_through_git_and_an_abort_ends_the_agent(fleet, address, hire):
    origin = shared(fleet)
    fleet.task("a")
    clone = machine(origin, "worker").configure({"worktree.setup": "echo out of sorts; false"})
    worker = hire(clone.hook("build", FIRST_BUILD))

    assert fleet.work("--temporal", address, code=4) == {"failed": ["a"]}
    assert "out of sorts" in fleet.digest["failed"][0]["reason"]
    assert ["sorts" in text for text in histories(address, queue_of(fleet.root))] == [False]

    clone.configure({"worktree.setup": None})
    assert "is with the workers" in fleet.kaizen("run")
    _, builder = stuck(clone)
    fleet.kaizen("abort")
    until(lambda: gone(builder) and not list(clone.root.glob(".kaizen/worktrees/.attempt-*")))
    assert origin.parcel(fleet.run.name)["header"]["stage"] == "abandoned"
    assert worker.process.poll() is None


@pytest.mark.slow
def test_the_timer_finds_a_decision_of_which_no_signal_told(project, address, hire):
    origin = shared(project)
    clone = origin.clone("worker").script(build=[built(BROKEN), built()])
    hire(clone)
    project.start()
    project.kaizen("push")
    given = ["--input", json.dumps(key_of(project.run.name)), "--input", "1", "--task-queue", queue_of(project.root)]
    ask(address, "start", "--type", "kaizen-run", "--workflow-id", "unsignalled", *given)
    until(lambda: "waiting" in history(address, "unsignalled"), LONG)

    project.kaizen("approve", "--no-run")
    project.kaizen("push")
    until(lambda: origin.parcel(project.run.name)["state"].get("closed"), LONG)
    assert clone.steps == ["build", "build", "review"]
    assert "AssertionError" in clone.brief("build"), "the builder is shown the failing check's log"
    project.kaizen("pull")
    assert project.read(f"{project.state['worktree']}/price.py") == HALVED


@pytest.mark.slow
def test_a_workflow_that_is_lost_is_told_and_started_again_and_landing_frees_the_next_task(fleet, address, hire):
    origin = shared(fleet)
    fleet.configure({"work.land": True}).task("a").task("b", after="a")
    with watching(fleet, address) as feeder:
        until(lambda: histories(address, queue_of(fleet.root)), LONG)
        ask(address, "terminate", "--workflow-id", f"{queue_of(fleet.root)}-{key_of(fleet.run.name)}")
        assert "Temporal has given its step up" in feeder.communicate(timeout=LONG)[0]

    hire(machine(origin, "worker"))
    assert fleet.work("--temporal", address) == {"done": ["a", "b"]}
    assert (fleet.read("a.txt"), fleet.read("b.txt"), fleet.digest["cost"]["calls"]) == ("a\n", "b\n", 6)


@contextmanager
def attempt(clone, run_id):
    """As a worker starts one. What it yields waits for the run's standing."""
    command = [sys.executable, "-m", "kaizen.fleet.temporal.attempt", "origin", key_of(run_id)]
    with subprocess.Popen(command, cwd=clone.root, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield lambda: [json.loads(line) for line in process.stdout]


def test_of_two_attempts_at_one_step_only_the_first_to_push_counts(fleet):
    origin = Origin(fleet)
    fleet.configure({"mode": "approve"}).kaizen("start", "Write filea", code=3)
    fleet.kaizen("approve", "--no-run")
    fleet.kaizen("push")
    clone, run_id = machine(origin, "worker").hook("build", FIRST_BUILD), fleet.run.name
    with attempt(clone, run_id) as slow:
        stuck(clone)
        with attempt(clone, run_id) as quick:
            _, winner = quick()[-1]
        clone.go()
        assert "this attempt is dropped" in slow()[-2]
    assert origin.git("rev-parse", REFS + run_id).strip() == winner
    assert [call["step"] for call in origin.parcel(run_id)["state"]["calls"]] == ["plan", "build"]


def test_an_attempt_goes_on_until_a_credential_is_out_of_the_work(project):
    origin, token = Origin(project), "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    project.start()
    project.kaizen("approve", "--no-run")
    project.kaizen("push")
    clone = origin.clone("worker").script(build=built(f"{HALVED}KEY = '{token}'\n"))
    with attempt(clone, project.run.name) as told:
        assert told()[-1][0] == "due"
    assert clone.steps == ["build", "review", "fix"] and token not in origin.everything()


@pytest.mark.parametrize("command", ["worker", "work --temporal 127.0.0.1:1"])
def test_without_the_extra_the_commands_say_how_to_install_it(project, command):
    program = "import sys; sys.modules['temporalio'] = None; from kaizen.cli.main import script; script()"
    argv = [sys.executable, "-c", program, *command.split()]
    done = subprocess.run(argv, cwd=project.root, capture_output=True, text=True)
    assert (done.returncode, 'pip install "/path/to/your/clone[temporal]"' in done.stderr) == (1, True)
