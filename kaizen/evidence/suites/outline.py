"""What the audit keeps of a test, in any language: no source, only what it takes to know the test again."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

# The weights of skips. A test whose sum has grown is run less than it was.
ALWAYS = 100
SOMETIMES = 1  # it has a condition
TOP_LEVEL = "the top level"


def always_if(skipped: object) -> int:
    return ALWAYS if skipped else 0


class Strength(IntEnum):
    NONE = 0  # true whatever the code does
    LOOSE = 1  # truthy, not None, contains, greater than
    PLAIN = 2  # equal to true, false or empty: exact, but truthiness says as much
    EXACT = 3


class Words(NamedTuple):
    """The hashes of a piece of code's words. Layout, quotes and comments leave no trace."""

    key: int
    names: frozenset[int]
    literals: frozenset[int]

    @classmethod
    def of(cls, names: Iterable[str], literals: Iterable[str], shape: object) -> "Words":
        return cls(hash(shape), frozenset(map(hash, names)), frozenset(map(hash, literals)))


class Assertion(NamedTuple):
    words: Words
    strength: Strength
    call: str = ""  # set for a call, which counts only if the function turns out to assert something
    row: bool = False  # one case in a table


def asserts_itself(assertions: Iterable[Assertion]) -> bool:
    return any(not each.call and not each.row for each in assertions)


def compares(assertions: Iterable[Assertion]) -> bool:
    """Whether one of them judges a value. A script that only starts tests has at most a plain way to fail."""
    return any(not each.row and each.strength != Strength.PLAIN for each in assertions)


@dataclass(frozen=True)
class Function:
    """A test, or a function beside the tests that may assert on their behalf."""

    name: str
    is_test: bool
    words: Words
    assertions: tuple[Assertion, ...]
    skips: int = 0
    empty: bool = False
    repeats: bool = False  # it has a loop or a table
    line: int = field(default=1, compare=False)
    tables: frozenset[int] = field(default=frozenset(), compare=False)  # the file's literals outside any function

    @property
    def leaf(self) -> str:
        return self.name.rpartition(" > ")[2]

    @cached_property
    def title(self) -> frozenset[int]:
        words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", self.leaf)
        return frozenset(hash(word.lower()) for word in words if word.lower() not in ("test", "should"))
