"""`kaizen next` and `kaizen submit`: an agent drives the run itself. Neither starts an agent or asks anything."""

from argparse import Namespace

from kaizen.cli import output
from kaizen.cli.session import Session
from kaizen.cli.standing import Standing
from kaizen.cli.stdin import read_input
from kaizen.driver.agents import SELF
from kaizen.driver.standing import WANTS_ANSWER
from kaizen.engine import verbs
from kaizen.engine.briefs import Brief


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
    run_id = session.select(*WANTS_ANSWER)
    answer = read_input(args.file, verbs.MAX_ANSWER)
    with session.hold(run_id) as run:
        standing = Standing.after(run, answer, args.fresh, args.ticket)
    standing.tell(args.json)
    if standing.sent_back:
        return output.REFUSED
    return output.PAUSED if standing.problems else output.OK
