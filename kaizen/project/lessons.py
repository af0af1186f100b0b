"""The lessons of a project and of its user, and which of them a brief should carry."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from kaizen.errors import KaizenError
from kaizen.project import triggers
from kaizen.project.lessons_matching import Words, ends, moment, needles, words
from kaizen.store.files import read_text
from kaizen.store.home import Home

if TYPE_CHECKING:  # a project with no lessons never loads the reader
    from kaizen.project.lessons_form import Lesson

FORM = "spec/forms/lesson.md"  # for `resources.shipped`
CAP = 6_000  # characters of lessons in a brief; one recipe may come on top

_WEIGHTS = {"errors": 8, "commands": 4, "files": 2, "topics": 1}


class Shelf(NamedTuple):
    lessons: list["Lesson"]
    broken: dict[str, list[str]]  # faults, by file


class Match(NamedTuple):
    name: str
    text: str
    recipe: bool
    why: list[str]  # the triggers that fit


def name_of(file: str) -> str:
    return "-".join(file.casefold().removesuffix(".md").split())


def faults(name: str, text: str) -> list[str]:
    """All that `kaizen lesson check` would refuse in a file `NAME.md`."""
    from kaizen.project.lessons_form import read

    return read(name, text, f"{name}.md")[1]


def load(root: Path) -> Shelf:
    """A project's lesson hides the user's of the same name, even while it is broken."""
    shelf = Shelf([], {})
    taken: dict[str, str] = {}
    for folder, file, *_ in triggers.files(str(root)):
        name, own = name_of(file), Path(folder) == root.absolute() / triggers.FOLDER
        where = f"{'' if own else '~/'}{triggers.FOLDER}/{file}"
        if name not in taken:
            taken[name] = folder
            _shelve(shelf, name, Path(folder, file), where)
        elif taken[name] == folder:
            shelf.broken[where] = [f"{where}: another file here has the name `{name}` too. Rename one."]
    return shelf


def _shelve(shelf: Shelf, name: str, path: Path, where: str) -> None:
    from kaizen.project.lessons_form import read

    try:
        lesson, found = read(name, read_text(path), where)
    except (KaizenError, OSError) as error:
        lesson, found = None, [str(error).replace(str(path), where)]
    if lesson:
        shelf.lessons.append(lesson)
    else:
        shelf.broken[where] = found


def for_brief(home: Home, *, request: str, paths: Sequence[str], output: str) -> list[Match]:
    """Best first: `CAP` characters of rules and lessons, and one recipe. `output` is that of failing checks."""
    return [] if triggers.switched_off() else within_cap(matches(home, request, paths, output))


def within_cap(found: Sequence[Match]) -> list[Match]:
    kept: list[Match] = []
    room, recipes = CAP, 0
    for match in found:
        recipes += match.recipe
        size = 0 if match.recipe else len(match.text)
        if size <= room and not (match.recipe and recipes > 1):
            kept.append(match)
            room -= size
    return kept


def matches(home: Home, request: str, paths: Sequence[str], output: str, command: str = "") -> list[Match]:
    """Standing rules first, then by how telling the fit is. A request may itself name a file or quote an error."""
    if not (lessons := load(home.root).lessons):
        return []
    named = {word.strip(".") for word in re.findall(r"[\w./-]++", ends(request))}
    given = moment([*paths, *(word for word in named if "." in word or "/" in word)], command, output)
    asked, ranked = Words(words(request)), []
    for lesson in _for_stack(lessons, home.tree):
        hits = [
            (kind, cue)
            for kind, cues in lesson.triggers.items()
            for cue in cues
            if _asks_for(asked, kind, cue) or (kind in given and given[kind].fit(cue, needles(kind, cue)))
        ]
        why = ["always"] if lesson.kind == "rule" else []
        why += [f"{kind}: {cue}" for kind, cue in hits]
        if why:
            why += [f"stack: {item}" for item in lesson.stack]
            weight = sum(_WEIGHTS[kind] for kind, _ in hits) + len(lesson.stack)
            rank = (lesson.kind != "rule", -weight, lesson.status == "guess", lesson.name)
            ranked.append((rank, Match(lesson.name, lesson.quoted, lesson.kind == "recipe", why)))
    return [match for _, match in sorted(ranked)]


def _asks_for(request: Words, kind: str, cue: str) -> bool:
    if kind == "topics":
        return request.mention(words(cue))
    return kind == "errors" and request.fit(cue, words(cue))


def _for_stack(lessons: list["Lesson"], tree: Path) -> list["Lesson"]:
    """Without the recipes that need what this project is not built with."""
    if not any(lesson.stack for lesson in lessons):
        return lessons
    from kaizen.project.recipes_stack import has, stack_of

    stack = stack_of(tree)
    return [lesson for lesson in lessons if has(stack, lesson.stack)]
