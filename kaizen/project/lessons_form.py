"""One lesson: how it is read, what is refused in it, and how it is quoted."""

import re
from typing import NamedTuple

from kaizen.artifacts.front_matter import FrontMatter
from kaizen.errors import KaizenError
from kaizen.evidence.credentials import locate, redact
from kaizen.project import recipes
from kaizen.project.lessons_matching import needles
from kaizen.store.files import plain

MAX_CHARACTERS, MAX_TRIGGER, MAX_SHORT = 64_000, 300, 300
QUOTED = 1_200  # characters of a lesson that has no short form

TRIGGERS = ("errors", "commands", "files", "topics")
_KEYS = (*TRIGGERS, "always", "short", "status", "kind", "stack", "source")
_NAME = r"\w[\w.-]{0,79}"

# Not `git@host:path`, `react@18.2.beta` or `icon@2x.png`.
_EMAIL = r"(?<=\w)(?<!\bgit)@(?!\dx\.|v?\d+\.\d)(?:[\w-]{1,63}+\.){1,8}[A-Za-z]{2,}"
# By the first folder, since `/api/users` is a route and `/dev/null` is the same everywhere.
_ROOTS = "home|Users|root|tmp|var|etc|opt|usr|mnt|srv|private|Volumes|Library|Applications|nix|work|workspaces?|builds"
_ABSOLUTE = rf"(?<![\w.~/*}})\]>-])/(?:{_ROOTS})/(?!bin/env\b)[\w.]|(?<!\w)[A-Za-z]:(?:\\{{1,2}}|/)\w\w|file:///\w"


class Lesson(NamedTuple):
    name: str
    where: str  # its file, as a person or an agent can open it
    kind: str  # lesson, rule or recipe
    status: str
    triggers: dict[str, list[str]]  # by kind, and only the kinds that it has
    stack: list[str]
    short: str
    body: str

    @property
    def quoted(self) -> str:
        doubt = " (a guess, not confirmed: check before you rely on it)" if self.status == "guess" else ""
        text = self.body if self.kind == "recipe" else self.short or _cut(self.body)
        rest = f"\nIn full: `{self.where}`, or `kaizen lesson show {self.name}`" if text != self.body else ""
        return f"{self.kind.title()} `{self.name}`{doubt}:\n{text}{rest}"


def _cut(body: str) -> str:
    return body if len(body) <= QUOTED else body[:QUOTED].rsplit(None, 1)[0] + " ..."


def read(name: str, text: str, where: str) -> tuple[Lesson | None, list[str]]:
    """The lesson, or else all that is wrong with it. No fault quotes a credential."""
    text = plain(text)
    if len(text) > MAX_CHARACTERS:
        return None, [f"{where}: this is longer than {MAX_CHARACTERS:,} characters. Keep what the next run needs."]
    faults = _private(text, where)
    if not re.fullmatch(_NAME, name):
        faults.append(f"{where}: the name must be at most 80 letters, digits and dashes. Rename the file.")
    try:
        lesson = _lesson(name, where, FrontMatter(text, where, _KEYS))
    except KaizenError as error:
        return None, [*faults, redact(str(error))]
    faults += [f"{where}: {lack}" for lack in _lacks(lesson, text)]
    return None if faults else lesson, faults


def _lesson(name: str, where: str, front: FrontMatter) -> Lesson:
    recipe = front.choice("kind", "lesson", "recipe") == "recipe"
    always = front.choice("always", "false", "true", "no", "yes") in ("true", "yes")
    triggers = {kind: found for kind in TRIGGERS if (found := _triggers(front, kind))}
    stray = ["always"] if always else [kind for kind in triggers if kind != "topics"]
    if recipe and stray:
        raise front.error(stray[0], "is not for a recipe, which is matched by `topics` and `stack`. Remove it.")
    if not recipe and front.texts("stack"):
        raise front.error("stack", "is for a recipe. Remove it, or add `kind: recipe`.")
    if len(short := " ".join(front.text("short").split())) > MAX_SHORT:
        raise front.error("short", f"is longer than {MAX_SHORT} characters. Move the rest below the front matter.")
    kind = "recipe" if recipe else "rule" if always else "lesson"
    status = front.choice("status", "guess", "confirmed")
    return Lesson(name, where, kind, status, triggers, front.texts("stack"), short, front.body or short)


def _triggers(front: FrontMatter, kind: str) -> list[str]:
    found = front.texts(kind)
    for trigger in found:
        if len(trigger) > MAX_TRIGGER:
            raise front.error(kind, f"has an entry of over {MAX_TRIGGER} characters. Keep the part that always recurs.")
        if kind != "files" and (not needles(kind, trigger) or re.fullmatch(r"/.+/[gimsu]*|.*\.[*+].*", trigger)):
            raise front.error(kind, f"is matched by plain words, not by a pattern such as {trigger!r}. Write them out.")
        if kind == "files" and ("\\" in trigger or trigger.startswith(("!", "~", "../")) or ", " in trigger):
            raise front.error(kind, f"cannot match {trigger!r}. List paths in the project, as in [a.py, src/b/*.py].")
    return found


def _lacks(lesson: Lesson, text: str) -> list[str]:
    if not lesson.body:
        return ["it says nothing. Write the lesson below the front matter."]
    if lesson.kind == "recipe":
        untriggered = [] if lesson.triggers else ["a recipe needs `topics`: the words of a request that it fits."]
        return untriggered + recipes.lacks(lesson.body, len(text.encode(errors="replace")))
    if lesson.kind == "rule" and not lesson.short and len(lesson.body) > MAX_SHORT:
        return [f"every brief carries a standing rule. Add `short:`, the rule in {MAX_SHORT} characters at most."]
    if lesson.kind == "lesson" and not lesson.triggers:
        return [f"nothing would bring it back. Add {', '.join(TRIGGERS)} or `always: true`."]
    return []


def _private(text: str, where: str) -> list[str]:
    """Lessons are committed, and are sent to models. The first of each kind is named."""
    found = [(start, f"a credential ({kind}). Remove it, and revoke it.") for start, _, kind in locate(text)[:1]]
    if "@" in text and (address := re.search(_EMAIL, text)):
        found.append((address.start(), "an e-mail address. Name the role instead."))
    if path := re.search(_ABSOLUTE, text):
        found.append((path.start(), "an absolute path. Write it relative to the project."))
    return [f"{where}:{text.count(chr(10), 0, at) + 1}: this line holds {what}" for at, what in sorted(found)]
