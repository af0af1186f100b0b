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
    return (rest if found["shut"] else rest.replace(found["open"], "", 1)).strip()
