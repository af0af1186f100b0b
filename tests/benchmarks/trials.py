"""All of the crash trials, of which the tests run a few."""

import os
import sys
from concurrent.futures import ProcessPoolExecutor

from tests.benchmarks.bench import Row
from tests.support.crashes import kill_trial, race_trial

TRIALS = (
    ("Killed runs that resume to the same end", kill_trial, 200),
    ("Races with only one builder", race_trial, 100),
)


def _adopt(env):
    os.environ.clear()
    os.environ.update(env)


def _attempt(number, folder, seed):
    folder.mkdir()
    return TRIALS[number][1](folder, seed)


def crashes(bench):
    with ProcessPoolExecutor(initializer=_adopt, initargs=(bench.env,)) as pool:
        for number, (measure, _, count) in enumerate(TRIALS):
            jobs = [pool.submit(_attempt, number, bench.base / f"trial-{number}-{seed}", seed) for seed in range(count)]
            faults = [fault for job in jobs if (fault := job.result())]
            sys.stderr.writelines(f"{fault}\n" for fault in faults)
            yield Row(measure, f"{count - len(faults)} of {count}", "", f"{count} of {count}", not faults)
