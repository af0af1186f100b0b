"""`kaizen show` and `kaizen diff`: one run, read only."""

import sys
from argparse import Namespace
from pathlib import Path

from kaizen.cli import output
from kaizen.cli.arguments import UsageError
from kaizen.cli.paint import Painter
from kaizen.errors import KaizenError
from kaizen.prose import safe
from kaizen.store.files import read_text, write_atomic
from kaizen.store.header import PRIVATE
from kaizen.store.home import Home, find_root
from kaizen.store.names import BUILD, DECISIONS, PLAN, REPORT, REQUEST, REVIEW
from kaizen.store.runs import select
from kaizen.store.summary import Summary

_FILES = {"report": REPORT, "request": REQUEST, "plan": PLAN, "approval": DECISIONS, "build": BUILD, "review": REVIEW}
_HEAD = 500  # characters


def _chosen(args: Namespace) -> tuple[Home, Summary]:
    home = Home(find_root(Path.cwd()))
    none = 'There is no run yet. Start one: kaizen start "REQUEST"'
    return home, select(home, args.run, lambda run: not run.finished, lambda _: True, none=none)


def show(args: Namespace) -> int:
    wanted = args.file or "report"
    if wanted not in (*_FILES, "backlog") and not wanted.endswith(".md"):
        raise UsageError(
            f"`kaizen show` takes one of {', '.join(_FILES)}, backlog or a file's name. To name a run: --run {wanted}"
        )
    home, run = _chosen(args)
    if args.html is not None:
        return _write_page(home, run, args)
    folder = Path(run.folder)
    files = sorted(file.relative_to(folder).as_posix() for file in folder.glob("**/[0-9][0-9]-*.md"))
    path = folder / (_FILES | {"backlog": home.settings["backlog"]["file"]}).get(wanted, wanted)
    if args.file and not (path.exists() and (wanted in files or not wanted.endswith(".md"))):
        raise KaizenError(f"Run {run.id} has no {path.name} yet. `kaizen show` says where it stands.")
    text = read_text(path) if path.exists() else f"# {run.id}\n"
    footer = f"\n## Now\n{run.standing}\n\nIn `{home.show(folder)}`: {', '.join(files)}"
    public = {key: value for key, value in run.header.items() if key != PRIVATE}
    data = public | {"id": run.id, "run": run.id, "standing": run.standing, "files": files, wanted: text}
    output.result(args.json, data | {"findings": run.private.get("findings", [])}, text if args.file else text + footer)
    return output.OK


def _write_page(home: Home, run: Summary, args: Namespace) -> int:
    from kaizen.cli.extras import needing_extra

    if args.file:
        raise UsageError(f"--html writes the whole run. Leave out {args.file!r}.")
    with needing_extra("board"):
        from kaizen.board.dossier import SIGNATURE, single_file

    path = Path(args.html)
    path = path / f"{run.id}.html" if path.is_dir() else path
    if path.exists() and SIGNATURE not in read_text(path)[:_HEAD]:
        raise KaizenError(f"{path} exists, and is no page of kaizen's. Name another file: kaizen show --html PATH")
    write_atomic(path, single_file(home, run))
    output.result(args.json, {"run": run.id, "html": str(path.absolute())}, f"Wrote `{path}`.")
    return output.OK


def diff(args: Namespace) -> int:
    from kaizen.evidence.snapshots import Snapshots

    home, run = _chosen(args)
    span = run.part("diff")
    paths, others = span.get("paths", []), span.get("others", [])
    if span and not all(isinstance(span.get(key), str) for key in ("before", "after")):
        raise KaizenError(f"The state of run {run.id} is damaged. `kaizen run --run {run.id}` rebuilds it.")
    snapshots = Snapshots(home.tree, home.snapshots / run.id, home.own_paths())
    lines = snapshots.patch_lines(span["before"], span["after"], paths) if paths else iter(())
    if args.json:
        text = b"".join(lines).decode(errors="replace")
        output.result(True, {"id": run.id, "run": run.id, "paths": paths, "unattributed": others, "diff": text}, "")
        return output.OK
    paint = Painter(sys.stdout)
    if paint.terminal:
        sys.stdout.writelines(
            paint.diff_line(safe(line.decode(errors="replace")).rstrip("\n")) + "\n" for line in lines
        )
    else:  # exactly, so that `git apply` takes it
        sys.stdout.buffer.writelines(lines)
    sys.stdout.flush()
    if run.private.get("writing") and run.part("opened") and not run.part("opened").get("idle"):
        output.aside("A writing step has not ended. Its edits are recorded when it does, and are not shown yet.")
    elif not paths:
        output.aside(f"The runner has recorded no change of run {run.id}.")
    if others:
        output.aside(f"Also changed meanwhile, and unattributed: {', '.join(others[:20])}")
    return output.OK
