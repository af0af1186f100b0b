"""A task's file, as a person or an agent may have written it."""

import re

from kaizen.artifacts.entries import entries
from kaizen.artifacts.lines import says_none
from kaizen.artifacts.markdown import Document, Section
from kaizen.artifacts.paths import leading_spans
from kaizen.artifacts.task import FIELD, STATUSES, Task, fields_in
from kaizen.artifacts.titles import TASK
from kaizen.errors import KaizenError
from kaizen.store.files import plain

MAX_CHARACTERS = 100_000
NAME = r"\w[\w.-]{0,99}"


def read_task(id: str, text: str, where: str) -> Task:
    """Each refusal starts with `where`."""
    if len(text) > MAX_CHARACTERS:
        raise KaizenError(f"{where}: this is longer than {MAX_CHARACTERS:,} characters. Split the task.")
    if not re.fullmatch(NAME, id):
        raise KaizenError(f"{where}: a task's name is at most 100 letters, digits and dashes. Rename the file.")
    fields, rest = _split(plain(text).replace("\xa0", " ").split("\n"), where)
    document = Document(rest, TASK)
    title = next((heading for heading in document.headings.values() if heading.level == 1 and heading.title), None)
    if not title:
        raise KaizenError(f"{where}: the task has no title. Begin the file with `# TITLE`.")
    if title.kind:  # a task may well be called "Dependencies"
        document = Document("\n".join("" if line.at in title.span else line.text for line in document.lines), TASK)
    if not (done_when := _items(document.of("done_when"))):
        raise KaizenError(f"{where}: nothing says when the task is done. Add `## Done when` with a bullet for each.")
    loose = [line.text for part in document.of("") for line in part.lines if line.at not in title.span]
    return Task(
        id=id,
        title=title.title,
        outcome=" ".join(_items(document.of("outcome"))),
        done_when=done_when,
        boundaries=[item for item in _items(document.of("boundaries")) if item.strip(" .").lower() != "none"],
        after=_names([fields.pop("after", ""), *_items(document.of("after"))]),
        reads=_names(_items(document.of("reads"))),
        touches=_names(_items(document.of("touches"))),
        status=fields.get("status", "open"),
        reason=fields.get("reason", ""),
        item=fields.get("item", ""),
        run=fields.get("run", ""),
        notes="\n".join(line.rstrip() for line in loose).strip(),
    )


def _split(lines: list[str], where: str) -> tuple[dict[str, str], str]:
    """The fields, and the text without them."""
    for at, line in enumerate(lines):
        if line.startswith("<<<<<<< "):
            raise KaizenError(f"{where}:{at + 1}: a merge left a conflict here. Resolve it.")
    fields: dict[str, str] = {}
    found = fields_in(lines)
    labels = [at for at, field in found.items() if field == ("after", "") and _heads_list(lines, at)]
    for at, (name, value) in found.items():
        if name in fields:
            raise KaizenError(f"{where}:{at + 1}: `{name.title()}` is set twice. Keep one.")
        fields[name] = value.strip("`*.\"'").lower() if name == "status" else value
        if name == "status" and fields[name] not in STATUSES:
            raise KaizenError(f"{where}:{at + 1}: the status must be one of {', '.join(STATUSES)}.")
    return fields, "\n".join("" if at in found and at not in labels else line for at, line in enumerate(lines))


def _heads_list(lines: list[str], at: int) -> bool:
    """Whether a list follows that line, which makes it the label of a section."""
    below = next((line for line in lines[at + 1 :] if line.strip()), "")
    return re.match(r"\s*+(?:[-*+]|\d++[.)])\s", below) is not None and not re.match(FIELD, below)


def _items(sections: list[Section]) -> list[str]:
    """Paragraphs count too: a criterion is not lost for want of a bullet."""
    return list(dict.fromkeys(entry.text for entry in entries(sections) if entry.text and entry.marker != "heading"))


def _names(items: list[str]) -> list[str]:
    """Paths or ids: in backticks, which a remark may follow, or else bare and parted by commas."""
    listed = (leading_spans(item)[0] or item.split(", ") for item in items if not says_none(item))
    return list(dict.fromkeys(name.strip() for names in listed for name in names if name.strip()))
