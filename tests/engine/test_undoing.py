import pytest

from tests.support.project import HALVED, PLAN, PRICE, REPORT, TEST, built
from tests.support.workmap import add, doing, listed

GAP = "\n" * 6


def planned(*entries):
    return PLAN.replace("## File manifest\n", "## File manifest\n" + "".join(f"- {entry}\n" for entry in entries))


def test_undo_keeps_everyone_elses_edits_and_can_be_taken_back(project):
    earlier, later = f"# earlier{GAP}", f"# later{GAP}"
    project.write({"price.py": earlier + PRICE, "mine.txt": "before\n"})
    project.git("add", "price.py")  # a version that only the index holds, and then nothing does
    project.script(plan=planned("`new/a.txt` (new)"))
    project.script(build=built(earlier + HALVED, shell="mkdir new; echo a > new/a.txt; echo b > stray.txt")).approved()
    project.write({"price.py": later + earlier + HALVED, "mine.txt": "after\n"})
    project.git("reset", "-q")
    project.git("gc", "-q", "--prune=now")

    project.kaizen("undo")

    assert (project.read("price.py"), project.read("test_price.py")) == (later + earlier + PRICE, TEST)
    assert (project.read("mine.txt"), project.read("stray.txt")) == ("after\n", "b\n")
    assert not (project.root / "new").exists()
    assert "already undone" in project.kaizen("undo", "--run", "halve", code=1)
    project.git("gc", "-q", "--prune=now")
    project.kaizen("undo", "--redo")
    assert (project.read("price.py"), project.read("new/a.txt")) == (later + earlier + HALVED, "a\n")


def test_a_collision_changes_nothing(project):
    project.approved()
    mine = HALVED.replace("n / 2", "n * 0.5")
    project.write({"price.py": mine})

    assert "price.py" in project.kaizen("undo", code=1)

    assert project.read("price.py") == mine
    assert "halve" in project.read("test_price.py")


def test_half_a_build_is_undone_after_an_abort(project):
    project.script(build=built(exit=1)).approved(code=4)
    project.kaizen("abort")
    project.kaizen("undo")
    assert (project.read("price.py"), project.read("test_price.py")) == (PRICE, TEST)


def test_a_second_undo_of_an_open_run_does_not_cost_the_way_back(project):
    project.script(build=built(exit=1)).approved(code=4)
    project.kaizen("undo")
    project.write({"mine.txt": "meanwhile\n"})

    project.kaizen("undo", "--run", "halve", code=1)
    project.kaizen("undo", "--redo")

    assert project.read("price.py") == HALVED


def test_an_ignored_file_of_the_manifest_is_restored(project):
    project.write({".gitignore": "local.ini\n", "local.ini": "old\n"})
    project.script(plan=planned("`local.ini` (change)"), build=built(shell="echo new > local.ini")).approved()
    project.kaizen("undo")
    assert project.read("local.ini") == "old\n"


def test_after_a_commit_the_files_go_back_and_the_history_stays(project):
    project.configure({"git.auto_commit": True}).approved()
    project.kaizen("undo")
    assert (project.read("price.py"), project.git("show", "HEAD:price.py")) == (PRICE, HALVED)


def test_a_file_that_only_came_into_view_is_not_deleted(project):
    project.write({".gitignore": "*.csv\n", "data/sales.csv": "1,2\n"})
    project.script(plan=planned("`.gitignore` (change)", "`data/` (change)"))
    project.script(build=built(shell=": > .gitignore; echo a > data/new.txt")).approved()

    project.kaizen("undo")

    assert [path.name for path in (project.root / "data").iterdir()] == ["sales.csv"]
    assert project.read(".gitignore") == "*.csv\n"


INTERRUPTED = built(shell="kill -INT $(cat .kaizen/runs/*/.holder)", sleep=20)


@pytest.mark.parametrize(("half", "code"), [(built(exit=1), 4), (INTERRUPTED, 130)], ids=["paused", "interrupted"])
def test_what_the_person_edits_while_a_build_rests_is_not_the_runs(project, half, code):
    project.configure({"git.auto_commit": True}).script(build=[half, REPORT]).approved(code)
    assert "+def halve" in project.kaizen("diff")

    project.write({"price.py": f"# Mine.\n{HALVED}"})
    assert "also holds uncommitted work" in project.kaizen("run")
    assert "`price.py`" in project.brief("build").partition("an attempt was cut short")[2]

    project.kaizen("undo")
    assert project.read("price.py") == f"# Mine.\n{PRICE}"


def test_an_undo_shows_in_the_status_and_the_report_and_reopens_the_task(project):
    add(project, "Halve a price")
    project.script(build=doing(1)).kaizen("task", "start", code=3)
    project.kaizen("approve")

    project.kaizen("undo")
    assert "done, and undone" in project.kaizen("status") and "**Undone:**" in project.kaizen("show")
    assert listed(project)["001"]["state"] == "ready"

    project.kaizen("undo", "--redo")
    assert "Undone" not in project.kaizen("show") and listed(project)["001"]["state"] == "done"


def test_what_the_person_edits_while_a_builder_waits_for_an_answer_is_not_undone(project):
    project.script(build={"write": {"price.py": HALVED}, "say": "BLOCKED: Which rounding?"}).approved(3)
    project.write({"test_price.py": "# Mine.\n"})
    project.kaizen("abort")
    project.kaizen("undo")
    assert (project.read("price.py"), project.read("test_price.py")) == (PRICE, "# Mine.\n")


def test_a_report_claims_what_its_builder_changed_before_a_pause_in_a_file_to_be_read(project):
    project.write({"notes.md": "Cents.\n"})
    owning_up = built(say=REPORT.replace("## Changed\n", "## Changed\n- `notes.md`: noted.\n"))
    project.script(plan=PLAN.replace("## File manifest\n", "## File manifest\n- `notes.md` (read)\n"))
    project.script(build=[built(shell="echo Halves. >> notes.md", exit=1), owning_up]).approved(4)
    project.kaizen("run")
    project.kaizen("undo")
    assert project.read("notes.md") == "Cents.\n"


def test_undoing_an_earlier_run_of_a_task_leaves_it_done_by_the_later_one(project):
    add(project, "Halve a price")
    first = doing(1) | {"write": {"old.py": ""}, "say": doing(1)["say"].replace("\n", "\n- `old.py`: new.\n", 1)}
    project.configure({"checks.commands": ["true"], "mode": "auto"}).script(build=[first, doing(1)])
    project.kaizen("task", "start")
    earlier = project.run.name
    project.kaizen("task", "reopen", "1", "Once more")
    project.kaizen("task", "start")

    project.kaizen("undo", "--run", earlier)
    assert listed(project)["001"]["state"] == "done"
