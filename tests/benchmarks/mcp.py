"""`kaizen mcp`: the wait for its tools, what they add to a conversation, and a call beside the same command."""

import itertools
import json
import subprocess
from contextlib import contextmanager

from tests.benchmarks.bench import Row, side_by_side
from tests.support import project as sample

HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}


@contextmanager
def connected(bench, folder):
    """Speaks the protocol by hand, so that no client's own cost is timed."""
    numbers = itertools.count()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(["kaizen", "mcp"], cwd=folder, env=bench.env, **pipes) as server:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

        def ask(method, **params):
            send(id=next(numbers), method=method, params=params)
            result = json.loads(server.stdout.readline())["result"]
            assert not result.get("isError"), result
            return result

        ask("initialize", **HELLO)
        send(method="notifications/initialized")
        yield ask


def server(bench):
    folder = bench.ours()
    bench.run(folder, "kaizen", "start", sample.REQUEST, "--agent", "self")

    def tools():
        with connected(bench, folder) as ask:
            return ask("tools/list")["tools"]

    ours, floor = side_by_side(tools, lambda: bench.run(folder, "python3", "-c", "import os, mcp.server; os._exit(0)"))
    yield Row("`mcp`, from start to the list of tools", f"{ours:.0f} ms", f"importing the SDK {floor:.0f} ms")
    yield Row("`mcp`, the list of tools", f"{len(json.dumps(tools(), separators=(',', ':'))) / 1000:.1f} KB")
    with connected(bench, folder) as ask:
        call, command = side_by_side(
            lambda: ask("tools/call", name="next"), lambda: bench.run(folder, "kaizen", "next")
        )
    yield Row("`mcp`, a call of `next`", f"{call:.0f} ms", f"`kaizen next` {command:.0f} ms")
