"""A task's done-when criteria as items of a plan's gate."""

import re
from collections.abc import Iterable

from kaizen.artifacts.gate import GateItem, gate_item
from kaizen.artifacts.lines import code_span
from kaizen.artifacts.markdown import Document
from kaizen.artifacts.plan import read_plan
from kaizen.artifacts.titles import PLAN


def holder(gate: list[GateItem], criterion: str) -> GateItem | None:
    """The `block` item that has its very words, and its command if it has one. A planner may add only a proof."""
    wanted = gate_item(_line("G-01", criterion))
    assert wanted  # it opens with an id
    fitting = (item for item in gate if item.tier == "block" and wanted.command in (None, item.command))
    return next((item for item in fitting if _words(item.text) == _words(wanted.text)), None)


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
    free = (id for number in range(1, len(taken) + len(missing) + 1) if (id := f"G-{number:02}") not in taken)
    added = [f"- {_line(id, criterion)}" for id, criterion in zip(free, missing, strict=False)]
    document = Document(plan, PLAN)
    own = [at for at in document.lines_of("gate") if document.raw[at].strip()]
    if own and gate == read_plan("\n".join(document.raw[at] for at in sorted(document.lines_of("gate")))).gate:
        lines = [*document.raw[: max(own) + 1], *added, *document.raw[max(own) + 1 :]]
    else:  # items that stand outside a gate section count only while there is no such section
        lines = [*document.raw, "## Verification", *map(_restated, gate), *added]
    return "\n".join(lines).strip("\n") + "\n", missing


def _restated(item: GateItem) -> str:
    tier = f" ({item.tier})" if item.tier else ""
    command = f" — run: {code_span(item.command, padded=True)}" if item.command else ""
    return f"- {item.id}{tier}: {item.text}{command}"
