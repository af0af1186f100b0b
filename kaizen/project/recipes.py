"""What a recipe must have that other lessons need not."""

import re

MAX_BYTES = 6 * 1024

_HEADING = r"#{1,6}\s++(.*)"
_STEP = r" ?\d{1,3}[.)]\s"
_PROOF = r"(?i)\bproof[*_]{0,2}:[\s*_]*+\S"


def lacks(body: str, size: int) -> list[str]:
    if size > MAX_BYTES:
        return [f"a recipe may have {MAX_BYTES:,} bytes, and this has {size:,}. Shorten it."]
    sections = _sections(body)
    steps = _steps(sections.get("steps", []))
    found = [] if steps else ["a recipe needs `## Steps`, with a numbered list."]
    for number, step in enumerate(steps, 1):
        if not re.search(_PROOF, step):
            found.append(f"step {number} names no proof. End it with `Proof:` and what shows that it worked.")
    if not "".join(sections.get("traps", [])).strip():
        found.append("a recipe needs `## Traps`: what goes wrong, or `None known.`")
    if not re.search("`[^`]+`", "\n".join(sections.get("checks", []))):
        found.append("a recipe needs `## Checks`, with a command in backticks.")
    return found


def _sections(body: str) -> dict[str, list[str]]:
    sections: dict[str, list[str]] = {}
    lines: list[str] = []
    fenced = False
    for line in body.split("\n"):
        fenced ^= line.lstrip().startswith(("```", "~~~"))
        if not fenced and (heading := re.fullmatch(_HEADING, line)):
            lines = sections.setdefault(heading[1].strip("#*:\t ").lower(), [])
        else:
            lines.append(f"  {line}" if fenced else line)  # so that no line of code passes for a step
    return sections


def _steps(lines: list[str]) -> list[str]:
    return re.split(f"(?m)^{_STEP}", "\n".join(lines))[1:]
