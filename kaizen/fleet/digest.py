"""What became of unattended work, for the person who comes back to it."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from kaizen.engine import cost
from kaizen.fleet.survey import Survey, name_of
from kaizen.prose import bullets, first, paragraphs, section

Fate = Literal["landed", "done", "waiting", "paused", "failed", "held"]

_LISTED, _MAX_REASON = 30, 600
_GROUPS: dict[str, tuple[Fate, ...]] = {
    "done": ("landed", "done"),
    "waiting": ("waiting",),
    "failed": ("paused", "failed"),
    "held": ("held",),
}


class Result(NamedTuple):
    name: str  # of the job
    run: str
    fate: Fate
    reason: str = ""
    calls: cost.Calls = ()  # of agents, for this job alone
    halts: Literal["", "limit", "login", "set-up"] = ""  # why any other job would fare no better now


class Digest:
    """What waits is told too where it is from an earlier day."""

    def __init__(self, results: Sequence[Result], survey: Survey, untried: Mapping[str, str]) -> None:
        self.fresh = {result.name: result for result in results}
        self.calls = [call for result in results for call in result.calls]
        earlier = [
            *(Result(name, "", "held", why) for name, why in {**survey.held, **untried}.items()),
            *(Result(name_of(run), run.id, "done") for run in survey.unlanded if name_of(run) not in survey.held),
            *(Result(name_of(run), run.id, "waiting", run.reason) for run in survey.waiting),
        ]
        every = ({result.name: result for result in earlier} | self.fresh).values()
        self.groups = {group: sorted(r for r in every if r.fate in fates) for group, fates in _GROUPS.items()}

    def data(self) -> dict[str, object]:
        def row(result: Result) -> dict[str, str]:
            return {"name": result.name, "run": result.run, "fate": result.fate, "reason": result.reason}

        spent = {"calls": len(self.calls), **cost.spent(self.calls)}
        return {group: list(map(row, results)) for group, results in self.groups.items()} | {"cost": spent}

    def text(self) -> str:
        done, waiting, failed, held = self.groups.values()
        steps = []
        if any(each.fate == "done" for each in done):
            steps.append("`kaizen land --all` brings finished work onto its base")
        if waiting or failed:
            steps.append("`kaizen run --run ID` shows a decision, or tries a run again")
        if waiting:
            steps.append(
                "`kaizen approve --run ID --recommended --no-run` says yes, and the next `kaizen work` carries on"
            )
        return paragraphs(
            "" if self.fresh else "Nothing was due. `kaizen task list` shows the tasks.",
            section("Done", _listed(done)),
            section("Waiting on you", _listed(waiting)),
            section("Failed", _listed(failed)),
            section("Held back", _listed(held)),
            section("Cost", cost.describe(self.calls) if self.calls else ""),
            section("Next", bullets(steps)),
        )


def _listed(results: list[Result]) -> str:
    """Those with one reason share a line."""
    named: dict[str, list[str]] = {}
    for result in results:
        reason = result.reason or {"done": "not landed"}.get(result.fate, result.fate)
        named.setdefault(reason[:_MAX_REASON], []).append(f"`{result.run or result.name}`")
    return bullets(first([f"{', '.join(first(names, _LISTED))}: {why}" for why, names in named.items()], _LISTED))
