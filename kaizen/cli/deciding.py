"""`kaizen approve`, `reject`, `ask`, `fix` and `abort`: a person's answer, given as a command."""

import re
from argparse import Namespace
from dataclasses import replace

from kaizen.cli import output, status
from kaizen.cli.arguments import UsageError
from kaizen.cli.session import Session
from kaizen.cli.standing import Standing
from kaizen.cli.stdin import at_terminal
from kaizen.driver.agents import DEFAULT, SELF, known
from kaizen.driver.caller import who
from kaizen.engine import verbs
from kaizen.engine.decision import Choice
from kaizen.engine.run import Run
from kaizen.errors import KaizenError
from kaizen.store.header import part_of
from kaizen.store.home import Home
from kaizen.store.runs import NoRun, list_runs, run_ids

_LISTED = 5
_NUMBER = r"[0-9]{1,9}"


def approve(args: Namespace) -> int:
    return _decide(
        args,
        Choice(
            "approve", "", args.note, _answers(args.answer), args.recommended, args.drop, args.take, commit=args.commit
        ),
    )


def _answers(given: list[str]) -> dict[int, str]:
    answers = {}
    for each in given:
        numbered = re.fullmatch(rf"(?s)\s*[Qq]?({_NUMBER})\s*=(.*)", each)
        number, answer = (int(numbered[1]), numbered[2]) if numbered else (1, each)
        if number in answers:
            raise UsageError(f'Question {number} is answered twice. Give each its number: --answer 2="your words"')
        answers[number] = answer
    return answers


def reject(args: Namespace) -> int:
    if args.kill:
        return abort(args)
    if not args.text:
        raise UsageError('Say why: kaizen reject "REASON". To abandon the run: kaizen abort')
    return _decide(args, Choice("reject", "", " ".join(args.text)))


def ask(args: Namespace) -> int:
    return _decide(args, Choice("ask", "", " ".join(args.text)), "approvals.plan")


def fix(args: Namespace) -> int:
    numbers = " ".join(args.numbers).replace(",", " ").split()
    if not numbers or not all(re.fullmatch(_NUMBER, number) for number in numbers):
        raise UsageError('`kaizen fix` takes the numbers of findings. To make a request: kaizen start "fix ..."')
    return _decide(args, Choice("fix", "", fix=[int(number) for number in numbers]), "findings", "approvals.review")


def abort(args: Namespace) -> int:
    session = Session(args)
    run_id, reason = session.select(), " ".join(args.text)
    names_one = reason and any(reason.lower() in other.lower() for other in run_ids(Home(session.root)))
    if names_one and not args.run and reason.lower() not in run_id.lower():
        raise UsageError(
            f"{reason!r} looks like a run's id, and the run under way is {run_id}. Name the one to abandon with --run."
        )
    with session.hold(run_id, abandoning=True) as run:
        verbs.decide(run, _signed(run, Choice("kill", "", reason)), getattr(args, "ticket", None))
        standing = Standing.of(run, verbs.next_step(run))
    standing.tell(args.json)
    return output.OK


def _signed(run: Run, choice: Choice) -> Choice:
    return replace(choice, by=who(relayed=run.header.agent == SELF and not at_terminal()))


def _awaiting(session: Session, stops: tuple[str, ...]) -> str:
    """The run that awaits one of `stops`, or any decision where none is given."""
    try:
        return session.select(lambda run: run.awaiting in stops if stops else run.awaiting)
    except NoRun:
        if session.args.run:
            raise
    home = Home(session.root)
    runs, lines = list_runs(home), ["No run awaits that decision."]
    for run in [run for run in runs if not run.finished][:_LISTED] or runs[:1]:
        command = status.command(home, run)
        lines.append(f"- {run.id}: {run.standing}" + (f"\n  `{command}`" if command else ""))
    if all(run.finished for run in runs):
        lines.append('To start one: `kaizen start "REQUEST"`')
    raise KaizenError("\n".join(lines))


def _decide(args: Namespace, choice: Choice, *stops: str) -> int:
    session = Session(args)
    run_id = _awaiting(session, stops)

    def decide(run: Run) -> None:
        if args.agent:
            run.state.agents[DEFAULT] = known(run.site, args.agent)
        verbs.decide(run, _signed(run, choice), args.ticket)

    if not args.no_run:
        return session.carry_on(run_id, decide, args.agent)
    with session.hold(run_id) as run:
        decide(run)
    data = run.header.model_dump() | {"run": run.id, "status": "recorded"}
    fed = part_of(data, "remote").get("temporal")
    who_next = "The workers carry on." if fed else f"`kaizen run --run {run.id}` carries on."
    output.result(args.json, data, f"Recorded. {who_next}")
    return output.OK
