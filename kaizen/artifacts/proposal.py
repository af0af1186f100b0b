"""An answer that proposes files. Each runs from its marker to the next, so it may hold any heading or fence."""

import re
from itertools import dropwhile
from typing import NamedTuple

from kaizen.artifacts.entries import entries, items
from kaizen.artifacts.lines import says_none
from kaizen.artifacts.markdown import Document, clean
from kaizen.artifacts.plan import MAX_OPTIONS
from kaizen.artifacts.questions import Question, read_questions
from kaizen.artifacts.titles import PLAN

MAX_FILES = 300
# `=== tasks/001-export.md ===`, with `(delete)` after the name where it is to go.
_MARKER = r"(?i)[ #*]{0,8}={3,}+ ?(?:file: )?`?(?P<name>[^=`(]{1,200}+)`? ?(?P<delete>\(deleted?\))? ?={3,}+\**"
_TITLES = {"summary": r"summary", "decisions": r"decisions?", "questions": PLAN["questions"]}


class File(NamedTuple):
    name: str  # under `.kaizen/`, as the agent wrote it
    text: str | None  # None deletes it


class Proposal(NamedTuple):
    summary: str
    decisions: list[str]
    questions: list[Question]
    files: list[File]

    @property
    def declines(self) -> bool:
        """It says in so many words that there is nothing to propose."""
        return not self.files and says_none(self.summary)


def read_proposal(text: str) -> Proposal:
    lines = clean(text).split("\n")
    marks = [(at, found) for at, line in enumerate(lines) if (found := re.fullmatch(_MARKER, line.rstrip()))]
    head, *ends = [*(at for at, _ in marks), len(lines)]
    files = []
    prose = lines[:head]
    for (at, mark), end in zip(marks, ends, strict=True):
        name = mark["name"].strip().removeprefix("./").removeprefix(".kaizen/")
        body = lines[at + 1 : end]
        if name.lower() == "end":
            prose += dropwhile(lambda line: not line.startswith("#"), body)  # a section may follow, or only chat
        else:
            files.append(File(name, None if mark["delete"] else clean("\n".join(body)).strip() + "\n"))
    document = Document("\n".join(prose), _TITLES)
    said = entries(document.of("summary")) or entries(document.of(""))
    return Proposal(
        summary=" ".join(entry.text for entry in said if entry.marker != "heading"),
        decisions=items(entries(document.of("decisions"))),
        questions=read_questions(document.of("questions")),
        files=files,
    )


def proposal_problems(proposal: Proposal) -> list[str]:
    if len(proposal.files) > MAX_FILES:
        return [f"There are more than {MAX_FILES} files. Propose what the first stretch of the work needs."]
    names = [file.name.lower() for file in proposal.files]
    twice = [f"`{name}` is given twice. Give it once." for name in dict.fromkeys(names) if names.count(name) > 1]
    empty = [f"`{name}` is empty. Give its whole text." for name, text in proposal.files if text == "\n"]
    unfit = [each.text for each in proposal.questions if not 2 <= len(each.options) <= MAX_OPTIONS]
    return twice + empty + [f"Give this question 2 to {MAX_OPTIONS} options to pick from: {text}" for text in unfit]
