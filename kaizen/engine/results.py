"""What the checks came to, in words: for a brief, a decision, the builder's report and the run's."""

from collections.abc import Collection

from kaizen.artifacts.gate import GateLine
from kaizen.artifacts.report import read_report, write_report
from kaizen.engine.run import Run
from kaizen.engine.state import GateResult
from kaizen.evidence.checks import Comparison, Result, compare, tail
from kaizen.evidence.credentials import redact
from kaizen.prose import fenced, first, section
from kaizen.store.names import BUILD

_NAMED = 10
_UNREPORTED = "not in the builder's report"
_OUTCOMES = {
    "pass": "passed",
    "fail": "failed with exit {code}",
    "timeout": "ran out of time",
    "unavailable": "could not start",
}
_VERDICTS = {"still failing": "; nothing fails that did not before", "not comparable": "; not comparable with before"}


def describe(result: Result, comparison: Comparison | None = None) -> str:
    return f"`{result.command}` {_outcome(result, comparison)}"


def _outcome(result: Result, comparison: Comparison | None = None) -> str:
    text = _OUTCOMES[result.status].format(code=result.code)
    if result.summary:
        text += f" ({result.summary})"
    if result.flaky:
        text += ", on a second try: flaky"
    if comparison and comparison.new:
        text += f"; newly failing: {', '.join(first(comparison.new, _NAMED))}"
    elif comparison:
        text += _VERDICTS.get(comparison.verdict, "")
    return text


def before_and_after(run: Run) -> list[str]:
    """A line for each command that was run."""
    state, lines = run.state, []
    afters = state.results if state.report else {}  # until something is built, these are the baseline
    for command in dict.fromkeys([*state.baseline, *afters]):
        parts = []
        if before := state.baseline.get(command):
            parts.append(f"before, {_outcome(before)}")
        if after := afters.get(command):
            parts.append(f"after, {_outcome(after, compare(before, after))}")
        lines.append(f"`{command}`: {'; '.join(parts)} (measured{', waived' if command in state.waived else ''})")
    return lines


def log(run: Run, title: str, result: Result, limit: int) -> str:
    path = run.folder.log(result.log)
    end = redact(tail(path, limit)) if path.exists() else ""
    return section(f"{title}: the end of `{run.home.show(path)}`", fenced(f"$ {result.command}\n{end}"))


def marked(line: GateResult) -> GateLine:
    how = "measured" if line.measured else "reported"
    if line.reviewed:
        how += " by the reviewer"
    claimed = f"; the builder said {line.claimed}" if line.claimed else ""
    return GateLine(id=line.id, result=line.result, evidence=f"{line.evidence} ({how}{claimed})")


def rewrite_report(run: Run, made: Collection[str] = ()) -> None:
    """The builder's report, with the changed files, the checks and the gate as the runner knows them.

    The build's lists every file of the run. A fix's lists those that it names, and those that it has just `made`.
    """
    state = run.state
    if not state.report:
        return
    text = run.folder.read(state.report)
    said = read_report(text).changed
    reasons = {path: reason for path, reason in said.items() if reason != _UNREPORTED}
    if state.report == BUILD:
        paths, reasons = run.own_paths, state.reasons | reasons
    else:
        paths = [path for path in run.own_paths if path in said or path in made]
    changed = {path: reasons.get(path, _UNREPORTED) for path in paths}
    gate = [marked(line) for line in state.gate]
    run.folder.write(state.report, write_report(text, changed, before_and_after(run), gate))
