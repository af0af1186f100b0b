"""What became of unattended work, for the person who comes back to it."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from kaizen.driver.budget import spent
from kaizen.engine.prose import bullets, first, paragraphs, section
from kaizen.fleet.survey import Survey, name_of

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
    calls: Sequence[Mapping[str, Any]] = ()  # of agents, for this job alone
    halts: Literal["", "limit", "login", "set-up"] = ""  # why any other job would fare no better now


class Digest:
    """What waits is told too where it is from an earlier day."""

    def __init__(self, results: Sequence[Result], survey: Survey, untried: Mapping[str, str]) -> None:
        self.fresh = {result.name: result for result in results}
        self.calls = [call for result in results for call in result.calls]
        earlier = [
            *(Result(name, "", "held", why) for name, why in {**survey.held, **untried}.items()),
            *(Result(name_of(run), run.id, "done") for run in survey.unlanded if name_of(run) not in survey.held),
            *(Result(name_of(r), r.id, "waiting", r.part("stop").get("reason", r.awaiting)) for r in survey.waiting),
        ]
        every = ({result.name: result for result in earlier} | self.fresh).values()
        self.groups = {group: sorted(r for r in every if r.fate in fates) for group, fates in _GROUPS.items()}

    def data(self) -> dict[str, object]:
        def row(result: Result) -> dict[str, str]:
            return {"name": result.name, "run": result.run, "fate": result.fate, "reason": result.reason}

        cost = {"calls": len(self.calls), **spent(self.calls)}
        return {group: list(map(row, results)) for group, results in self.groups.items()} | {"cost": cost}

    def text(self) -> str:
        done, waiting, failed, held = self.groups.values()
        steps = [
            "`kaizen land --all` brings finished work onto its base" * any(each.fate == "done" for each in done),
            "`kaizen run --run ID` shows a decision, or tries a run again" * bool(waiting or failed),
            "`kaizen approve --run ID --no-run` says yes, and the next `kaizen work` carries on" * bool(waiting),
        ]
        return paragraphs(
            "" if self.fresh else "Nothing was due. `kaizen task list` shows the tasks.",
            section("Done", _listed(done)),
            section("Waiting on you", _listed(waiting)),
            section("Failed", _listed(failed)),
            section("Held back", _listed(held)),
            section("Cost", self._cost()),
            section("Next", bullets(filter(None, steps))),
        )

    def _cost(self) -> str:
        if not self.calls:
            return ""
        amounts = spent(self.calls)
        minutes, seconds = divmod(round(amounts["minutes"] * 60), 60)
        parts = [f"{len(self.calls)} agent call{'s' * (len(self.calls) > 1)}", f"{minutes} min {seconds} s"]
        for key, figure in (("input_tokens", f"{amounts['tokens']:,} tokens"), ("usd", f"${amounts['usd']:.2f}")):
            known = [call.get(key) is not None for call in self.calls]
            unknown = "cost unknown" if key == "usd" else "tokens unknown"
            parts.append(figure if all(known) else f"at least {figure}" if any(known) else unknown)
        return ", ".join(parts)


def _listed(results: list[Result]) -> str:
    """Those with one reason share a line."""
    named: dict[str, list[str]] = {}
    for result in results:
        reason = result.reason or {"done": "not landed"}.get(result.fate, result.fate)
        named.setdefault(reason[:_MAX_REASON], []).append(f"`{result.run or result.name}`")
    return bullets(first([f"{', '.join(first(names, _LISTED))}: {why}" for why, names in named.items()], _LISTED))
