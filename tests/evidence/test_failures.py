import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kaizen.evidence.failures import MAX_NAMES, Tally

OUTPUTS = Path(__file__).parent / "outputs"
# An id that holds "] - " cannot be told from its message, and is always cut there.
PYTEST = [f"test_calc.py::{name}" for name in ("TestA::test_err", "test_add", "test_param[a - b]", "test_param[c]")]
PYTEST_COUNT = "4 failed, 2 passed, 1 error"
CARGO = ["[--doc] src/lib.rs - one", "[--lib] tests::add", "[--lib] tests::pan", "[--test api] add"]
NODE = ["calc", "calc > add", "top"]
UNITTEST = [
    "test_add (test_calc.T.test_add)",
    "test_err (test_calc.T.test_err)",
    "test_sub (test_calc.T.test_sub) (i=1)",
    "test_sub (test_calc.T.test_sub) (i=2)",
]
GO = "example.com/m/"
RECORDED = {
    "pytest": ([*PYTEST, "test_calc.py::U::test_sub (i=1)"], PYTEST_COUNT, False),
    "pytest-xdist": ([*PYTEST, "test_calc.py::U::test_sub (i='1')"], PYTEST_COUNT, False),
    "pytest-rs": (
        ["ERROR at setup of TestA.test_err", "U.test_sub (i=1)", "test_add", "test_param[a - b]", "test_param[c] - d]"],
        PYTEST_COUNT,
        False,
    ),
    "pytest-x": (["test_calc.py::test_add"], "1 failed, 1 passed", True),
    "pytest-collect": (["test_b.py"], "1 error", True),
    "unittest": (UNITTEST, "4 tests, FAILED (failures=3, errors=1)", False),
    "go": ([f"{GO}a TestAdd", f"{GO}a TestAdd/two_words", f"{GO}b TestAdd"], "", False),
    "go-build": ([f"{GO}a", f"{GO}b TestAdd", f"{GO}b TestP"], "", True),
    "cargo-all": (CARGO, "0 passed; 1 failed", False),
    "cargo-q": (CARGO, "0 passed; 1 failed", False),
    "cargo-abort": (["[--test api]"], "", True),
    "jest": (["j/a.test.js › calc › add › carries # one", "j/a.test.js › top"], "2 failed, 2 passed, 4 total", False),
    "jest-load": (["j/b.test.js › Test suite failed to run"], "0 total", True),
    "vitest": (["v/a.test.mjs > calc > add > carries # one", "v/a.test.mjs > top"], "2 failed | 1 passed", False),
    "vitest-load": (["v/b.test.mjs [ v/b.test.mjs ]"], "", True),
    "mocha": (["calc > add > carries # one", "top"], "1 passing, 2 failing", False),
    "node-tap": ([*NODE, r"calc > add > carries \# one"], "2 failed, 1 passed", False),
    "node-spec": ([*NODE, "calc > add > carries # one"], "2 failed, 1 passed", False),
}


def read(lines):
    tally = Tally()
    for line in lines:
        tally.feed(line)
    return tally


def recorded(name):
    return re.sub(r"\x1b\[\d+m", "", (OUTPUTS / f"{name}.txt").read_text(encoding="utf-8")).splitlines()


@pytest.mark.parametrize("name", RECORDED)
def test_real_output_gives_the_failing_tests(name):
    names, summary, cut_short = RECORDED[name]
    tally = read(recorded(name))
    assert (tally.failed, tally.summary, tally.cut_short) == (sorted(names), summary, cut_short)


def test_tools_run_one_after_another_are_all_read():
    tools = ["pytest", "unittest", "go", "cargo-all", "jest", "vitest", "mocha", "node-tap"]
    tally = read(line for tool in tools for line in recorded(tool))
    assert tally.failed == sorted(name for tool in tools for name in RECORDED[tool][0])


def test_output_without_single_results_gives_none():
    assert read(recorded("cargo-build")).failed is None
    assert read(["FAILED to connect", "ERROR: disk (full)", "2 failed, 1 passed in 0.1s"]).failed is None
    assert read(["3 passed in 0.1s"]).failed == []


def test_many_failures_are_bounded_whatever_their_order():
    lines = [f"not ok 1 - case {number}" for number in range(3 * MAX_NAMES)]
    one, other = read(lines), read(reversed(lines))
    assert (len(one.failed), one.unlisted) == (MAX_NAMES, 2 * MAX_NAMES)
    assert (one.failed, one.digest) == (other.failed, other.digest)


@given(st.lists(st.sampled_from([line for name in RECORDED for line in recorded(name)]) | st.text(), max_size=60))
def test_any_mixture_of_lines_is_read(lines):
    failed = read(lines).failed
    assert failed is None or failed == sorted(failed)
