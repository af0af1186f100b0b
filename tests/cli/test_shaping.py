"""Shaping, the Keeper and the retro, each command in a process of its own."""

import json

import pytest

from kaizen.artifacts.proposal import read_proposal
from kaizen.project import workmap_changes
from kaizen.store.home import Home
from tests.support.project import BROKEN, built
from tests.support.workmap import (
    FILES,
    GAP,
    PASSED,
    QUESTION,
    REVISE,
    doing,
    edit,
    file_of,
    lay_shaped,
    listed,
    proposal,
    task_text,
)

IDEA = "A library for the marketplace's prices"
MENDED = {"design/rounding.md": "# Rounding\n\nNever round, below zero either.\n"}
LESSON = "---\nfiles: [price.py]\n---\nDivide with `/`, or an odd price loses its half.\n"


def test_an_idea_goes_through_shaping_the_keeper_and_three_dependent_tasks(project):
    project.write({".kaizen/memory.md": "- A secret of the last agent\n"})
    first = proposal(head=f"## Decisions\n- Never round.\n\n{QUESTION}")
    second = proposal(MENDED, "## Decisions\n- Not below zero either. Supersedes D-01.\n")
    project.script(shape=[first, second], keeper=[REVISE, PASSED], build=[doing(n) for n in range(3)])
    assert "Done when: Half of 4 is 2" in project.kaizen("shape", IDEA, code=3)
    assert "Which currency?" in project.kaizen("approve", code=1)
    assert not (project.root / ".kaizen/PROJECT.md").exists()
    revision = project.kaizen("approve", "--answer", "1=1", code=3)
    assert GAP in revision and "+Never round, below zero either." in revision
    assert GAP in project.brief("shape") and "needs revision" in project.kaizen("task", "start", code=1)
    assert "Verdict: passed" in project.kaizen("approve")
    assert project.read(".kaizen/DECISIONS.md").endswith(
        "- D-01: Never round.\n- D-02: Which currency? Euro (the person's answer)\n"
        "- D-03: Not below zero either. Supersedes D-01.\n"
    )
    cold = project.brief("keeper")
    assert "No cent may vanish" in cold and not any(word in cold for word in (IDEA, "secret", GAP))

    assert "after 002-third" in project.kaizen("task", "start", "3", code=1)
    context = project.kaizen("context")
    assert "below zero either" in context and "fields/accounting.md" in context and "No cent" not in context
    project.configure({"mode": "auto"}).kaizen("task", "start")
    assert "below zero either" in project.brief("build") and "price arithmetic" in project.brief("review")
    edit(file_of(project, 2), "A third of 6 is 2", "It does not crash")
    assert "reworded this criterion: A third of 6 is 2" in project.kaizen("task", "start")
    project.kaizen("task", "start")
    assert "Every task is done" in project.kaizen("task", "next")
    assert project.steps == ["shape", "keeper"] * 2 + ["plan", "build", "review"] * 3
    assert len({call["pid"] for call in project.calls}) == 13


def test_another_answer_than_the_recommended_one_goes_back_before_anything_is_written(project):
    project.script(shape=[proposal(head=QUESTION), proposal()], keeper=PASSED).kaizen("shape", IDEA, code=3)
    project.kaizen("approve", "--answer", "1=2", code=3)
    assert "Dollar" in project.brief("shape") and "Three small tasks" in project.brief("shape")
    assert "comes after 001-halve" in project.kaizen("approve", "--drop", "4", code=1)
    assert not (project.root / ".kaizen/tasks").exists()
    project.kaizen("approve", "--drop", "3", "6")
    assert list(listed(project)) == ["001", "002"] and not (project.root / ".kaizen/fields").exists()
    assert "Which currency? Dollar" in project.read(".kaizen/DECISIONS.md")


def test_a_person_reads_a_file_picks_the_files_and_answers_at_the_terminal(project, terminal):
    project.script(shape=proposal(head=QUESTION), keeper=PASSED)
    person = terminal("shape", IDEA)
    person.picks("Read a file")
    person.picks("fields/accounting.md")
    person.sees("No cent may vanish.")
    person.picks("Pick the files")
    person.ticks(3)
    person.picks("Euro")
    assert "Verdict: passed" in person.ends(0)
    assert len(listed(project)) == 3 and not (project.root / ".kaizen/fields").exists()


def test_an_edit_of_the_persons_is_never_overwritten_unseen(project):
    lay_shaped(project)
    project.script(shape=proposal(MENDED), keeper=PASSED).kaizen("shape", "Cover negative prices", code=3)
    edit(project.root / ".kaizen/design/rounding.md", "Never round.", "Never round. Ask Kim.")
    assert "Things have changed" in project.kaizen("approve", code=1)
    assert "-Never round. Ask Kim." in project.kaizen("next")
    project.kaizen("approve")
    assert "Ask Kim" in next(project.run.glob("logs/*-replaced-rounding.md")).read_text()


def test_gaps_go_back_a_bounded_number_of_times_and_never_unchanged(project):
    spaced = proposal({"PROJECT.md": FILES["PROJECT.md"].replace(" ", "  ")})
    revisions = [proposal({"design/rounding.md": f"# Rounding {n}\n"}) for n in (1, 2)]
    project.script(shape=[proposal(), spaced, *revisions], keeper=REVISE).kaizen("shape", IDEA, code=3)
    project.kaizen("approve", code=3)
    assert "This changes nothing" in project.brief("shape")
    project.kaizen("approve", code=3)
    assert "# Needs revision" in project.kaizen("approve")
    assert "Nothing has changed" in project.kaizen("keeper", code=1)
    assert project.steps.count("keeper") == 3


def test_the_keeper_runs_alone_and_skipping_it_needs_a_reason(project):
    assert "kaizen shape" in project.kaizen("keeper", code=1)
    lay_shaped(project)
    edit(file_of(project, 1), "## After\n- None.", "## After\n- 3")
    assert "cycle" in project.kaizen("keeper", code=1)
    edit(file_of(project, 1), "- 3", "- None.")
    project.script(keeper=[PASSED.replace("001", "003"), "BLOCKED: there is no access to the till"])
    assert "# Blocked" in project.kaizen("keeper", code=1)
    assert "name one that can begin now" in project.brief("keeper")
    assert "Say why" in project.kaizen("keeper", "--skip", " ", code=1)
    project.kaizen("keeper", "--skip", "a prototype")
    assert json.loads(project.read(".kaizen/keeper.json"))["gaps"] == ["a prototype"]
    project.kaizen("task", "start", code=3)


def test_an_agent_can_drive_it_and_a_verdict_holds_only_for_what_it_was_given(project):
    assert "=== PROJECT.md ===" in project.kaizen("shape", IDEA, "--agent", "self")
    assert project.kaizen("submit", "--json", stdin=proposal())["decision"]["kind"] == "keep"
    assert "You are the Keeper" in project.kaizen("approve")
    edit(project.root / ".kaizen/PROJECT.md", "small", "large")
    assert "changed while you judged" in project.kaizen("submit", stdin=PASSED, code=1)
    assert "not a fresh agent" in project.kaizen("submit", stdin=PASSED)


@pytest.mark.parametrize(
    ("files", "said"),
    [
        *(({name: "x"}, "may not be proposed") for name in ("../price.py", "config.yml", "design/../spec.md", "/a.md")),
        ({"DECISIONS.md": "x"}, "may not be proposed"),
        ({"fields/link.md": "x"}, "behind a link"),
        ({"tasks/004-d.md": "# D"}, "nothing says when"),
        ({"tasks/001-halve.md": task_text("Halve", "Anything")}, "done or under way"),
        ({"tasks/004-d.md": task_text("D", "x", reads="gone.md")}, "reads `gone.md`"),
        ({"tasks/002-third.md": task_text("B", "x", after="3")}, "cycle"),
        ({"tasks/002-third.md (delete)": ""}, "names no one task"),
    ],
)
def test_a_proposal_is_held_to_what_code_can_check(project, files, said):
    lay_shaped(project)
    edit(file_of(project, 1), "## Done", "Status: done\n## Done")
    (project.root / ".kaizen/fields/link.md").symlink_to("../../price.py")
    home = Home(project.root)
    changes, problems = workmap_changes.of_project(home, read_proposal(proposal(files)))
    assert said in " ".join(problems or workmap_changes.linked(home, changes)[1])


def test_a_proposal_cannot_call_a_task_done(project):
    text = proposal({"tasks/001-a.md": "# A\nStatus: done\n## Done when\n- x\n"})
    [change], _ = workmap_changes.of_project(Home(project.root), read_proposal(text))
    assert change.task.status == "open"


def test_a_retro_adds_the_lessons_that_the_person_keeps(project):
    assert "No finished run" in project.kaizen("retro", code=1)
    project.write({".kaizen/lessons/old.md": LESSON.replace("price.py", "other.py")})
    wrong = proposal({"lessons/old.md": LESSON, "lessons/mail.md": LESSON + "Ask kim@example.com."})
    drafts = proposal({"lessons/halves.md": LESSON, "lessons/dull.md": LESSON})
    project.script(build=[built(BROKEN), built()], retro=[wrong, drafts, "None."]).kaizen("auto", "Halve a price")
    assert "an odd price loses its half" in project.kaizen("retro", code=3)
    assert all(words in project.brief("retro") for words in ("AssertionError", "only adds", "e-mail address"))
    project.kaizen("approve", "--drop", "2")
    assert sorted(path.name for path in project.root.glob(".kaizen/lessons/*")) == ["halves.md", "old.md"]
    assert "nothing worth keeping" in project.kaizen("retro")
    assert "proves nothing" in project.kaizen("retro", "--run", "retro-2", code=1)


def test_prompts_prints_the_texts_that_briefs_carry(project):
    lay_shaped(project)
    project.write({".kaizen/steps/keeper.md": "---\nanswer: verdict\n---\nBe stern.\n"})
    texts = project.kaizen("prompts", "--json")["prompts"]
    project.script(keeper=PASSED).kaizen("keeper")
    assert texts["step: keeper"] == "Be stern."
    assert all(texts[name].strip() in project.brief("keeper") for name in ("step: keeper", "form: keeper"))
    assert {"runner: preamble", "stage: spec-plan.md", "workflow: quick", "form: retro"} <= set(texts)
