"""The paths that a plan says it will read or write."""

import posixpath
import re
from typing import Literal

from pydantic import BaseModel

from kaizen.artifacts.entries import Entry, entries
from kaizen.artifacts.lines import BREAK, says_none, unbolded
from kaizen.artifacts.markdown import Section
from kaizen.artifacts.paths import bare_path, leading_spans, normal

Action = Literal["read", "change", "new", "delete", "weaken"]

MAX_PATH = 300
# Where a tag names several, the first of these wins.
ACTIONS: dict[Action, str] = {
    "weaken": r"weaken(?:ed)?",
    "delete": r"deleted?|removed?",
    "new": r"new|created?",
    "change": r"changed?|modify|modified|edit(?:ed)?|updated?|write",
    "read": r"read(?:[ -]?only)?|reference|unchanged|no changes?",
}
WORD = f"(?:{'|'.join(ACTIONS.values())})"
# "new", "files to change" or "change, weaken".
TAG = rf"(?:files? )?(?:to )?(?P<tag>{WORD}(?:(?:, ?|/| ?\+ ?| and ){WORD}){{0,4}})(?: files?)?\b"


class ManifestEntry(BaseModel):
    path: str
    action: Action = "change"


def read_manifest(sections: list[Section]) -> list[ManifestEntry]:
    manifest: list[ManifestEntry] = []
    group = ""  # the tag of a line such as "Read:" that heads the paths below it
    for entry in entries(sections, _starts):
        text = unbolded(entry.text)
        tag = group
        if label := re.match(rf"(?i)[(\[]?{TAG}(?:[)\]]|\s*+(?:{BREAK}|$|(?=`)))\s*+", text):
            text, tag = text[label.end() :], label["tag"]
            group = group if text else tag
        elif entry.marker == "heading":
            group = ""
        paths, rest = leading_spans(text)
        own = _tag(rest if paths else text)
        if not paths and entry.marker != "heading" and not says_none(text):
            paths, rest = bare_path(text, sure=bool(own))
        # A paragraph such as "`b.py` is left alone" only mentions its path.
        is_sentence = len(rest) > 1 and not re.match(rf"\s*+(?:{BREAK}|\()", rest)
        if entry.marker or entry.fenced or own or label or not is_sentence:
            manifest += [ManifestEntry(path=normal(path), action=_action(own or tag)) for path in paths]
    return manifest


def _starts(line: Entry) -> bool:
    """Each path may have a bare line of its own. An indented line that has no marker is a wrapped one."""
    return bool(line.marker) or (line.indent < 2 and not line.text.startswith("("))


def _tag(text: str) -> str:
    # The look ahead tells the tag in `a.py (new)` from the folder in `app/(new)/page.tsx`.
    bracketed = rf"(?i)(?<![\w/])[(\[]{TAG}(?!\S{{0,{MAX_PATH}}}+(?<=[^)\],;:.*_]))"
    set_off = rf"(?i){BREAK}\s?{TAG}\s*+(?:{BREAK}|[.,;]?$|[,;(])"  # `a.py — new`, but not `a.py — delete an import`
    found = re.search(bracketed, text) or re.search(set_off, text)
    return found["tag"] if found else ""


def _action(tag: str) -> Action:
    named = (action for action, words in ACTIONS.items() if re.search(rf"(?i)(?<!no )\b(?:{words})\b", tag))
    return next(named, "change")


def leaves_project(path: str) -> bool:
    """True of `/a`, `~/a`, `~me/a`, `C:/a`, `../a` and `https://a`."""
    resolved = posixpath.normpath(path.replace("\\", "/"))
    return re.match(r"/|~[^/]*+/|~$|\.\.(?:/|$)|\w++:/", resolved) is not None
