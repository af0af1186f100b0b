"""The board's pages with 1,000 runs, and with a long diff."""

import time

from tests.benchmarks.bench import Row, multiply, side_by_side
from tests.board.serving import Board
from tests.support.folders import lay_out

PAGES = ("", "runs", "backlog", "tasks", "lanes", "lessons", "stats")
LINES = 5_000


def timed(name, milliseconds, most):
    return Row(f"Board: {name}", f"{milliseconds:.0f} ms", "", f"{most:,} ms", milliseconds < most)


def first_look(served, path):
    started = time.perf_counter()
    served.get(path)
    return (time.perf_counter() - started) * 1000


def board(bench):
    folder = bench.ours()
    bench.our_run(folder)
    [run] = (folder / ".kaizen/runs").iterdir()
    multiply(run.parent, 1000)
    lay_out(folder, {".kaizen/lanes.yml": "lanes: {prices: [price.py]}"})
    bench.run(folder, "kaizen", "task", "add", "Offer thirds", "--done-when", "It does")
    bench.run(folder, "kaizen", "start", "Offer quarters", ok=(3,))
    pages = {page or "needs you": page for page in PAGES} | {"one run": f"runs/{run.name}"}
    with Board(folder, env=bench.env) as served:
        for name, path in pages.items():
            first = first_look(served, path)
            [warm] = side_by_side(lambda path=path: served.get(path))
            yield timed(f"{name}, 1,000 runs", warm, 100)._replace(beside=f"the first look {first:.0f} ms")

    folder = bench.ours()
    function = 'def rate_{0}(price, name="tax"):\n    return price * {0} / 100  # percent\n'
    module = "".join(map(function.format, range(100)))
    lay_out(folder, {f"rates/part_{n}.py": module for n in range(LINES // module.count("\n"))})
    bench.run(folder, "kaizen", "review", "rates")
    [run] = (folder / ".kaizen/runs").iterdir()
    firsts = []
    for _ in range(5):  # a board remembers a diff, so each look gets a new one
        with Board(folder, env=bench.env) as served:
            served.get(f"runs/{run.name}")
            firsts.append(first_look(served, f"runs/{run.name}/changes"))
            assert served.get(f"runs/{run.name}/changes").count('<tr class="added">') == LINES
    yield timed(f"a diff of {LINES:,} lines, at the first look", sorted(firsts)[2], 1000)
