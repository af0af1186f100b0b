"""`kaizen workflow`: list the workflows, draw one, or check them."""

from argparse import Namespace
from itertools import groupby
from pathlib import Path

from kaizen.cli import output
from kaizen.errors import KaizenError
from kaizen.prose import safe
from kaizen.store.home import find_root
from kaizen.workflows import drawing
from kaizen.workflows.compiler import compile_file, compile_workflow
from kaizen.workflows.form import Problem, word
from kaizen.workflows.library import NAME_RULE, SHIPPED, Shelf, step_shelf, workflow_shelf
from kaizen.workflows.steps import read_step


def run(args: Namespace) -> int:
    return {"list": _list, "show": _show, "check": _check}[args.action](find_root(Path.cwd()), args)


def _list(root: Path, args: Namespace) -> int:
    steps, rows = step_shelf(root), []
    for name, (file, *_) in sorted(workflow_shelf(root).files.items()):
        problems: list[Problem] = []
        graph = compile_file(file.path, steps, problems)
        about = {key: graph.get(key, "") for key in ("description", "category")}
        rows.append({"name": name, **about, "origin": file.origin, "path": str(file.path), "valid": not problems})
    parts = []
    for category, group in groupby(sorted(rows, key=lambda row: row["category"] or "~"), lambda row: row["category"]):
        lines = [f"## {category.capitalize() or 'Other'}"]
        for row in group:
            own = f" ({row['origin']})" if row["origin"] != SHIPPED else ""
            said = row["description"] if row["valid"] else f"Has problems: `kaizen workflow check {row['name']}`"
            lines.append(f"- `{row['name']}`{own}" + (f": {said}" if said else ""))
        parts.append("\n".join(lines))
    parts.append('To use one: `kaizen start --workflow NAME "REQUEST"`\nTo see its steps: `kaizen workflow show NAME`')
    output.result(args.json, {"workflows": rows}, "\n\n".join(parts))
    return output.OK


def _show(root: Path, args: Namespace) -> int:
    graph = compile_workflow(root, args.name or "default")
    if args.mermaid and not args.json:
        print(safe(drawing.as_mermaid(graph)))
        return output.OK
    parts = [
        f"# {graph['name']}\n{graph.get('description', '')}".rstrip(),
        f"```\n{drawing.as_text(graph)}\n```",
        "\n".join(f"- {rule}" for rule in graph.get("rules", [])),
        f"The file: `{workflow_shelf(root).find(graph['name'])}`",
    ]
    output.result(args.json, graph | {"mermaid": drawing.as_mermaid(graph)}, "\n\n".join(filter(None, parts)))
    return output.OK


def _check(root: Path, args: Namespace) -> int:
    workflows, steps, found = workflow_shelf(root), step_shelf(root), list[Problem]()
    names = [word(args.name)] if args.name else sorted(workflows.files)
    for name in names:
        if not (path := workflows.find(name)):
            raise KaizenError(workflows.unknown(name))
        compile_file(path, steps, found)
    if not args.name:  # also what no workflow uses yet
        for file, *_ in steps.files.values():
            read_step(file.path, found)
        found += [
            Problem(str(path), 1, f"rename this file. {NAME_RULE}") for path in workflows.misnamed + steps.misnamed
        ]
    problems, overrides = [str(each) for each in sorted(set(found))], _overrides(workflows) + _overrides(steps)
    checked = f"`{names[0]}`" if args.name else f"{len(names)} workflows"
    tally = "1 problem" if len(problems) == 1 else f"{len(problems) or 'no'} problems"
    verdict = f"Checked {checked}: {tally}."
    data = {"workflows": names, "problems": problems, "overrides": overrides}
    output.result(args.json, data, "\n".join([*overrides, *problems, verdict]))
    return output.REFUSED if problems else output.OK


def _overrides(shelf: Shelf) -> list[str]:
    return [
        f"{used.path} overrides the {hidden.origin} {shelf.noun} {name}, {hidden.path}"
        for name, (used, *others) in sorted(shelf.files.items())
        for hidden in others
    ]
