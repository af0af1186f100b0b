"""`kaizen lesson`: list, show, match and check. It writes nothing, and counts no fire."""

import os
from argparse import Namespace
from pathlib import Path
from typing import Any

from kaizen.cli import output
from kaizen.cli.arguments import UsageError
from kaizen.cli.stats import table
from kaizen.errors import KaizenError
from kaizen.project import lessons, stats, triggers
from kaizen.store.files import read_text
from kaizen.store.home import Home, find_root

_NONE = f"No lessons yet. `kaizen retro` drafts some from a finished run, or write `{triggers.FOLDER}/NAME.md`."
_COLUMNS = ("name", "kind", "status", "briefs", "hooks", "uses", "passes")
_LEGEND = "Briefs and hooks: how often each brought it. Uses: the runs that had it. Passes: those that were verified."


def lesson(args: Namespace) -> int:
    action = {"list": _list, "show": _show, "match": _match, "check": _check}[args.action]
    return action(Home(find_root(Path.cwd())), args)


def _list(home: Home, args: Namespace) -> int:
    shelf = lessons.load(home.root)
    runs, fires = stats.records(home) if shelf.lessons else [], triggers.fires(str(home.root))
    rows: list[dict[str, Any]] = []
    for each in shelf.lessons:
        used = [run for run in runs if each.name in run.lessons]
        counts = {
            "briefs": sum(run.lessons[each.name] for run in used),
            "hooks": fires.get(each.name, 0),
            "uses": len(used),
            "passes": sum(run.verified for run in used),
        }
        rows.append(each._asdict() | counts)
    parts = [table(_COLUMNS, [[row[column] for column in _COLUMNS] for row in rows]), _LEGEND] if rows else []
    if shelf.broken:
        parts.append(f"Broken, and skipped: {', '.join(shelf.broken)}. `kaizen lesson check` says why.")
    output.result(args.json, {"lessons": rows, "broken": shelf.broken}, "\n\n".join(parts) or _NONE)
    return output.OK


def _show(home: Home, args: Namespace) -> int:
    if not args.words:
        raise UsageError("Name the lesson: kaizen lesson show NAME. `kaizen lesson list` has the names.")
    shelf = _named(lessons.load(home.root), " ".join(args.words))
    if not shelf.lessons:
        raise KaizenError("\n".join(fault for faults in shelf.broken.values() for fault in faults))
    [found] = shelf.lessons
    facts = {"file": [found.where], **found.triggers, "stack": found.stack, "short": [*filter(None, [found.short])]}
    lines = [f"- {key}: {', '.join(values)}" for key, values in facts.items() if values]
    text = "\n".join([f"# {found.name} ({found.kind}, {found.status})", *lines, "", found.body])
    output.result(args.json, found._asdict(), text)
    return output.OK


def _named(shelf: lessons.Shelf, word: str) -> lessons.Shelf:
    name = lessons.name_of(word)
    found = [each for each in shelf.lessons if each.name == name]
    broken = {where: faults for where, faults in shelf.broken.items() if lessons.name_of(Path(where).name) == name}
    if not (found or broken):
        raise KaizenError(f"There is no lesson {word!r}. `kaizen lesson list` has the names.")
    return lessons.Shelf(found, broken)


def _match(home: Home, args: Namespace) -> int:
    if not (args.words or args.file or args.command_line or args.error):
        raise UsageError('Give something to match: kaizen lesson match "REQUEST", or --file, --command or --error.')
    paths = [home.show(Path(file).absolute()) for file in args.file]
    found = lessons.matches(home, " ".join(args.words), paths, args.error, args.command_line)
    kept = lessons.within_cap(found)
    parts = [f"{match.text}\n(Because of {'; '.join(match.why)})" for match in kept]
    if left := [match.name for match in found if match not in kept]:
        parts.append(f"These fit too, and a brief has no room for them: {', '.join(left)}")
    data = {"matches": [match._asdict() for match in kept], "left_out": left}
    output.result(args.json, data, "\n\n".join(parts) or "No lesson fits that. `kaizen lesson list` shows them all.")
    return output.OK


def _check(home: Home, args: Namespace) -> int:
    """Every lesson, or those that are named. A draft elsewhere is named by its path."""
    shelf = lessons.load(home.root)
    results = {} if args.words else _faults(shelf)
    for word in args.words:
        if word.lower().endswith(".md") and os.path.isfile(word):
            results[word] = lessons.faults(lessons.name_of(Path(word).name), read_text(Path(word)))
        else:
            results |= _faults(_named(shelf, word))
    faults = [fault for found in results.values() for fault in found]
    summary = f"{len(results)} checked, {sum(map(bool, results.values()))} refused." if results else _NONE
    output.result(args.json, {"checked": len(results), "faults": faults}, "\n".join([*faults, summary]))
    return output.REFUSED if faults else output.OK


def _faults(shelf: lessons.Shelf) -> dict[str, list[str]]:
    return {each.where: [] for each in shelf.lessons} | shelf.broken
