"""`kaizen init`, `uninstall` and `kaizen config`."""

import json
import sys
from argparse import Namespace
from pathlib import Path

from kaizen.cli import output
from kaizen.cli.paint import Painter
from kaizen.cli.stdin import can_ask
from kaizen.driver.caller import refuse_own_agent
from kaizen.errors import KaizenError
from kaizen.install import adapters, setup
from kaizen.install.place import Place
from kaizen.prose import safe
from kaizen.store import projects
from kaizen.store.home import find_root

_HOOKS = "With hooks, which stop a wrong action before it happens"


def init(args: Namespace) -> int:
    root = Path.home() if args.user else Path.cwd()
    hosts, hooks = (args.host, args.hooks) if args.host else _choice(args, Place(root, everywhere=args.user))
    options = [name for name, wanted in {"mcp": args.mcp, "hooks": hooks}.items() if wanted]
    done = setup.init(root, hosts=hosts, options=options, everywhere=args.user)
    projects.remember(root)
    lines = _listed({"Written": done.written, "Refreshed": done.refreshed, "Left as you have them": done.kept})
    if not (done.written or done.refreshed or done.problems):
        lines.append(f"{'The skill' if args.user else 'This folder'} is already set up.")
    if done.checks:
        lines.append(f"**Checks:** {', '.join(f'`{command}`' for command in done.checks)}")
    elif setup.CONFIG in done.written:
        lines.append('No checks were found. If there are any: `kaizen config checks.commands "COMMAND"`')
    text = "\n".join([*lines, *done.notes, *done.problems, "", *_what_next(hosts)])
    output.result(args.json, done._asdict() | {"hosts": hosts}, text)
    return output.REFUSED if done.problems else output.OK


def _choice(args: Namespace, place: Place) -> tuple[list[str], bool]:
    """The hosts, and whether they get hooks."""
    found = {*adapters.found(place), *adapters.chosen(place)}
    hosts = adapters.hosts()
    names = dict(enumerate(hosts, 1))
    ticked = [number for number, name in names.items() if name in found]
    hooks = len(names) + 1
    if args.hooks:
        ticked.append(hooks)
    if can_ask(args):
        from kaizen.cli import picker

        labels = {number: hosts[name].title + (" (found)" if name in found else "") for number, name in names.items()}
        if not place.everywhere:
            labels[hooks] = _HOOKS
        try:
            ticked = picker.several("In which agents will you use kaizen?", labels, ticked)
        except EOFError:
            raise KaizenError("Nothing was set up. To do it with no question: `kaizen init --host NAME`") from None
    return [names[number] for number in ticked if number in names], hooks in ticked


def _what_next(hosts: list[str]) -> list[str]:
    titles: dict[str, list[str]] = {}
    for name, host in adapters.hosts().items():
        if name in hosts:
            titles.setdefault(host.call, []).append(host.title)
    inside = (f"or in {', '.join(names)}: `{call} what you want done`" for call, names in titles.items())
    return ['Next: `kaizen "what you want done"`', *inside]


def uninstall(args: Namespace) -> int:
    from kaizen.install import removal

    refuse_own_agent(args.command)
    done = removal.uninstall(Path.home() if args.user else find_root(Path.cwd()), everywhere=args.user)
    groups = {"Taken out": done.removed, "Left as you have them": done.kept, "Kept and still ignored": done.data}
    lines = [*_listed(groups), *done.problems]
    if not (done.removed or done.problems):
        lines.append("There is nothing of kaizen's to take out.")
    output.result(args.json, done._asdict(), "\n".join(lines))
    return output.REFUSED if done.problems else output.OK


def _listed(groups: dict[str, list[str]]) -> list[str]:
    return [f"**{title}:** {', '.join(paths)}" for title, paths in groups.items() if paths]


def config(args: Namespace) -> int:
    from kaizen.store.config import load_config
    from kaizen.store.config_edit import describe, set_value

    root = find_root(Path.cwd())
    if args.value is not None:
        refuse_own_agent(args.command)
        if not args.user:
            setup.init(root, minimal=True)
        set_value(root, args.key, args.value, user=args.user)
    try:
        warnings = load_config(root)[1]
    except KaizenError as error:
        raise KaizenError(f"{args.key} is set, but this is still wrong:\n{error}" if args.value else error) from None
    for warning in warnings:
        output.aside(warning)
    rows = describe(root, args.key)
    if args.json:
        print(json.dumps({key: value for key, value, _ in rows}))
    elif args.value is None and [key for key, _, _ in rows] == [args.key]:
        print(_shown(rows[0][1]))
    else:
        paint = Painter(sys.stdout)
        for key, value, source in rows:
            remark = "" if source == "default" else f"   # {safe(source)}"
            print(f"{safe(key)}: {_shown(value)}{paint.style('dim', remark)}")
    return output.OK


def _shown(value: object) -> str:
    """As it is typed. A value is no Markdown, so it is neither painted nor wrapped."""
    return safe(value if isinstance(value, str) and value else json.dumps(value, ensure_ascii=False))
