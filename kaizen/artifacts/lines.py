"""Lines and the marks within them. Loads nothing heavy, since `status` imports it.

Patterns throughout this package are strings, which `re` compiles on first use, so that importing stays cheap.
"""

import re
from collections.abc import Iterable, Iterator

BOM = "\ufeff"
COLOUR = r"(?:\x1b\[[\d;]*+m)"
SEVERITY = "critical|high|medium|low"
# The bound on the backticks is what keeps a search linear.
CODE = r"(?<!`)(?P<ticks>`{1,16})(?!`)(?P<code>.+?)(?<!`)(?P=ticks)(?!`)"
# What may stand between two fields of a line.
BREAK = r"(?::|[|—–―−→]|(?<!\S)--?(?!\S))"
# "None.", "No new findings so far" or "There are no open questions — ...".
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
    return _replaced(r"(?<![/*])\*\*(?![/*])", "", text) if "**" in text else text


def plainly_spaced(text: str) -> str:
    """Without the no-break spaces of text that was copied from a page. A path or command in backticks keeps them."""
    return _replaced("\xa0", " ", text) if "\xa0" in text else text


def _replaced(pattern: str, new: str, text: str) -> str:
    return re.sub(rf"{CODE}|{pattern}", lambda found: found[0] if found["code"] else new, text)


def outside_code(pattern: str, text: str) -> Iterator[re.Match[str]]:
    """The matches that are in no code span."""
    return (found for found in re.finditer(rf"{CODE}|{pattern}", text) if not found["code"])


def before(pattern: str, text: str) -> str:
    """Up to the first match that is in no code span, or else all of it."""
    found = next(outside_code(pattern, text), None)
    return text[: found.start()] if found else text


def after_break(text: str) -> str:
    """Without the punctuation that parted it from the field before."""
    return re.sub(rf"^(?:\s|{BREAK}|[.,;](?!\S))*+", "", text).rstrip()


def code_of(span: re.Match[str]) -> str:
    """The content of a code span, less the one space of padding that Markdown allows on each side."""
    code = span["code"]
    return code[1:-1] if code[0] == code[-1] == " " and code.strip() else code


def code_span(code: str, padded: bool = False) -> str:
    """The reverse of `code_of`."""
    if "`" not in code and not padded:
        return f"`{code}`"
    ticks = "`" + max(re.findall(r"`+", code), default="`")
    return f"{ticks} {code} {ticks}"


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
    text = "".join(kept)
    more = "".join(line + end for line in added)
    if text and more and text[-1] not in "\r\n":
        text += end
    mark = BOM if original.startswith(BOM) else ""
    return mark + text + more
