"""A large repository, and agents and checks that print without end."""

import itertools
import json
import sys

from kaizen.evidence.snapshots import Snapshots
from tests.benchmarks.bench import Row, side_by_side, within
from tests.support import project as sample

FILES = 50_000
PEAK = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def peak_megabytes(bench, folder, *command):
    """Of the largest process that the command is or starts."""
    return int(bench.run(folder, "python3", "-c", PEAK, *command)) / (1 << 20 if sys.platform == "darwin" else 1 << 10)


def large_repository(bench):
    folder = bench.ours({f"lib/{n // 100}/module_{n}.py": f"VALUE = {n}\n" for n in range(FILES)})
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
    peak = peak_megabytes(bench, folder, "kaizen", "auto", sample.REQUEST)
    assert json.loads(bench.run(folder, "kaizen", "status", "--json"))["runs"][0]["stage"] == "done"
    yield Row("Peak memory, 1 GB from each agent and check", f"{peak:.0f} MB", "", "100 MB", peak <= 100)
