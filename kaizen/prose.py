"""The few shapes of text from which briefs, decisions, reports and messages are made."""

import re
import time
from collections.abc import Callable, Collection, Iterable, Sequence

_NAMED, _OFFERED = 8, 10  # in a sentence, and in a list to choose from
# Escape sequences could repaint an approval, and direction overrides could reorder a command.
_UNSAFE = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"


def safe(text: str) -> str:
    return re.sub(_UNSAFE, lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def section(title: str, body: str) -> str:
    """Nothing where there is nothing to say."""
    return f"## {title}\n{body.strip(chr(10))}" if body.strip() else ""


def bullets(lines: Iterable[str]) -> str:
    return "\n".join("- " + line.replace("\n", "\n  ") for line in lines)


def first(items: Sequence[str], most: int) -> list[str]:
    """Up to `most` of them, and then a count of the rest."""
    return [*items[:most], f"and {len(items) - most} more"] if len(items) > most else list(items)


def listed(names: Collection[str]) -> str:
    """For the middle of a sentence."""
    more = f" and {len(names) - _NAMED} more" if len(names) > _NAMED else ""
    return ", ".join(f"`{name}`" for name in list(names)[:_NAMED]) + more


def which_one(things: str, choices: Sequence[str]) -> str:
    """The refusal of a name that fits several."""
    return f"Several {things} could be meant. Name one:\n{bullets(first(choices, _OFFERED))}"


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


def duration(seconds: float) -> str:
    if seconds < 60:
        return f"{seconds:.{1 if seconds < 10 else 0}f} s"
    return "{} min {} s".format(*divmod(round(seconds), 60))


def dollars(usd: float) -> str:
    return f"${usd:.{2 if usd >= 0.1 else 4}f}"


def summed(amounts: Sequence[float | None], written: Callable[[float], str]) -> str:
    """A lower bound where some of the amounts are unknown, and nothing where all are."""
    known = [amount for amount in amounts if amount is not None]
    if not known:
        return ""
    return written(sum(known)) if len(known) == len(amounts) else f"at least {written(sum(known))}"


def ago(moment: float) -> str:
    seconds = time.time() - moment
    for unit, size in (("d", 86400), ("h", 3600), ("min", 60)):
        if seconds >= size:
            return f"{seconds // size:.0f} {unit} ago"
    return "just now"
