"""Many runs at once, and a slot in which nothing is due."""

import time

from tests.benchmarks.bench import Row, side_by_side, within
from tests.support.fleet import AGENT, task_file
from tests.support.folders import lay_out

TASKS = 20
NAMES = [f"part{number:02}" for number in range(TASKS)]


def fleet(bench):
    desk = lay_out(bench.base / "fleet", {"agent": AGENT, "any": "sleep 2"})
    agent = {"default": "sleeper", "commands": {"sleeper": ["sh", str(desk / "agent"), str(desk)]}}
    tasks = {f".kaizen/tasks/{name}.md": task_file(name) for name in NAMES}
    seconds = {}
    for jobs in (1, 8):
        folder = bench.ours(tasks | {".kaizen/lanes.yml": "lanes: {parts: part*.txt}\n"}, mode="auto", agent=agent)
        started = time.perf_counter()
        bench.run(folder, "kaizen", "work", "--jobs", str(jobs))
        seconds[jobs] = time.perf_counter() - started
    gain = seconds[1] / seconds[8]
    measure = f"{TASKS} tasks, 2 s an agent call, `--jobs 8`"
    yield Row(measure, f"{seconds[8]:.1f} s ({gain:.1f}x)", f"`--jobs 1` {seconds[1]:.1f} s", "5x faster", gain >= 5)

    started = time.perf_counter()
    bench.run(folder, "kaizen", "land", "--all")
    landed = len(bench.run(folder, "git", "ls-files", "part*.txt").split())
    yield Row("`land --all`", f"{landed} in {time.perf_counter() - started:.1f} s", "", f"all {TASKS}", landed == TASKS)

    idle, bare = side_by_side(lambda: bench.run(folder, "kaizen", "work", "--once"), bench.bare_python)
    yield within("`work --once`, nothing due", idle, "`python -c pass`", bare, 10)
