"""The driver: next, a fresh agent, submit, until the run needs a person or is over."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from kaizen.driver.agents import DEFAULT, SELF, Assignment, Picker, assign, known
from kaizen.engine import verbs, worktree
from kaizen.engine.briefs import Brief
from kaizen.engine.cost import over_budget
from kaizen.engine.decision import Decision
from kaizen.engine.run import Run, Site
from kaizen.engine.state import Call, Pause
from kaizen.errors import KaizenError
from kaizen.hosts import call as hosts
from kaizen.hosts import table
from kaizen.prose import listed
from kaizen.store.config import load_config
from kaizen.store.home import Home
from kaizen.store.journal import Listener
from kaizen.store.locks import run_lock
from kaizen.store.names import STATE
from kaizen.store.seal import Seal

Outcome = Brief | Decision | verbs.Ending | Pause
Hold = Callable[[Run], str]  # why no agent may start now; empty if one may

HELD = "held"
_SANDBOXED = "cannot be started inside this sandbox. Ask the person to run `kaizen run` in a terminal."


def site_at(root: Path, listener: Listener = Site.listener) -> tuple[Site, list[str]]:
    """With the settings as they are now, and the warnings that they earn."""
    config, warnings = load_config(root)
    return Site(Home(root), config, listener, table.sandboxed()), warnings


def drive(run: Run, pick: Picker, agent: str | None = None, hold: Hold = lambda _run: "") -> Outcome:
    """A brief comes back only for `self`. `agent` takes over the run, beginning with the step that is due."""
    if agent:
        run.state.agents[DEFAULT] = known(run.site, agent)
    if not (run.folder.path / STATE).exists():
        run.save()  # before the first snapshot, which may be slow, so that a kill does not cost the request
    worktree.ready(run)
    with ExitStack() as locks:
        while isinstance(due := verbs.next_step(run), Brief):
            if agent and getattr(run.config.agent, due.stage):
                run.state.agents[due.stage] = agent
                run.save()
            agent, assignment = None, assign(run, due.stage, pick)
            run.header.agent = assignment.agent
            if assignment.agent == SELF:
                run.header.runner = run.header.runner if run.state.calls else "lite"
                run.save()
                break
            if spent := over_budget(run.calls, run.state.check_seconds, run.config.budget.model_dump()):
                verbs.pause(run, "budget", spent)
            elif held := hold(run):
                verbs.pause(run, HELD, held)
            elif run.site.sandboxed and assignment.agent not in run.config.agent.commands:
                verbs.pause(run, "error", f"{assignment.agent} {_SANDBOXED}")
            else:
                _call(run, due, assignment, locks)
            if run.state.pause:
                verbs.leave(run)
                return run.state.pause
    return due


def _call(run: Run, brief: Brief, assignment: Assignment, locks: ExitStack) -> None:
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
    started = time.monotonic()
    try:
        with _sealed(run, order.log.with_suffix(".edits"), locks):
            reply = hosts.ask(assignment.agent, order, _commands(run), run.show_activity)
    except KeyboardInterrupt:
        with suppress(KaizenError, OSError):
            verbs.leave(run)
        raise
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
        _note_unmeasured(run, call)
        verbs.submit(run, reply.text, call, reply.edited)


def _note_unmeasured(run: Run, call: Call) -> None:
    for name, amount in (("tokens", call.tokens), ("usd", call.usd)):
        if amount is None and getattr(run.config.budget, name):
            run.note(f"`budget.{name}` does not count the work of {call.agent}, which reports no such figure.")


def _commands(run: Run) -> dict[str, list[str]]:
    """An agent's own script may be a file that was never committed, and so is in no worktree."""

    def found(word: str, program: bool) -> str:
        here, there = run.home.tree / word, run.home.root / word
        on_path = program and "/" not in word
        return str(there) if not on_path and os.path.isfile(there) and not os.path.exists(here) else word

    commands = run.config.agent.commands
    return {name: [found(word, not at) for at, word in enumerate(words)] for name, words in commands.items()}


@contextmanager
def _sealed(run: Run, aside: Path, locks: ExitStack) -> Iterator[None]:
    seal = Seal(run.home, run.folder.path)
    try:
        yield
    finally:
        _unseal(run, seal, aside, locks)


def _unseal(run: Run, seal: Seal, aside: Path, locks: ExitStack) -> None:
    step, notes = run.state.step, len(run.state.notes)
    edited = [run.home.show(path) for path in seal.restore(aside)]
    if seal.wiped:
        locks.enter_context(run_lock(run.folder.path))
        run.snapshots.store.furnish()  # git needs some empty folders
        run.note(
            f"The run's folder was deleted while the {step} step ran. The run and the settings are back as they were. "
            "Its logs so far are lost, and so is any other run that was deleted with it."
        )
    elif edited:
        kept = f", and the edited versions are in `{run.home.show(aside)}`" if aside.exists() else ""
        run.note(f"{listed(edited)} changed while the {step} step ran. That had no effect: all is as it was{kept}.")
    if tried := [f"kaizen {command}" for command in seal.refused()]:
        run.note(f"The agent of the {step} step tried {listed(tried)}, and was refused.")
    if len(run.state.notes) > notes:
        run.save()  # here, because an interrupt may be on its way out
