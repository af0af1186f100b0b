"""Running the commands of a check step. What their results mean is for `steps.checks`."""

from collections.abc import Callable

from kaizen.engine.run import Run
from kaizen.engine.workflow import CheckStep
from kaizen.evidence.checks import Comparison, Result, compare, run_check


def commands(run: Run) -> list[str]:
    """The configured checks and the gate's."""
    return list(dict.fromkeys([*run.config.checks.commands, *_planned(run, blocking=False)]))


def blocking(run: Run) -> list[str]:
    return list(dict.fromkeys([*run.config.checks.commands, *_planned(run, blocking=True)]))


def _planned(run: Run, blocking: bool) -> list[str]:
    """A plan's own commands are run only if a person has seen them."""
    items = run.plan.gate if run.state.approval and run.state.approval.seen else []
    return [item.command for item in items if item.command and not (blocking and item.tier in ("reason", "lock"))]


def own_commands(run: Run, *steps: CheckStep) -> list[str]:
    """Those that these steps, or else all of the workflow's, bring along and that suit this project."""
    steps = steps or tuple(step for step in run.workflow.steps.values() if isinstance(step, CheckStep))
    offered = [pair for step in steps for pair in step.commands.items()]
    return list(dict.fromkeys(command for glob, command in offered if not glob or any(run.home.tree.glob(glob))))


def commands_of(run: Run, step: CheckStep) -> list[str]:
    configured = run.config.checks.commands
    if step.uses == "own":
        return own_commands(run, step)
    if step.uses == "gate":
        return _planned(run, blocking=True)[:1] or configured
    if step.baseline:
        return configured
    if step.expect == "fail":  # any gate command fails before the work, and so says less than the project's suite
        return configured or _planned(run, blocking=True)
    return commands(run) if step.uses == "all" else list(dict.fromkeys([*configured, *run.state.red]))


def standing(run: Run, result: Result) -> Comparison:
    """A waived failure is the new normal, so that only something worse stops the run again."""
    before = run.state.waived_results.get(result.command) or run.state.baseline.get(result.command)
    return compare(before, result)


def newly_fails(run: Run, result: Result) -> bool:
    return standing(run, result).verdict == "new failure"


def measure(run: Run, wanted: list[str], doubtful: Callable[[Result], bool] = lambda _: False) -> list[Result]:
    """Each command runs once for one tree, and a `doubtful` result gets one more try.

    Results are saved as they come, since a host may end this process.
    """
    state = run.state
    if wanted and state.measured != run.snapshot():
        state.results, state.measured = {}, run.snapshot()
    for command in wanted:
        if command not in state.results:
            result = _run(run, command)
            if doubtful(result):
                result = _run(run, command)
                result.flaky = not doubtful(result)
            state.results[command] = result
    return [state.results[command] for command in wanted]


def repeat(run: Run, command: str, times: int, enough: Callable[[list[bool]], bool]) -> list[bool]:
    """Whether each try passed. It ends early once there are `enough` to tell, or the command cannot start."""
    state, tries = run.state, run.state.tries.setdefault(command, [])
    measure(run, [] if state.measured == run.snapshot() else [command])
    while len(tries) < times and not (tries and enough(tries)):
        if tries or command not in state.results:
            state.results[command] = _run(run, command)
        tries.append(state.results[command].status == "pass")
        if state.results[command].status == "unavailable":
            break
    return tries


def _run(run: Run, command: str) -> Result:
    state, before = run.state, run.snapshot()
    run.save()
    run.site.listener({"event": "checking", "step": state.step, "command": command})
    wall = run.config.checks.timeout_minutes * 60
    result = run_check(command, run.home.tree, run.log("check.log"), wall, {}, run.show_activity)
    result.sandboxed = run.site.sandboxed
    run.disturb()
    state.measured, state.check_seconds = run.snapshot(), state.check_seconds + result.seconds
    left = [path for path, change in run.changed(before, state.measured).items() if change.status == "added"]
    state.litter = sorted({*state.litter, *left})
    run.record("checked", step=state.step, **result.model_dump(include={"command", "status", "seconds", "log"}))
    return result
