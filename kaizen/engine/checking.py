"""Check steps: the runner runs the commands itself, and what it measures replaces what was claimed."""

from kaizen.artifacts.gate import GateItem, GateLine
from kaizen.engine import changes
from kaizen.engine.results import describe, rewrite_report
from kaizen.engine.run import Run
from kaizen.engine.state import GateResult
from kaizen.engine.workflow import CheckStep
from kaizen.evidence.checks import Comparison, Result, compare, run_check

_EXPECTED = "expected failure"  # among the failures, which otherwise go by command or gate item


def check(run: Run, step: CheckStep) -> None:
    if step.baseline:
        _take_baseline(run)
    elif run.header.mode == "review-only" and not run.state.report:
        run.move("pass")  # nothing was built, and there is no baseline against which a failure could be new
    elif step.expect == "fail":
        _expect_failure(run)
    else:
        _verify(run)


def commands(run: Run) -> list[str]:
    """A plan's own commands are run only if a person has seen them."""
    seen = run.state.approval and run.state.approval.seen
    planned = [item.command for item in run.plan.gate if item.command and seen]
    return list(dict.fromkeys([*run.config.checks.commands, *planned]))


def _take_baseline(run: Run) -> None:
    state = run.state
    if not run.edited:
        results = _measure(run, run.config.checks.commands, rerun=False)
        missing = [each for each in results if each.status == "unavailable" and each.command not in state.waived]
        if missing:
            state.failures = {each.command: describe(each) for each in missing}
            for each in missing:
                del state.results[each.command]  # it may have been installed by the next try
            run.stop("unavailable", "a check cannot start")
            return
        state.baseline, state.failures = {each.command: each for each in results}, {}
    run.move("pass")


def _measure(run: Run, wanted: list[str], rerun: bool) -> list[Result]:
    """Each command runs once for one tree. Results are saved as they come, since a host may end this process."""
    state = run.state
    if wanted and state.measured != run.snapshot():
        state.results, state.measured = {}, run.snapshot()
    for command in wanted:
        if command not in state.results:
            run.save()
            before, result = run.snapshot(), _run(run, command)
            if rerun and _newly_fails(run, result):
                result = _run(run, command)
                result.flaky = not _newly_fails(run, result)
            run.disturb()
            state.results[command], state.measured = result, run.snapshot()
            left = [path for path, change in run.changed(before, state.measured).items() if change.status == "added"]
            state.litter = sorted({*state.litter, *left})
    return [state.results[command] for command in wanted]


def _run(run: Run, command: str) -> Result:
    def tell(text: str) -> None:
        run.site.listener({"event": "activity", "text": text})

    run.site.listener({"event": "checking", "step": run.state.step, "command": command})
    result = run_check(command, run.home.tree, run.log("check.log"), run.config.checks.timeout_minutes * 60, {}, tell)
    result.sandboxed = run.site.sandboxed
    run.state.check_seconds += result.seconds
    run.record("checked", step=run.state.step, **result.model_dump(include={"command", "status", "seconds", "log"}))
    return result


def standing(run: Run, result: Result) -> Comparison:
    """A waived failure is the new normal, so that only something worse stops the run again."""
    before = run.state.waived_results.get(result.command) or run.state.baseline.get(result.command)
    return compare(before, result)


def _measure_work(run: Run, rerun: bool) -> list[Result]:
    """Runs every command on the work as it stands, and answers the gate from that."""
    state = run.state
    results = {each.command: each for each in _measure(run, commands(run), rerun)}
    if touched := changes.catch_up(run):
        run.note(f"{changes.listed(touched)} changed while the checks ran.")
    for command, result in results.items():
        if result.status == "pass" and command in state.waived_results:  # mended, so the waiver is used up
            del state.waived_results[command]
            state.waived = [name for name in state.waived if name != command]
    claims = {line.id: line for line in state.claims}
    state.gate = [_answer(run, item, claims.get(item.id), results.get(item.command or "")) for item in run.plan.gate]
    rewrite_report(run)
    blocking = {item.command for item in run.plan.gate if item.tier not in ("reason", "lock")}
    blocking.update(run.config.checks.commands)
    return [each for each in results.values() if each.command in blocking and _newly_fails(run, each)]


def _verify(run: Run) -> None:
    state, configured = run.state, run.config.checks.commands
    changes.catch_up(run)
    someone_elses = bool(state.edits) and not state.edits[-1].paths  # the latest change
    broken, conceded = _measure_work(run, rerun=True), _conceded(run)
    state.failures = {each.command: describe(each, standing(run, each)) for each in broken} | conceded
    no_baseline = any(each.command in configured and each.command not in state.baseline for each in broken)
    if not state.failures:
        changes.settle(run)
        run.move("pass")
    elif conceded or no_baseline or someone_elses:
        run.move("stuck")  # only what is surely the builder's fault, and news to it, goes back to it
    else:
        run.move("fail")


def _expect_failure(run: Run) -> None:
    """A command that hangs or cannot start proves nothing."""
    changes.catch_up(run)
    broken = [each for each in _measure_work(run, rerun=False) if each.status == "fail"]
    failures = {each.command: describe(each, standing(run, each)) for each in broken}
    run.state.failures = failures or {_EXPECTED: "A check has to fail at this step, and none newly does."}
    run.move("pass" if broken else "fail")


def _newly_fails(run: Run, result: Result) -> bool:
    return standing(run, result).verdict == "new failure"


def _conceded(run: Run) -> dict[str, str]:
    """The gate items that fail by the builder's own word, where the runner has not measured otherwise."""
    state = run.state
    failing = {line.id for line in state.gate if line.result == "FAIL"} - set(state.waived)
    return {
        claim.id: f"{claim.id} fails, by the builder's own report: {claim.evidence}"
        for claim in state.claims
        if claim.result == "FAIL" and claim.id in failing
    }


def _answer(run: Run, item: GateItem, claim: GateLine | None, result: Result | None) -> GateResult:
    if not result:
        claim = claim or GateLine(id=item.id, result="CANNOT VERIFY", evidence="the builder said nothing of it")
        return GateResult(**claim.model_dump())
    comparison = standing(run, result)
    line = GateResult(id=item.id, result="PASS", evidence=describe(result, comparison), measured=True)
    if result.status != "pass" and (comparison.verdict == "new failure" or result.command in run.state.waived_results):
        line.result = "FAIL"
    elif comparison.verdict == "not comparable":
        line.result = "CANNOT VERIFY"
    if claim and claim.result != line.result:
        line.claimed = claim.result
    if line.claimed == "PASS" and line.result == "FAIL":
        run.note(f"The builder reported {item.id} as PASS, and the runner measured FAIL: {line.evidence}.")
    return line
