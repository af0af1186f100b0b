"""What is read from a request. Loads nothing heavy, since `status` imports it."""

import re
import unicodedata

from kaizen.artifacts.lines import with_ends

MAX_TITLE = 90
MAX_SLUG = 40
MAX_SLUG_WORDS = 6
STAMP = r"(?:\[[^\]]{0,40}\]\s*+)?"
COMMAND = r"^[>\s]*+(?:/kaizen(?:[ -](?:lite|full|auto|plan))*+(?:\s++|$))?"
HEADING_OR_LABEL = rf"#{{1,6}}(?:\s|$)|```|{STAMP}(?:- )?\**[A-Z][\w-]*+(?: [\w-]++){{0,2}}\**:\**(?:\s|$)"


def title(text: str) -> str:
    """The first sentence of the first line that is neither a heading nor a `Label:` line."""
    lines = [said for line in with_ends(text) if (said := re.sub(COMMAND, "", line).strip())]
    line = next((line for line in lines if not re.match(HEADING_OR_LABEL, line)), None)
    if line is None:  # a request such as "Bug: it crashes" has nothing else
        line = next((line for line in lines if line[0] != "#"), lines[0] if lines else "").lstrip("# ")
    line = " ".join(line.split())
    end = re.search(r"(?<!\be\.g)(?<!\bi\.e)(?<!^\d)[.!?](?=\s|$)|[。！？]", line)
    return line[: end.start() if end else None][:MAX_TITLE].rstrip()


def slug(text: str) -> str:
    """A few words of the title that are safe in a folder's name and in a branch's."""
    letters = unicodedata.normalize("NFKD", title(text).casefold())
    words = re.findall(r"[a-z0-9]+", re.sub(r"[\u0300-\u036f'’]", "", letters))
    name = "-".join([word for word in words if word not in ("a", "an", "the", "please")][:MAX_SLUG_WORDS])
    if len(name) > MAX_SLUG:
        name = name[: MAX_SLUG + 1].rsplit("-", 1)[0][:MAX_SLUG]
    return name or "run"


def parent(text: str) -> str | None:
    """The id of the run that this request follows up."""
    links = (
        re.match(rf"(?i){STAMP}\**(?:parent|follow-up of)\**:[\s*`]*+([\w.-]*\w)", line) for line in with_ends(text)
    )
    return next((link[1] for link in links if link), None)
