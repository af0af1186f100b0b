"""The Keeper's answer: its verdict, the project in its own words, where it would begin, and the gaps."""

import re
from typing import NamedTuple

from kaizen.artifacts.entries import entries, items, prose
from kaizen.artifacts.markdown import Document

_TITLES = {"whole": r"(?:the )?whole", "first": r"(?:the )?first task", "gaps": r"gaps?"}
# `Verdict: passed`, but not the form's own `Verdict: passed | needs revision | blocked`.
_VERDICT = (
    r"(?im)^[#>*_ -]{0,12}verdict[\W_]{1,12}(passed|needs[ _-]revision|blocked)(?![a-z]| ?[|/,] ?(?:needs|blocked))"
)


class Judgement(NamedTuple):
    verdict: str  # empty where there is none, or more than one
    whole: str
    first: str
    gaps: list[str]


def read_judgement(text: str) -> Judgement:
    said = {re.sub("[_-]", " ", word.lower()) for word in re.findall(_VERDICT, text)}
    document = Document(re.sub(f"{_VERDICT}.*", "", text), _TITLES)
    return Judgement(
        verdict=said.pop() if len(said) == 1 else "",
        whole=prose(document.of("whole")),
        first=prose(document.of("first")),
        gaps=items(entries(document.of("gaps"))),
    )
