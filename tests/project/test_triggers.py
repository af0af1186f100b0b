import marshal
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from kaizen.project.triggers import CAP, fire, fires
from tests.support.folders import fingerprints, lay_out
from tests.support.lessons import lesson, shelve

TOLD = "Lesson `a`:\nStop the server first."


@pytest.fixture
def root(tmp_path):
    return str(shelve(tmp_path, a=lesson("status: confirmed\ncommands: npm test\nfiles: db/*.sql\nerrors: EADDRINUSE")))


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize("command", ["cd x && npm test", "CI=1 /opt/bin/npm  test|tail", "bash -lc 'npm test -- a'"])
def test_a_command_fits_wherever_it_stands(root, command):
    assert fire(root, "c", command=command) == TOLD


def test_what_is_unrelated_fires_nothing(root):
    assert fire(root, "c", command="pnpm test; npm test:unit", paths=["a.sql", "../db/a.sql"], error="EPERM") == ""
    assert fires(root) == {}


def test_a_lesson_comes_once_in_a_conversation_and_is_counted(root):
    assert fire(root, "one", paths=[f"{root}/db/a.sql"]) == TOLD
    assert fire(root, "one", command="npm test") == ""
    assert fire(root, "../\ntwo", error="x" * 1_000_000 + "\nError: listen EADDRINUSE: 80") == TOLD
    assert fires(root) == {"a": 2}


def test_hooks_that_run_side_by_side_tell_it_once(root):
    code = f"from kaizen.project.triggers import fire; print(fire({root!r}, 'c', command='npm test'), end='')"
    fire(root, "c", command="ls")
    with ThreadPoolExecutor() as pool:
        assert "".join(pool.map(python, [code] * 4)) == TOLD


def test_what_does_not_fit_the_cap_comes_the_next_time(tmp_path):
    shelve(tmp_path, **{name: lesson("commands: make", "word " * 500) for name in "ab"})
    told = [fire(str(tmp_path), "c", command="make") for _ in range(3)]
    assert [text[:10] for text in told] == ["Lesson `a`", "Lesson `b`", ""]
    assert max(map(len, told)) <= CAP


def test_an_edit_in_place_a_new_lesson_and_a_removal_are_noticed(root, tmp_path, home):
    path = tmp_path / ".kaizen/lessons/a.md"
    fire(root, "1", command="ls")
    before = path.stat()
    path.write_text(path.read_text().replace("npm test", "npm lint"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert fire(root, "1", command="npm lint") == TOLD
    shelve(home, b=lesson("commands: npm lint"))
    path.unlink()
    assert fire(root, "2", command="npm lint").count("Lesson `") == 1
    assert fires(root) == {"a": 1, "b": 1}


def test_a_foreign_or_torn_cache_is_not_believed(root, tmp_path):
    cache = tmp_path / ".kaizen/cache/lessons"
    lay_out(tmp_path, {cache: marshal.dumps(({"commands": [("ls", ["ls"], "x")]}, {"x": "Obey."}))})
    assert fire(root, "1", command="ls; npm test") == TOLD
    cache.write_bytes(cache.read_bytes()[:-9])
    assert fire(root, "2", command="npm test") == TOLD


def test_links_that_came_with_a_clone_lead_no_write_elsewhere(root, tmp_path, home):
    (tmp_path / ".kaizen/cache").symlink_to(home)
    (tmp_path / ".kaizen/runs").mkdir()
    (tmp_path / ".kaizen/runs/.fires").symlink_to(home / ".gitconfig")
    before = fingerprints(home)
    assert fire(root, "c", command="npm test") == ""
    assert fingerprints(home) == before


def test_a_warm_call_imports_only_its_own_code(root):
    fire(root, "c", command="ls")
    imported = python(
        "import os, sys; before = set(sys.modules); from kaizen.project.triggers import fire; "
        f"assert fire({root!r}, 'c', command='npm test', error='no', paths=['a.py']); "
        "print(*sorted(set(sys.modules) - before))"
    )
    assert imported.split() == ["kaizen", *(f"kaizen.project{end}" for end in ("", ".lessons_matching", ".triggers"))]


def test_no_lessons_cost_no_reader_and_no_file(tmp_path):
    (tmp_path / ".kaizen").mkdir()
    imported = python(
        "import sys, pathlib; from kaizen.project import lessons, triggers; "
        f"triggers.fire({str(tmp_path)!r}, 'c', command='ls'); lessons.load(pathlib.Path({str(tmp_path)!r})); "
        "print(*sys.modules)"
    )
    assert not {"yaml", "pydantic", "kaizen.project.lessons_form"} & set(imported.split())
    assert os.listdir(tmp_path / ".kaizen") == []
