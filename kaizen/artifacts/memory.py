"""`memory.md`: one lesson a line, the oldest first."""

import re

from kaizen.artifacts.lines import one_line, rewritten, with_ends

# A quotation shorter than this could be part of any lesson.
MIN_QUOTED_WORDS = 4


def with_lessons(text: str, remember: list[str], forget: list[str], max_lines: int) -> str:
    """Drops what is to be forgotten, appends what is new, and then drops the oldest lessons until the file fits."""
    lines = with_ends(text)
    lessons = {at: key for at, line in enumerate(lines) if not re.match(r"#+\s", line) and (key := _key(line))}
    known = set(lessons.values())
    forgotten = {_named(_key(name), known) for name in forget}
    dropped = {at for at, key in lessons.items() if key in forgotten}
    known -= forgotten
    added = []
    for lesson in remember:
        if (key := _key(lesson)) and key not in known:
            known.add(key)
            added.append(f"- {one_line(lesson).removeprefix('- ')}")
    excess = max(len(lines) - len(dropped) + len(added) - max_lines, 0)
    oldest = [at for at in lessons if at not in dropped][:excess]
    dropped.update(oldest)
    return rewritten(text, (line for at, line in enumerate(lines) if at not in dropped), added[excess - len(oldest) :])


def _key(lesson: str) -> str:
    """A lesson less its bullet, case, spacing, quotes and final stop."""
    bare = re.sub(r"^\s*+(?:[-*+]|\d++[.)])\s|\*\*|[`\"“”'‘’]", "", lesson.casefold())
    return " ".join(bare.split()).rstrip(".… ")


def _named(name: str, lessons: set[str]) -> str:
    """The one lesson meant: quoted whole, with a reason after it, or by its opening words. In doubt, none."""
    if name in lessons:
        return name
    explained = [key for key in lessons if name.startswith(key) and re.match(r"\.? [—–(-]|: ", name[len(key) :])]
    begun = [key for key in lessons if key.startswith(f"{name} ")] if len(name.split()) >= MIN_QUOTED_WORDS else []
    meant = explained + begun
    return meant[0] if len(meant) == 1 else ""
