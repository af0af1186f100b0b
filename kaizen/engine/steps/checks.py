"""Check steps: what the runner measures decides the outcome, and replaces what was claimed."""

from kaizen.artifacts.gate import GateItem, GateLine
from kaizen.engine import changes, measuring
from kaizen.engine.measuring import newly_fails, standing
from kaizen.engine.results import describe, rewrite_report
from kaizen.engine.run import Run
from kaizen.engine.state import GateResult
from kaizen.engine.workflow import CheckStep
from kaizen.evidence.checks import Result
from kaizen.evidence.material import materials
from kaizen.prose import listed

Failures = dict[str, str]  # by command, gate item or one of these:
_EXPECTED, _MATERIAL = "expected failure", "material"


def check(run: Run, step: CheckStep) -> None:
    state = run.state
    if _nothing_to_measure(run, step):
        run.move("pass")
        return
    if not step.baseline:
        changes.catch_up(run)
    someone_elses = bool(state.edits) and not state.edits[-1].paths  # the latest change
    if someone_elses:  # the builder's PASS spoke of other files, so a failure now does not disprove it
        measurable = {item.id for item in run.plan.gate if item.command in measuring.commands(run)}
        state.claims = [claim for claim in state.claims if claim.id not in measurable]
    wanted, earlier = measuring.commands_of(run, step), state.last_failures
    failures = _measure(run, step, wanted)
    if missing := _missing(run, step, wanted):
        _do_without(run, step, missing)
        return
    state.failures = failures | _trespasses(run)
    state.last_failures = state.failures or earlier  # a pass says nothing of what a later check last found
    if not state.failures:
        _pass(run, step)
    elif someone_elses or _beyond_the_builder(run, step):
        run.move("stuck")  # only what is surely the builder's fault, and news to it, goes back to it
    else:
        run.move("again" if state.failures == earlier and "again" in step.next else "fail")


def _nothing_to_measure(run: Run, step: CheckStep) -> bool:
    if step.baseline:
        return run.edited  # the tree from before the run is gone
    # Where nothing was built, `review-only` has no baseline against which a failure could be new.
    return run.header.mode == "review-only" and not run.state.report


def _measure(run: Run, step: CheckStep, wanted: list[str]) -> Failures:
    if step.repeat > 1:
        return _repeated(run, step, wanted)
    return _before(run, step, wanted) if step.baseline else _after(run, step, wanted)


def _before(run: Run, step: CheckStep, wanted: list[str]) -> Failures:
    results = measuring.measure(run, list(dict.fromkeys([*wanted, *measuring.own_commands(run)])))
    run.state.baseline = {each.command: each for each in results if each.command in wanted or _started(each)}
    return _red(run, [run.state.baseline[command] for command in wanted]) if step.expect == "green" else {}


def _after(run: Run, step: CheckStep, wanted: list[str]) -> Failures:
    def doubtful(result: Result) -> bool:
        if step.expect == "green":
            return result.status != "pass"
        return step.expect == "pass" and newly_fails(run, result)

    results = measuring.measure(run, wanted, doubtful)
    conceded = _enter_results(run, results, whole_gate=_is_final(step))
    if step.expect == "fail":  # a command that hangs or cannot start proves nothing
        run.state.red = [each.command for each in results if each.status == "fail" and newly_fails(run, each)]
        return {} if run.state.red else {_EXPECTED: "A check has to fail at this step, and none newly does."}
    results = [each for each in results if step.uses != "all" or each.command in measuring.blocking(run)]
    if step.expect == "green":
        return _red(run, results) | conceded
    broken = [each for each in results if step.expect == "pass" and newly_fails(run, each)]
    return {each.command: describe(each, standing(run, each)) for each in broken} | conceded


def _repeated(run: Run, step: CheckStep, wanted: list[str]) -> Failures:
    """Nothing is forgiven as flaky here, since that is the very question."""
    flaky, failures = step.expect == "flaky", {}
    for command in wanted:
        tries = measuring.repeat(run, command, step.repeat, lambda seen: False in seen and (True in seen or not flaky))
        tally = f"`{command}` passed {tries.count(True)} of {len(tries)} tries"
        if flaky and len(set(tries)) == 2:
            run.note(f"The runner saw it flake: {tally}.")
            return {}
        if flaky or not all(tries):
            failures[command] = f"{tally}, so it is not flaky here" if flaky else tally
        else:
            run.note(f"{tally} (measured).")
    return failures


def _red(run: Run, results: list[Result]) -> Failures:
    red = [each for each in results if each.status != "pass"]
    return {e.command: describe(e) for e in red if e.command not in run.state.waived or newly_fails(run, e)}


def _started(result: Result) -> bool:
    return result.status != "unavailable"


def _is_final(step: CheckStep) -> bool:
    """It speaks of the finished work, so the gate applies."""
    return step.uses == "all" and not step.baseline and step.expect in ("pass", "green")


def _missing(run: Run, step: CheckStep, wanted: list[str]) -> Failures:
    """What is unavailable. After a build, a check that no longer starts is a failure like any other."""
    state = run.state
    if not wanted and (step.uses == "own" or step.expect in ("green", "fail", "flaky") or step.repeat > 1):
        missing = {state.step: f"The {state.step} step has no command to run in this project."}
    else:
        results = [state.results[command] for command in wanted if step.baseline or step.uses == "own"]
        missing = {each.command: describe(each) for each in results if not _started(each)}
    return {name: why for name, why in missing.items() if name not in state.waived}


def _do_without(run: Run, step: CheckStep, missing: Failures) -> None:
    state = run.state
    for name in missing:
        state.results.pop(name, None)  # it may have been installed by the next try
    if "unavailable" in step.next:
        run.note(f"Unavailable, and so not measured: {' '.join(missing.values())}")
        run.move("unavailable")
    else:
        state.failures, state.tries = missing, {}
        run.stop("unavailable", "a check cannot start")


def _trespasses(run: Run) -> Failures:
    """What the steps since the last passed check have changed, and had no leave to."""
    edits = [edit for edit in run.state.edits[run.state.checked :] if edit.may_change != "any"]
    failures = {}
    for allowed in {edit.may_change for edit in edits}:
        net = changes.net(run, [edit for edit in edits if edit.may_change == allowed])
        if wrong := [each.path for each in changes.contents(run, net, net.paths) if materials(each) - {allowed}]:
            other = {"code": "Tests", "tests": "Production code", "docs": "Code and tests"}[allowed]
            failures[f"{_MATERIAL}: {allowed}"] = f"{other} may not change here. Put {listed(wrong)} back."
    return failures


def _pass(run: Run, step: CheckStep) -> None:
    state = run.state
    state.checked = len(state.edits)
    if step.expect == "fail":  # the next writer is told what it has to mend
        state.failures = {name: describe(state.results[name], standing(run, state.results[name])) for name in state.red}
        for name in state.red:
            run.note(f"Seen to fail first, as it should: {describe(state.results[name])}.")
    if _is_final(step):
        state.built = run.plan_digest
    if not step.baseline and step.uses == "all" and step.expect != "fail":
        changes.settle(run)
    run.move("pass")


def _beyond_the_builder(run: Run, step: CheckStep) -> bool:
    state = run.state
    if step.expect == "fail":  # with a suite that was red already, and names no tests, no new failure can be seen
        return any(standing(run, each).verdict == "not comparable" for each in state.results.values())
    unknown = set(run.config.checks.commands) - set(state.baseline) if step.expect == "pass" else set()
    return any(name in unknown or name in {claim.id for claim in state.claims} for name in state.failures)


def _enter_results(run: Run, results: list[Result], whole_gate: bool) -> Failures:
    """Returns the gate items that fail by the builder's own word, where the runner has not measured otherwise."""
    state = run.state
    if touched := changes.catch_up(run):
        run.note(f"{listed(touched)} changed while the checks ran.")
    for result in results:
        if result.status == "pass" and result.command in state.waived_results:  # mended: the waiver is used up
            del state.waived_results[result.command]
            state.waived = [name for name in state.waived if name != result.command]
    claims, measured = {line.id: line for line in state.claims}, {each.command: each for each in results}
    if whole_gate:
        lines = (_answer(run, item, claims.get(item.id), measured.get(item.command or "")) for item in run.plan.gate)
        state.gate = list(filter(None, lines))
    rewrite_report(run)
    failing = {line.id for line in state.gate if line.result == "FAIL" and whole_gate} - set(state.waived)
    conceded = (claim for claim in state.claims if claim.result == "FAIL" and claim.id in failing)
    return {claim.id: f"{claim.id} fails, by the builder's own report: {claim.evidence}" for claim in conceded}


def _answer(run: Run, item: GateItem, claim: GateLine | None, result: Result | None) -> GateResult | None:
    """None where nobody has spoken of the item yet. The reviewer will."""
    if not result:
        return GateResult(**claim.model_dump()) if claim else None
    comparison = standing(run, result)
    line = GateResult(id=item.id, result="PASS", evidence=describe(result, comparison), measured=True)
    if result.status != "pass" and (comparison.verdict == "new failure" or result.command in run.state.waived_results):
        line.result = "FAIL"
    elif comparison.verdict == "not comparable":
        line.result = "CANNOT VERIFY"
    if claim and claim.result != line.result:
        line.claimed = claim.result
    if line.claimed == "PASS" and line.result == "FAIL":
        run.note(
            f"In one attempt the builder reported {item.id} as PASS, and the runner measured FAIL: {line.evidence}."
        )
        run.record("disproved", item=item.id)
    return line
