"""`kaizen backlog`: the open items, and closing one."""

from argparse import Namespace
from itertools import groupby
from pathlib import Path

from kaizen.artifacts.backlog import severity
from kaizen.cli import output
from kaizen.cli.arguments import UsageError
from kaizen.driver.caller import refuse_own_agent
from kaizen.project import backlog as items
from kaizen.store.home import Home, find_root
from kaizen.store.runs import list_runs


def backlog(args: Namespace) -> int:
    home = Home(find_root(Path.cwd()))
    if args.action not in (None, "list"):
        return _close(home, args)
    entries = [entry for entry in items.open_entries(home, list_runs(home)) if (args.run or "") in entry.source]
    parts = []
    for source, group in groupby(entries, lambda entry: entry.source):
        lines = [f"- #{entry.number} {_unnumbered(entry.item.text)}" for entry in group]
        parts.append("\n".join([f"## {'Orphaned' if source == items.ORPHANS else source}", *lines]))
    if entries:
        name = entries[0].name
        parts.append(
            f"To take one up: `kaizen task add --from {name}`\n"
            f"To close one: `kaizen backlog done {name}`\n"
            f'To turn one down: `kaizen backlog reject {name} "WHY"`'
        )
    data = [{"id": e.name, "run": e.source, "text": e.item.text, "severity": severity(e.item)} for e in entries]
    output.result(args.json, {"items": data}, "\n\n".join(parts) or "The backlog has no open item.")
    return output.OK


def _unnumbered(text: str) -> str:
    """A finding is stored with its number in the review, which could be mistaken for the item's."""
    number, dot, rest = text.partition(". ")
    return rest if dot and number.isdecimal() else text


def _close(home: Home, args: Namespace) -> int:
    refuse_own_agent(args.command)
    status = items.known_status(home, "rejected" if args.action == "reject" else args.action)
    if not args.item:
        raise UsageError('Name the item: kaizen backlog done ITEM, or kaizen backlog reject ITEM "REASON"')
    entry = items.find(home, args.item, args.run)
    items.close(home, entry, status, " ".join(args.reason))
    output.result(args.json, {"id": entry.name, "status": status}, f"Marked {status}: {_unnumbered(entry.item.text)}")
    return output.OK
