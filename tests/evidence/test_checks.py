import os
import shutil

import pytest

from kaizen.evidence.checks import compare, run_check, tail
from tests.support.programs import require

PYTEST = "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 python -m pytest -q"


@pytest.fixture
def check(tmp_path):
    def run(command, wall=60, **files):
        for name, text in files.items():
            (tmp_path / f"{name}.py").write_text(text)
        return run_check(command, tmp_path, tmp_path / "check.log", wall, {}, lambda line: None)

    return run


def suite(**passes):
    return "".join(f"def test_{name}(): assert {ok}\n" for name, ok in passes.items())


def tap(*names, passed=1):
    lines = [*(f"not ok 1 - {name}" for name in names), f"# pass {passed}", f"# fail {len(names)}"]
    return f"(printf '%s\\n' {' '.join(map(repr, lines))}; exit {len(names)})"


def test_a_check_gets_its_environment_and_no_input_and_shows_its_activity(tmp_path):
    seen = []
    command = r'cat; printf "\033[31m$WORD\033[0m\n\n"'
    result = run_check(command, tmp_path, tmp_path / "a.log", 60, {"WORD": "hello"}, seen.append)
    assert (result.status, result.code, result.log, result.failed, seen) == ("pass", 0, "a.log", None, ["hello"])


def test_a_red_suite_hides_no_new_failure(check):
    before = check(PYTEST, test_a=suite(one=False, two=True))
    assert (before.status, before.failed, before.summary) == ("fail", ["test_a.py::test_one"], "1 failed, 1 passed")
    assert compare(before, before) == ("still failing", [])
    assert compare(before, check(PYTEST, test_a=suite(one=True, two=False))) == ("new failure", ["test_a.py::test_two"])
    broken = check(PYTEST, test_a="import missing")
    assert (broken.status, compare(before, broken)) == ("fail", ("new failure", ["test_a.py"]))
    assert compare(broken, broken).verdict == compare(broken, before).verdict == "not comparable"


def test_stopping_at_the_first_failure_blames_only_a_test_that_had_run(check):
    before = check(f"{PYTEST} -x", test_a=suite(a=True, b=False, c=False))
    assert compare(before, check(f"{PYTEST} -x", test_a=suite(a=True, b=True, c=False))).verdict == "not comparable"
    assert compare(before, check(f"{PYTEST} -x", test_a=suite(a=False, b=False, c=False))).verdict == "new failure"


@pytest.mark.parametrize(
    ("before", "after", "verdict"),
    [
        ("false", "true", "pass"),
        ("true", "false", "new failure"),
        ("true", "no-such-program", "new failure"),
        ("false", "false", "not comparable"),
        ("false", tap("a"), "not comparable"),
        ("no-such-program", tap("a"), "not comparable"),
        (tap("a"), "echo syntax error; false", "new failure"),
        (tap("a", "b"), tap("b"), "still failing"),
        (tap("a"), tap("a", "a"), "new failure"),
        (tap("a"), tap("b", passed=9), "new failure"),
        (f"{tap('a')} && {tap('b')}", f"{tap()} && {tap('b')}", "not comparable"),
        (f"{tap('a')} && false", f"{tap()} && false", "not comparable"),
        (f"{tap('a')}; {tap('b')}", f"{tap('a')}; false", "not comparable"),
    ],
)
def test_verdicts(check, before, after, verdict):
    assert compare(check(before), check(after)).verdict == verdict


def test_no_baseline_and_another_sandbox(check):
    red = check(tap("a"))
    assert compare(None, red) == ("new failure", ["a"])
    assert compare(check("true"), red.model_copy(update={"sandboxed": True})) == ("not comparable", [])


def test_a_time_out_is_never_still_failing(check):
    slow = check(f"{tap('a')}; sleep 30", wall=0.3)
    assert slow.status == "timeout"
    assert compare(check(tap("a")), slow).verdict == "new failure"
    assert compare(slow, check(tap("a"))).verdict == "not comparable"


def test_a_new_failure_shows_among_more_than_can_be_listed(check):
    def failing(last, extra=""):
        return check(f"seq -f 'not ok 1 - t%g' {last}; echo '{extra}'; false")

    before = failing(5000)
    assert len(before.model_dump_json()) < 20_000
    assert compare(before, failing(5000)).verdict == "still failing"
    assert compare(before, failing(4999, "not ok 1 - z")).verdict == "new failure"
    assert compare(before, failing(4000, "not ok 1 - a")) == ("new failure", ["a"])
    assert compare(before, failing(4000, "not ok 1 - z")).verdict == "not comparable"


@pytest.mark.parametrize(
    ("command", "named"),
    [
        ("no-such-program -q", "no-such-program"),
        ("touch plain; ./plain", "plain"),
        ("python -m no_such_runner", "no_such_runner"),
        ("python gone.py", "gone.py"),
        ("sh gone.sh", "gone.sh"),
        ("make verify", "verify"),
        ("echo '{}' > package.json; npm --no-update-notifier run verify", "verify"),
    ],
)
def test_a_check_that_cannot_start_is_unavailable(check, command, named):
    for program in ("make", "npm"):
        require(program not in command or shutil.which(program), f"needs {program}")
    result = check(command)
    assert result.status == "unavailable"
    assert named in result.summary


@pytest.mark.parametrize(
    "command",
    [
        "python -c 'import missing'",
        "exit 127",
        "echo no-such-program > t.sh; sh t.sh",
        "python -c \"import os; os.system('no-such-program'); assert 0\"",
    ],
)
def test_a_fault_of_the_code_under_test_is_a_failure(check, command):
    assert check(command).status == "fail"


def test_an_edit_of_the_same_size_and_second_is_seen(check, tmp_path):
    for value, status in ((1, "pass"), (2, "fail")):
        (tmp_path / "lib.py").write_text(f"x = {value}")
        os.utime(tmp_path / "lib.py", (1e9, 1e9))
        assert check("python -c 'import lib; assert lib.x == 1'").status == status


def test_tail_is_the_plain_end_of_a_log(tmp_path):
    log = tmp_path / "a.log"
    assert tail(log, 10) == ""
    log.write_bytes(b"x" * 100_000 + "\x1b]0;title\x07\x1b[1;31mrouge é\x1b[0m\r\n".encode())
    assert tail(log, 10) == "xxrouge é\n"
