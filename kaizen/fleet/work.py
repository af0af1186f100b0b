"""`kaizen work`: all that can be settled without an agent comes first, and the engine is loaded only if work is due."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from kaizen.fleet import schedule
from kaizen.fleet.digest import Digest, Result
from kaizen.fleet.schedule import Pace
from kaizen.fleet.survey import Survey
from kaizen.store.home import Home

if TYPE_CHECKING:
    from kaizen.engine.run import Site

_WAKE = "A new task or note wakes it, and so does `kaizen resume`."


def work(
    home: Home, site: "Callable[[], Site]", *, jobs: int, lane: str | None, agent: str | None, once: bool, wait: bool
) -> Digest:
    """With `once` this is a slot, which a lane that gets nothing done is given less and less often."""
    survey = before = Survey(home, lane)
    paces = {name: _pace(survey, name) for name in survey.lane_names} if once else {}
    resting = {name: rest for name, pace in paces.items() if (rest := pace.rest())}
    untried = {job.name: f"Its lane is {resting[job.lane]}. {_WAKE}" for job in survey.due if job.lane in resting}
    results: list[Result] = []
    productive: set[str] = set()
    if len(untried) < len(survey.due) or (wait and survey.retry_at):
        from kaizen.fleet.dispatch import Dispatch

        dispatch = Dispatch(site(), agent, jobs, lambda: Survey(home, lane))
        dispatch.run(resting, wait)
        survey, results, untried = dispatch.survey, dispatch.results, dispatch.untried() | untried
        productive = {dispatch.lanes[each.name] for each in results if each.fate not in ("paused", "failed")}
    # A note that came during the slot is still news to the next one.
    seen = {name: survey.job_marks(name) | before.note_marks(name) for name in paces if name not in resting}
    schedule.record(home, {name: (0 if name in productive else paces[name].idle + 1, seen[name]) for name in seen})
    return Digest(results, survey, untried)


def _pace(survey: Survey, lane: str) -> Pace:
    pace = survey.paces.get(lane, Pace())
    return Pace() if pace.has_news(survey.job_marks(lane) | survey.note_marks(lane)) else pace
