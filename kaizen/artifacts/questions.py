"""A plan's open questions and their options."""

import re

from pydantic import BaseModel

from kaizen.artifacts.entries import Entry, entries
from kaizen.artifacts.lines import after_break, before, says_none, unbolded
from kaizen.artifacts.markdown import Section

# `Q:`, `Q2.` or `Question 3 — `.
PREFIX = r"(?i)^Q(?:uestion)?\s?\d{0,3}\s?(?:[:.)—–]|-\s)\s*+"
MULTIPLE = r"(?i)\s?[(\[]multi(?:ple)?[ -]?select[)\]]"
RECOMMENDED = r"(?i)\s?[*_]?[(\[]recommended[)\]][*_]?"
NOTE = r"(?i)(?:note|nb|why|context|recommendation)s?:"


class Option(BaseModel):
    label: str
    detail: str = ""
    recommended: bool = False


class Question(BaseModel):
    text: str
    options: list[Option] = []
    multiple: bool = False


def read_questions(sections: list[Section]) -> list[Question]:
    groups = _groups(entries(sections, _starts))
    if groups and says_none(groups[0][0].text):
        return [_question(*group) for group in groups[1:] if _asks(group[0])]
    groups = [group for group in groups if group[1:] or not re.match(NOTE, unbolded(group[0].text))] or groups
    # Prose around real questions only introduces them. On its own it is all that the person gets to see.
    real = [group for group in groups if group[1:] or _asks(group[0]) or group[0].marker not in ("", "heading")]
    return [_question(*group) for group in real or groups]


def _starts(line: Entry) -> bool:
    """A new sentence at the margin ends the options, while any other bare line is a wrapped one."""
    return bool(line.marker) or _numbered(line) or (line.indent == 0 and line.text.lstrip("*")[:1].isupper())


def _groups(found: list[Entry]) -> list[list[Entry]]:
    """Each group is a would-be question, then its options."""
    groups: list[list[Entry]] = []
    for entry in found:
        last = groups[-1] if groups else []
        if last and _is_option(entry, last):
            last.append(entry)
        elif len(last) == 1 and _numbered(last[0]) and not (entry.marker or _numbered(entry)):
            last[0].parts.extend(entry.parts)
        elif entry.text:
            groups.append([entry])
    return groups


def _numbered(entry: Entry) -> bool:
    return re.match(PREFIX, unbolded(entry.parts[0][:40])) is not None


def _asks(entry: Entry) -> bool:
    return _numbered(entry) or "?" in entry.parts[0][-200:] or "?" in entry.parts[-1][-200:]


def _is_option(entry: Entry, group: list[Entry]) -> bool:
    question, last = group[0], group[-1]
    if entry.marker in ("", "heading") or _numbered(entry) or re.match(NOTE, unbolded(entry.text)):
        return False
    if last is not question:
        # A blank line ends the options, unless they all stand apart.
        set_apart = entry.spaced and not last.spaced and len(group) > 2
        return entry.marker == last.marker and entry.indent >= last.indent and not set_apart
    if question.marker and entry.indent > question.indent + 1:
        return True
    is_sibling = entry.marker == question.marker and not _numbered(question)
    return bool(re.search(RECOMMENDED, entry.text)) or (_asks(question) and not is_sibling)


def _question(entry: Entry, *options: Entry) -> Question:
    text, multiple = re.subn(MULTIPLE, "", re.sub(PREFIX, "", unbolded(entry.text)))
    return Question(text=text.strip(), options=[_option(option.text) for option in options], multiple=bool(multiple))


def _option(text: str) -> Option:
    text, recommended = re.subn(RECOMMENDED, "", unbolded(text))
    label = before(r"\s(?:--?|[–|])\s|—|:\s", text)
    return Option(label=label.strip(), detail=after_break(text[len(label) :]), recommended=bool(recommended))
