"""Tasks as files: their order, every refusal, the cache, and merging."""

import subprocess
import sys

import pytest

from kaizen.errors import KaizenError
from kaizen.project import keeper, tasks
from kaizen.project.tasks import Task
from kaizen.store.config import load_config
from kaizen.store.home import Home
from tests.support.workmap import edit, file_of, lay_shaped, task_text


@pytest.fixture
def place(project):
    return Home(project.root)


def add(home, title, **fields):
    return tasks.add(home, Task("", title, done_when=["It works"], **fields))


def refusal(home, name):
    with pytest.raises(KaizenError) as refused:
        tasks.refuse_to_start(home, tasks.find(home, name))
    return str(refused.value)


def ready(home):
    return [task.title for task in tasks.ready(home)]


def test_tasks_become_ready_in_order_as_their_dependencies_are_done(place):
    one, _, three = add(place, "One"), add(place, "Two", after=["one"]), add(place, "Three")
    assert ready(place) == ["One", "Three"]
    assert f"after {one.id}, which is open" in refusal(place, "2")
    tasks.set_status(place, one.id, "done")
    tasks.block(place, three, "no key yet")
    assert ready(place) == ["Two"]
    assert "blocked (no key yet)" in refusal(place, "3") and "It is done" in refusal(place, "1")
    tasks.reopen(place, tasks.find(place, "1"), "it leaks")
    assert ready(place) == ["One"]
    assert "It was reopened: it leaks" in tasks.request_for(place, tasks.find(place, "1"))


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda home: tasks.add(home, Task("", " ", done_when=["x"])), "needs a title"),
        (lambda home: tasks.add(home, Task("", "A", done_when=[" "])), "--done-when"),
        (lambda home: add(home, "A", after=["nine"]), "No task has 'nine'"),
        (lambda home: tasks.find(home, "price"), "Several tasks"),
        (lambda home: tasks.block(home, tasks.find(home, "1"), " "), "Say why"),
        (lambda home: tasks.reopen(home, tasks.find(home, "1"), "why"), "open already"),
        (lambda home: tasks.block(home, tasks.find(home, "2"), "why"), "is done"),
    ],
)
def test_a_change_that_makes_no_sense_is_refused(place, change, said):
    add(place, "Halve a price")
    tasks.set_status(place, add(place, "Double a price").id, "done")
    with pytest.raises(KaizenError, match=said):
        change(place)
    assert len(tasks.load(place)) == 2


def test_cycles_unknown_tasks_and_missing_files_are_refused_by_name(project, place):
    (project.root.parent / "outside.txt").write_text("private")
    (project.root / "link.txt").symlink_to("../outside.txt")
    reads = "price.py, gone.md, ../outside.txt, link.txt, .git"
    files = {"a": task_text("A", "x", "b"), "b": task_text("B", "x", "a"), "c": task_text("C", "x", "zz", reads)}
    project.write({f".kaizen/tasks/{id}.md": text for id, text in files.items()})
    assert "cycle: a -> b -> a" in refusal(place, "a")
    said = refusal(place, "c")
    assert "after zz, which names no one task" in said and "price.py" not in said
    assert all(f"reads `{path}`" in said for path in reads.split(", ")[1:])


def test_a_broken_file_is_named_and_hides_no_other(project, place):
    add(place, "One"), add(place, "Two", after=["1"]), add(place, "Three")
    file_of(project, 1).write_bytes(b"# One\n\xff")
    assert ready(place) == ["Three"]
    assert tasks.broken(place) == [
        f".kaizen/tasks/{file_of(project, 1).name}:2: this is not UTF-8 text. Save the file as UTF-8."
    ]
    assert "whose file is broken" in refusal(place, "2")


def test_the_cache_follows_every_edit_and_survives_damage(project, place):
    add(place, "One")
    assert ready(place) == ["One"]
    edit(file_of(project, 1), "# One", "# Uno")
    assert ready(place) == ["Uno"]
    for damage in ("{", "[1, 2]", '["stamp", {"a": 1}]'):
        project.write({".kaizen/cache/tasks.json": damage})
        assert ready(place) == ["Uno"]
    file_of(project, 1).unlink()
    assert tasks.load(place) == []


def test_two_branches_that_add_edit_and_finish_tasks_merge_cleanly(project, place):
    project.write({".kaizen/.gitignore": "cache\n"})
    first, second = add(place, "First"), add(place, "Second")
    project.git("add", "-A"), project.git("commit", "-qm", "Tasks")
    for branch, own, other in (("left", first, 2), ("right", second, 1)):
        project.git("checkout", "-qb", branch, "main")
        tasks.set_status(place, own.id, "done", run=branch)
        tasks.set_status(place, add(place, "Add tests").id, "done", run=branch)
        edit(file_of(project, other), "- It works", f"- It works on the {branch}")
        project.git("add", "-A"), project.git("commit", "-qm", branch)
    project.git("merge", "-q", "left", "-m", "Merge")
    merged = tasks.load(place)
    assert [task.status for task in merged] == ["done"] * 4
    assert (merged[0].run, merged[0].done_when) == ("left", ["It works on the right"])


def test_a_worktree_takes_documents_from_the_main_checkout_and_code_from_itself(project, tmp_path):
    lay_shaped(project)
    project.git("worktree", "add", "-q", str(tmp_path / "tree"))
    project.write({"only-here.md": "x", ".kaizen/tasks/004-d.md": task_text("D", "x", reads="only-here.md")})
    apart = Home(project.root, tmp_path / "tree")
    keeper.record(apart, tasks.load(apart), keeper.PASSED, "a-run", [])
    tasks.refuse_to_start(apart, tasks.find(apart, "1"))
    assert "reads `only-here.md`" in refusal(apart, "4")


def test_a_verdict_holds_for_names_and_words_but_not_for_space_or_status(project, place):
    lay_shaped(project)
    assert "has not judged" in refusal(place, "1")
    keeper.record(place, tasks.load(place), keeper.PASSED, "a-run", [])
    note = project.root / ".kaizen/fields/accounting.md"
    edit(note, "No cent", "No\r\n   cent")
    tasks.block(place, tasks.find(place, "3"), "later")
    tasks.refuse_to_start(place, tasks.find(place, "1"))
    note.rename(note.with_name("law.md"))
    assert "changed since the Keeper passed" in refusal(place, "1")
    project.write({keeper.RECORD: '{"verdict": "passed"}'})
    assert "keeper.json is damaged" in refusal(place, "1")


@pytest.mark.parametrize("command", [["task", "next"], ["context"]])
def test_looking_at_a_thousand_tasks_loads_nothing_heavy_and_stays_within_the_cap(project, place, command):
    reads = ", ".join(f"doc{n}.md" for n in range(40))
    project.write({f"doc{n}.md": "word " * 20_000 for n in range(40)})
    project.write({f".kaizen/tasks/{n}-t.md": task_text("T", "x", f"{n - 1}-t") for n in range(2, 1001)})
    project.write({".kaizen/tasks/1-t.md": task_text("The first", "x", reads=reads)})
    tasks.load(place)
    load_config(project.root)
    ran = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "kaizen", *command], cwd=project.root, capture_output=True, text=True
    )
    assert "The first" in ran.stdout and len(ran.stdout) <= 24_000
    assert not [name for name in ("pydantic", "yaml", "markdown_it") if f" {name}\n" in ran.stderr]
