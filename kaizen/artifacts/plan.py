"""The plan: what will be done, to which paths, and how it will be proven."""

import re
from collections import Counter

from pydantic import BaseModel

from kaizen.artifacts.entries import Entry, entries, items, prose
from kaizen.artifacts.gate import RUN, GateItem, gate_item
from kaizen.artifacts.lines import after_break, unbolded
from kaizen.artifacts.manifest import ManifestEntry, leaves_project, read_manifest
from kaizen.artifacts.markdown import Document, Section
from kaizen.artifacts.questions import Option, Question, read_questions
from kaizen.artifacts.titles import PLAN, kind_of

__all__ = ["ManifestEntry", "Option", "Plan", "Question", "known_track", "plan_problems", "read_plan"]

MAX_OPTIONS = 4
# `Track:`, or `Track — ` and a table's `Track | `.
FIELD = r"([A-Za-z][A-Za-z ]{0,40}+)(?::|(?<= )[|—–-] )"
TRACKS = {
    "software": ("code", "app", "web", "cli", "feature", "bugfix"),
    "writing": ("docs", "documentation", "book"),
    "communication": ("marketing", "copy"),
    "operations": ("ops", "devops", "release"),
    "research": ("analysis",),
}


class Plan(BaseModel):
    title: str = ""
    track: str = ""
    goal: str = ""
    work: list[str] = []
    manifest: list[ManifestEntry] = []
    gate: list[GateItem] = []
    risks: list[str] = []
    questions: list[Question] = []
    suggestions: list[str] = []


def read_plan(text: str) -> Plan:
    document = Document(text, PLAN)
    fields = _fields(document)
    titles = (heading.title for heading in document.headings.values() if heading.level == 1 and not heading.kind)
    return Plan(
        title=next(titles, ""),
        track=fields.get("track", ""),
        goal=prose(document.of("goal")) or fields.get("goal", ""),
        work=items(entries(document.of("work"))),
        manifest=read_manifest(document.of("manifest")),
        gate=_gate(document.of("gate")) or _gate(document.sections),
        risks=items(entries(document.of("risks"))),
        questions=read_questions(document.of("questions")),
        suggestions=items(entries(document.of("suggestions"))),
    )


def _fields(document: Document) -> dict[str, str]:
    """What a `Label: value` line gives for each kind, or else the first entry of a section of that kind."""
    labelled: dict[str, str] = {}
    opening: dict[str, str] = {}
    for section in document.sections:
        for entry in entries([section], _field):
            opening.setdefault(section.kind, unbolded(entry.text))
            if field := _field(entry):
                labelled.setdefault(kind_of(field[1], PLAN), after_break(unbolded(entry.text)[field.end() :]))
    return opening | labelled


def _field(entry: Entry) -> re.Match[str] | None:
    found = re.match(FIELD, unbolded(entry.parts[0]))
    return found if found and kind_of(found[1], PLAN) else None


def _gate(sections: list[Section]) -> list[GateItem]:
    found = entries(sections, _starts_item)
    gate = [(entry, item) for entry in found if (item := gate_item(entry.text))]
    tiered = {item.id for _, item in gate if item.tier}
    # A sentence that starts with an item's id talks about that item.
    return [item for entry, item in gate if item.tier or entry.marker or item.id not in tiered]


def _starts_item(line: Entry) -> bool:
    item = gate_item(line.text)
    return item is not None and (item.tier is not None or line.indent < 2)


def plan_problems(plan: Plan) -> list[str]:
    needed = [
        (plan.track, "The plan names no track. Add a line such as `- Track: software` under `## Framing`."),
        (plan.goal, "The plan has no goal. Add `## Goal` and say what will be true when the work is done."),
        (plan.work, "The plan has no work list. Add `## Work list` with one bullet for each piece of work."),
        (plan.manifest, "The plan has no manifest. Add `## File manifest` with lines such as - `src/a.py` (change)."),
        (plan.gate, "The plan has no gate. Add `## Verification` with lines such as `- G-01 (block): Does ...?`."),
    ]
    problems = [problem for found, problem in needed if not found] + _gate_problems(plan.gate)
    problems += [
        f"The manifest would write `{entry.path}`, which is outside the project. "
        "Give a path relative to the project's folder, or mark it (read)."
        for entry in plan.manifest
        if entry.action != "read" and leaves_project(entry.path)
    ]
    return problems + [
        f"Question {number} has {len(question.options)} option(s). Give it 2 to {MAX_OPTIONS}."
        for number, question in enumerate(plan.questions, 1)
        if len(question.options) == 1 or len(question.options) > MAX_OPTIONS
    ]


def _gate_problems(gate: list[GateItem]) -> list[str]:
    uses = Counter(item.id for item in gate)
    problems = [f"{id} names {count} gate items. Give each its own id." for id, count in uses.items() if count > 1]
    for item in gate:
        if not item.tier:
            problems.append(f"{item.id} has no tier. Write (block), (reason) or (lock) after the id.")
        if re.search(rf"{RUN}(?!none|n/a|manual)[\w`./]", item.text):
            problems.append(f"{item.id} needs its `run:` once, followed by one command in backticks on the same line.")
    return problems


def known_track(track: str) -> list[str]:
    """The tracks that free text names. In each part of a mix, the first known word counts."""
    names = {word: name for name, aliases in TRACKS.items() for word in (name, *aliases)}
    # What follows a colon, a dash or a bracket describes the work, so it counts only when nothing before it does.
    for clause in re.split(r"[:(.;—–]|\s-\s", track.lower()):
        found = []
        for part in re.split(r"[+,/&]|\band\b", clause):
            known = [names[word] for word in re.findall(r"[a-z]+", part) if word in names]
            found += known[:1]
        if found:
            return list(dict.fromkeys(found))
    return []
