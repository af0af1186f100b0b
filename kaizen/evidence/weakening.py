"""Finds tests that a diff deleted, emptied, skipped or weakened.

Each old test is followed to what it became, in any file and under any name, and each of its assertions likewise.
What cannot be followed is lost. Counts are never compared, so a new test hides nothing.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from kaizen.evidence.credentials import redact
from kaizen.evidence.outline import ASSERTING, TOP_LEVEL, Assertion, Function, Strength

SAME_TEST = 0.6  # the share of words that a renamed and edited test keeps
SAME_NAME = 0.3  # what keeping the name adds to that share
MAX_CANDIDATES = 50  # for each word, so that rewriting a huge suite stays linear
TEST_FILE = r"(?:^|/)(?:tests?|specs?|__tests__|e2e)/|(?:^|[/._-])(?:conftest|tests?|spec|cy)[._-][^/]*$"
LANGUAGES = {"py": "py", "go": "go", "rs": "rs"} | dict.fromkeys(
    ("js", "jsx", "ts", "tsx", "mjs", "cjs", "mts", "cts"), "js"
)


class Placed(NamedTuple):
    path: str
    function: Function


class Loss(NamedTuple):
    path: str
    line: int | None
    problem: str
    origin: str  # where the test was


def is_test_file(path: str) -> bool:
    return path.endswith("_test.go") if path.endswith(".go") else bool(re.search(TEST_FILE, path))


def outline(path: str, source: bytes, is_script: bool) -> list[Function] | None:
    language = LANGUAGES.get(path.rpartition(".")[2])
    if not language or not (is_script or is_test_file(path) or (language == "rs" and b"test" in source)):
        return []
    if language == "py":
        from kaizen.evidence import outline_python

        return outline_python.outline(path, source, is_script)
    from kaizen.evidence import outline_braces

    return outline_braces.outline(path, source, language, is_script)


class Ledger:
    """Is given each changed file, keeps an outline of the functions that differ, and then names the losses."""

    def __init__(self) -> None:
        self._pairs: list[tuple[Placed, Placed]] = []
        self._gone: list[Placed] = []
        self._added: list[Placed] = []
        self._asserting: dict[str, frozenset[int]] = {}  # functions that assert for their callers, and their literals

    def add(self, path: str, old: bytes, new: bytes, is_script: bool) -> None:
        before, after = outline(path, old, is_script), outline(path, new, is_script)
        if before is None:
            before = []
        if after is None:  # broken, which the checks will show, or newer than this Python
            defined = {TOP_LEVEL, *re.findall(r"(?m)^[ \t]*(?:async )?def (\w+)", new.decode(errors="replace"))}
            after = [each for each in before if each.leaf in defined]
        for each in (*before, *after):
            if not each.is_test and any(not it.row and self._counts(it) for it in each.assertions):
                self._asserting[each.leaf] = each.words.literals
        named = defaultdict(list)
        for each in reversed(list((Counter(after) - Counter(before)).elements())):
            named[each.name].append(Placed(path, each))
        for each in (Counter(before) - Counter(after)).elements():
            if named[each.name] and (each.name == TOP_LEVEL or named[each.name][-1].function.is_test == each.is_test):
                self._pair_in_place(Placed(path, each), named[each.name].pop(), moved=not new)
            else:
                self._gone.append(Placed(path, each))
        self._added += [each for left in named.values() for each in left]

    def _pair_in_place(self, old: Placed, new: Placed, moved: bool) -> None:
        if moved:  # even an absent file has a top level
            self._gone.append(old)
        else:
            self._pairs.append((old, new))

    def losses(self) -> Iterator[Loss]:
        deleted, fresh = self._follow_renames()
        gains = [(new.function, self._only_in(new.function, old.function)) for old, new in self._pairs]
        gains += [(each, self._only_in(each, None)) for each in fresh]
        called = {it.call for _, gained in gains for it in gained}
        gains = [(each, gained) for each, gained in gains if each.is_test or each.leaf in called]
        before = {id(new.function): old.function.skips for old, new in self._pairs}
        heirs = _Index((each, gained) for each, gained in gains if gained and each.skips <= before.get(id(each), 1))
        for old, new in self._pairs:
            if problem := self._problem(old.function, new.function, heirs):
                yield Loss(new.path, new.function.line, problem, old.path)
        for path, test in deleted:
            if not self._is_absorbed(test, heirs):
                yield Loss(path, None, f"{_called(test)} was deleted, or is no longer collected", path)

    def _follow_renames(self) -> tuple[list[Placed], list[Function]]:
        """Pair the tests that are gone with new ones like them. Returns what is left on each side."""
        free = {id(each.function): each for each in self._added}
        index = _Index((each, []) for _, each in self._added if each.is_test)
        twins = defaultdict(list)
        for _, each in reversed(self._added):
            twins[each.is_test, each.words.key].append(each)
        left = {id(each.function): each for each in self._gone if each.function.is_test}

        def pair(old: Function, new: Function) -> None:
            self._pairs.append((left.pop(id(old)), free.pop(id(new))))

        for _, old in list(left.values()):
            if same := twins[True, old.words.key]:
                pair(old, same.pop())
        likely = [(_likeness(old, new), old, new) for _, old in left.values() for new, _ in index.near(old)]
        for likeness, old, new in sorted(likely, key=lambda each: -each[0]):
            if likeness >= SAME_TEST and id(old) in left and id(new) in free:
                pair(old, new)
        return list(left.values()), [each.function for each in free.values()]

    def _problem(self, old: Function, new: Function, heirs: "_Index") -> str:
        if new.skips > old.skips:
            return "tests are left out here" if new.name == TOP_LEVEL else f"{_called(old)} is now skipped or not run"
        if old.is_test and new.empty and not old.empty and not self._is_absorbed(old, heirs):
            return f"{_called(old)} was emptied"
        gained = self._only_in(new, old)
        lost = [each for each in self._only_in(old, new) if not heirs.take(each, besides=new)]
        # What was updated in place goes first, the strongest first; what is left may have been folded.
        spare = sorted(gained, key=lambda each: each.strength)
        lost = [each for each in lost if not self._is_folded(each, new, gained)]
        for each in sorted(lost, key=lambda each: -each.strength):
            if not (update := next((it for it in spare if _replaces(it, each)), None)):
                what = "a case" if each.row else "an assertion"
                return f"{_called(old)} had {what} that was removed, loosened or can no longer fail"
            spare.remove(update)
        return ""

    def _is_absorbed(self, test: Function, heirs: "_Index") -> bool:
        """Whether other tests have taken over all of its assertions and values: it was split, merged or tabled."""
        near = [(each, gained) for each, gained in heirs.near(test) if each.is_test]
        literals: set[int] = set()
        assertions = self._only_in(test, None)
        for lost in assertions:
            holders = heirs.holders(lost) or [each for each, gained in near if self._is_folded(lost, each, gained)]
            if not holders:
                return False
            literals.update(*map(self._literals, holders))
        return bool(assertions) and test.words.literals <= literals

    def _is_folded(self, lost: Assertion, into: Function, gained: list[Assertion]) -> bool:
        """Whether it lives on in a table, a loop, a shared function or a larger comparison."""
        able = [each for each in gained if not each.row and _replaces(each, lost._replace(row=False))]
        if any(lost.words.literals < each.words.literals and lost.words.names <= each.words.names for each in able):
            return True
        tabled = into.repeats and bool(able) and bool(lost.words.names & into.words.names or lost.row)
        grown = not lost.row and any(each.row and lost.words.literals <= each.words.literals for each in gained)
        shared = any(each.call for each in able)
        return (grown and bool(lost.words.literals)) or (
            (tabled or shared) and lost.words.literals <= self._literals(into)
        )

    def _literals(self, function: Function) -> frozenset[int]:
        shared = (self._asserting.get(each.call, frozenset()) for each in function.assertions)
        return function.words.literals.union(function.tables if function.repeats else (), *shared)

    def _only_in(self, function: Function, other: Function | None) -> list[Assertion]:
        extra = Counter(function.assertions) - Counter(other.assertions if other else ())
        return [each for each in extra.elements() if self._counts(each)]

    def _counts(self, assertion: Assertion) -> bool:
        return not assertion.call or assertion.call in self._asserting or bool(re.match(ASSERTING, assertion.call))


Heir = tuple[Function, list[Assertion]]


class _Index:
    """Functions with the assertions that they gained, to be looked up by word or by assertion."""

    def __init__(self, heirs: Iterable[Heir]) -> None:
        self._by_word: dict[int, list[Heir]] = defaultdict(list)
        self._by_assertion: dict[int, list[Function]] = defaultdict(list)
        for heir in heirs:
            for word in _vocabulary(heir[0]) | heir[0].title:
                self._by_word[word].append(heir)
            for each in heir[1]:
                self._by_assertion[each.words.key].append(heir[0])

    def near(self, test: Function) -> list[Heir]:
        """Those that share one of its rarest words."""
        shared = sorted(filter(None, map(self._by_word.get, _vocabulary(test) | test.title)), key=len)
        return list({id(heir): heir for heirs in shared[:8] for heir in islice(heirs, MAX_CANDIDATES)}.values())

    def holders(self, assertion: Assertion) -> list[Function]:
        return self._by_assertion[assertion.words.key][:MAX_CANDIDATES]

    def take(self, assertion: Assertion, besides: Function) -> bool:
        """Whether the very assertion moved elsewhere."""
        return any(each is not besides for each in self.holders(assertion))


def _replaces(new: Assertion, old: Assertion) -> bool:
    needed = Strength.PLAIN if old.strength == Strength.EXACT else Strength.LOOSE
    return new.row == old.row and new.strength >= needed


def _vocabulary(function: Function) -> frozenset[int]:
    return function.words.names | function.words.literals


def _likeness(old: Function, new: Function) -> float:
    def share(one: frozenset[int], other: frozenset[int]) -> float:
        return len(one & other) / (len(one | other) or 1)

    one, other = _vocabulary(old), _vocabulary(new)
    return max(share(one, other), share(one | old.title, other | new.title)) + SAME_NAME * (old.leaf == new.leaf)


def _called(function: Function) -> str:
    return TOP_LEVEL if function.name == TOP_LEVEL else f"`{redact(function.name)[-100:]}`"
