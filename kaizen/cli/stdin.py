"""Whether a person can be asked, and the text that is piped in."""

import sys
from argparse import Namespace

from kaizen.errors import KaizenError
from kaizen.hosts import table


def at_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def can_ask(args: Namespace) -> bool:
    """A terminal does not prove a person: hosts give their commands one too."""
    return at_terminal() and not (args.no_input or args.json or table.inside())


def read_input(name: str, limit: int) -> str:
    """A file, or stdin for `-`. One byte past `limit` is enough for the engine to refuse it."""
    if name == "-" and sys.stdin.isatty():
        raise KaizenError("Nothing was piped in. Pipe the text, or give it as an argument.")
    with open(sys.stdin.fileno() if name == "-" else name, "rb", closefd=name != "-") as file:
        content = file.read(limit * 4 + 1)
    try:
        return content.decode("utf-8-sig", "strict" if len(content) <= limit * 4 else "replace")
    except UnicodeDecodeError:
        raise KaizenError(
            f"{'The input' if name == '-' else name} is not UTF-8. Save it as UTF-8, and try again."
        ) from None
