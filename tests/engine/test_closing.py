"""The commit at the end of a run."""

from tests.support.project import PRICE, REQUEST


def test_a_commit_holds_the_runs_changes_and_leaves_what_the_person_staged(project):
    project.write({"staged.txt": "mine\n"})
    project.git("add", "staged.txt")
    assert "Committed as" in project.configure({"git.auto_commit": True}).kaizen("auto", REQUEST)
    assert project.git("show", "--name-only", "--format=%s").split("\n\n")[0] == "Halve a price"
    assert project.git("show", "--name-only", "--format=").split() == ["price.py", "test_price.py"]
    assert project.git("diff", "--cached", "--name-only").split() == ["staged.txt"]
    assert project.git("log", "--format=%s", "main").split() == ["Start"]


def test_an_overlap_with_the_persons_work_stops_the_commit(project):
    project.write({"price.py": f"{PRICE}# mine\n"})
    project.git("switch", "-qc", "topic")
    assert "Not committed: `price.py`" in project.configure({"git.auto_commit": True}).kaizen("auto", REQUEST)
    assert project.git("log", "--format=%s").split() == ["Start"]
    assert project.git("branch", "--show-current").strip() == "topic"
