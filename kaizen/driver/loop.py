"""The driver: next, a fresh agent, submit, until the run needs a person or is over."""

import time

from kaizen.driver.agents import DEFAULT, SELF, Assignment, Picker, assign, known
from kaizen.engine import changes, verbs
from kaizen.engine.briefs import Brief
from kaizen.engine.decision import Decision
from kaizen.engine.run import Run
from kaizen.engine.state import Call, Pause
from kaizen.hosts import call as hosts
from kaizen.store.seal import Seal

Outcome = Brief | Decision | verbs.Ending | Pause


def drive(run: Run, pick: Picker, agent: str | None = None) -> Outcome:
    """A brief comes back only for `self`. `agent` takes over the run, beginning with the step that is due."""
    if agent:
        run.state.agents[DEFAULT] = known(run.site, agent)
    while isinstance(due := verbs.next_step(run), Brief):
        if agent and getattr(run.config.agent, due.stage):
            run.state.agents[due.stage] = agent
        agent, assignment = None, assign(run, due.stage, pick)
        run.header.agent = assignment.agent
        if assignment.agent == SELF:
            run.header.runner = run.header.runner if run.state.calls else "lite"
            run.save()
            break
        if spent := _over_budget(run):
            verbs.pause(run, "budget", spent)
        else:
            _call(run, due, assignment)
        if run.state.pause:
            return run.state.pause
    return due


def _over_budget(run: Run) -> str:
    calls = run.state.calls
    spent = {
        "tokens": sum(call.tokens or 0 for call in calls),
        "usd": sum(call.usd or 0 for call in calls),
        "minutes": (sum(call.seconds or 0 for call in calls) + run.state.check_seconds) / 60,
    }
    for name, amount in spent.items():
        if 0 < (limit := getattr(run.config.budget, name)) <= amount:
            return f"The budget is spent: {amount:g} of {limit:g} {name}. To raise it: `kaizen config budget.{name} N`"
    return ""


def _call(run: Run, brief: Brief, assignment: Assignment) -> None:
    limits, tell = run.config.agent, run.site.listener
    order = hosts.Call(
        brief=brief.text,
        run_id=run.id,
        step=brief.step,
        access=brief.access,
        model=assignment.model,
        tree=run.home.tree,
        log=run.log(f"{brief.step}.log"),
        wall=limits.timeout_minutes * 60,
        idle=limits.idle_minutes * 60,
    )
    tell({"event": "calling", "step": brief.step, "agent": assignment.agent})
    seal, started = Seal(run.home, run.folder.path), time.monotonic()
    try:
        reply = hosts.ask(
            assignment.agent, order, limits.commands, lambda text: tell({"event": "activity", "text": text})
        )
    finally:
        aside = order.log.with_suffix(".edits")
        if edited := [run.home.show(path) for path in seal.restore(aside)]:
            run.note(
                f"{changes.listed(edited)} changed while the {brief.step} step ran. That had no effect: all is as it "
                f"was, and the edited versions are in `{run.home.show(aside)}`."
            )
            run.save()
    call = Call(
        agent=assignment.agent,
        model=assignment.model,
        seconds=round(time.monotonic() - started, 2),
        input_tokens=reply.input_tokens,
        output_tokens=reply.output_tokens,
        usd=reply.usd,
    )
    if failure := reply.failure:
        verbs.pause(run, failure.kind, f"{assignment.agent}: {failure.words}", call, reply.edited, failure.retry_at)
    else:
        verbs.submit(run, reply.text, call, reply.edited)
