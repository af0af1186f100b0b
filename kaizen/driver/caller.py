"""Who is calling, by whichever way in."""

import os

from kaizen.errors import KaizenError
from kaizen.hosts import table


def refuse_own_agent(command: str) -> None:
    if os.environ.get("KAIZEN_STEP") or os.environ.get("KAIZEN_ACCESS"):
        from pathlib import Path

        from kaizen.store.home import Home, find_root
        from kaizen.store.seal import tell_runner

        tell_runner(Home(find_root(Path.cwd())), os.environ.get("KAIZEN_RUN_ID", ""), command)
        raise KaizenError("An agent that kaizen started cannot steer a run or start one. Just answer your brief.")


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
