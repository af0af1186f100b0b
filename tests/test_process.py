import os
import signal
import statistics
import subprocess
import sys
import time

import psutil
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kaizen import process
from kaizen.process import GRACE_SECONDS, LINE_LIMIT, LOG_LIMIT, MB

# Prints its own id and that of a child in another session.
FAMILY = """
import os, subprocess, time
print(os.getpid(), subprocess.Popen(["sleep", "60"], start_new_session=True, stdout=-3, stderr=-3).pid, flush=True)
time.sleep(60)
"""


@pytest.fixture
def log(tmp_path):
    return tmp_path / "logs" / "out.log"


@pytest.fixture
def run(tmp_path, log):
    def run(command, **options):
        argv = ["sh", "-c", command] if isinstance(command, str) else command
        return process.run(argv, cwd=tmp_path, log=log, **{"wall": 30, **options})

    return run


def running(pid):
    try:
        return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def soon(condition):
    deadline = time.monotonic() + GRACE_SECONDS + 5
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.01)
    return condition()


def all_end(log):
    pids = log.read_text().split()
    return pids and soon(lambda: not any(map(running, pids)))


def runner(tmp_path, log, command):
    """A separate Python that calls `run`."""
    code = (
        "import sys, pathlib; from kaizen.process import run;"
        "run(['sh', '-c', sys.argv[1]], cwd=pathlib.Path(), log=pathlib.Path(sys.argv[2]), wall=60,"
        " on_line=lambda line: None)"
    )
    return subprocess.Popen([sys.executable, "-c", code, command, log], cwd=tmp_path, stdout=subprocess.PIPE)


def test_gives_the_code_and_merges_the_output(run, log, tmp_path):
    done = run('pwd -P; echo "$A $LANG" >&2; exit 3', env={"A": "added"})
    assert (done.code, done.timed_out) == (3, "")
    assert log.read_text() == f"{tmp_path.resolve()}\nadded C.UTF-8\n"


def test_keeps_stderr_apart_when_asked(run, log, tmp_path):
    lines = []
    run("echo out; echo err >&2", errors=tmp_path / "err", on_line=lines.append)
    assert (lines, log.read_text(), (tmp_path / "err").read_text()) == ([b"out\n"], "out\n", "err\n")


def test_starts_a_new_session(run, log):
    run([sys.executable, "-c", "import os; print(os.getsid(0) == os.getpid())"])
    assert log.read_text() == "True\n"


def test_large_input_does_not_deadlock(run, log):
    data = os.urandom(3 * MB)
    assert run(["cat"], stdin=data).code == 0
    assert log.read_bytes() == data


def test_input_may_go_unread(run):
    assert run("exec <&-; sleep 0.05", stdin=b"x" * MB).code == 0


@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from([b"\n", b"\r", b"\xff", b"a", b"b" * 70_000]), max_size=12).map(b"".join))
def test_lines_add_up_to_the_output(run, data):
    lines = []
    run(["cat"], stdin=data, on_line=lines.append)
    assert b"".join(lines) == data
    assert all(line.endswith(b"\n") for line in lines[:-1])
    assert not any(b"\n" in line[:-1] for line in lines)


def test_long_line_is_cut_and_the_log_keeps_both_ends(run, log):
    lines = []
    run(f"echo first; head -c {2 * LOG_LIMIT} /dev/zero; echo; echo last", on_line=lines.append)
    assert lines == [b"first\n", bytes(LINE_LIMIT), b"last\n"]
    kept = log.read_bytes()
    assert kept.replace(b"\0", b"") == b"first\n\n[kaizen left out %d bytes here]\n\nlast\n" % (LOG_LIMIT + 12)
    assert len(kept) < LOG_LIMIT + 100


def test_memory_stays_small_under_a_gigabyte_line(tmp_path, log):
    peak = 0
    with runner(tmp_path, log, f"head -c {1024 * MB} /dev/zero") as python:
        while python.poll() is None:
            peak = max(peak, psutil.Process(python.pid).memory_info().rss)
            time.sleep(0.02)
    assert python.returncode == 0
    assert 0 < peak < 60 * MB


@pytest.mark.parametrize(("name", "code"), [("./missing", 127), ("./plain", 126), ("nul\0", 126)])
def test_program_that_cannot_start(run, log, tmp_path, name, code):
    (tmp_path / "plain").write_text("text")
    assert run([name]).code == code
    assert log.read_text().startswith(f"cannot start {name!r}: ")


def test_grandchild_holding_stdout_is_ended_not_awaited(run, log):
    done = run("sleep 60 & echo $!")
    assert done.code == 0
    assert done.seconds < GRACE_SECONDS
    assert all_end(log)


def test_child_that_closes_its_output_is_still_awaited(run):
    assert run("exec >&- 2>&-; sleep 0.1; exit 5").code == 5


def test_wall_limit_ends_a_busy_child(run):
    assert run(["yes"], wall=0.2, idle=10).timed_out == "wall"


def test_silence_without_an_idle_limit_meets_the_wall(run):
    assert run("sleep 60", wall=0.1).timed_out == "wall"


def test_idle_limit_ends_the_whole_family(run, log):
    assert run([sys.executable, "-c", FAMILY], idle=1).timed_out == "idle"
    assert all_end(log)


def test_stderr_counts_as_activity(run, tmp_path):
    done = run("for n in 1 2 3 4 5 6 7 8; do echo . >&2; sleep 0.1; done", idle=0.6, errors=tmp_path / "err")
    assert (done.code, done.timed_out) == (0, "")


def test_child_that_ignores_term_is_killed(run):
    assert run("trap '' TERM; sleep 60", wall=0.2).code == -signal.SIGKILL


def test_child_that_lingers_after_its_result_is_ended(run):
    done = run("echo result; sleep 60", on_line=lambda line: line == b"result\n")
    assert (done.code, done.timed_out) == (-signal.SIGTERM, "")


def test_interrupt_ends_the_whole_family(run, log):
    with pytest.raises(KeyboardInterrupt):
        run([sys.executable, "-c", FAMILY], on_line=lambda line: signal.raise_signal(signal.SIGINT))
    assert all_end(log)


def test_killing_the_runner_sends_term_and_then_kill(tmp_path, log):
    with runner(tmp_path, log, "trap 'touch termed' TERM; echo $$; exec 2>&-; while :; do sleep 1; done") as python:
        assert soon(lambda: log.exists() and log.read_text())
        python.kill()
    assert all_end(log)
    assert (tmp_path / "termed").exists()


def test_instant_child_is_cheap_and_leaves_nothing(run):
    me = psutil.Process()
    before = me.num_fds(), me.children()
    assert statistics.median(run(["true"], wall=1e12).seconds for _ in range(15)) < 0.1
    assert (me.num_fds(), me.children()) == before


def test_interrupt_while_the_child_starts_ends_it_too(run, tmp_path):
    def interrupt(frame, event, _result):
        if (event, frame.f_code.co_name) == ("return", "_execute_child") and "late" in frame.f_locals["args"][-1]:
            raise KeyboardInterrupt

    sys.setprofile(interrupt)
    try:
        with pytest.raises(KeyboardInterrupt):
            run(["sh", "-c", "sleep 0.3; touch late"])
    finally:
        sys.setprofile(None)
    time.sleep(0.5)
    assert not (tmp_path / "late").exists()
