"""`kaizen approve`, `reject`, `ask`, `fix` and `abort`: a person's answer, given as a command."""

from argparse import Namespace
from dataclasses import replace

from kaizen.cli import output
from kaizen.cli.arguments import UsageError
from kaizen.cli.caller import at_terminal, who
from kaizen.cli.session import Session
from kaizen.cli.standing import Standing
from kaizen.driver.agents import DEFAULT, SELF, known
from kaizen.engine import verbs
from kaizen.engine.decision import Choice
from kaizen.engine.opening import open_run
from kaizen.engine.run import Run

_NONE_WAITING = "No run awaits that decision. `kaizen status` shows where each stands."


def approve(args: Namespace) -> int:
    return _decide(
        args, Choice("approve", "", args.note, _answers(args.answer), args.recommended, args.drop, args.take)
    )


def _answers(given: list[str]) -> dict[int, str]:
    answers = {}
    for each in given:
        number, equals, answer = each.partition("=")
        number = number.strip().lstrip("Qq")
        if not (equals and number.isdecimal()):
            number, answer = "1", each
        if int(number) in answers:
            raise UsageError(f'Question {number} is answered twice. Give each its number: --answer 2="your words"')
        answers[int(number)] = answer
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
    if not numbers or not all(number.isdecimal() for number in numbers):
        raise UsageError('`kaizen fix` takes the numbers of findings. To make a request: kaizen start "fix ..."')
    return _decide(args, Choice("fix", "", fix=[int(number) for number in numbers]), "findings", "approvals.review")


def abort(args: Namespace) -> int:
    session = Session(args)
    run_id = session.select()
    with session.hold(lambda site: open_run(site, run_id, abandoning=True)) as run:
        verbs.decide(run, _signed(run, Choice("kill", "", " ".join(args.text))), getattr(args, "ticket", None))
        standing = Standing.of(run, verbs.next_step(run))
    standing.tell(args.json)
    return output.OK


def _signed(run: Run, choice: Choice) -> Choice:
    return replace(choice, by=who(relayed=run.header.agent == SELF and not at_terminal()))


def _decide(args: Namespace, choice: Choice, *stops: str) -> int:
    session = Session(args)
    run_id = session.select(lambda run: run.awaiting in stops if stops else run.awaiting, none=_NONE_WAITING)

    def decide(run: Run) -> None:
        if args.agent:
            run.state.agents[DEFAULT] = known(run.site, args.agent)
        verbs.decide(run, _signed(run, choice), args.ticket)

    if not args.no_run:
        return session.carry_on(run_id, decide, args.agent)
    with session.hold(run_id) as run:
        decide(run)
    data = run.header.model_dump() | {"run": run.id, "status": "recorded"}
    output.result(args.json, data, f"Recorded. `kaizen run --run {run.id}` carries on.")
    return output.OK
