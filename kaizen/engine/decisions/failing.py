"""The decisions on a check that fails or cannot start, and on a build that changed nothing."""

from kaizen.engine import changes, results, units
from kaizen.engine.decision import KILL, Choice, Decision, Option
from kaizen.engine.run import Run
from kaizen.engine.state import Stop
from kaizen.prose import bullets, listed, paragraphs, section

_LOG = 1500  # characters


def reconsider(run: Run) -> None:
    """A person who mends the work by hand gets new results, and is not asked to waive the old ones."""
    state = run.state
    waiting = state.stop and state.stop.kind == "failing" and not state.undone
    if waiting and "stale" in run.step.next and changes.catch_up(run):
        run.move("stale")


def enter(run: Run) -> None:
    """A unit that its builder could not mend earns one smaller, fresh attempt before the person is asked."""
    state = run.state
    if "smaller" in run.step.next and run.unit and state.outcome in ("fail", "again") and not state.tried:
        units.try_smaller(run)
    else:
        run.stop("failing", "a check is failing" if state.failures else "the build changed nothing")


def describe(run: Run, stop: Stop) -> Decision:
    state = run.state
    if state.failures:
        logs = [results.log(run, "Log", state.results[name], _LOG) for name in state.failures if name in state.results]
        tried = [*state.tried, f"Unit {run.unit.number}: {run.unit.intent}"] if state.tried and run.unit else []
        text = paragraphs(bullets(state.failures.values()), section("What was tried", bullets(tried)), *logs[:3])
    else:
        text = paragraphs(
            "No file that is the run's own has changed, unless git ignores it.",
            f"The builder's report: `{run.path(state.report)}`",
            f"Unattributed changes: {listed(run.unattributed)}" if run.unattributed else "",
        )
    options = [
        Option("approve", "approve", "waives this on the record, and goes on"),
        Option("reject", 'reject "REASON"', "one more attempt"),
        KILL,
    ]
    return Decision("failing", stop.reason, text, options)


def decide(run: Run, decision: Decision, choice: Choice) -> None:
    if choice.action == "reject":
        run.decided("Sent back to the builder", choice.by, choice.text)
        run.state.feedback = [f"The person asks for one more attempt: {choice.text}"]
        run.state.measured = ""  # they may have mended something that no snapshot shows
    else:
        _waive(run, choice)
    run.move(choice.action)


def _waive(run: Run, choice: Choice) -> None:
    """A gate item and its command are waived together."""
    state = run.state
    reasons = list(state.failures.values()) or ["The build changed nothing."]
    run.decided("Waived", choice.by, choice.text, *reasons)
    for reason in reasons:
        run.note(f"Waived by {choice.by}: {reason}")
    items = [item for item in run.plan.gate if item.id in state.failures or item.command in state.failures]
    names = [*state.failures, *(item.id for item in items), *(item.command for item in items if item.command)]
    state.waived = list(dict.fromkeys([*state.waived, *names]))
    state.waived_results |= {name: state.results[name] for name in names if name in state.results}
    state.failures, state.last_failures, state.checked = {}, {}, len(state.edits)


def describe_unavailable(run: Run, stop: Stop) -> Decision:
    text = paragraphs(
        bullets(run.state.failures.values()),
        "Install what is missing, or mend `checks.commands` in `.kaizen/config.yml`. Then `kaizen run` tries again.",
    )
    options = [Option("approve", "approve", "builds without it, on the record"), KILL]
    return Decision("unavailable", stop.reason, text, options)


def decide_unavailable(run: Run, decision: Decision, choice: Choice) -> None:
    run.decided("Building without a check", choice.by, choice.text, *run.state.failures.values())
    run.state.waived += run.state.failures
    for why in run.state.failures.values():
        run.note(f"Unavailable, and so not measured: {why}")
    run.resume()
