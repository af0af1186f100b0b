"""`kaizen shape`, `keeper` and `retro`: workflows whose work is files under `.kaizen/`."""

from argparse import Namespace
from functools import partial
from pathlib import Path

from kaizen.cli import output, running
from kaizen.cli.session import Session
from kaizen.driver.caller import who
from kaizen.engine.run import Run
from kaizen.engine.verbs import Ending
from kaizen.errors import KaizenError
from kaizen.project import keeper as verdicts
from kaizen.project import stats, tasks, tasks_folder, workmap, workmap_changes
from kaizen.prose import bullets, first
from kaizen.store.home import Home
from kaizen.store.summary import Summary

_LISTED = 20


def shape(args: Namespace) -> int:
    args.workflow = "shape"
    return running.start(args)


def keeper(args: Namespace) -> int:
    session, args.workflow = Session(args), "keeper"
    home = Home(session.root)
    if not workmap.shaped(home):
        raise KaizenError(
            f'There is no {workmap.PROJECT} to judge, and tasks start without. To draft one: kaizen shape "IDEA"'
        )
    if args.skip is not None:
        return _skip(home, args)
    shelf = tasks_folder.read(home)
    if faults := list(workmap_changes.faults(shelf, partial(workmap.locate, home))):
        raise KaizenError(f"Mend this before the Keeper is asked:\n{bullets(first(faults, _LISTED))}")
    if earlier := verdicts.unchanged(home, shelf.tasks):
        return _stands(earlier, args)
    standing = session.advance(running.opener(session, "Judge whether a fresh agent can begin"))
    standing.tell(args.json)
    failed = isinstance(standing.outcome, Ending) and verdicts.objections(home, tasks.load(home), ())
    return output.REFUSED if failed else standing.code


def _skip(home: Home, args: Namespace) -> int:
    if not args.skip.strip():
        raise KaizenError('Say why, for the record: kaizen keeper --skip "REASON"')
    verdicts.record(home, tasks.load(home), verdicts.SKIPPED, who(), [args.skip])
    text = f"The Keeper is skipped, and `{verdicts.RECORD}` says why. `kaizen task start` starts the first task."
    output.result(args.json, {"verdict": verdicts.SKIPPED}, text)
    return output.OK


def _stands(earlier: verdicts.Record, args: Namespace) -> int:
    if earlier.verdict != verdicts.PASSED:
        said = f"Nothing has changed since the Keeper's verdict, {earlier.verdict}:"
        raise KaizenError(f"{said}\n{bullets(earlier.gaps)}\n{verdicts.MEND} {verdicts.SKIP}")
    output.result(args.json, {"verdict": earlier.verdict}, "The Keeper has passed these very files: `kaizen task next`")
    return output.OK


def retro(args: Namespace) -> int:
    session, args.workflow = Session(args), "retro"
    run_id = session.select(
        _verified, none="No finished run has passed its checks, so nothing is proven to learn from."
    )
    if not _passed(Home(session.root).runs / run_id):
        raise KaizenError(f"Run {run_id} did not end with checks that passed, so it proves nothing. Name another run.")

    def about(run: Run) -> None:
        run.state.about = run_id

    return session.carry_on(running.opener(session, f"Retro\n\nDraft lessons from the run {run_id}."), about)


def _verified(run: Summary) -> bool:
    return run.finished and _passed(Path(run.folder))


def _passed(folder: Path) -> bool:
    record = stats.record_of(folder)
    return record is not None and record.verified
