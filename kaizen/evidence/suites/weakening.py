"""Finds tests that a diff deleted, emptied, skipped or weakened.

Each old test is followed to what it became, in any file and under any name, and each of its assertions likewise.
What cannot be followed is lost. Counts are never compared, so a new test hides nothing.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, repeat
from typing import NamedTuple

from kaizen.evidence.credentials import redact
from kaizen.evidence.suites.languages import language_of_tests
from kaizen.evidence.suites.outline import SOMETIMES, TOP_LEVEL, Assertion, Function, Strength, compares

SAME_TEST = 0.6  # the share of words that a renamed and edited test keeps
SAME_VALUES = 0.8  # the share of values in common that shows one test to come from another
SAME_TITLE = 0.5  # the share of its name's words that a test with other values must keep
SAME_NAME = 0.3  # what keeping the whole name adds to the likeness
MAX_CANDIDATES = 50  # for each word or assertion, so that rewriting a huge suite stays linear
# A function defined outside the diff is known by its name. One like the second may as well be the code under test.
ASSERTS = r"_*(?i:assert|expect)(?![a-z])"
MAY_ASSERT = r"(?i)_*(?:assert|expect|check|verify|ensure|compare)"


class Placed(NamedTuple):
    path: str
    function: Function


class Loss(NamedTuple):
    path: str
    line: int | None
    problem: str
    origin: str  # where the test was


class Heir(NamedTuple):
    """A function that may have taken over assertions which another lost."""

    function: Function
    gained: list[Assertion]
    # Its own, and those of the tables and functions that it uses. Not joined: a file's tables are shared and large.
    literals: Sequence[frozenset[int]] = ()

    def lacks(self, literals: frozenset[int]) -> frozenset[int]:
        for each in self.literals:
            literals -= each
        return literals


def outline(path: str, source: bytes, is_script: bool) -> list[Function] | None:
    language = language_of_tests(path, source, is_script)
    if not language:
        return []
    if language == "py":
        from kaizen.evidence.suites import outline_python

        return outline_python.outline(path, source, is_script)
    from kaizen.evidence.suites import outline_braces

    return outline_braces.outline(path, source, language, is_script)


def tests_by_itself(path: str, script: bytes) -> bool:
    """Whether a script tests things itself, rather than starting tests or being the product."""
    functions = outline(path, script, is_script=True) or []
    return any(compares(each.assertions) or (each.is_test and each.name != TOP_LEVEL) for each in functions)


class Ledger:
    """Is given each changed file, keeps an outline of the functions that differ, and then names the losses."""

    def __init__(self) -> None:
        self._pairs: list[tuple[Placed, Placed]] = []
        self._gone: list[Placed] = []
        self._added: list[Placed] = []
        self._asserting: dict[str, frozenset[int]] = {}  # functions that assert for their callers, and their literals

    def add(self, path: str, old: bytes, new: bytes, is_script: bool) -> None:
        before = outline(path, old, is_script) or []
        after = outline(path, new, is_script)
        if after is None:  # broken, which the checks will show, or newer than this Python
            defined = {TOP_LEVEL, *re.findall(r"(?m)^[ \t]*(?:async )?def (\w+)", new.decode(errors="replace"))}
            after = [each for each in before if each.leaf in defined]
        for each in (*before, *after):
            if not each.is_test and any(not it.row and self._counts(it, ASSERTS) for it in each.assertions):
                self._asserting[each.leaf] = each.words.literals
        named = defaultdict(list)
        for each in reversed(list((Counter(after) - Counter(before)).elements())):
            named[each.name].append(Placed(path, each))
        for each in (Counter(before) - Counter(after)).elements():
            same = named[each.name]
            if new and same and (each.name == TOP_LEVEL or same[-1].function.is_test == each.is_test):
                self._pairs.append((Placed(path, each), same.pop()))
            else:
                self._gone.append(Placed(path, each))
        self._added += [each for left in named.values() for each in left]

    def losses(self) -> Iterator[Loss]:
        deleted, fresh = self._follow_renames()
        heirs = _Index(self._heirs(fresh))
        for old, new in self._pairs:
            if problem := self._problem(old.function, new.function, heirs):
                yield Loss(new.path, new.function.line, problem, old.path)
        for path, test in deleted:
            if not self._is_absorbed(test, heirs):
                yield Loss(path, None, f"{_called(test)} was deleted, or is no longer collected", path)

    def _heirs(self, fresh: list[Function]) -> Iterator[Heir]:
        """The functions that gained assertions and will run: tests, or called ones, with no new skip."""
        pairs = [(old.function, new.function) for old, new in self._pairs]
        gains = [(new, self._only_in(new, old, MAY_ASSERT), old.skips) for old, new in pairs]
        gains += [(new, self._only_in(new, None, MAY_ASSERT), SOMETIMES) for new in fresh]
        used = {name for function, _, _ in gains if function.name != TOP_LEVEL for name in function.words.names}
        used |= {hash(each.call) for _, gained, _ in gains for each in gained}
        for function, gained, most_skips in gains:
            if gained and function.skips <= most_skips and (function.is_test or hash(function.leaf) in used):
                yield self._heir(function, gained)

    def _follow_renames(self) -> tuple[list[Placed], list[Function]]:
        """Pair the tests that are gone with new ones like them. Returns what is left on each side."""
        free = {id(each.function): each for each in self._added}
        index = _Index(Heir(each, []) for _, each in self._added if each.is_test)
        twins = defaultdict(list)
        for _, each in reversed(self._added):
            if each.is_test:
                twins[each.words.key].append(each)
        left = {id(each.function): each for each in self._gone if each.function.is_test}

        def pair(old: Function, new: Function) -> None:
            self._pairs.append((left.pop(id(old)), free.pop(id(new))))

        for _, old in list(left.values()):
            if same := twins[old.words.key]:
                pair(old, same.pop())
        likely = [(_likeness(old, new), old, new) for _, old in left.values() for new, *_ in index.near(old)]
        for likeness, old, new in sorted(likely, key=lambda each: -each[0]):
            if likeness >= SAME_TEST and id(old) in left and id(new) in free:
                pair(old, new)
        return list(left.values()), [each.function for each in free.values()]

    def _problem(self, old: Function, new: Function, heirs: "_Index") -> str:
        if new.skips > old.skips:
            return "tests are left out here" if new.name == TOP_LEVEL else f"{_called(old)} is now skipped or not run"
        if old.is_test and new.empty and not old.empty and not self._is_absorbed(old, heirs):
            return f"{_called(old)} was emptied"
        if old.name == TOP_LEVEL and not old.is_test:
            return ""
        heir = self._heir(new, self._only_in(new, old, MAY_ASSERT))
        lost = [
            each
            for each in self._only_in(old, new, ASSERTS)
            if not _is_folded(each, heir) and not any(_came_from(it, old, new) for it in heirs.holders(each))
        ]
        spare_rows = sum(each.row for each in heir.gained) - sum(each.row for each in lost)
        updates = [each for each in heir.gained if not each.row]
        # A new assertion over a new table is one for each row.
        if updates and spare_rows > 1:
            updates += repeat(updates[0], spare_rows - 1)
        if not _are_updated([each for each in lost if not each.row], updates):
            return f"{_called(old)} had an assertion that was removed, loosened or can no longer fail"
        return f"{_called(old)} had a case that was removed or switched off" if spare_rows < 0 else ""

    def _is_absorbed(self, test: Function, heirs: "_Index") -> bool:
        """Whether other tests have taken over all of its assertions and values: it was split, merged or tabled."""
        near = [each for each in heirs.near(test) if each.function.is_test]
        missing = test.words.literals
        assertions = self._only_in(test, None, ASSERTS)
        for lost in assertions:
            holders = heirs.holders(lost) or [each for each in near if _is_folded(lost, each)]
            if not holders:
                return False
            for each in holders:
                missing = each.lacks(missing)
        return bool(assertions) and not missing

    def _heir(self, function: Function, gained: list[Assertion]) -> Heir:
        calls = {each.call for each in function.assertions}
        literals = [function.words.literals, *(self._asserting[name] for name in calls if name in self._asserting)]
        if function.repeats:
            literals.append(function.tables)
        return Heir(function, gained, literals)

    def _only_in(self, function: Function, other: Function | None, asserts: str) -> list[Assertion]:
        others = Counter(other.assertions if other else ())
        extra = (Counter(function.assertions) - others).elements()
        # A row that stood twice says nothing more than one; an assertion may, since the state changes between them.
        return [each for each in extra if self._counts(each, asserts) and not (each.row and each in others)]

    def _counts(self, assertion: Assertion, asserts: str) -> bool:
        return not assertion.call or assertion.call in self._asserting or bool(re.match(asserts, assertion.call))


class _Index:
    """Heirs, to be looked up by word or by an assertion that they gained."""

    def __init__(self, heirs: Iterable[Heir]) -> None:
        self._by_word: dict[int, list[Heir]] = defaultdict(list)
        self._by_assertion: dict[int, list[Heir]] = defaultdict(list)
        for heir in heirs:
            for word in _vocabulary(heir.function) | heir.function.title:
                self._by_word[word].append(heir)
            for each in heir.gained:
                self._by_assertion[each.words.key].append(heir)

    def near(self, test: Function) -> list[Heir]:
        """Those that share its rarest words."""
        shared = sorted(filter(None, map(self._by_word.get, _vocabulary(test) | test.title)), key=len)
        return list({id(heir): heir for heir in islice(chain(*shared), 2 * MAX_CANDIDATES)}.values())

    def holders(self, assertion: Assertion) -> list[Heir]:
        return self._by_assertion[assertion.words.key][:MAX_CANDIDATES]


def _came_from(holder: Heir, old: Function, new: Function) -> bool:
    """Whether an assertion moved there. Any new test may say `status == 200`; one that was split off has old values."""
    own = holder.function.words.literals
    if not holder.function.is_test:
        return hash(holder.function.leaf) in new.words.names
    return len(own & old.words.literals) >= SAME_VALUES * len(own)


def _is_folded(lost: Assertion, heir: Heir) -> bool:
    """Whether it lives on in a larger comparison, a row of a table, a loop or a shared function."""
    names, literals = lost.words.names, lost.words.literals
    gained = heir.gained[:MAX_CANDIDATES]
    able = [each for each in gained if not each.row and _replaces(each, lost)]
    if any(literals < each.words.literals and names <= each.words.names for each in able):
        return True
    if literals and not lost.row and any(each.row and literals <= each.words.literals for each in gained):
        return True
    looped = heir.function.repeats and bool(able) and (lost.row or not names.isdisjoint(heir.function.words.names))
    return (looped or any(each.call for each in able)) and not heir.lacks(literals)


def _are_updated(lost: list[Assertion], gained: list[Assertion]) -> bool:
    """Whether each can be given one of its own that says as much."""
    lost, gained = (sorted(side, key=lambda each: -each.strength) for side in (lost, gained))
    return len(lost) <= len(gained) and all(map(_replaces, gained, lost))


def _replaces(new: Assertion, old: Assertion) -> bool:
    needed = Strength.PLAIN if old.strength == Strength.EXACT else Strength.LOOSE
    return new.strength >= needed


def _vocabulary(function: Function) -> frozenset[int]:
    return function.words.names | function.words.literals


def _likeness(old: Function, new: Function) -> float:
    values, same_name = old.words.literals, old.leaf == new.leaf
    kept = len(values & new.words.literals)
    if kept < SAME_VALUES * len(values) and not same_name and _share(old.title, new.title) < SAME_TITLE:
        return 0  # another name and other values: a sibling, however alike the code
    one, other = _vocabulary(old), _vocabulary(new)
    likeness = max(_share(one, other), _share(one | old.title, other | new.title))
    # Where the code under test was renamed too, a short test keeps only its values.
    if len(values) > 1 and values == new.words.literals and len(one) == len(other):
        likeness = max(likeness, SAME_TEST)
    return likeness + SAME_NAME if same_name else likeness


def _share(one: frozenset[int], other: frozenset[int]) -> float:
    return len(one & other) / (len(one | other) or 1)


def _called(function: Function) -> str:
    return TOP_LEVEL if function.name == TOP_LEVEL else f"`{redact(function.name)[-100:]}`"
