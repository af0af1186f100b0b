"""Every command's time and peak memory, on a tiny project and at ten times the usual size."""

import json
import shlex

from tests.benchmarks.bench import Row, multiply, side_by_side, within
from tests.benchmarks.board import first_look
from tests.benchmarks.mcp import connected
from tests.benchmarks.scale import many_files, measured
from tests.board.serving import Board
from tests.support import project as sample
from tests.support.fleet import task_file
from tests.support.folders import lay_out

MANY = 10_000  # runs, and tasks
DIFF_MEGABYTES = 10
LOOKS = (
    *("status", "status --all", "backlog", "config", "init", "doctor", "workflow list", "prompts", "stats"),
    *("task list", "task next", "context", "lesson list", "lane list", "work --once"),
)
PAGES = {"needs you": "", "tasks": "tasks", "stats": "stats"}
HOOK = {"session_id": "bench", "hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "ls"}}


def sizes(bench):
    tiny, large = _project(bench, {}, 1), _project(bench, many_files(), MANY)
    both = zip(_day(bench, tiny, 0), _day(bench, large, DIFF_MEGABYTES), strict=True)
    for (name, small), (_, big) in both:
        yield Row(f"At ten times the size: {name}", big, f"a tiny project {small}")


def work_map(bench):
    folder = _project(bench, {}, 1)
    lay_out(folder, _tasks(1000))
    for command in ("task next", "context"):
        words = command.split()
        ours, bare = side_by_side(lambda words=words: bench.run(folder, "kaizen", *words), bench.bare_python)
        yield within(f"`{command}`, 1,000 tasks", ours, "`python -c pass`", bare, 6)


def _tasks(count):
    return {f".kaizen/tasks/{number:03}-part.md": task_file(f"part{number}") for number in range(1, count + 1)}


def _project(bench, files, count):
    """With `count` finished runs and `count` open tasks. It is paused, or `work` would take them up."""
    folder = bench.ours(files, state={"keep_runs": 2 * MANY})
    bench.our_run(folder)
    _restore(bench, folder)
    multiply(folder / ".kaizen/runs", count)
    lesson = "---\nstatus: confirmed\nfiles: [price.py]\n---\nMind the odd price.\n"
    shared = {".kaizen/lanes.yml": "lanes: {prices: [price.py]}", ".kaizen/lessons/odd.md": lesson}
    lay_out(folder, _tasks(count) | shared)
    bench.run(folder, "kaizen", "pause")
    return folder


def _restore(bench, folder):
    bench.run(folder, "git", "checkout", "-q", "price.py", "test_price.py")


def _day(bench, folder, megabytes):
    """Each command's name and figures. What only looks is run twice, for a warm cache; what changes things, once."""

    def step(line, ok=(0,), stdin="", name="", program="kaizen"):
        milliseconds, peak = measured(bench, folder, program, *shlex.split(line), ok=ok, stdin=stdin)
        return name or f"`{line}`", f"{milliseconds:,.0f} ms, {peak:.0f} MB"

    for line in LOOKS:
        bench.run(folder, "kaizen", *line.split(), ok=(0, 1))
        yield step(line, ok=(0, 1) if line == "doctor" else (0,))
    yield step("task add Thirds --done-when Offered", name="`task add`")
    yield step("start 'Offer halves'", ok=(3,), name="`start`")
    yield step("approve")
    yield step("undo --run offer-halves", name="`undo`")
    yield step("start 'Offer thirds' --agent self", name="`start --agent self`")
    yield step("next")
    yield step("steer 'Keep it short'", name="`steer`")
    with connected(bench, folder) as ask:
        [call] = side_by_side(lambda: ask("tools/call", name="next"), repeats=1)
    yield "`mcp`, a call of `next`", f"{call:,.0f} ms"
    payload = json.dumps(HOOK | {"cwd": str(folder)})
    for name in ("the hook, the first call after a change", "the hook, the next call"):
        yield step("--host claude", stdin=payload, name=name, program="kaizen-hook")
    yield step("submit", stdin=sample.PLAN, ok=(0, 3))
    yield step("abort")
    yield step("quick 'Offer quarters'", ok=(0, 3), name="`quick`")

    lines = "".join(f"RATE_{number:05} = {number:036}\n" for number in range(2000))  # 100 KB
    lay_out(folder, {f"rates/part_{n}.py": lines for n in range(megabytes * 10)} | {"rates/one.py": "ONE = 1\n"})
    before = {*(folder / ".kaizen/runs").glob("[!.]*")}
    yield step("review rates", name="`review`")
    [run] = {*(folder / ".kaizen/runs").glob("[!.]*")} - before
    for line in ("show", "diff"):
        yield step(f"{line} --run {run.name}", name=f"`{line}`")
    with Board(folder, env=bench.env) as served:
        for name, path in (PAGES | {"diff": f"runs/{run.name}/changes"}).items():
            first, again = first_look(served, path), first_look(served, path)
            yield f"the board, {name}", f"{first:,.0f} ms, then {again:,.0f} ms"
