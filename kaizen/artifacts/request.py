"""What is read from a request. Loads nothing heavy, since `status` imports it."""

import re
import unicodedata

from kaizen.artifacts.lines import with_ends

MAX_TITLE = 90
MAX_SLUG = 40
MAX_SLUG_WORDS = 6
SLUG_SEARCH = 2000  # characters
STAMP = r"(?:\[[^\]]{0,40}\]\s*+)?"
COMMAND = r"^[>\s]*+(?:/kaizen(?:[ -](?:lite|full|auto|plan))*+(?:\s++|$))?"
# `# Request`, a fence, `Parent: ...` or `[2027-01-04] **Done means:** ...`.
HEADING_OR_LABEL = rf"#{{1,6}}(?:\s|$)|```|{STAMP}(?:- )?\**[A-Z][\w-]*+(?: [\w-]++){{0,2}}\**:\**(?:\s|$)"


def title(text: str) -> str:
    """The first sentence of the first line that is neither a heading nor a `Label:` line."""
    lines = [said for line in with_ends(text) if (said := re.sub(COMMAND, "", line).strip())]
    line = next((line for line in lines if not re.match(HEADING_OR_LABEL, line)), None)
    if line is None:  # a request such as "Bug: it crashes" has nothing else
        labelled = [line for line in lines if not line.startswith("#")]
        line = next(iter(labelled or lines), "").lstrip("# ")
    line = " ".join(line.split())
    # The stops in "e.g.", "i.e." and an opening "1." end no sentence.
    end = re.search(r"(?<!\be\.g)(?<!\bi\.e)(?<!^\d)[.!?](?=\s|$)|[。！？]", line)
    return _cut(line[: end.start()] if end else line, MAX_TITLE, " ").rstrip()


def slug(text: str) -> str:
    """A few words that are safe in a folder's name and in a branch's. A title in another script may have none."""
    name = "-".join((_words(title(text)) or _words(text[:SLUG_SEARCH]))[:MAX_SLUG_WORDS])
    return _cut(name, MAX_SLUG, "-") or "run"


def _cut(text: str, most: int, gap: str) -> str:
    """At the end of a word, unless the first is too long by itself."""
    return text if len(text) <= most else text[: most + 1].rsplit(gap, 1)[0][:most]


def _words(text: str) -> list[str]:
    letters = re.sub(r"[\u0300-\u036f'’]", "", unicodedata.normalize("NFKD", text.casefold()))
    return [word for word in re.findall(r"[a-z0-9]+", letters) if word not in ("a", "an", "the", "please")]
