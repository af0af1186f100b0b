"""`kaizen work`."""

import json
import sys
import time
from argparse import Namespace
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kaizen.cli import output
from kaizen.cli.arguments import UsageError
from kaizen.cli.paint import one_line
from kaizen.driver.caller import refuse_own_agent
from kaizen.fleet import work as fleet
from kaizen.fleet.digest import Digest
from kaizen.store.home import Home, find_root

if TYPE_CHECKING:
    from kaizen.engine.run import Site

MAX_JOBS = 64
_CODES = {"failed": output.REFUSED, "paused": output.PAUSED, "waiting": output.AWAITED}  # the gravest first
_LINES = {"calling": "{step}: {agent} ...", "checking": "{step}: `{command}` ...", "finished": "{fate}"}


def work(args: Namespace) -> int:
    refuse_own_agent(args.command)
    if not 1 <= args.jobs <= MAX_JOBS:
        raise UsageError(f"`--jobs` takes a number from 1 to {MAX_JOBS}.")
    if args.run:
        raise UsageError("`kaizen work` takes all that is due. For one run: kaizen run --run ID")
    if args.temporal:
        from kaizen.cli.remote import feed

        return feed(args)
    home = Home(find_root(Path.cwd()))
    options = {name: getattr(args, name) for name in ("jobs", "lane", "agent", "once", "wait")}
    try:
        digest = fleet.work(home, partial(_site, args), **options)
    except KeyboardInterrupt:
        output.fail("Interrupted, and every agent is ended. Nothing is lost: `kaizen work` carries on.", args.json)
        return output.INTERRUPTED
    output.gap()
    return conclude(digest, args.json)


def conclude(digest: Digest, as_json: bool) -> int:
    output.result(as_json, digest.data(), digest.text())
    fates = {result.fate for result in digest.fresh.values()}
    return next((code for fate, code in _CODES.items() if fate in fates), output.OK)


def _site(args: Namespace) -> "Site":
    from kaizen.cli.running import prepare
    from kaizen.cli.session import Session

    prepare(session := Session(args))
    return session.site(partial(_tell, args.verbose))


def _tell(verbose: bool, event: Mapping[str, Any]) -> None:
    """Several processes share stderr, so each line is one write."""
    if verbose and event["event"] != "saved":
        line = json.dumps(event, default=str)
    elif event["event"] == "waiting":
        line = time.strftime("Waiting until %H:%M for the usage limit to end.", time.localtime(event["until"]))
    elif form := _LINES.get(event["event"]):
        line = f"{event['job']}  {form.format_map(event)}"
    else:
        return
    sys.stderr.write(one_line(line) + "\n")
    sys.stderr.flush()
