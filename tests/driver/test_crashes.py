"""A quick share of the trials that the benchmark runs in full."""

import pytest

from tests.support.crashes import kill_trial, race_trial


@pytest.mark.parametrize("seed", range(6))
def test_killed_runner_resumes_to_the_same_end(tmp_path, seed):
    assert kill_trial(tmp_path, seed) == ""


@pytest.mark.parametrize("seed", range(3))
def test_two_runners_never_both_build(tmp_path, seed):
    assert race_trial(tmp_path, seed) == ""
