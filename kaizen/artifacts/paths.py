"""Paths as agents write them in a list."""

import re

from kaizen.artifacts.lines import BREAK, CODE, code_of

# It begins with a known program, or has an option, `&&` or a pipe.
COMMAND = (
    r"(?:\$|python[\d.]*|pytest|pip|uv|npm|npx|pnpm|yarn|node|go|cargo|make|git|bash|sh|ruff|mypy|php|ruby|cat|ls)\s"
    r"|.*?\s(?:--?[A-Za-z]|&&|\|)"
)
# `a.py`, `src/a` and `.env`, but not `sub` or `1.5`.
PATHLIKE = r"(?!.*://)(?!.*\)$)(?:.*/.*|.*\.[A-Za-z]\w{0,11})"


def normal(path: str) -> str:
    """Without a leading `./` and a trailing `:line`."""
    return re.sub(r"^(?:\./)++(?=.)|(?<=.)(?::L?|#L)\d[\d:,L–-]{0,40}$", "", path.strip())


def is_command(text: str) -> bool:
    return re.match(COMMAND, text) is not None


def is_pathlike(text: str) -> bool:
    return not is_command(text) and re.fullmatch(PATHLIKE, normal(text)) is not None


def leading_spans(text: str) -> tuple[list[str], str]:
    """The code spans that the text opens with, and the rest of it."""
    spans = []
    end = 0
    # A span may be a link's text, and may follow a comma, "and" or an arrow.
    span = re.compile(rf"(?:\[|,?\s(?:and\s|->\s|→\s)?)?{CODE}(?:\]\([^)]*+\))?")
    while found := span.match(text, end):
        spans.append(code_of(found))
        end = found.end()
    return spans, text[end:]


def bare_path(text: str, sure: bool = False) -> tuple[list[str], str]:
    """The paths that the text opens with, where they have no backticks, and the rest of it.

    Unless the caller is sure that a path stands there, it has to look like one or be the only word.
    """
    text = re.sub(r"^\[([^\]]*+)\]\([^)]*+\)", r"\1", text)
    end = re.search(rf"(?::(?!\S)|\s(?:{BREAK}|[(\[#]|\s)|$)", text)
    assert end  # `$` always matches
    paths = [path.strip() for path in text[: end.start()].split(", ")]
    lone_word = len(paths) == 1 and re.fullmatch(r"[^\s`]++(?<!\.)", paths[0]) and text[end.start() :] != ":"
    fits = all(path and "`" not in path and (sure or lone_word or is_pathlike(path)) for path in paths)
    return (paths, text[end.start() :]) if fits else ([], text)
