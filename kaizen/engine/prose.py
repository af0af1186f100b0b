"""The few shapes of Markdown from which briefs, decisions and reports are made."""

import re
from collections.abc import Iterable, Sequence


def section(title: str, body: str) -> str:
    """Nothing where there is nothing to say."""
    return f"## {title}\n{body.strip(chr(10))}" if body.strip() else ""


def bullets(lines: Iterable[str]) -> str:
    return "\n".join("- " + line.replace("\n", "\n  ") for line in lines)


def first(items: Sequence[str], most: int) -> list[str]:
    """Up to `most` of them, and then a count of the rest."""
    return [*items[:most], f"and {len(items) - most} more"] if len(items) > most else list(items)


def paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def fenced(text: str, language: str = "") -> str:
    """With a fence that nothing in the text can close."""
    if not text.strip():
        return ""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`{3,}", text))])
    return f"{fence}{language}\n{text.strip(chr(10))}\n{fence}"


def capped(text: str, where: str, cap: int) -> str:
    """Fenced. What is cut is named, with the place where the whole is."""
    if len(text) <= cap:
        return fenced(text)
    rest = f"{len(text) - cap:,} more characters are left out. Read them in `{where}`."
    return paragraphs(fenced(text[:cap]), rest)


def changed_lines(old: str, new: str) -> list[str]:
    """Each begins with `-` or `+`."""
    import difflib

    lines = list(difflib.unified_diff(old.splitlines(), new.splitlines(), lineterm="", n=0))[2:]
    return [line for line in lines if not line.startswith("@@")]
