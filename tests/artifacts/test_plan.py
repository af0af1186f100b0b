import pytest

from kaizen.artifacts.gate import GateItem
from kaizen.artifacts.plan import Option, Plan, Question, known_track, plan_problems, read_plan
from tests.support.answers import PLAN


def questions(body):
    return read_plan(f"## Open questions\n{body}\n").questions


def labels(body):
    return [(question.text, [option.label for option in question.options]) for question in questions(body)]


def test_a_whole_plan_is_read_and_accepted():
    plan = read_plan(PLAN)
    assert plan.model_dump(exclude={"manifest", "gate", "questions"}) == {
        "title": "Round prices at the till",
        "track": "software",
        "goal": "Receipts show whole cents on every line.",
        "work": ["Round each line in `till.py`", "Test a **half** cent"],
        "risks": ["Old receipts no longer add up the same way."],
        "suggestions": ["Show the currency sign."],
    }
    assert [(entry.path, entry.action) for entry in plan.manifest] == [
        ("till.py", "change"),
        ("tests/test_till.py", "new"),
        ("docs/Price notes.md", "read"),
    ]
    assert plan.gate == [
        GateItem(id="G-01", tier="block", text="Do all till tests succeed?", command="pytest -q | tail -1"),
        GateItem(id="G-02", tier="lock", text="Are the names in the house style? — proof: read them"),
    ]
    options = [
        Option(label="Up", detail="what shoppers expect", recommended=True),
        Option(label="Even", detail="no drift"),
    ]
    assert plan.questions == [Question(text="Which way does half a cent go?", options=options)]
    assert plan_problems(plan) == []


def test_every_section_is_optional_on_read():
    assert read_plan("## Work list\n- Brew\n") == Plan(work=["Brew"])


@pytest.mark.parametrize(
    "text",
    [
        "**Track:** docs\n**Done means:** it is sorted\n**Wrong means:** a dish is lost",
        "## Track\ndocs\n\n- **What would make it wrong**: a dish is\n  lost",
        "## Framing\n| Field | Value |\n|--|--|\n| Track | docs |\n| Wrong means | a dish is lost |",
        "## Framing\nThe menu is a mess.\nTrack: docs\nWrong means: a dish is lost",
    ],
)
def test_a_label_is_a_field_with_or_without_a_heading(text):
    plan = read_plan(text)
    assert plan.track == "docs"


def test_a_label_inside_a_step_does_not_extend_the_manifest():
    plan = read_plan("## File manifest\n- a.py\n## Steps\n**Files:** b.py\n")
    assert [entry.path for entry in plan.manifest] == ["a.py"]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("- `./a.py:14`", {"a.py": "change"}),
        ("- a.py:3-9 (READ): the old shape", {"a.py": "read"}),
        ("- `a.py` — delete the unused import", {"a.py": "change"}),
        ("- `a.py` (read) — new code goes elsewhere", {"a.py": "read"}),
        ("- `a.py` — new", {"a.py": "new"}),
        ("- **a.py** (new file)", {"a.py": "new"}),
        ("- `a.py` (no change)", {"a.py": "read"}),
        ("- `a.py` (change, weaken)", {"a.py": "weaken"}),
        ("- `a.py`, `b.py` [delete]", {"a.py": "delete", "b.py": "delete"}),
        (
            "- src/**/*.py (change)\n- `docs/**`\n- lib/",
            {"src/**/*.py": "change", "docs/**": "change", "lib/": "change"},
        ),
        ("- app/(new)/[id].tsx (read)", {"app/(new)/[id].tsx": "read"}),
        (
            "- My notes.md (new)\n- Makefile\n- __init__.py",
            {"My notes.md": "new", "Makefile": "change", "__init__.py": "change"},
        ),
        ("- [a.py](a.py) (read)", {"a.py": "read"}),
        ("| Path | Action |\n|---|---|\n| `a.py` | read |", {"a.py": "read"}),
        ("Read:\n- a.py\n\nChange:\n- b.py", {"a.py": "read", "b.py": "change"}),
        ("- Read: `a.py`, `b.py`", {"a.py": "read", "b.py": "read"}),
        ("```\na.py (read)\nb.py\n```", {"a.py": "read", "b.py": "change"}),
        ("These are all the files.\n- a.py\n\n`b.py` is left alone.", {"a.py": "change"}),
        ("None.", {}),
    ],
)
def test_manifest_forms(line, expected):
    assert {entry.path: entry.action for entry in read_plan(f"## File manifest\n{line}").manifest} == expected


@pytest.mark.parametrize(
    "line",
    [
        "- **G-01** (block) Is it sorted?",
        "G-1 [block]: Is it sorted?",
        "1. **G01 (BLOCK):** Is it\n   sorted?",
        "- G-01 — block — Is it sorted?",
        "- `G-01` `block` Is it sorted?",
        "- [block] G-01: Is it sorted?",
        "- G-01: Is it sorted? (tier: block)",
        "| Id | Tier | Check |\n|--|--|--|\n| G-01 | block | Is it sorted? |",
        "| G-01 | Is it sorted? | block |",
        "- G-01 (block): Is it sorted?\n\nG-01 matters most.",
    ],
)
def test_gate_item_forms(line):
    assert read_plan(f"## Verification\n{line}").gate == [GateItem(id="G-01", tier="block", text="Is it sorted?")]


@pytest.mark.parametrize(
    ("line", "command"),
    [
        ("- G-01 (block): Ok? — run: `a  b | grep '**x**' - y`", "a  b | grep '**x**' - y"),
        ("- G-01 (block): Ok? — **Run:** `` test `id -u` ``", "test `id -u`"),
        ("- G-01 (block): Ok?\n  - run: `make`", "make"),
        ("- G-01 (block): It builds run: `make`", None),
        ("- G-01 (block): Is a dry run: `rm x` harmless?", None),
        ("| Id | Tier | Check | Run |\n|-|-|-|-|\n| G-01 | block | Ok? | `ls \\| wc` |", "ls | wc"),
    ],
)
def test_a_command_is_taken_verbatim(line, command):
    assert read_plan(f"## Verification\n{line}").gate[0].command == command


def test_a_tier_word_in_the_question_is_no_tier():
    assert read_plan("- G-01: Block quotes keep their lock icon?").gate[0].tier is None


@pytest.mark.parametrize(
    "body",
    [
        "Q: Sort how?\n- Name\n- Price",
        "**Q2:** Sort how?\n\n* Name\n\n* Price",
        "```\nQ1: Sort how?\n- Name\n- Price\n```",
        "One thing is open:\n\n```\nQ1: Sort how?\n- Name\n- Price\n```",
        "### Q1. Sort how?\n1. Name\n2. Price",
        "1. Sort how?\n   a) Name\n   b) Price",
        "- Sort\n  how?\n  - Name\n  - Price",
        "Q1: Sort how?\n- Name\n- Price\n\n- Note: ties stay put",
        "Q1: Sort how?\n- Name\n- Price\nEither is cheap.",
    ],
)
def test_question_forms(body):
    assert labels(body) == [("Sort how?", ["Name", "Price"])]


def test_a_question_needs_no_question_mark_and_may_allow_several():
    first, second = questions("Q1: Columns (multi-select)\n- a\n- b\nQ2: Order\n- c\n- d")
    assert (first.text, first.multiple, second.text, second.multiple) == ("Columns", True, "Order", False)


@pytest.mark.parametrize(
    "option",
    [
        "By name (recommended): least work",
        "**By name** (Recommended) – least\n  work",
        "By name - least work (recommended)",
    ],
)
def test_option_forms(option):
    expected = Option(label="By name", detail="least work", recommended=True)
    assert questions(f"Q: How?\n- {option}\n- Other")[0].options[0] == expected


@pytest.mark.parametrize("body", ["- Took it to mean dinner.", "Took it to mean dinner."])
def test_an_assumption_is_a_question_without_options(body):
    assert labels(body) == [("Took it to mean dinner.", [])]


@pytest.mark.parametrize("body", ["None.", "- none", "None — nothing is left to ask.", "_No open questions._", ""])
def test_no_questions(body):
    assert questions(body) == []


def test_an_empty_plan_is_told_each_thing_that_it_lacks():
    problems = plan_problems(read_plan("I would round the prices."))
    assert [problem.split(".")[0].split(" no ")[1] for problem in problems] == [
        "track",
        "goal",
        "work list",
        "manifest",
        "gate",
    ]


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("G-02 (lock)", "G-02", "G-02 has no tier."),
        ("G-02", "G-1", "G-01 names 2 gate items."),
        ("`pytest -q | tail -1`", "pytest", "G-01 needs its `run:` once"),
        ("tail -1`", "tail -1`, run: `ruff`", "G-01 needs its `run:` once"),
        ("`till.py` (change)", "`src/../../till.py` (change)", "The manifest would write `src/../../till.py`"),
        ("`till.py` (change)", "`/srv/till.py` (delete)", "The manifest would write `/srv/till.py`"),
        ("- Even — no drift\n", "", "Question 1 has 1 option(s)."),
        ("- Even", "- a\n- b\n- c\n- Even", "Question 1 has 5 option(s)."),
    ],
)
def test_one_fault_gives_one_problem(old, new, problem):
    (found,) = plan_problems(read_plan(PLAN.replace(old, new)))
    assert found.startswith(problem)


def test_a_path_outside_the_project_may_be_read():
    assert plan_problems(read_plan(PLAN.replace("docs/Price", "../Price"))) == []


@pytest.mark.parametrize(
    ("track", "known"),
    [
        ("Code", ["software"]),
        ("code: speed up the docs build", ["software"]),
        ("software (CLI, docs)", ["software"]),
        ("docs+ops", ["writing", "operations"]),
        ("marketing copy / analysis", ["communication", "research"]),
        ("app & web", ["software"]),
        ("gardening", []),
    ],
)
def test_known_track(track, known):
    assert known_track(track) == known
