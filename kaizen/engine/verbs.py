"""The engine's three verbs: `next_step`, `submit` and `decide`. They print nothing and start no agent."""

from collections.abc import Sequence
from dataclasses import dataclass

from kaizen.engine import changes, closing, committing, findings, stops
from kaizen.engine.briefs import Brief, brief
from kaizen.engine.decision import Choice, Decision
from kaizen.engine.decisions import approval, failing
from kaizen.engine.machine import ABANDON
from kaizen.engine.report import report
from kaizen.engine.run import Run
from kaizen.engine.state import Call, Opened, Pause
from kaizen.engine.steps import advice, answers, checks
from kaizen.engine.workflow import DONE, AgentStep, CheckStep
from kaizen.errors import KaizenError
from kaizen.evidence.credentials import redact
from kaizen.prose import first
from kaizen.store.locks import claim_tree
from kaizen.store.names import REPORT

MAX_ANSWER = 256 << 10
_SEND_BACKS = 2
_MOST_PROBLEMS = 50


@dataclass(frozen=True)
class Ending:
    stage: str
    report: str
    edited: bool
    deferred: bool  # it has left something in the backlog


def next_step(run: Run) -> Brief | Decision | Ending:
    """Does all that needs no agent and no person, and says which of them is needed now."""
    run.state.pause = None
    if run.state.stop and run.state.stop.kind == "unavailable":
        run.resume()
    due = _advance(run)
    run.disturb()  # here and not on the way in, where the snapshot of a `submit` is still fresh
    return due


def _advance(run: Run) -> Brief | Decision | Ending:
    state = run.state
    found: Brief | Decision | None = None
    while not (found or run.ending):
        approval.reconsider(run)  # an answer that a crash left unread holds only for the plan that it was given
        if state.opened and state.opened.unread:
            _read_answer(run, state.opened)
            continue
        _reconsider(run)
        step = run.step
        if state.stop:
            found = stops.KINDS[state.stop.kind].describe(run, state.stop)
        elif isinstance(step, AgentStep):
            if state.opened or not step.cold or _keeper_needed(run):
                found = brief(run, step, _open(run, step))
        elif isinstance(step, CheckStep):
            _claim(run)
            checks.check(run, step)
        else:
            stops.enter(run, step)
    if run.ending and not state.closed:
        closing.close(run)
    text = report(run) if run.dirty or not found else ""
    if run.dirty:
        run.folder.write(REPORT, text)
    run.save()
    deferred = state.step == DONE and (run.folder.path / run.config.backlog.file).exists()
    return found or Ending(state.step, text, run.edited, deferred)


def _keeper_needed(run: Run) -> bool:
    from kaizen.engine.workmap import verdicts

    return verdicts.begin(run)


def _reconsider(run: Run) -> None:
    """People edit files while a run rests. An approval, a result or a review holds only for what it was given."""
    advice.adopt_trust(run)
    approval.reconsider(run)
    changes.guard(run)
    failing.reconsider(run)
    if run.state.stop and run.state.stop.kind == "keep":
        from kaizen.engine.workmap import proposals

        proposals.reconsider(run, run.state.stop)


def _claim(run: Run) -> None:
    run.save()  # the claim rests on the saved state
    claim_tree(run.home, run.id)


def _open(run: Run, step: AgentStep) -> Opened:
    state = run.state
    if step.access == "write":
        _claim(run)
    if not state.opened:
        if step.access == "write":
            committing.branch(run)
            state.settled, state.checkout = "", changes.head(run)
            state.branch = state.branch or state.checkout.branch
        elif step.judges:
            changes.settle(run)
            findings.measure(run)
        state.opened = Opened(tree=run.snapshot())
        if not step.cold:
            advice.teach(run, state.opened)
    elif state.opened.idle:
        changes.capture(run)
        state.opened.idle = False
    if not step.cold:
        advice.steer(run, state.opened)
    return state.opened


def submit(run: Run, answer: str, call: Call, edited: Sequence[str] = (), ticket: str | None = None) -> list[str]:
    """Takes an agent's answer in. Returns what it lacks, where it is sent back."""
    state = run.state
    run.disturb()
    _check_ticket(run, ticket)
    approval.reconsider(run)
    if run.ending or state.stop or not state.opened:
        run.save()
        raise KaizenError(f"Run {run.id} is not waiting for an agent's answer. `kaizen next` shows what it needs.")
    if len(answer) > MAX_ANSWER:
        raise KaizenError(f"The answer is longer than {MAX_ANSWER >> 10} KB. Shorten it, and submit it again.")
    opened = state.opened
    _spend(run, call, edited)
    opened.idle = False  # whoever answers has been at work, even without asking for the brief again
    opened.answer, opened.unread, state.pause = f"logs/{run.log(f'{state.step}.answer.md').name}", True, None
    run.folder.write(opened.answer, redact(answer))
    run.save()  # before anything slow, so that a crash does not cost the answer
    return _read_answer(run, opened)


def _read_answer(run: Run, opened: Opened) -> list[str]:
    step = run.step
    assert isinstance(step, AgentStep)
    opened.unread = False
    opened.problems = first(answers.take(run, step, opened, run.folder.read(opened.answer)), _MOST_PROBLEMS)
    if opened.problems:
        opened.refusals += 1
        run.record("refused", step=run.state.step, problems=opened.problems)
        if opened.refusals > _SEND_BACKS:
            opened.refusals = 0
            reason = f"{_SEND_BACKS + 1} answers in a row fell short. The last: {' '.join(opened.problems)}"
            pause(run, "answer", reason)
        run.save()
    return opened.problems


def _spend(run: Run, call: Call, edited: Sequence[str]) -> None:
    call.step, run.header.agent = run.state.step, call.agent
    run.state.calls.append(call)
    if run.state.opened:
        run.state.opened.edited = list(dict.fromkeys([*run.state.opened.edited, *edited]))
    run.record("called", **call.model_dump())


def pause(
    run: Run,
    kind: str,
    reason: str,
    call: Call | None = None,
    edited: Sequence[str] = (),
    retry_at: float | None = None,
) -> None:
    """No answer came. The step stays open, and no round is spent."""
    if call:
        _spend(run, call, edited)
    run.state.pause = Pause(kind=kind, reason=redact(reason), retry_at=retry_at)
    run.record("paused", step=run.state.step, kind=kind, reason=run.state.pause.reason)
    run.save()


def leave(run: Run) -> None:
    """The driver goes away from an open step. What is edited from now on is not the run's."""
    run.disturb()
    changes.rest(run)
    run.folder.write(REPORT, report(run))
    run.save()


def decide(run: Run, choice: Choice, ticket: str | None = None) -> None:
    """Records a person's answer to what is awaited. A kill needs nothing to be awaited."""
    run.disturb()
    _check_ticket(run, ticket)
    if run.ending:
        raise KaizenError(f'Run {run.id} is over. For more work, start another: kaizen start "REQUEST"')
    if choice.action == "kill":
        _abandon(run, choice)
        return
    stop = run.state.stop
    if not stop:
        raise KaizenError(f"Run {run.id} awaits no decision. `kaizen run` carries on from where it stands.")
    if stop.kind != "each_file":  # files that were put to the person can be kept or undone whatever else has changed
        _reconsider(run)
    if run.state.stop is not stop:
        run.save()
        why = f": {run.state.stop.reason}" if run.state.stop else ""
        raise KaizenError(f"Things have changed since that decision was put{why}. `kaizen run` shows what is due now.")
    kind = stops.KINDS[stop.kind]
    decision = kind.describe(run, stop)
    _check_choice(decision, choice)
    kind.decide(run, decision, choice)
    run.save()


def _abandon(run: Run, choice: Choice) -> None:
    """The way out of a run whose snapshots are lost, so it must not need them."""
    try:
        changes.capture(run)
    except KaizenError as error:
        cause = str(error).partition("\n")[0]
        run.note(f"The last step's edits could not be recorded, so `kaizen undo` does not cover them: {cause}")
    run.decided("Abandoned", choice.by, choice.text)
    run.move(ABANDON)
    _advance(run)


def _check_choice(decision: Decision, choice: Choice) -> None:
    offered = " ".join(option.arguments for option in decision.options)
    given = {"--drop": choice.drop, "--take": choice.take, "--commit": choice.commit}
    wrong = [flag for flag, value in given.items() if value and flag not in offered]
    if choice.answers and decision.kind not in ("plan", "question", "keep"):
        wrong.append("--answer")
    if choice.action not in {option.action for option in decision.options}:
        wrong.append(choice.action)
    if wrong:
        lines = [f"  kaizen {option.arguments}: {option.effect}" for option in decision.options]
        raise KaizenError("\n".join([f"`{wrong[0]}` does not apply here ({decision.title}). What does:", *lines]))
    if choice.action in ("reject", "ask") and not choice.text.strip():
        raise KaizenError(f'Say what is on your mind: kaizen {choice.action} "TEXT"')


def _check_ticket(run: Run, ticket: str | None) -> None:
    if ticket and ticket != run.ticket:
        raise KaizenError(
            "That ticket is stale: the run or its plan has changed since. `kaizen next` shows what is due."
        )
