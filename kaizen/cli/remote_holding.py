"""What the usual commands do besides, for a run that was pushed or pulled. No other run loads this."""

from collections.abc import Iterator
from contextlib import contextmanager

from kaizen.cli import output
from kaizen.cli.extras import needing_extra
from kaizen.cli.standing import Standing
from kaizen.driver.loop import HELD
from kaizen.engine import stops, verbs
from kaizen.engine.opening import open_run
from kaizen.engine.run import Run, Site
from kaizen.engine.state import Pause
from kaizen.errors import KaizenError
from kaizen.fleet.remote import moving
from kaizen.fleet.remote.git import Remote
from kaizen.fleet.remote.parcel import link_in, link_of, relink
from kaizen.fleet.remote.unpacking import set_up
from kaizen.store.summary import Summary

_PATIENCE = 30  # seconds; `kaizen work --temporal` holds a run for a moment whenever it has moved


class _WithWorkers(Standing):
    @property
    def code(self) -> int:
        return output.OK

    @property
    def data(self) -> dict[str, object]:
        return self.header | {"status": "queued"}

    def text(self) -> str:
        return f"Run {self.id} is with the workers."

    def commands(self) -> str:
        return "`kaizen pull` fetches what they have done, and `kaizen status` then shows what waits."


def need_temporal() -> None:
    with needing_extra("temporal"):
        import temporalio  # noqa: F401


@contextmanager
def hold(site: Site, found: Summary, abandoning: bool, deciding: bool) -> Iterator[Run]:
    """A run that workers carry on is fetched first, and pushed afterwards."""
    link = link_in(found.header)
    if found.finished or not link.temporal:
        with open_run(site, found.id, abandoning) as run:
            if link.unready and not (abandoning or run.ending):
                set_up(run)
                relink(run, unready=False)
            yield run
        return
    remote = Remote(site.home.root, link.name)
    with moving.opened(site, found.id, _PATIENCE) as seen:
        run = moving.catch_up(seen, remote)
        if run is not seen and deciding and not abandoning:
            raise KaizenError(f"Run {run.id} has moved on since you saw it. `kaizen run --run {run.id}` shows it now.")
        yield run
        try:
            moving.push_changes(run, remote)
        except KaizenError as error:
            raise KaizenError(f"{error}\nThe workers know nothing of this yet: `kaizen push --run {run.id}`") from None
        wake(run)


def wake(run: Run) -> None:
    """The push is what counts, so nothing that goes wrong here fails the command."""
    if address := link_of(run).temporal:
        try:
            need_temporal()
            from kaizen.fleet.temporal.client import Server

            Server(run.home.root, address).tell(run)
        except KaizenError as error:
            output.aside(f"{error}\nThe run is pushed, and the workers will find it at their next look.")


def leave_to_workers(run: Run, agent: str | None) -> Standing | None:
    """Where it stands, with no step done here. None for a run that is this machine's to drive."""
    if not link_of(run).temporal:
        return None
    if run.state.closed:
        return Standing.of(run, verbs.next_step(run))
    if pause := run.state.pause:
        output.aside(f"It was paused: {pause.reason}")
    moving.again(run, agent)
    if stop := run.state.stop:
        decision = stops.KINDS[stop.kind].describe(run, stop)
        if stop.kind != "unavailable":
            return Standing.of(run, decision)
        output.aside(decision.text)
        run.resume()  # the check may have been installed since
    return _WithWorkers.of(run, Pause(kind=HELD, reason=""))
