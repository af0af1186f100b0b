"""Who gets in, and what they can reach."""

import os
import subprocess
import sys
from urllib.parse import urlsplit

from tests.board.serving import Board, eventually
from tests.support.folders import lay_out


def test_every_request_needs_the_secret_our_host_and_our_origin(project, board):
    start = {"command": "start", "request": "Do harm"}
    bare = board.base.removeprefix(board.top[:-1])
    for path in ("/", bare, "/static/board.js", f"{board.top[:-2]}{bare}", f"{board.top[:-1]}x{bare}", "/%ff/"):
        refused = board.ask(path)
        assert refused.status == 403 and board.top not in refused.text
    assert board.ask(f"{bare}start", start).status == 403
    port = board.host.partition(":")[2]
    for host in (f"board.example:{port}", "127.0.0.1", f"127.0.0.1.example:{port}"):
        assert board.ask(board.base, host=host).status == 403
    for origin in ("https://board.example", "null", "http://127.0.0.1:1"):
        assert board.ask(board.base, origin=origin).status == 403
        assert board.ask(f"{board.base}start", start, origin=origin).status == 403
    assert board.ask(board.base, host=f"localhost:{port}", origin=f"http://localhost:{port}").status == 200
    assert board.ask(f"{board.base}start", {}, content_length=str(1 << 30)).status == 413
    assert not (project.root / ".kaizen/runs").exists()
    for path in ("/", board.base, f"{board.base}runs/none", f"{board.top}static/board.js"):
        policy = board.ask(path).headers["content-security-policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy


def test_no_path_leaves_the_project(project, board):
    project.start()
    project.write({"../private.md": "Not for the board"})
    for path in ("runs/..", "runs/..%2f..%2f..", "runs/%00", f"runs/{project.run.name}/state.json"):
        board.get(path, 404)
    assert board.ask(f"{board.top}static/../server.py").status == 404
    assert board.ask(f"{board.top}%2e%2e/").status == 404
    (project.run / "01-plan.md").unlink()
    (project.run / "01-plan.md").symlink_to(project.root.parent / "private.md")
    assert "leads out of its folder" in board.read(f"runs/{project.run.name}/plan", 409)
    assert "Not for the board" not in board.read()


def test_the_browser_is_given_an_address_that_works_once(project, tmp_path):
    lay_out(tmp_path, {"browser": f'#!/bin/sh\necho "$1" >{tmp_path}/next; mv {tmp_path}/next {tmp_path}/opened\n'})
    (tmp_path / "browser").chmod(0o755)
    with Board(project.root, "--port=0", env=os.environ | {"BROWSER": str(tmp_path / "browser")}) as board:
        eventually((tmp_path / "opened").exists)
        path = urlsplit((tmp_path / "opened").read_text().strip()).path
        assert board.top[1:-1] not in path
        assert board.ask(path).headers["location"] == board.top
        assert board.ask(path).status == 403
        assert "cannot be used" in project.kaizen("board", "--port", board.host.partition(":")[2], code=1)


def test_an_agent_that_kaizen_started_gets_no_board(project):
    assert "cannot steer" in project.kaizen("board", "--no-open", env=os.environ | {"KAIZEN_STEP": "build"}, code=1)


def test_without_the_extra_the_install_command_is_named(project):
    without = "import sys; sys.modules['uvicorn'] = None; from kaizen.cli.main import script; script()"
    done = subprocess.run([sys.executable, "-c", without, "board"], cwd=project.root, capture_output=True, text=True)
    assert done.returncode == 1 and 'pipx install --force "/path/to/your/clone[board]"' in done.stderr
