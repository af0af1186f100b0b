"""A step's file: front matter that says what kind of step it is, and then an agent's instructions."""

from pathlib import Path
from typing import Any, NamedTuple

from kaizen.artifacts import front_matter
from kaizen.errors import KaizenError
from kaizen.store import yamlfile
from kaizen.store.files import read_text
from kaizen.store.names import BUILD, PLAN, REVIEW
from kaizen.workflows.form import Form, Problem

MAX_REPEAT = 1000
MAY_CHANGE = ("any", "tests", "code", "docs")
OPTIONS = ("max", "gate", "may_change", "repeat")  # what a workflow may say of a step, besides its outcomes

_STAGES = ("plan", "build", "review")
_EXPECTS = ("pass", "green", "fail", "flaky", "any")
_USES = ("all", "checks", "gate", "own")
_RUNNERS_WORDS = (*OPTIONS, "empty", "stale", "restart", "reapprove", "abandon")


class Answer(NamedTuple):
    """A kind of answer. The first of its outcomes goes on to the next step."""

    stage: str
    access: str
    outcomes: tuple[str, ...]
    prompt: str = ""  # the stage's file in spec/, which comes before the step's own text
    artifact: str = ""  # where the first step of this kind is saved
    in_unit: bool = False


ANSWERS = {
    "note": Answer("build", "read", ("done",), in_unit=True),  # only its file may choose these three
    "plan": Answer("plan", "read", ("done",), "spec-plan.md", PLAN),
    "card": Answer("build", "read", ("done", "more"), in_unit=True),
    "report": Answer("build", "write", ("done",), "spec-build.md", BUILD),
    "review": Answer("review", "read", ("clean", "fix", "ask"), "spec-review.md", REVIEW),
    "recheck": Answer("review", "read", ("clean", "fix", "ask"), "spec-review.md"),
    "project": Answer("plan", "read", ("done",)),
    "lessons": Answer("plan", "read", ("done", "empty")),
    "verdict": Answer("review", "read", ("passed", "revise", "blocked")),
}


class Step(NamedTuple):
    fields: dict[str, Any]  # as the graph has them
    outcomes: tuple[str, ...]
    gate: bool = False  # a person must pass it
    optional: bool = False  # a check whose tool may be missing

    @property
    def answer(self) -> str:
        return str(self.fields.get("answer", ""))

    @property
    def writes(self) -> bool:
        return self.fields.get("access") == "write"

    @property
    def is_check(self) -> bool:
        return self.fields.get("kind") == "check"

    @property
    def is_baseline(self) -> bool:
        return bool(self.fields.get("baseline"))

    @property
    def verifies(self) -> bool:
        """A check of the work, as opposed to one of the tree before it."""
        return self.is_check and not self.is_baseline

    @property
    def must_hold(self) -> bool:
        """A check that later edits must pass too, which one that expects a failure is not."""
        return self.verifies and self.fields["expect"] not in ("fail", "flaky")


# Stands in for a step that cannot be read, and is blamed for nothing more.
UNKNOWN = Step({}, ("done",))
# The checks that a workflow gets where it lists none.
BASELINE = Step({"kind": "check", "stage": "build", "expect": "any", "baseline": True}, ("pass",))
VERIFY = Step({"kind": "check", "stage": "build", "expect": "pass"}, ("pass", "fail"))


def read_step(path: Path, problems: list[Problem]) -> Step:
    try:
        front, body = front_matter.split(read_text(path), str(path))
        document = yamlfile.parse(front, str(path))
    except KaizenError as error:
        problems.append(Problem(str(path), 0, str(error)))
        return UNKNOWN
    form = Form(document, problems, (), document.data)
    if "expect" in form.keys or "commands" in form.keys:
        return _check(form)
    return _agent(form, body)


def _agent(form: Form, text: str) -> Step:
    form.allow(("answer", "stage", "access", "outcomes", "gate", "may_change", "expect"))
    answer = form["answer"].choice(ANSWERS) or "note"
    kind = ANSWERS[answer]
    free = answer == "note"
    fields = {
        "kind": "agent",
        "stage": form["stage"].choice(_STAGES if free else [kind.stage]) or kind.stage,
        "access": form["access"].choice(["read", "write"] if free else [kind.access]) or kind.access,
        "answer": answer,
        "prompt": kind.prompt,
        "text": text,
        "may_change": form["may_change"].choice(MAY_CHANGE),
    }
    if not (text or kind.prompt):
        form.complain("this step tells the agent nothing. Write its instructions below the front matter.")
    if fields["may_change"] and fields["access"] == "read":
        form["may_change"].complain("only a step that writes has `may_change`. Add `access: write`.")
    if form["outcomes"].given and not free:
        form["outcomes"].complain(f"the outcomes of a {answer} are fixed. Remove this.")
    own = _outcomes(form["outcomes"]) if free else ()
    return Step(_stated(fields), own or kind.outcomes, gate=form["gate"].flag())


def _outcomes(form: Form) -> tuple[str, ...]:
    words = dict.fromkeys(name for item in form.items() if (name := item.name()))
    for taken in words.keys() & _RUNNERS_WORDS:
        form.complain(f"{taken!r} means something to the runner. Give the outcome another name.")
    return tuple(word for word in words if word not in _RUNNERS_WORDS)


def _check(form: Form) -> Step:
    form.allow(("expect", "baseline", "uses", "commands", "repeat", "optional"))
    commands = _commands(form["commands"])
    fields = {
        "kind": "check",
        "stage": "build",
        "expect": form["expect"].choice(_EXPECTS) or "pass",
        "baseline": form["baseline"].flag(),
        "uses": form["uses"].choice(_USES) or ("own" if commands else None),
        "commands": commands,
        "repeat": form["repeat"].number(1, MAX_REPEAT),
    }
    if (fields["uses"] == "own") != bool(commands):
        form["uses"].complain("`uses: own` and `commands` go together. Give both, or neither.")
    if fields["baseline"] and fields["expect"] in ("pass", "fail"):
        form["baseline"].complain("nothing is newly failing in a baseline. Let it expect green, flaky or any.")
    outcomes = ("pass",) if fields["expect"] == "any" else ("pass", "fail")
    return Step(_stated(fields), outcomes, optional=form["optional"].flag())


def _commands(form: Form) -> dict[str, str]:
    """By the glob that must match a file of the project. A lone command always applies."""
    if not isinstance(form.data, dict):
        return _stated({"": form.text()})
    for glob in filter(None, form.data):
        if any(part in ("", ".", "..") or ("**" in part and part != "**") for part in glob.split("/")):
            form.inside(glob).complain("write this glob from the project's folder, as in `src/**/*.py`.")
    return _stated({glob: form.inside(glob).text() for glob in form.data})


def _stated(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value}
