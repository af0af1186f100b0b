"""`kaizen init` and `kaizen config`."""

import json
import sys
from argparse import Namespace
from pathlib import Path

from kaizen.cli import output
from kaizen.cli.caller import refuse_own_agent
from kaizen.cli.paint import Painter, safe
from kaizen.install import setup
from kaizen.store.home import find_root


def init(args: Namespace) -> int:
    done = setup.init(Path.cwd())
    groups = {"Written": done.written, "Refreshed": done.refreshed, "Left as you have them": done.kept}
    lines = [f"**{title}:** {', '.join(paths)}" for title, paths in groups.items() if paths]
    if not (done.written or done.refreshed):
        lines.append("This folder is already set up.")
    if done.checks:
        lines.append(f"**Checks:** {', '.join(f'`{command}`' for command in done.checks)}")
    elif ".kaizen/config.yml" in done.written:
        lines.append('No checks were found. If there are any: `kaizen config checks.commands "COMMAND"`')
    data = {name: getattr(done, name) for name in ("written", "refreshed", "kept", "checks", "notes")}
    output.result(args.json, data, "\n".join([*lines, *done.notes, "", 'Next: `kaizen "what you want done"`']))
    return output.OK


def config(args: Namespace) -> int:
    from kaizen.store.config import load_config
    from kaizen.store.config_edit import describe, set_value

    root = find_root(Path.cwd())
    if args.value is not None:
        refuse_own_agent()
        if not args.user:
            setup.init(root, minimal=True)
        set_value(root, args.key, args.value, user=args.user)
    for warning in load_config(root)[1]:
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
