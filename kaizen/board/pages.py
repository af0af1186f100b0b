"""What each page shows. Looking changes nothing."""

from pathlib import Path
from typing import Any

from kaizen.artifacts.backlog import severity
from kaizen.artifacts.task import contract
from kaizen.board.dossier import Asked, Dossier
from kaizen.board.visit import Missing, Page, Visit
from kaizen.errors import KaizenError
from kaizen.evidence.risk import TRUST
from kaizen.fleet import schedule
from kaizen.project import backlog, lessons, stats
from kaizen.project.progress import STATES, Progress
from kaizen.store import cache
from kaizen.store.header import FINISHED
from kaizen.store.home import Home
from kaizen.store.summary import Summary
from kaizen.workflows.library import workflow_shelf

Shown = tuple[str, dict[str, Any]]

_IN_FULL = 4  # decisions on the first page; the others are a click away
_TABS = ("plan", "evidence", "changes")
_GROUPS = {"waiting": "waiting", "running": "moving", "relayed": "moving", "queued": "moving"}
_NO_REQUEST = {"keeper", "retro"}  # workflows that their own commands start
_STAGES = ("plan", "build", "review")

_journals: dict[Path, cache.Rows] = {}  # by project


def needs_you(visit: Visit) -> Shown:
    """Oldest first, so that a new decision never pushes aside the one that is being read."""
    groups: dict[str, list[Summary]] = {"waiting": [], "stuck": [], "moving": []}
    for run in reversed([run for run in visit.runs if not run.finished]):
        groups[_GROUPS.get(run.condition, "stuck")].append(run)
    waiting = groups.pop("waiting")
    cards = {run.id: card for run in waiting[:_IN_FULL] if (card := _card(visit.home, run))}
    return "needs.html", {"cards": cards.values(), "others": [r for r in waiting if r.id not in cards], **groups}


def _card(home: Home, run: Summary) -> tuple[Dossier, Asked] | None:
    try:
        dossier = Dossier(home, run)
        return (dossier, asked) if isinstance(asked := dossier.asked(), Asked) else None
    except KaizenError:  # its own page says what is wrong, and it stands in no other's way
        return None


def runs(visit: Visit) -> Shown:
    sought = visit.request.query_params.get("q", "").strip()
    found = [run for run in visit.runs if sought.lower() in f"{run.id} {run.title}".lower()]
    active = [run for run in found if not run.finished]
    over = [run for run in found if run.finished]
    finished, older = visit.paged(over)
    return "runs.html", {
        "sought": sought,
        "stages": {stage: [run for run in active if run.stage == stage and not run.damage] for stage in _STAGES},
        "unplaced": [run for run in active if run.damage or run.stage not in _STAGES],
        "finished": finished,
        "count": len(over),
        "older": older,
        "workflows": sorted(workflow_shelf(visit.root).files.keys() - _NO_REQUEST),
        "levels": TRUST,
    }


def one_run(visit: Visit) -> Shown:
    tab = visit.request.path_params.get("tab", "")
    if tab and tab not in _TABS:
        raise Missing(f"A run has no such tab. It has {', '.join(_TABS)}.")
    return "run.html", {"it": Dossier(visit.home, visit.run), "tab": tab, "tabs": _TABS, "levels": TRUST}


def open_items(visit: Visit) -> Shown:
    entries = backlog.open_entries(visit.home, visit.runs)
    shown, older = visit.paged(entries)
    rows = [(entry, severity(entry.item)) for entry in shown]
    return "backlog.html", {"rows": rows, "count": len(entries), "older": older, "orphans": backlog.ORPHANS}


def work_map(visit: Visit) -> Shown:
    work = Progress(visit.home, visit.runs)
    states = {task.id: work.state(task) for task in work.tasks}
    shown, older = visit.paged([task for state in STATES for task in work.tasks if states[task.id] == state])
    return "tasks.html", {
        "rows": [(task, "\n\n".join(contract(task))) for task in shown],
        "older": older,
        "states": states,
        "labels": STATES,
        "titles": {task.id: task.title for task in work.tasks},
        "running": work.running,
        "warnings": work.warnings(),
    }


def fleet(visit: Visit) -> Shown:
    rows = schedule.overview(visit.home, visit.runs)
    return "lanes.html", {"lanes": rows, "paused": schedule.why_paused(schedule.paces(visit.home))}


def shelf_of_lessons(visit: Visit) -> Shown:
    shelf = lessons.load(visit.root)
    records = _records(visit) if shelf.lessons else []
    shown, older = visit.paged(shelf.lessons)
    rows = [(lesson, [record.verified for record in records if lesson.name in record.lessons]) for lesson in shown]
    return "lessons.html", {"rows": rows, "older": older, "broken": shelf.broken}


def figures(visit: Visit) -> Shown:
    return "stats.html", {"groups": stats.groups(_records(visit))}


def _records(visit: Visit) -> list[stats.Record]:
    records = stats.records(visit.home, _journals.setdefault(visit.root, {}))
    return [record for record in records if record.stage in FINISHED]


ROUTES: dict[str, Page] = {
    "/": needs_you,
    "/runs": runs,
    "/runs/{run}": one_run,
    "/runs/{run}/{tab}": one_run,
    "/backlog": open_items,
    "/tasks": work_map,
    "/lanes": fleet,
    "/lessons": shelf_of_lessons,
    "/stats": figures,
}
