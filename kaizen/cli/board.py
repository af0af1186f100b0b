"""`kaizen board`: serves the board until it is interrupted."""

import sys
import threading
from argparse import Namespace
from contextlib import suppress
from pathlib import Path

from kaizen.cli import output
from kaizen.cli.arguments import UsageError
from kaizen.cli.extras import needing_extra
from kaizen.driver.caller import refuse_own_agent, who
from kaizen.store import projects
from kaizen.store.home import find_root


def board(args: Namespace) -> int:
    refuse_own_agent(args.command)
    if not 0 <= args.port <= 65535:
        raise UsageError("A port is a number up to 65535. Without --port, a free one is taken.")
    with needing_extra("board"):
        from kaizen.board.server import Server

    root = find_root(Path.cwd())
    if (root / ".kaizen").is_dir():
        projects.remember(root)
    server = Server(root, f"{who()}, on the board", args.port)
    output.result(args.json, {"address": server.address}, server.address)
    sys.stdout.flush()
    output.aside("Whoever has this address can decide for you. Ctrl-C closes the board, and runs carry on.")
    if not args.no_open:
        import webbrowser

        # Some ways of starting a browser wait until it is closed.
        threading.Thread(target=webbrowser.open, args=[server.invitation], daemon=True).start()
    with suppress(KeyboardInterrupt):
        server.serve()
    return output.OK
