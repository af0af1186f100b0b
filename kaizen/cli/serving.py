"""`kaizen mcp`."""

from argparse import Namespace

from kaizen.cli import caller, output, paint, status
from kaizen.cli.extras import needing_extra
from kaizen.mcp.calls import Manners


def mcp(args: Namespace) -> int:
    with needing_extra("mcp"):
        from kaizen.mcp.server import serve

    serve(Manners(caller.person(), caller.who(relayed=True), caller.refuse_own_agent, paint.safe, status.standing))
    return output.OK
