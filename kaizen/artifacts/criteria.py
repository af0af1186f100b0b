"""A task's done-when criteria as items of a plan's gate."""

import re
from collections.abc import Iterable
from itertools import count

from kaizen.artifacts.gate import GateItem, gate_item
from kaizen.artifacts.lines import code_span
from kaizen.artifacts.markdown import Document
from kaizen.artifacts.plan import read_plan
from kaizen.artifacts.titles import PLAN


def holder(gate: list[GateItem], criterion: str) -> GateItem | None:
    """The `block` item that has its very words, and its command if it has one. A planner may add only a proof."""
    wanted = gate_item(_line("G-01", criterion))
    assert wanted  # it opens with an id
    words = _words(wanted.text)
    fitting = (item for item in gate if item.tier == "block" and wanted.command in (None, item.command))
    return next((item for item in fitting if _words(item.text) == words), None)


def _words(text: str) -> str:
    return "".join(re.split(r"[—–-] proof:", text.lower(), maxsplit=1)[0].split()).rstrip(".?")


def _line(id: str, text: str) -> str:
    return f"{id} (block): {text}"


def with_criteria(plan: str, criteria: Iterable[str]) -> tuple[str, list[str]]:
    """The plan with an item for each criterion that its gate lacks, and those criteria."""
    gate = read_plan(plan).gate
    if not (missing := [criterion for criterion in criteria if not holder(gate, criterion)]):
        return plan, []
    taken = {item.id for item in gate}
    ids = (f"G-{number:02}" for number in count(1))
    free = (id for id in ids if id not in taken)
    added = [f"- {_line(next(free), criterion)}" for criterion in missing]
    document = Document(plan, PLAN)
    section = sorted(document.lines_of("gate"))
    if section and gate == read_plan("\n".join(document.raw[at] for at in section)).gate:
        end = max(at for at in section if document.raw[at].strip()) + 1
        lines = [*document.raw[:end], *added, *document.raw[end:]]
    else:  # items that stand outside a gate section count only while there is no such section
        lines = [*document.raw, "## Verification", *map(_restated, gate), *added]
    return "\n".join(lines).strip("\n") + "\n", missing


def _restated(item: GateItem) -> str:
    tier = f" ({item.tier})" if item.tier else ""
    command = f" — run: {code_span(item.command, padded=True)}" if item.command else ""
    return f"- {item.id}{tier}: {item.text}{command}"
