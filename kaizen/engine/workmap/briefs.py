"""The material for the steps that shape a project, judge it, and learn from a run."""

from pathlib import Path

from kaizen.engine.background import quote
from kaizen.engine.run import Run
from kaizen.evidence.checks import tail
from kaizen.evidence.credentials import redact
from kaizen.project import keeper, lessons, tasks, tasks_folder, workmap
from kaizen.prose import bullets, capped, fenced, first, paragraphs, section
from kaizen.store.files import read_text
from kaizen.store.journal import read_events
from kaizen.store.names import DECISIONS, JOURNAL, LOGS, REPORT

CAP = 100_000  # characters of files
_DOCUMENTS, _TASKS, _LISTED, _LOGS, _LOG = 60, 60, 200, 4, 2_000


def for_keeper(run: Run) -> list[str]:
    home, shelf, documents = run.home, tasks_folder.read(run.home), workmap.documents(run.home)
    due = [task.id for task in shelf.tasks if task.status != "done"]
    files = [f"{tasks_folder.FOLDER}/{id}.md" for id in [*shelf.broken, *due][:_TASKS]]
    lines = [f"`{task.id}` ({task.status}): {task.title}" for task in shelf.tasks]
    return [
        quote(home, [*documents[:_DOCUMENTS], *files], CAP),
        section("Documents that are not quoted", bullets(first(documents[_DOCUMENTS:], _LISTED))),
        section(f"Every task, each a file in `{tasks_folder.FOLDER}/`", bullets(first(lines, _LISTED))),
    ]


def for_shaper(run: Run) -> list[str]:
    verdict = keeper.last(run.home)
    gaps = verdict.gaps if verdict and verdict.verdict != keeper.SKIPPED else []
    return [
        *for_keeper(run),
        section("Task files that cannot be read", bullets(tasks.broken(run.home))),
        section("Gaps that the Keeper found. Close them in the files", fenced(bullets(gaps))),
        *_so_far(run),
    ]


def _so_far(run: Run) -> list[str]:
    files = {"Your proposal so far, of which nothing is written": run.state.latest, "Decisions": DECISIONS}
    sent_back = files.items() if run.state.outcome == "reject" else ()
    return [section(title, capped(run.folder.read(name), run.path(name), CAP)) for title, name in sent_back]


def for_retro(run: Run) -> list[str]:
    folder = run.home.runs / (run.state.about or run.id)  # as a workflow's last step, it learns from its own run
    files = [*sorted(folder.glob("**/[0-9][0-9]-*.md")), *folder.glob(REPORT)]
    texts = {run.home.show(file): read_text(file) for file in files}
    known = [f"`{each.name}`: {each.short or each.body[:100]}" for each in lessons.load(run.home.root).lessons]
    return [
        *(section(f"`{path}`", capped(text, path, CAP // 2 // len(texts))) for path, text in texts.items()),
        section("Checks that failed on the way", paragraphs(*_failures(folder)[-_LOGS:])),
        section("Lessons that exist already", fenced(bullets(first(known, _LISTED)))),
        *_so_far(run),
    ]


def _failures(folder: Path) -> list[str]:
    """What a lesson's `errors` are taken from."""
    found = []
    for event in read_events(folder / JOURNAL, states=False):
        match event:
            case {"event": "checked", "status": "fail" | "timeout", "command": str(command), "log": str(name)}:
                if (log := folder / LOGS / name.rpartition("/")[2]).is_file():
                    found.append(fenced(redact(f"$ {command}\n{tail(log, _LOG)}")))
    return found
