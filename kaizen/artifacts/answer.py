"""Answers that open with a keyword in place of an artifact."""

import re

from kaizen.artifacts.markdown import clean


def marked(text: str, word: str) -> str | None:
    """The rest of the answer when its first line starts with `WORD:`, else None."""
    text = clean(text)
    found = re.match(rf"(?i)[\s#>]*+(?P<open>[*_`]*+){re.escape(word)}(?P<shut>[*_`]*+) ?:", text)
    if not found:
        return None
    rest = text[found.end() :]
    if not found["shut"]:  # in `**WORD:** text` the bold marks close after the colon
        rest = rest.replace(found["open"], "", 1)
    return rest.strip()
