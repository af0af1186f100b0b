import re
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kaizen.project.lessons import FORM, faults
from kaizen.project.lessons_form import MAX_CHARACTERS, read
from kaizen.resources import shipped
from tests.support.lessons import STEPS, lesson, recipe

TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hJ3kL6"
FULL = lesson('status: confirmed\nfiles: ["db/**"]\ncommands: npm test\nerrors: [404, "Error: locked"]')


def test_a_lesson_is_read_with_its_triggers():
    found, _ = read("db", FULL, "db.md")
    assert found.triggers == {"errors": ["404", "Error: locked"], "commands": ["npm test"], "files": ["db/**"]}
    assert found.quoted == "Lesson `db`:\nStop the server first."


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + FULL.replace("\n", "\r\n"),
        "\n" + FULL.replace("\n", "  \n"),
        FULL.replace("status: confirmed", "Status: CONFIRMED").replace("files", "FILES"),
    ],
)
def test_it_reads_the_same_however_it_was_saved(saved):
    assert read("db", saved, "db.md") == read("db", FULL, "db.md")


def test_the_examples_that_a_model_is_shown_are_sound():
    examples = re.findall(r"(?s)```markdown\n(.*?)```", shipped(FORM).read_text())
    assert [read("a", text, "a.md")[0].kind for text in examples] == ["lesson", "recipe"]


def test_a_guess_is_marked_and_a_short_form_says_where_the_rest_is():
    found, _ = read("tidy", lesson("always: True\nshort: Leave no dead code.", "Because " * 100), "tidy.md")
    assert found.quoted.splitlines() == [
        "Rule `tidy` (a guess, not confirmed: check before you rely on it):",
        "Leave no dead code.",
        "In full: `tidy.md`, or `kaizen lesson show tidy`",
    ]


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("Only prose.", "a.md:1: the front matter is missing"),
        (lesson("topics: x\nfile: a.py"), "a.md:3: `file` is no key here"),
        (lesson("topics: x\nTopics: y"), "a.md:3: `topics` is set twice"),
        (lesson("topics: x\nstatus: sure"), "a.md:3: `status` must be one of guess, confirmed"),
        (lesson("files: [*.py]"), "a.md:2:"),
        (lesson("files: a.py, b.py"), "cannot match 'a.py, b.py'"),
        (lesson("errors:\n- Error: locked"), "`errors` takes text"),
        (lesson("errors: /timed? out/i"), "not by a pattern"),
        (lesson("errors: cannot .* module"), "not by a pattern"),
        (lesson("status: guess"), "nothing would bring it back"),
        (lesson("topics: x", ""), "it says nothing"),
        (lesson("always: true", "word " * 100), "Add `short:`"),
        (lesson("topics: x\nstack: react"), "`stack` is for a recipe"),
        (lesson("topics: x", f"Use {TOKEN}."), "a.md:4: this line holds a credential (GitHub token)"),
        (lesson("topics: x", "Ask ann@corp.co.uk."), "a.md:4: this line holds an e-mail address"),
        (lesson("topics: x", "See `/home/ann/notes`."), "an absolute path"),
        (lesson("topics: x", r"See C:\Users\ann."), "an absolute path"),
        (recipe("files: a.py"), "`files` is not for a recipe"),
        (lesson("kind: recipe\nstack: react", STEPS), "a recipe needs `topics`"),
        (recipe(body=STEPS.replace("**Proof:**", "Then")), "step 2 names no proof"),
        (recipe(body=STEPS.replace("## Steps", "## Plan")), "needs `## Steps`"),
        (recipe(body=STEPS.replace("## Traps", "## Notes")), "needs `## Traps`"),
        (recipe(body=STEPS.replace("`pytest -q`", "run them")), "needs `## Checks`"),
        (recipe(body=STEPS + "é" * 3000), "may have 6,144 bytes"),
        (lesson("topics: x", "x" * MAX_CHARACTERS), "longer than 64,000"),
    ],
    ids=lambda value: value[:30],
)
def test_each_fault_is_named(text, fault):
    [found] = faults("a", text)
    assert fault in found


def test_no_fault_quotes_a_credential():
    found = faults("a", lesson(f"topics: x\n{TOKEN}: 1") + "x") + faults("a", lesson(f"errors: /{TOKEN}/"))
    assert len(found) == 4 and TOKEN[:20] not in "".join(found)


def test_a_name_cannot_lead_out_of_the_folder():
    assert "the name must be" in faults("../a", FULL)[0]


def test_what_only_looks_private_passes():
    body = (
        "Clone git@github.com:a/b, pin react@18.2.0 and @types/node, draw icon@2x.png, GET /api/users, send it to "
        "/dev/null, start with #!/usr/bin/env, read https://a.org/home/b, src/tmp/a.py and ~/.npmrc."
    )
    assert faults("a", lesson("topics: x", body)) == []


def test_code_in_a_recipe_is_no_heading_and_no_step():
    assert faults("a", recipe(body=STEPS.replace("2. Describe it.", "2. Run:\n```\n# Traps\n3. x\n```"))) == []


PIECES = [
    "---\n",
    "\n",
    "\r\n",
    "files",
    "errors",
    "kind: recipe",
    "always: true",
    ": ",
    "[",
    "]",
    "- ",
    "*",
    "&a ",
    "'",
]


@given(st.lists(st.sampled_from([*PIECES, "## Steps\n1. "]) | st.text(max_size=4)).map("".join), st.text(max_size=20))
def test_any_text_gives_a_lesson_or_faults(front, body):
    found, wrong = read("a", lesson(front, body), "a.md")
    assert (found is None) == bool(wrong)
    assert all(fault.startswith("a.md:") for fault in wrong)


@given(st.lists(st.from_regex(r"[a-z][a-z0-9 :#é]{0,12}[a-z]", fullmatch=True), min_size=1, max_size=4), st.booleans())
def test_quoted_triggers_come_back_as_written(errors, crlf):
    text = lesson("errors:\n" + "".join(f'  - "{error}"\n' for error in errors))
    assert read("a", text.replace("\n", "\r\n") if crlf else text, "a.md")[0].triggers == {"errors": errors}


@pytest.mark.parametrize("unit", ["a@", "a@b.", "/", " ", "proof:", "`"])
def test_the_longest_lesson_is_read_quickly(unit):
    started = time.process_time()
    faults("a", lesson("topics: x", "a" + unit * (60_000 // len(unit)) + "a"))
    assert time.process_time() - started < 1
