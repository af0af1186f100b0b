"""A large repository, and agents and checks that print without end."""

import itertools
import json
import sys

from kaizen.evidence.snapshots import Snapshots
from tests.benchmarks.bench import Row, side_by_side, within
from tests.support import project as sample

FILES = 50_000
MEASURE = """\
import resource, subprocess, sys, time
started = time.perf_counter()
code = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
print((time.perf_counter() - started) * 1000, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(code)
"""


def measured(bench, folder, *command, **how):
    """Milliseconds, and the peak megabytes of the largest process that the command is or starts."""
    milliseconds, peak = map(float, bench.run(folder, "python3", "-c", MEASURE, *command, **how).split())
    return milliseconds, peak / (1 << 20 if sys.platform == "darwin" else 1 << 10)


def many_files():
    return {f"lib/{n // 100}/module_{n}.py": f"VALUE = {n}\n" for n in range(FILES)}


def large_repository(bench):
    folder = bench.ours(many_files())
    bench.run(folder, "sh", "-c", "sleep 2; git status")  # files younger than the index would be read again
    numbers, snapshots = itertools.count(), Snapshots(folder, bench.base / "store", [".kaizen"])

    def edit():
        (folder / "lib/7/module_700.py").write_text(f"VALUE = -{next(numbers)}\n")

    same, edited, status = side_by_side(
        snapshots.take, (edit, lambda _: snapshots.take()), lambda: bench.run(folder, "git", "status")
    )
    yield within("Snapshot of 50,000 files, unchanged", same, "`git status`", status, 1.5)
    yield within("Snapshot of 50,000 files, after an edit", edited, "`git status`", status, 1.5)

    def reset():
        bench.run(folder, "git", "checkout", "-q", "price.py", "test_price.py")
        return folder

    [whole] = side_by_side((reset, bench.our_run), repeats=5)
    yield Row("Whole run there, with its agents and checks", f"{whole:.0f} ms", "", "2,000 ms", whole < 2000)


def memory(bench):
    flood = "head -c 1000000000 /dev/zero | tr '\\0' x"
    agent = {"default": "loud", "commands": {"loud": ["sh", "-c", f"{flood} >&2; exec claude"]}}
    folder = bench.ours(agent=agent, checks={"commands": [f"{flood}; {sample.CHECK}"]})
    _, peak = measured(bench, folder, "kaizen", "auto", sample.REQUEST)
    assert json.loads(bench.run(folder, "kaizen", "status", "--json"))["runs"][0]["stage"] == "done"
    yield Row("Peak memory, 1 GB from each agent and check", f"{peak:.0f} MB", "", "100 MB", peak <= 100)
