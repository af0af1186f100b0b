"""`kaizen context` and `kaizen prompts`: what an agent is told."""

from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from kaizen.cli import output
from kaizen.engine.background import background
from kaizen.errors import KaizenError
from kaizen.project import tasks
from kaizen.project.progress import Progress
from kaizen.project.tasks_folder import file_of
from kaizen.prose import bullets, capped, fenced, first, paragraphs, section
from kaizen.store.home import Home, find_root

CAP = 24_000  # characters
_LISTED, _LINE = 5, 300


def context(args: Namespace) -> int:
    home = Home(find_root(Path.cwd()))
    work = Progress(home)
    active = [task for task in work.tasks if task.id in work.running]
    task = tasks.find(home, args.task) if args.task else next(iter([*active, *work.ready.values()]), None)
    head = paragraphs(
        f"# Context ({CAP:,} characters at most; what is cut is named)",
        section("Where the work stands", bullets(line[:_LINE] for line in _standing(work, active))),
        _task(work, task) if task else work.why_none()[: _LISTED * _LINE],
    )
    reads = [".kaizen/memory.md", *(task.reads if task else ())]
    text = paragraphs(head, background(home, reads, CAP - len(head)))
    output.result(args.json, {"task": task and task.id, "cap": CAP, "text": text}, text)
    return output.OK


def _standing(work: Progress, active: list[tasks.Task]) -> list[str]:
    counts = Counter(map(work.state, work.tasks))
    blocked = [task for task in work.tasks if task.status == "blocked"]
    return [
        *([f"Tasks: {', '.join(f'{count} {state}' for state, count in counts.items())}"] if counts else []),
        *first([f"Under way: {work.line(task)}" for task in active], _LISTED),
        *first([f"Blocked: {work.line(task)}" for task in blocked], _LISTED),
        *first(work.warnings(), _LISTED),
    ]


def _task(work: Progress, task: tasks.Task) -> str:
    state = work.state(task)
    commands = {
        "active": f"`kaizen next --run {work.running.get(task.id)}` prints what its run needs now.",
        "ready": f"`kaizen task start {task.id}` starts it. It is done when that run is.",
    }
    text = capped(tasks.request_for(work.home, task), work.home.show(file_of(work.home, task.id)), CAP // 3)
    more = commands.get(state, f"`kaizen task show {task.id}` says more.")
    return section(f"The task ({state})", paragraphs(text, more))


def prompts(args: Namespace) -> int:
    texts = dict(_instructions(find_root(Path.cwd())))
    output.result(args.json, {"prompts": texts}, paragraphs(*(section(name, fenced(texts[name])) for name in texts)))
    return output.OK


def _instructions(root: Path) -> Iterator[tuple[str, str]]:
    """As they are in force here: the project's and the user's own steps and workflows count."""
    from kaizen.engine import instructions
    from kaizen.resources import shipped
    from kaizen.store.files import read_text
    from kaizen.store.specs import spec_text
    from kaizen.workflows.compiler import compile_workflow
    from kaizen.workflows.library import step_shelf, workflow_shelf
    from kaizen.workflows.steps import ANSWERS, read_step

    for name, text in vars(instructions).items():
        if name.isupper():
            yield f"runner: {name.lower()}", text if isinstance(text, str) else bullets(text.values())
    yield from ((f"stage: {kind.prompt}", spec_text(root, kind.prompt)) for kind in ANSWERS.values() if kind.prompt)
    yield from ((f"form: {path.stem}", read_text(path)) for path in sorted(shipped("spec/forms").glob("*.md")))
    yield from ((f"adapter: {path.name}", read_text(path)) for path in sorted(shipped("adapters").glob("*.md")))
    for name, files in sorted(step_shelf(root).files.items()):
        if text := read_step(files[0].path, []).fields.get("text"):
            yield f"step: {name}", text
    for name in sorted(workflow_shelf(root).files):
        try:
            if rules := compile_workflow(root, name).get("rules"):
                yield f"workflow: {name}", bullets(rules)
        except KaizenError:
            output.aside(f"The workflow {name} is broken, so it sends nothing: `kaizen workflow check {name}`")
