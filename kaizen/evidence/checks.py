"""Run a check, and say whether its failure is a new one."""

import os
import re
from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel

from kaizen import process
from kaizen.evidence.failures import Tally

MAX_LINE = 1000
LAST_WORDS = 4000
# Colours and cursor moves, window titles and links, and lone control characters.
CONTROLS = r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[\x00-\x08\x0b-\x1f\x7f-\x9f]"
FAIL_FAST = r"--bail\b|-failfast\b|\bmocha\b.* -b\b|\bunittest\b.* -\w?f"

# How a shell or a launcher says that it has nothing to start.
NOT_STARTED = (
    r"(?:/bin/)?sh: (?:line )?(?:\d+: )?.+: (?:(?:command )?not found|Permission denied|No such file or directory)",
    r"g?make(?:\[\d+\])?: (?:\S+: (?:No such file or directory|Command not found)|\*\*\* No targets specified.*)",
    r"npm (?:error|ERR!) (?:[Mm]issing script: .+|enoent Could not read package\.json.*)",
    r"error: could not find `Cargo\.toml`.*",
)
EPILOGUE = r"npm |g?make\b|\s*ELIFECYCLE|error Command failed|info |$"  # what a launcher adds after that
# The same, but the code under test can cause these too, so they count only where the command holds the name.
NOT_FOUND = (
    r".*python[\d.]*: No module named ([\w.]+)",
    r".*python[\d.]*: can't open file '(.+)': .*",
    r"Error: Cannot find module '(/.+)'",
    r"(?:ba)?sh: (?:0: cannot open )?(.+): No such file.*",
    r"g?make: \*\*\* No rule to make target [`']([^']+)'\. +Stop\.",
    r"error: no such command: `(.+)`",
    r'.*(?:Command|script named) "(.+)"(?: not found)?\.?',
)


class Result(BaseModel):
    command: str
    status: Literal["pass", "fail", "timeout", "unavailable"]
    code: int
    seconds: float
    log: str
    failed: list[str] | None  # None where the output had no results for single tests
    summary: str
    sandboxed: bool = False
    flaky: bool = False
    unlisted: int = 0  # failures beyond those in `failed`
    digest: int = 0  # of every failure's name, listed or not
    suites: int = 0  # test programs that reached their closing count
    ran: int = 0
    cut_short: bool = False  # some tests never ran: it stopped at a failure, or a file did not load


class Comparison(NamedTuple):
    verdict: Literal["pass", "new failure", "still failing", "not comparable"]
    new: list[str]


def run_check(
    command: str, tree: Path, log: Path, wall: float, env: Mapping[str, str], on_activity: Callable[[str], None]
) -> Result:
    tally = Tally()

    def read(raw: bytes) -> None:
        line = _plain(raw[:MAX_LINE]).rstrip()
        tally.feed(line)
        if line.startswith("> ") and re.search(FAIL_FAST, line):  # npm shows the script that it runs
            tally.cut_short = True
        if line:
            on_activity(line)

    # Python trusts a .pyc whose source has the same size and second, which a quick edit can keep.
    env = {**env, "PYTHONDONTWRITEBYTECODE": "1"}
    ended = process.run(["sh", "-c", command], cwd=tree, log=log, wall=wall, env=env, on_line=read)
    result = Result(
        command=command,
        status="fail" if ended.code else "pass",
        code=ended.code,
        seconds=ended.seconds,
        log=log.name,
        failed=tally.failed,
        summary=tally.summary,
        unlisted=tally.unlisted,
        digest=tally.digest,
        suites=tally.suites,
        ran=tally.ran,
        cut_short=tally.cut_short or bool(re.search(FAIL_FAST, command)),
    )
    if ended.timed_out:
        result.status = "timeout"
    elif result.status == "fail" and not result.failed and (reason := _why_not_started(command, log)):
        result.status, result.summary = "unavailable", reason
    return result


def _why_not_started(command: str, log: Path) -> str:
    words = {Path(word).name for word in re.split(r"[\s'\";&|()]+", command)}
    last_words = tail(log, LAST_WORDS).splitlines()
    for line in last_words:
        if any((found := re.fullmatch(form, line)) and Path(found[1]).name in words for form in NOT_FOUND):
            return line
    # Only the launcher's own epilogue may follow: after anything else, the check had started.
    for line in reversed(last_words):
        if any(re.fullmatch(form, line) for form in NOT_STARTED):
            return line
        if not re.match(EPILOGUE, line):
            break
    return ""


def compare(before: Result | None, after: Result) -> Comparison:
    """What failed before is not the run's fault, and hides no new failure."""
    if after.status == "pass":
        return Comparison("pass", [])
    if before and before.sandboxed != after.sandboxed:
        return Comparison("not comparable", [])
    if before is None or before.status == "pass":
        return Comparison("new failure", after.failed or [])
    if before.status != "fail" or before.failed is None:
        return Comparison("not comparable", [])
    new = _new_names(before, after)
    if after.status != "fail" or after.failed is None:  # it used to report its tests, and no longer gets that far
        return Comparison("new failure", new)
    if new:
        return Comparison("not comparable" if _got_further(before, after) else "new failure", new)
    if (before.unlisted or after.unlisted) and before.digest != after.digest:
        # Another set that is no smaller must hold a new name; a smaller one may.
        grew = len(after.failed) + after.unlisted >= len(before.failed) + before.unlisted
        return Comparison("new failure" if grew else "not comparable", [])
    saw_less = after.suites < before.suites or (after.cut_short and not (before.cut_short and after.ran))
    return Comparison("not comparable" if saw_less or not after.failed else "still failing", [])


def _new_names(before: Result, after: Result) -> list[str]:
    known = before.failed or []
    new = Counter(after.failed) - Counter(known)  # counted, because two tests can share a title
    # A list that was cut off holds the first names in order, so it says nothing of a later one.
    return [name for name in new if not before.unlisted or name < known[-1]]


def _got_further(before: Result, after: Result) -> bool:
    """Whether mending the old failure let tests run that the baseline never reached."""
    mended = not before.failed or bool(set(before.failed) - set(after.failed or []))
    return mended and (after.suites > before.suites or (before.cut_short and after.ran >= before.ran))


def tail(log: Path, limit: int) -> str:
    """The last `limit` characters of a log as plain text; nothing for a log that is gone."""
    try:
        with log.open("rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - 4 * limit))
            return _plain(file.read(4 * limit))[-limit:]
    except FileNotFoundError:
        return ""


def _plain(output: bytes) -> str:
    return re.sub(CONTROLS, "", output.decode(errors="replace"))
