"""`kaizen lesson` and `kaizen stats`."""

import json

from kaizen.project.triggers import fire
from tests.support.lessons import lesson, recipe, shelve
from tests.support.project import BROKEN, REQUEST, built


def test_an_empty_project_is_told_how_to_begin(project):
    assert "kaizen retro" in project.kaizen("lesson")
    assert project.kaizen("lesson", "check", "--json") == {"checked": 0, "faults": []}
    assert "No finished run" in project.kaizen("stats")
    assert "no lesson 'x'" in project.kaizen("lesson", "show", "x", code=1)


def test_lessons_are_shown_matched_and_checked(project):
    rule = lesson("always: true\nshort: Be brief.", "Since readers are busy.")
    shelve(project.root, brief=rule, make=lesson("commands: make"), mail=lesson("topics: x", "Ask ann@corp.org"))
    assert "Since readers are busy." in project.kaizen("lesson", "show", "BRIEF")
    matches = project.kaizen("lesson", "match", "--command", "cd x && make", "--json")["matches"]
    assert [(match["name"], match["why"]) for match in matches] == [("brief", ["always"]), ("make", ["commands: make"])]
    assert project.kaizen("lesson", "check", code=1).splitlines() == [
        ".kaizen/lessons/mail.md:4: this line holds an e-mail address. Name the role instead.",
        "3 checked, 1 refused.",
    ]
    assert project.kaizen("lesson", "check", "make", ".kaizen/lessons/brief.md") == "2 checked, 0 refused.\n"


def test_a_real_run_is_counted(project):
    project.script(build=[built(BROKEN), built()]).kaizen("auto", REQUEST, "--agent", "other")
    assert project.kaizen("stats").splitlines()[2].split()[:8] == ["other", "default", "1", "1", "0%", "of", "1", "0.0"]
    [group] = project.kaizen("stats", "--json")["groups"]
    assert group["tokens"] is None and group["seconds"] > 0

    shelve(project.root, route=recipe(), make=lesson("commands: make"))
    fire(str(project.root), "c", command="make")
    with (project.run / "events.jsonl").open("a") as file:
        file.write(json.dumps({"event": "taught", "step": "build", "lessons": ["route"]}) + "\n")
    rows = [line.split() for line in project.kaizen("lesson", "list").splitlines()[2:4]]
    assert rows == [["make", "lesson", "guess", "0", "1", "0", "0"], ["route", "recipe", "guess", "1", "0", "1", "1"]]
