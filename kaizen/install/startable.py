"""Whether a check could start, as far as the files tell. It runs nothing."""

import json
import re
import shlex
import shutil
from pathlib import Path

from kaizen.evidence.commands import Start, starts
from kaizen.install.pytests import text_of

_SHELL_WORDS = (
    r"cd|\.|:|!|source|export|set|unset|exec|exit|eval|command|time|ulimit|umask|trap|if|for|while|until|case"
)
_ASSIGNMENT = r"(?!PATH=)\w+="  # CI=1. With a PATH of its own, a command cannot be judged.
_SHELL_SYNTAX = r"[$`~*?({<>=]"


def obstacle(root: Path, command: str) -> str:
    """Empty where there is none. Only the first program is judged, since it may make what the others need."""
    first = re.split(r"[;&|\n]", command)[0]
    try:
        words = shlex.split(first)
    except ValueError:
        return ""
    while words and re.match(_ASSIGNMENT, words[0]):
        del words[0]
    if not words or re.fullmatch(_SHELL_WORDS, words[0]) or re.search(_SHELL_SYNTAX, words[0]):
        return ""
    if not (program := locate(root, words[0])):
        return f"{words[0]} is missing or not executable" if "/" in words[0] else f"{words[0]} is not on PATH"
    if words[1:3] == ["-m", "pytest"] and _lacks_pytest(Path(program).parent.parent):
        return f"pytest is not installed for {words[0]}"
    return next(filter(None, (_undefined(root, start, words) for start in starts(first))), "")


def locate(root: Path, program: str) -> str | None:
    return shutil.which(root / program if "/" in program else program)


def _lacks_pytest(prefix: Path) -> bool:
    """Only of a virtual environment can that be told."""
    closed = "include-system-site-packages = false" in text_of(prefix / "pyvenv.cfg")
    return closed and not any(prefix.glob("lib/*/site-packages/pytest"))


def _undefined(root: Path, start: Start, words: list[str]) -> str:
    if start.kind == "script" and re.fullmatch(r"[\w./ -]+\.(py|sh|[cm]?js|rb)", start.file):
        named = start.file in (word.removeprefix("./") for word in words[1:2])
        return f"there is no {start.file}" if named and not (root / start.file).exists() else ""
    if words == ["make", start.name] and not any(root.glob("*[Mm]akefile")):
        return "there is no makefile"
    if words in (["npm", "test"], ["npm", "run", start.name]):
        try:
            json.loads(text_of(root / "package.json"))["scripts"][start.name]
        except (ValueError, LookupError, TypeError, RecursionError):
            return f"package.json has no script {start.name!r}"
    return ""
