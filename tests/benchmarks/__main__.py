"""Prints the table of docs/benchmarks.md. Names on the command line choose parts. Exits 1 if a target is missed."""

import sys
import tempfile
from pathlib import Path

from tests.benchmarks import board, fleet, hooks, mcp, peers, scale, sizes, trials
from tests.benchmarks.bench import Bench

PARTS = [
    peers.model_work,
    peers.status,
    peers.gated,
    peers.init,
    peers.relay,
    scale.large_repository,
    scale.memory,
    hooks.hooks,
    mcp.server,
    board.board,
    fleet.fleet,
    sizes.work_map,
    sizes.sizes,
    trials.crashes,
]


def main(names):
    parts = {part.__name__: part for part in PARTS}
    if unknown := set(names) - set(parts):
        sys.exit(f"No part is named {', '.join(unknown)}. There are: {', '.join(parts)}")
    missed = False
    with tempfile.TemporaryDirectory() as base:
        bench = Bench(Path(base))
        print("| Measure | kaizen | Beside it | Target | Reached |\n|---|---|---|---|---|")
        for name in names or parts:
            for *cells, reached in parts[name](bench):
                print("|", " | ".join([*cells, {True: "yes", False: "**no**", None: ""}[reached]]), "|", flush=True)
                missed |= reached is False
    sys.exit(missed)


main(sys.argv[1:])
