"""The graph while it is being written."""

from typing import Any

from kaizen.workflows.outline import Entry, Outline
from kaizen.workflows.steps import ANSWERS

Edges = dict[str, Any]


class Draft:
    def __init__(self, outline: Outline, may_change: str | None) -> None:
        self.outline = outline
        self._may_change = may_change
        self.steps: dict[str, dict[str, Any]] = {}
        self.entries: dict[str, Entry] = {}  # of the steps that are no decisions
        self.detours: dict[tuple[str, str], Entry] = {}  # by their label, and the step that they return to
        self._named: dict[tuple[str, str], str] = {}

    def add(self, entry: Entry, in_unit: bool = False) -> dict[str, Any]:
        step = dict(entry.step.fields)
        if entry.step.answer:
            step.setdefault("artifact", self._artifact(entry, in_unit))
        if entry.step.writes and self._may_change:
            step.setdefault("may_change", self._may_change)
        self.steps[entry.name] = step
        self.entries[entry.name] = entry
        return step

    def _artifact(self, entry: Entry, in_unit: bool) -> str:
        usual = ANSWERS[entry.step.answer].artifact
        if usual and all(step.get("artifact") != usual for step in self.steps.values()):
            return usual
        return f"units/UU-{entry.name}.md" if in_unit else f"steps/{entry.name}.md"

    def name(self, role: str, owner: Entry) -> str:
        """Of the decision that plays this role for that step. An edge may need it before it is written."""
        if (role, owner.name) not in self._named:
            names = [f"{owner.part}-{role}" if owner.part else role, f"{owner.name}-{role}"]
            self._named[role, owner.name] = self.outline.claim(*names)
        return self._named[role, owner.name]

    def decide(self, role: str, owner: Entry, edges: Edges, asks: str = "", when: str = "") -> str:
        stage = "review" if role in ("findings", "final") else self.steps[owner.name].get("stage")
        step = {"kind": "decision", "stage": stage, "asks": asks or role}
        if when:
            step["when"] = when
        name = self.name(role, owner)
        self.steps[name] = step | {"next": edges}
        return name
