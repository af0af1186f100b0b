"""`kaizen next` and `kaizen submit`: an agent drives the run itself. Neither starts an agent or asks anything."""

from argparse import Namespace

from kaizen.cli import output
from kaizen.cli.caller import read_input
from kaizen.cli.session import NO_RUN, Session
from kaizen.cli.standing import Standing
from kaizen.driver.agents import SELF
from kaizen.engine import verbs
from kaizen.engine.briefs import Brief
from kaizen.engine.prose import bullets
from kaizen.engine.state import Call


def next_(args: Namespace) -> int:
    session = Session(args)
    with session.hold(session.select()) as run:
        due = verbs.next_step(run)
        standing = Standing.of(run, due)
    if isinstance(due, Brief) and args.agent == SELF:
        standing.handover = ""
    standing.whole = True
    standing.tell(args.json)
    return output.OK


def submit(args: Namespace) -> int:
    session = Session(args)
    run_id = session.select(
        lambda run: not (run.finished or run.awaiting or run.damage), lambda run: not run.finished, none=NO_RUN
    )
    answer = read_input(args.file, verbs.MAX_ANSWER)
    with session.hold(run_id) as run:
        problems = verbs.submit(run, answer, Call(agent=SELF, fresh=args.fresh), ticket=args.ticket)
        standing = Standing.of(run, run.state.pause or verbs.next_step(run))
    if problems and not standing.code:
        text = f"The answer was sent back. Mend this, and submit the whole answer again:\n{bullets(problems)}"
        output.result(args.json, standing.data | {"status": "refused", "problems": problems}, text)
        return output.REFUSED
    standing.tell(args.json)
    return output.PAUSED if problems else output.OK
