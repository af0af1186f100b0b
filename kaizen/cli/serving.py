"""`kaizen mcp`."""

from argparse import Namespace

from kaizen.cli import output
from kaizen.cli.extras import needing_extra


def mcp(args: Namespace) -> int:
    with needing_extra("mcp"):
        from kaizen.mcp.server import serve

    serve()
    return output.OK
