"""What the pages say, and that looking changes nothing."""

import json
import re
import shutil
from pathlib import Path

from kaizen.board.visit import key_of
from kaizen.store import projects
from kaizen.store.locks import run_lock
from tests.support.project import FINDINGS, FLOORED, REQUEST, Project, built

PAGES = ("", "runs", "backlog", "tasks", "lanes", "lessons", "stats")
TABS = ("", "/plan", "/evidence", "/changes")
TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3


def files(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


def test_a_run_is_shown_whole_and_looking_changes_nothing(project, board):
    assert all(map(board.get, PAGES)) and "No decision is waiting" in board.read()
    project.configure({"auto_fix.enabled": False})
    project.script(build=built(f"{FLOORED}KEY = '{TOKEN}'  # \u202e\n"), review=FINDINGS).approved(code=3)
    shutil.rmtree(project.root / ".kaizen/cache")
    run = f"runs/{project.run.name}"
    with run_lock(project.run):
        before = files(project.root.parent)
        pages = {path: board.read(path) for path in (*PAGES, *(run + tab for tab in TABS))}
        assert files(project.root.parent) == before
    assert not any(TOKEN in text for text in pages.values())
    assert re.search("Measured .*G-01.* Reported .*G-02.* Before After .* Pass .* Pass", pages[f"{run}/evidence"])
    assert re.search(r"6 return n // 2 High Finding \d price.py:6 .*token removed.*U\+202E", pages[f"{run}/changes"])
    assert re.search("Started .* Plan approved .* Build mine .* Verify: pass", pages[run])
    shutil.rmtree(project.root / ".kaizen/snapshots")
    assert "snapshots are gone" in board.read(f"{run}/changes") and "snapshots are gone" in board.read(run)
    assert REQUEST in board.read() and "snapshots are gone" in board.read()
    assert not (project.root / ".kaizen/snapshots").exists()


def test_running_stalled_paused_and_unreadable_are_told_apart(project, board):
    project.script(plan={"shell": "echo Out of credit", "exit": 1}).start(code=4)
    run, state = f"runs/{project.run.name}", project.state
    assert "Out of credit Paused" in board.read("runs")
    del state["engine"]["pause"]
    (project.run / "state.json").write_text(json.dumps(state))
    assert "Stalled" in board.read("runs") and "Carry on" in board.read()
    with run_lock(project.run):
        assert "Running" in board.read("runs")
        captured = Path(__file__).parents[1] / "hosts/captures/codex-edit-shell.jsonl"
        shutil.copy(captured, project.run / "logs/009-build.log")
        assert re.search(r"Live output build .*\$ ", board.read(run)) and "item.completed" not in board.read(run)
    (project.run / "state.json").write_text("{")
    assert "Unreadable" in board.read("runs") and "Rebuild from the journal" in board.read(run)


def test_another_tools_run_is_shown_and_can_be_picked_up(project, board):
    state = {"stage": "plan", "awaiting": "approvals.plan", "agent": ["a", "b"]}
    folder = ".kaizen/runs/2026-01-01-odd name?"
    project.write({f"{folder}/state.json": json.dumps(state), f"{folder}/00-request.md": REQUEST})
    assert "runs/2026-01-01-odd%20name%3F" in board.get()
    pages = [board.read(f"runs/2026-01-01-odd%20name%3F{tab}") for tab in TABS]
    assert "Another tool has moved this run" in pages[0] and REQUEST in pages[1]


def test_the_users_projects_can_be_switched_between(project, board, tmp_path):
    other, gone = Project(tmp_path, name="other"), Project(tmp_path, name="gone")
    other.start()
    for each in (other, gone, other):
        projects.remember(each.root)
    shutil.rmtree(gone.root)
    assert projects.known() == [project.root, other.root]
    assert f"{key_of(other.root)}/" in board.get() and REQUEST not in board.read()
    assert REQUEST in board.ask(f"{board.top}{key_of(other.root)}/").text
    assert board.ask(f"{board.top}{key_of(gone.root)}/").status == 404


def test_show_html_writes_one_file_that_needs_nothing_and_overwrites_only_its_own(project):
    project.approved()
    path = Path(project.kaizen("show", "--html", "--json")["html"])
    page = path.read_text()
    assert path == project.root / f"{project.run.name}.html" and all(
        word in page for word in (REQUEST, "halve", "G-01")
    )
    assert not re.search(r'<script|<form|<link|src=|href="(?!#)', page) and str(project.root) not in page
    project.kaizen("show", "--html")
    assert "is no page of kaizen's" in project.kaizen("show", "--html", "price.py", code=1)


def test_the_runs_are_marked_where_their_work_has_not_landed_or_was_undone(project, board):
    project.kaizen("auto", "Halve a price", "--worktree")
    assert "Not landed" in board.read("runs")
    project.kaizen("undo")
    assert "Undone" in board.read("runs") and "Not landed" not in board.read("runs")
