"""`kaizen task`: the work map."""

from argparse import Namespace
from pathlib import Path

from kaizen.artifacts.task import Task, contract
from kaizen.cli import output
from kaizen.cli.arguments import UsageError
from kaizen.driver.caller import refuse_own_agent
from kaizen.errors import KaizenError
from kaizen.project import tasks, tasks_folder
from kaizen.project.progress import STATES, Progress
from kaizen.prose import bullets, paragraphs, section
from kaizen.store.home import Home, find_root

_FOR_ADD = ("done_when", "after", "outcome", "boundary", "reads", "touches", "item")


def task(args: Namespace) -> int:
    home = Home(find_root(Path.cwd()))
    if args.action != "add" and any(getattr(args, name) for name in _FOR_ADD):
        raise UsageError(
            f"Only `kaizen task add` takes those options. To change a task, edit it in {tasks_folder.FOLDER}/."
        )
    if args.action == "start":
        return _start(home, args)
    data, text = _ACTIONS[args.action](home, args)
    output.result(args.json, data, text)
    return output.OK


Result = tuple[dict[str, object], str]


def _list(home: Home, args: Namespace) -> Result:
    work = Progress(home)
    groups = (
        section(title, bullets(work.line(task) for task in work.tasks if work.state(task) == state))
        for state, title in STATES.items()
    )
    text = paragraphs(
        paragraphs(*groups) or work.why_none(), section("To see to", bullets(warnings := work.warnings()))
    )
    return {"tasks": [work.data(task) for task in work.tasks], "warnings": warnings}, text


def _next(home: Home, args: Namespace) -> Result:
    work = Progress(home)
    if not work.ready:
        warnings = work.warnings()
        return {"id": None, "warnings": warnings}, paragraphs(work.why_none(), section("To see to", bullets(warnings)))
    return _described(work, next(iter(work.ready.values())))


def _show(home: Home, args: Namespace) -> Result:
    return _described(Progress(home), _named(home, args))


def _described(work: Progress, task: Task) -> Result:
    state = work.state(task)
    obstacles = [] if state == "done" else list(tasks.obstacles(work.home, task, work.shelf, work.running))
    warnings = [*obstacles, *work.warnings()]
    facts = {"Task": f"`{task.id}`, {state}", "Reason": task.reason, "Run": task.run, "From": task.item}
    text = paragraphs(
        f"# {task.title}",
        bullets(f"{name}: {value}" for name, value in facts.items() if value),
        *contract(task),
        section("After", bullets(task.after)),
        section("To see to", bullets(warnings)),
        f"`kaizen task start {task.id}` starts it." if state == "ready" and not obstacles else "",
    )
    return work.data(task) | {"warnings": warnings}, text


def _named(home: Home, args: Namespace) -> Task:
    if not args.words:
        raise UsageError(f"Name the task: kaizen task {args.action} ID. `kaizen task list` lists them.")
    return tasks.find(home, args.words[0])


def _add(home: Home, args: Namespace) -> Result:
    from kaizen.install.place import Place
    from kaizen.install.setup import ignore_rules

    refuse_own_agent("task")
    title = " ".join(args.words)
    draft = Task("", title, args.outcome, args.done_when, args.boundary, args.after, args.reads, args.touches)
    added = tasks.add(home, tasks.from_backlog(home, draft, args.item, args.run) if args.item else draft)
    if (rules := ignore_rules(Place(home.root, recorded=False))).state() == "missing":
        rules.put()  # or the cache would be committed with the tasks
    return added._asdict(), f"Added `{home.show(tasks_folder.file_of(home, added.id))}`."


def _change(home: Home, args: Namespace) -> Result:

    refuse_own_agent("task")
    task = _named(home, args)
    change, status = (tasks.block, "blocked") if args.action == "block" else (tasks.reopen, "open")
    change(home, task, " ".join(args.words[1:]))
    return {"id": task.id, "status": status}, f"Task {task.id} is {status}."


def _start(home: Home, args: Namespace) -> int:
    from kaizen.cli.running import opener
    from kaizen.cli.session import Session
    from kaizen.engine.tasking import attach

    session = Session(args)
    if not args.words and not (work := Progress(home)).ready:
        raise KaizenError(work.why_none())
    task = _named(home, args) if args.words else next(iter(work.ready.values()))
    tasks.refuse_to_start(home, task, args.worktree)
    return session.carry_on(opener(session, tasks.request_for(home, task)), lambda run: attach(run, task))


_ACTIONS = {"list": _list, "next": _next, "show": _show, "add": _add, "block": _change, "reopen": _change}
