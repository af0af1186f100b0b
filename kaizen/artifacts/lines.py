"""Lines and the marks within them. Loads nothing heavy, since `status` imports it.

Patterns throughout this package are strings, which `re` compiles on first use, so that importing stays cheap.
"""

import re
from collections.abc import Iterable

BOM = "\ufeff"
COLOUR = r"(?:\x1b\[[\d;]*+m)"
SEVERITY = "critical|high|medium|low"
# The bound on the backticks is what keeps a search linear.
CODE = r"(?<!`)(?P<ticks>`{1,16})(?!`)(?P<code>.+?)(?<!`)(?P=ticks)(?!`)"
# What may stand between two fields of a line.
BREAK = r"(?::|[|—–―−→]|(?<!\S)--?(?!\S))"
NONE = (
    r"(?i)[\W_]*+(?:there (?:are|were) )?(?:none|n/a|nothing|no (?:new |open |further |other )?"
    r"(?:findings?|issues|problems|questions|risks|suggestions|lessons|deviations?(?: from the plan)?))"
    r"(?: (?:were )?(?:found|identified|noted)| to \w+| new| so far)?[*_`]*+\s*+(?:$|[.!,;:(—–]|--?\s)"
)


def one_line(text: str) -> str:
    return " ".join(filter(None, map(str.strip, text.splitlines())))


def uncoloured(text: str) -> str:
    return re.sub(COLOUR, "", text) if "\x1b" in text else text


def unbolded(text: str) -> str:
    """Without bold marks. Code spans, `src/**` and `__init__.py` keep theirs."""
    pattern = rf"{CODE}|(?<![/*])\*\*(?![/*])"
    return re.sub(pattern, lambda found: found[0] if found["code"] else "", text) if "**" in text else text


def after_break(text: str) -> str:
    """Without the punctuation that parted it from the field before."""
    return re.sub(rf"^(?:\s|{BREAK}|[.,;](?!\S))*+", "", text).rstrip()


def code_of(span: re.Match[str]) -> str:
    """The content of a code span, less the one space of padding that Markdown allows on each side."""
    code = span["code"]
    return code[1:-1] if code[0] == code[-1] == " " and code.strip() else code


def says_none(text: str) -> bool:
    """True for "None." and "None — all settled", but not for "None of the tests pass" or "None, except ..."."""
    found = re.match(NONE, text)
    return found is not None and not re.match(r"(?i)\W*+(?:but|except|apart|other than|however)\b", text[found.end() :])


def with_ends(text: str) -> list[str]:
    """The lines with their own line ends, and without the byte order mark."""
    return re.findall(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]++", text.removeprefix(BOM))


def rewritten(original: str, kept: Iterable[str], added: Iterable[str] = ()) -> str:
    """A file of the lines kept, then the lines added, with the original's byte order mark and line ends."""
    first_end = re.search(r"\r\n?|\n", original)
    end = first_end[0] if first_end else "\n"
    text, more = "".join(kept), "".join(line + end for line in added)
    if text and more and text[-1] not in "\r\n":
        text += end
    return BOM * original.startswith(BOM) + text + more
