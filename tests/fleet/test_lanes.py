import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kaizen.errors import KaizenError
from kaizen.evidence.scope import covers
from kaizen.fleet import schedule
from kaizen.project import lanes
from kaizen.store.home import Home
from kaizen.store.runs import list_runs
from tests.support.folders import lay_out
from tests.support.programs import require

ROOT = Path(__file__).parents[2]
LANES = "lanes:\n  api: [a.txt, src/api/]\n  web:\n    - b.txt\n    - src/web/**/*.ts\nshared: [README.md]\n"


def loaded(folder, text):
    return lanes.load(Home(lay_out(folder, {lanes.FILE: text})))


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (
            "lanes:\n  api: [src/]\n  web:\n    - web/\n    - src/web/\n",
            ":5: `src/web/` of the lane web overlaps `src/`",
        ),
        ("lanes:\n  one: ['src/a*.py']\n  two: ['src/*b.py']\n", ":3: `src/*b.py` of the lane two overlaps"),
        ("lanes:\n  api: [src/]\n  api: [web/]\n", ":3: 'api' is already set on line 2"),
        ("lanes:\n  API: [src/]\n", ":2: a name is"),
        ("lanes:\n  api:\n", ":2: the lane api owns nothing"),
        ("lanes:\n  api:\n    - ../other\n", ":3: '../other' should be"),
        ("lanes:\n  api: {owns: [src/]}\n", ":2: expected a path"),
        ("lanes: [api]\n", ":1: give each lane's name"),
        ("\nlane:\n  api: [src/]\n", ":2: 'lane' is neither"),
    ],
)
def test_a_fault_is_named_with_its_line(tmp_path, text, fault):
    with pytest.raises(KaizenError) as raised:
        loaded(tmp_path, text)
    assert str(raised.value).startswith(f".kaizen/lanes.yml{fault}")


@pytest.mark.parametrize(
    ("one", "other", "meet"),
    [
        ("src/api", "src/api2", False),
        ("*.md", "*.py", False),
        ("*.md", "src/", True),
        ("src/**/*.{ts,tsx}", "src/**/*.css", False),
        ("src/**/*.{ts,tsx}", "src/*/index.*", True),
        ("[a-m]*/", "z*/", False),
        ("app/[id].tsx", "app/[id].tsx", True),
        ("lib.d", "lib.d/x", True),
    ],
)
def test_overlap_is_that_some_path_fits_both(one, other, meet):
    assert bool(lanes.overlap([one], [other])) == bool(lanes.overlap([other], [one])) == meet


def paths(*parts):
    return st.lists(st.sampled_from(parts), min_size=1, max_size=3).map("/".join)


@given(*[paths("a", "ab", "*", "**", "a*", "*b", "?", "{a,b}", "[ab]")] * 2, paths("a", "b", "ab"))
def test_entries_that_cover_one_path_overlap(one, other, path):
    assert lanes.overlap([one], [other]) or not (covers(one, path) and covers(other, path))


@pytest.mark.parametrize(
    ("touches", "lane"),
    [(["src/api/a.py", "README.md"], "api"), (["src/web/x/*.ts"], "web"), (["a.txt", "b.txt"], ""), ([], "")],
)
def test_a_task_falls_in_the_lane_that_owns_all_it_touches(tmp_path, touches, lane):
    assert loaded(tmp_path, LANES).lane_of(touches) == lane


def test_a_paused_lane_holds_all_that_reaches_into_it_and_notes_go_to_their_lane(fleet):
    fleet.write({lanes.FILE: LANES})
    fleet.task("a").task("b").task("c", touches=["c.txt", "src/"]).kaizen("pause", "--lane", "api")
    fleet.kaizen("steer", "Mind the tabs", "--lane", "web", "--standing")
    assert fleet.work() == {"done": ["b"], "held": ["a", "c"]}
    home = Home(fleet.root)
    assert [(lane.name, lane.state, len(lane.runs)) for lane in schedule.overview(home, list_runs(home))] == [
        ("api", "paused", 0),
        ("web", "due", 1),
    ]
    assert "kaizen resume --lane api" in fleet.kaizen("resume")
    fleet.kaizen("resume", "--lane", "api")
    assert fleet.work("--lane", "api") == {"done": ["a"]}
    told = [path.name for path in sorted(fleet.desk.glob("*.brief")) if "Mind the tabs" in path.read_text()]
    assert told == ["b.build.brief", "b.plan.brief", "b.review.brief"]
    assert "## Tasks in no lane\n`c`" in fleet.kaizen("lane")
    assert "There are: api, web." in fleet.kaizen("work", "--lane", "ap", code=1)


def test_lane_check_fails_a_commit_that_left_its_lane(fleet):
    fleet.write({lanes.FILE: LANES})
    fleet.git("tag", "start")
    fleet.configure({"work.land": True}).task("a").work()
    assert "Kaizen-Lane: api" in fleet.git("log", "-1")
    fleet.write({"b.txt": "", "README.md": "", "by hand.txt": ""})
    fleet.git("add", "by hand.txt")
    fleet.git("commit", "-qm", "No lane")
    assert fleet.kaizen("lane", "check", "start..HEAD", "--json")["faults"] == []
    fleet.git("add", "b.txt", "README.md")
    fleet.git("mv", "price.py", "a.txt", "-f")
    fleet.git("commit", "-qm", "Stray\n\nKaizen-Lane: api")
    [fault] = fleet.kaizen("lane", "check", "start..HEAD", "--json", code=1)["faults"]
    assert (fault["subject"], fault["outside"]) == ("Stray", ["b.txt", "price.py"])
    fleet.kaizen("lane", "check", "start..HEAD", "--lane", "web")
    assert "neither a commit" in fleet.kaizen("lane", "check", "nowhere..HEAD", code=1)


def test_a_note_goes_to_the_next_step_only_and_the_record_shows_when(project):
    project.start()
    assert f"next step of run {project.run.name}" in project.kaizen("steer", "Use", "division")
    project.kaizen("steer", "Never mind", "--standing")
    project.kaizen("approve")
    assert [(each["step"], each["text"]) for each in project.events("steered")] == [
        ("build", "Use division"),
        ("build", "Never mind"),
        ("review", "Never mind"),
    ]
    assert "is over" in project.kaizen("steer", "Late", "--run", "halve", code=1)
    assert "Never mind" in project.kaizen("steer", "--clear") and "No note stands" in project.kaizen("steer")


def test_actionlint_accepts_the_template():
    actionlint = ROOT / ".tools/actionlint/bin/actionlint"
    require(actionlint.exists(), "actionlint is not installed: run .ci/install-tools")
    done = subprocess.run([actionlint, ROOT / "docs/github-actions.yml"], capture_output=True, text=True)
    assert (done.returncode, done.stdout + done.stderr) == (0, "")
