"""Check steps: the runner runs the commands itself, and what it measures replaces what was claimed."""

from kaizen.artifacts.gate import GateItem, GateLine
from kaizen.artifacts.report import write_report
from kaizen.engine import changes
from kaizen.engine.run import Run
from kaizen.engine.state import GateResult
from kaizen.engine.workflow import CheckStep
from kaizen.evidence.checks import Comparison, Result, compare, run_check

_NAMED = 10


def check(run: Run, step: CheckStep) -> None:
    if step.expect == "baseline":
        _take_baseline(run)
    else:
        _verify(run, step)


def commands(run: Run) -> list[str]:
    """A plan's own commands are run only if a person has seen them."""
    seen = run.state.approval and run.state.approval.seen
    planned = [item.command for item in run.plan.gate if item.command and seen]
    return list(dict.fromkeys([*run.config.checks.commands, *planned]))


def _take_baseline(run: Run) -> None:
    state = run.state
    if not any(edit.paths and not edit.found for edit in state.edits):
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
            result = _run(run, command)
            if rerun and standing(run, result).verdict == "new failure":
                result = _run(run, command)
                result.flaky = standing(run, result).verdict != "new failure"
            run.disturb()
            state.results[command], state.measured = result, run.snapshot()  # what it left behind is nobody's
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


def _verify(run: Run, step: CheckStep) -> None:
    state, configured = run.state, run.config.checks.commands
    changes.catch_up(run)
    builders = not state.edits or bool(state.edits[-1].paths)  # the latest change is the run's own
    results = {each.command: each for each in _measure(run, commands(run), rerun=step.expect == "pass")}
    if touched := changes.catch_up(run):
        run.note(f"{changes.listed(touched)} changed while the checks ran.")

    claims = {line.id: line for line in state.claims}
    state.gate = [_answer(run, item, claims.get(item.id), results.get(item.command or "")) for item in run.plan.gate]
    blocking = {*configured, *(item.command for item in run.plan.gate if item.tier not in ("reason", "lock"))}
    broken = [each for each in results.values() if each.command in blocking and _newly_fails(run, each)]
    conceded = [line for line in state.gate if line.result == "FAIL" and not line.claimed and _owned_up(run, line)]
    state.failures = {each.command: describe(each, standing(run, each)) for each in broken}
    state.failures |= {
        line.id: f"{line.id} fails, by the builder's own report: {claims[line.id].evidence}" for line in conceded
    }
    rewrite_report(run)

    unknown = any(each.command in configured and each.command not in state.baseline for each in broken)
    if step.expect == "fail":
        run.move("pass" if broken else "fail")
    elif not state.failures:
        changes.settle(run)
        run.move("pass")
    else:  # only what is surely the builder's fault, and news to it, goes back to it
        run.move("stuck" if conceded or unknown or not builders else "fail")


def _newly_fails(run: Run, result: Result) -> bool:
    return standing(run, result).verdict == "new failure"


def _owned_up(run: Run, line: GateResult) -> bool:
    said = any(claim.id == line.id and claim.result == "FAIL" for claim in run.state.claims)
    return said and line.id not in run.state.waived


def _answer(run: Run, item: GateItem, claim: GateLine | None, result: Result | None) -> GateResult:
    if not result:
        claim = claim or GateLine(id=item.id, result="CANNOT VERIFY", evidence="the builder said nothing of it")
        return GateResult(**claim.model_dump())
    comparison = standing(run, result)
    line = GateResult(id=item.id, result="PASS", evidence=describe(result, comparison), measured=True)
    if result.status != "pass" and (comparison.verdict == "new failure" or result.command in run.state.waived):
        line.result = "FAIL"
    elif comparison.verdict == "not comparable":
        line.result = "CANNOT VERIFY"
    if claim and claim.result != line.result:
        line.claimed = claim.result
    if line.claimed == "PASS" and line.result == "FAIL":
        run.note(f"The builder reported {item.id} as PASS, and the runner measured FAIL: {line.evidence}.")
    return line


def outcome(result: Result) -> str:
    words = {"pass": "passed", "fail": f"failed with exit {result.code}", "timeout": "ran out of time"}
    summary = f" ({result.summary})" if result.summary else ""
    return words.get(result.status, "could not start") + summary + (", on a second try: flaky" if result.flaky else "")


def describe(result: Result, comparison: Comparison | None = None) -> str:
    return f"`{result.command}` {outcome(result)}{_against(comparison) if comparison else ''}"


def _against(comparison: Comparison) -> str:
    if comparison.new:
        more = f" and {len(comparison.new) - _NAMED} more" if len(comparison.new) > _NAMED else ""
        return f"; newly failing: {', '.join(comparison.new[:_NAMED])}{more}"
    return {
        "still failing": "; nothing fails that did not before",
        "not comparable": "; not comparable with before",
    }.get(comparison.verdict, "")


def before_and_after(run: Run) -> list[str]:
    """A line for each command that was run."""
    state, lines = run.state, []
    for command in dict.fromkeys([*state.baseline, *state.results]):
        before, after = state.baseline.get(command), state.results.get(command) if state.report else None
        parts = [f"before, {outcome(before)}"] if before else []
        parts += [f"after, {outcome(after)}{_against(compare(before, after))}"] if after else []
        lines.append(f"`{command}`: {'; '.join(parts)} (measured{', waived' if command in state.waived else ''})")
    return lines


def marked(line: GateResult) -> GateLine:
    how = "measured" if line.measured else "reported"
    claimed = f"; the builder said {line.claimed}" if line.claimed else ""
    return GateLine(id=line.id, result=line.result, evidence=f"{line.evidence} ({how}{claimed})")


def rewrite_report(run: Run) -> None:
    """The builder's report, with the changed files, the checks and the gate as the runner knows them."""
    state = run.state
    if state.report:
        paths = (
            {path: state.reasons.get(path, "not in the builder's report") for path in state.diff.paths}
            if state.diff
            else {}
        )
        gate = [marked(line) for line in state.gate]
        run.folder.write(state.report, write_report(run.folder.read(state.report), paths, before_and_after(run), gate))
