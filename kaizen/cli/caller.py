"""Who is at the other end of the command line."""

import os
import sys
from argparse import Namespace

from kaizen.errors import KaizenError
from kaizen.hosts import table


def refuse_own_agent(command: str) -> None:
    if os.environ.get("KAIZEN_STEP") or os.environ.get("KAIZEN_ACCESS"):
        from pathlib import Path

        from kaizen.store.home import Home, find_root
        from kaizen.store.seal import tell_runner

        tell_runner(Home(find_root(Path.cwd())), os.environ.get("KAIZEN_RUN_ID", ""), command)
        raise KaizenError("An agent that kaizen started cannot steer a run or start one. Just answer your brief.")


def at_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def can_ask(args: Namespace) -> bool:
    """A terminal does not prove a person: hosts give their commands one too."""
    return at_terminal() and not (args.no_input or args.json or table.inside())


def person() -> str:
    import getpass

    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "the user"


def who(relayed: bool = False) -> str:
    """The person, and the agent through which their word came."""
    if host := table.inside():
        return f"{person()}, relayed by the agent ({host})"
    return f"{person()}, relayed by the agent" if relayed else person()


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
