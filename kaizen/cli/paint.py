"""Markdown for a terminal: safe always; coloured and wrapped where a person is looking."""

import os
import re
from typing import TextIO

from kaizen.prose import safe

_STYLES = {"bold": "1", "dim": "2", "red": "31", "green": "32", "yellow": "33", "cyan": "36"}
_WORDS = {
    "PASS": "green",
    "FAIL": "red",
    "CANNOT VERIFY": "yellow",
    "critical:": "red",
    "high:": "red",
    "medium:": "yellow",
}
_DIFF = {"+": "green", "-": "red", "@": "cyan"}
_WIDEST = 100


def one_line(text: str) -> str:
    return safe(text).replace("\n", " ").replace("\t", " ")


class Painter:
    def __init__(self, stream: TextIO) -> None:
        self.terminal = stream.isatty()
        self.capable = self.terminal and os.environ.get("TERM") != "dumb"  # it can move its cursor
        self.colour = self.capable and not os.environ.get("NO_COLOR")
        self.width = min(os.get_terminal_size(stream.fileno()).columns or 80, _WIDEST) if self.terminal else 80

    def style(self, name: str, text: str) -> str:
        return f"\x1b[{_STYLES[name]}m{text}\x1b[0m" if self.colour and name and text else text

    def diff_line(self, line: str) -> str:
        return self.style(_DIFF.get(line[:1], ""), line)

    def markdown(self, text: str) -> str:
        """A pipe gets the Markdown itself, since its reader is a program or an agent."""
        if not self.terminal:
            return safe(text)
        lines, fence, language = [], "", ""
        for line in safe(text).split("\n"):
            if fence and line == fence:
                fence = ""
            elif fence:
                lines.append("  " + (self.diff_line(line) if language == "diff" else line))
            elif opening := re.fullmatch(r"(`{3,})(\w*)", line):
                fence, language = opening.groups()
            elif heading := re.fullmatch(r"#+ (.*)", line):
                lines += [self.style("bold", part) for part in self._wrap(heading[1].replace("`", ""))]
            else:
                lines.append(self._inline("\n".join(self._wrap(line))))
        return "\n".join(lines)

    def _wrap(self, line: str) -> list[str]:
        if len(line) <= self.width:
            return [line]
        import textwrap

        lead = re.match(r"\s*(- |\d+\. )?", line)
        indent = " " * (lead.end() if lead else 0)
        # A command stays on one line, where it can be copied. `safe` has left no NUL in the text.
        held = re.sub(rf"`[^`]{{1,{self.width}}}`", lambda code: code[0].replace(" ", "\0"), line)
        lines = textwrap.wrap(
            held, self.width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
        )
        return [each.replace("\0", " ") for each in lines]

    def _inline(self, text: str) -> str:
        def paint(found: re.Match[str]) -> str:
            if found[1]:
                return self.style("cyan", found[1]) if self.colour else found[0]
            return self.style("bold", found[2]) if found[2] else self.style(_WORDS[found[0]], found[0])

        return re.sub(rf"`([^`]+)`|\*\*([\w ]+:)\*\*|\b(?:{'|'.join(_WORDS)})(?!\w)", paint, text)
