"""Which tests failed, read line by line from the ordinary output of the common test runners.

Every reader sees every line, because `make test` or `npm test` may run any tool, or several.
"""

import re
import zlib
from bisect import insort
from collections.abc import Generator
from functools import cached_property

MAX_NAMES = 1000
MAX_NAME = 300
MAX_HELD = 50_000
MAX_DEPTH = 50

# A reader is sent one line at a time. Where it stands in its code is where the tool stands in its output.
Reader = Generator[None, str, None]


class Tally:
    """What one run has reported. Memory stays bounded: past MAX_NAMES, failures are only counted and hashed."""

    def __init__(self) -> None:
        self.names: list[str] = []  # sorted, so that the order of a parallel run does not matter
        self.unlisted = 0
        self.digest = 0
        self.suites = 0
        self.ran = 0
        self.cut_short = False
        self.summary = ""
        self._counted_failures = False

    @cached_property
    def _readers(self) -> list[Reader]:
        """Started at the first line, which spares a silent check their patterns."""
        readers = [read(self) for read in (_pytest, _unittest, _go, _cargo, _jest, _vitest, _mocha, _node)]
        for reader in readers:
            next(reader)
        return readers

    def feed(self, line: str) -> None:
        for reader in self._readers:
            reader.send(line)

    @property
    def failed(self) -> list[str] | None:
        return self.names if self.names or (self.suites and not self._counted_failures) else None

    def fail(self, name: str) -> None:
        name = re.sub(r" at 0x[0-9a-f]+", "", name)[:MAX_NAME]
        self.digest += zlib.crc32(name.encode(errors="replace"))
        insort(self.names, name)
        if len(self.names) > MAX_NAMES:
            self.names.pop()
            self.unlisted += 1

    def hold(self, held: list[str], name: str) -> None:
        """Keep a name until the tool says where it belongs."""
        if len(held) < MAX_HELD:
            held.append(name[:MAX_NAME])
        else:
            self.fail(name)

    def release(self, held: list[str], place: str = "") -> None:
        for name in held:
            self.fail(f"{place} {name}".strip())
        held.clear()

    def close(self, summary: str) -> None:
        """Record a suite's closing count. Of several, the one that shows failures is the one to quote."""
        counts = re.findall(r"(?<!\d)(\d{1,12}) (pass|fail|tests?\b)", summary)
        red = bool(re.search(r"[1-9]\d{0,11} (?:fail|error)|FAIL", summary))
        self.suites += 1
        self.ran += sum(int(number) for number, _ in counts)
        if red or not self._counted_failures:
            self.summary = summary
        self._counted_failures |= red


def _pytest(tally: Tally) -> Reader:
    banner = re.compile(r"={3,} (.+) ={3,}$")
    count = re.compile(r"(?:=+ )?(\d+ (?:passed|failed|errors?|skipped)(?:, \d+ [a-z ]+)*) in [\d.]+s")
    heading = re.compile(r"_+ (?!_ )(.+) _+$")
    # An id may hold " - " inside its brackets; the message starts at the first one after them.
    entry = re.compile(r"(FAILED|ERROR|SUBFAILED(\(.*?\)|\[.*?\])) (\S[^\[]*?(?:\[.*?\])?)(?: - |$)")
    section = ""
    headings: dict[str, list[str]] = {"FAILURES": [], "ERRORS": []}
    while True:
        line = yield
        if found := count.match(line):
            for held in headings.values():  # what is left where `-r` keeps failures out of the short summary
                tally.release(held)
            tally.close(found[1])
            section = ""
        elif found := banner.match(line):
            section = found[1]
        elif section in headings and (found := heading.match(line)):
            tally.hold(headings[section], found[1])
        elif section == "short test summary info" and (found := entry.match(line)):
            headings["ERRORS" if found[1] == "ERROR" else "FAILURES"].clear()
            tally.fail(f"{found[3]} {found[2] or ''}".strip())
            tally.cut_short |= "::" not in found[3]
        elif line.startswith("!!!") and section:
            tally.cut_short = True


def _unittest(tally: Tally) -> Reader:
    entry = re.compile(r"(?:FAIL|ERROR|UNEXPECTED SUCCESS): (\S+ \(.+)")
    count = re.compile(r"Ran ([1-9]\d* tests?) in [\d.]+s$")
    previous = ""
    while True:
        line = yield
        if previous.startswith("======") and (found := entry.match(line)):
            tally.fail(found[1])
            tally.cut_short |= "_FailedTest" in line or line.startswith("ERROR: setUp")
        elif line.startswith(("OK", "FAILED")) and (found := count.match(previous)):
            tally.close(f"{found[1]}, {line}")
        previous = line or previous


def _go(tally: Tally) -> Reader:
    entry = re.compile(r" *--- FAIL: (\S+) \(")
    package = re.compile(r"(ok  |FAIL)\t(\S+)(\t| \[)")
    held: list[str] = []
    while True:
        line = yield
        if found := entry.match(line):
            tally.hold(held, found[1])
            tally.ran += 1
        elif line.startswith("panic: "):
            tally.cut_short = True
        elif found := package.match(line):
            if found[1] == "FAIL" and not held:  # it did not build, or died outside any test
                tally.fail(found[2])
                tally.cut_short = True
            tally.release(held, found[2])
            if found[3] == "\t":  # rather than `[build failed]`
                tally.suites += 1


def _cargo(tally: Tally) -> Reader:
    entry = re.compile(r"(?:test (.+) \.\.\.|(\S.*) ---) FAILED$")
    count = re.compile(r"test result: \w+\. (\d+ passed; \d+ failed)")
    target = re.compile(r"error: (?:doc)?test failed, to rerun pass [`'](.+)[`']")
    held: list[str] = []
    while True:
        line = yield
        if line.endswith("FAILED") and (found := entry.match(line)):
            tally.hold(held, re.sub(r" \(line \d+\)| - should panic", "", found[1] or found[2]))
        elif found := count.match(line):
            tally.close(found[1])
        elif found := target.match(line):
            tally.cut_short |= not held  # the binary crashed
            tally.release(held or [""], f"[{found[1]}]")


def _jest(tally: Tally) -> Reader:
    header = re.compile(r" ?(FAIL|PASS) +(\S.*?)(?: \(\d[^()]*\))?$")
    count = re.compile(r"Tests: +(\d.* total|0 total)$")
    file = last = ""
    repeating = False
    while True:
        line = yield
        if found := header.match(line):
            file = found[2] if found[1] == "FAIL" else ""
        elif line.startswith("  ● ") and file and not repeating and line != "  ● Console":
            name = f"{file} › {line[4:]}"
            if name != last:  # a test with two errors is printed twice
                tally.fail(name)
            last = name
            tally.cut_short |= line.endswith("Test suite failed to run")
        elif line == "Summary of all failing tests":
            repeating = True
        elif found := count.match(line):
            tally.close(found[1])
            file = last = ""
            repeating = False


def _vitest(tally: Tally) -> Reader:
    count = re.compile(r" +Tests  (\d.*) \(\d+\)$")
    listing = False
    last = ""
    while True:
        line = yield
        if line.startswith("⎯") and " Failed " in line:
            listing = True
            tally.cut_short |= "Failed Suites" in line
        elif listing and line.startswith(" FAIL  ") and line != last:
            tally.fail(line.removeprefix(" FAIL  "))
            last = line
        elif found := count.match(line):
            tally.close(found[1])
            listing = False
            last = ""


def _mocha(tally: Tally) -> Reader:
    passing = re.compile(r"  (\d+ passing) \(\d+\w+\)$")
    failing = re.compile(r"  (\d{1,12}) failing$")
    line = yield
    while True:
        if not (passed := passing.match(line)):
            line = yield
            continue
        tally.close(passed[1])
        line = yield
        if line.endswith(" pending"):
            line = yield
        if failed := failing.match(line):
            tally.summary = f"{passed[1]}, {failed[1]} failing"
            tally.ran += int(failed[1])
            for number in range(1, int(failed[1]) + 1):
                yield from _mocha_failure(tally, f"  {number}) ")


def _mocha_failure(tally: Tally, start: str) -> Reader:
    """A title runs over one line for each enclosing suite and ends in a colon."""
    while not (line := (yield)).startswith(start):
        pass
    title = [line.removeprefix(start)]
    while not title[-1].endswith(":") and len(title) < MAX_DEPTH:
        title.append((yield).strip())
    tally.fail(" > ".join(title).removesuffix(":"))
    tally.cut_short |= '" hook' in title[-1]


def _node(tally: Tally) -> Reader:
    """`node --test`, as TAP or as spec, and other producers of TAP."""
    opening = re.compile(r"( *)(?:# Subtest:|▶) (.+)")
    entry = re.compile(r"( *)(?:not ok \d+ (?:- )?(.+)|✖ (.+) \([\d.]+ms\)$)")
    count = re.compile(r"[#ℹ] (pass|fail) +(\d+)$")
    suites: dict[int, str] = {}
    passed = "0"
    repeating = False
    while True:
        line = yield
        if found := opening.match(line):
            suites = {depth: name for depth, name in suites.items() if depth < len(found[1])}
            suites[len(found[1])] = found[2]
            repeating = False
        elif not repeating and (found := entry.match(line)) and not re.search(r"(?i) # (?:TODO|SKIP)", line):
            name = found[2] or found[3]
            tally.fail(" > ".join([*(suite for depth, suite in suites.items() if depth < len(found[1])), name]))
            tally.cut_short |= name.endswith(("js", ".ts"))  # a whole file did not load
        elif line == "✖ failing tests:":
            repeating = True
        elif found := count.match(line):
            if found[1] == "pass":
                passed = found[2]
            else:
                tally.close(f"{found[2]} failed, {passed} passed")
