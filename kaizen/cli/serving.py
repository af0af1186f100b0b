"""`kaizen mcp`."""

from argparse import Namespace

from kaizen.cli import caller, output, paint, status
from kaizen.errors import KaizenError
from kaizen.mcp.calls import Manners


def mcp(args: Namespace) -> int:
    try:
        from kaizen.mcp.server import serve
    except ImportError as error:
        raise KaizenError(
            f"`kaizen mcp` needs the extra `mcp` ({error}). Install it: `pip install 'kaizen-runner[mcp]'`, "
            "or under pipx `pipx inject kaizen-runner mcp`."
        ) from None
    person = caller.who().partition(", relayed")[0]  # a host's marker says nothing about who filled in a form
    serve(Manners(person, caller.who(relayed=True), caller.refuse_own_agent, paint.safe, status.standing))
    return output.OK
