"""A workflow's list of steps, read and filled out: each entry gets its step, and a name that no other has."""

from dataclasses import dataclass, field
from itertools import chain, count

from kaizen.workflows.form import Form
from kaizen.workflows.library import Shelf
from kaizen.workflows.steps import ANSWERS, BASELINE, MAX_REPEAT, MAY_CHANGE, UNKNOWN, Step, read_step

MAX_STEPS = 200
MAX_TIMES = 100
UNITS = 20  # where a unit has no `max`
UNIT = "unit"
NEXT = "next"
ENDS = ("done", "abandoned")


@dataclass(eq=False)
class Entry:
    label: str  # what the workflow calls it
    name: str  # what the graph calls it
    step: Step
    form: Form  # where it stands, for a complaint
    part: str = ""  # `unit` or `fix`, where it is in one
    routes: dict[str, str] = field(default_factory=dict)  # from an outcome to a label
    max: int | None = None  # how often it may go back; of a unit's head, how many units there may be
    body: list["Entry"] = field(default_factory=list)  # the unit that this card heads

    @property
    def changes_files(self) -> bool:
        return self.step.writes or bool(self.body)

    def having(self, **fields: object) -> "Entry":
        if self.step is not UNKNOWN:
            self.step = self.step._replace(fields=self.step.fields | fields)
        return self


class Outline:
    def __init__(self, shelf: Shelf, listed: Form) -> None:
        self._shelf = shelf
        self._steps: dict[str, Step] = {}
        self._names = set(ENDS)
        self.line = self._entries(listed, "")
        self._check_order()
        self._add_baseline(listed)

    def claim(self, *names: str) -> str:
        """The first that is free, or else the last with a number."""
        numbered = (f"{names[-1]}-{number}" for number in count(2))
        name = next(each for each in chain(names, numbered) if each not in self._names)
        self._names.add(name)
        return name

    def entry(self, label: str, form: Form, part: str = "", step: Step | None = None) -> Entry:
        """An agent's step keeps its name in any part, since an agent may go by it."""
        step = step or self._step(label, form)
        return Entry(label, self.claim(f"{part}-{label}" if part and step.is_check else label), step, form, part)

    def _step(self, label: str, form: Form) -> Step:
        if label not in self._steps and (path := self._shelf.find(label)):
            self._steps[label] = read_step(path, form.problems)
        if label and label not in self._steps:
            form.complain(self._shelf.unknown(label))
        return self._steps.get(label, UNKNOWN)

    def added(self, label: str, answer: str, form: Form, part: str = "") -> Entry:
        """A step that the workflow did not list. Someone's own file of that name must still be of that kind."""
        step = self._step(label, form)
        if step is not UNKNOWN and step.answer != answer:
            form.complain(f"this needs the step {label}, and {self._shelf.find(label)} lacks `answer: {answer}`.")
            step = UNKNOWN
        return self.entry(label, form, part, step)

    def _entries(self, listed: Form, part: str) -> list[Entry]:
        items = listed.items()
        if listed.keys or not 0 < len(items) <= MAX_STEPS:
            listed.complain(f"there must be a list of `steps` here, with 1 to {MAX_STEPS} names in it.")
            return []
        return [self._read(item, part) for item in items]

    def _read(self, item: Form, part: str) -> Entry:
        """`- name`, or `- name: {options}`."""
        if not item.keys:
            return self.entry(item.name(), item, part)
        label, *others = item.keys
        for key in others:
            item[key].complain(f"{key[:40]!r} stands beside {label[:40]!r}. Indent it further, or begin it with `- `.")
        if label == UNIT and not part:
            return self._unit(item[label])
        entry = self.entry(label or "?", item, part)
        if entry.step is not UNKNOWN:
            _apply_options(entry, item[label])
        return entry

    def _unit(self, form: Form) -> Entry:
        short = isinstance(form.data, list)
        if not short:
            form.allow(("steps", "max"))
        body = self._entries(form if short else form["steps"], UNIT)
        head = body.pop(0) if body and body[0].step.answer == "card" else self.added("card", "card", form)
        head.part = ""
        head.body = body
        head.max = form["max"].number(1, MAX_TIMES) or UNITS
        if not any(entry.step.writes or entry.step is UNKNOWN for entry in body):
            form.complain("nothing in this unit writes. Add a step that does, such as `apply`.")
        for entry in body:
            if entry.step.is_baseline or (entry.step.answer and not ANSWERS[entry.step.answer].in_unit):
                entry.form.complain(f"{entry.label} speaks of the whole run. Move it out of the unit.")
        return head

    def _check_order(self) -> None:
        planned, reviewed = self.position("plan"), self.position("review")
        for at, entry in enumerate(self.line):
            answer = entry.step.answer
            acts = entry.changes_files or entry.step.is_check
            earlier = self.line[:at]
            if answer in ("plan", "review") and at != self.position(answer):
                entry.form.complain(f"a workflow has one {answer}, and this is a second. Remove it.")
            elif entry.body and any(each.body for each in earlier):
                entry.form.complain("a workflow has one unit, and this is a second. Join the two.")
            elif planned is not None and at < planned and (acts or answer == "review"):
                entry.form.complain(f"{entry.label} comes before the plan is approved. Move it after the plan.")
            elif reviewed is not None and at > reviewed and acts:
                entry.form.complain(f"{entry.label} comes after the review, which would miss it. Move it up.")
            elif entry.step.is_baseline and any(each.changes_files for each in earlier):
                entry.form.complain(f"{entry.label} measures the tree before any edit. Move it up.")
            for each in entry.body or [entry]:
                if each.step.answer in ("card", "recheck"):
                    place = "first in a unit" if each.step.answer == "card" else "in the fix round, which is added"
                    each.form.complain(f"{each.label} belongs {place}.")

    def position(self, answer: str) -> int | None:
        return next((at for at, entry in enumerate(self.line) if entry.step.answer == answer), None)

    def _add_baseline(self, listed: Form) -> None:
        """Without one, what failed before the run would be blamed on it."""
        baselines = (entry.step for entry in self.line if entry.step.is_baseline)
        measured = any(step.fields.get("uses") not in ("gate", "own") for step in baselines)
        if not measured and any(entry.step.is_check or entry.body for entry in self.line):
            planned = self.position("plan")
            self.line.insert(0 if planned is None else planned + 1, self.entry("baseline", listed, step=BASELINE))


def _apply_options(entry: Entry, form: Form) -> None:
    step = entry.step
    routed = step.outcomes[1:] if step.verifies else ()
    if step.answer == "note":
        routed = step.outcomes
    applies = {
        "max": bool(routed),
        "gate": step.answer not in ("", "card"),
        "may_change": step.writes,
        "repeat": step.is_check,
    }
    form.allow([*routed, *(option for option, does in applies.items() if does)])
    for outcome in routed:
        if form[outcome].given and (target := form[outcome].name()):
            entry.routes[outcome] = target
    entry.max = form["max"].number(0, MAX_TIMES)
    entry.step = step._replace(gate=form["gate"].flag(step.gate) and applies["gate"])
    given = {"may_change": form["may_change"].choice(MAY_CHANGE), "repeat": form["repeat"].number(1, MAX_REPEAT)}
    entry.having(**{key: value for key, value in given.items() if value and applies[key]})
