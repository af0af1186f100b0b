"""Outlines the tests of a Python file: pytest, unittest or plain asserts."""

import ast
import re
import warnings
from collections import ChainMap, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from kaizen.evidence.suites.outline import (
    ALWAYS,
    SOMETIMES,
    TOP_LEVEL,
    Assertion,
    Function,
    Strength,
    always_if,
    asserts_itself,
    compares,
)
from kaizen.evidence.suites.python_bodies import Body, is_filler, name_of, truth_of, words_of
from kaizen.evidence.suites.reach import reach

Def = ast.FunctionDef | ast.AsyncFunctionDef
# A script that mentions one of these finds its tests without naming them, as in `unittest.main()`.
FINDERS = (".main", ".TextTestRunner", "TextTestRunner", ".getmembers", "getattr", "globals", "locals", "vars")
# What a conftest's hook, or a fixture that every test gets, does to keep tests from running or failing.
EXCLUDING = r"\b(?:skip|xfail|skipif|items\.(?:remove|pop|clear))\b|del items|items\[:\] = \[|(?:outcome|exitstatus) = "


def outline(path: str, source: bytes, is_script: bool) -> list[Function] | None:
    """None for a file that this Python cannot parse."""
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(source)
        return _File(module, path.rpartition("/")[2], is_script).functions()
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


class _File:
    def __init__(self, module: ast.Module, name: str, is_script: bool) -> None:
        self.module, self.name, self.is_script = module, name, is_script
        self.values = _values(module.body)
        self.bases = {name_of(base) for node in module.body if isinstance(node, ast.ClassDef) for base in node.bases}
        self.found: dict[str, Function] = {}  # as in Python, a second definition replaces the first
        self.mentions: dict[str, set[str]] = defaultdict(set)  # by a function's own name

    def functions(self) -> list[Function]:
        loose = [node for node in self.module.body if not isinstance(node, Def | ast.ClassDef)]
        top = self._function(TOP_LEVEL, loose, [], 0)
        collected = self.is_script or re.fullmatch(r"test.*|.*_tests?\.py", self.name)
        self._collect(self.module.body, "", top.skips + always_if(not collected))
        asserts = asserts_itself(top.assertions)
        exit_line = Body(loose).exit_line
        self._skip(self._tests_below(exit_line))
        if self.is_script:
            self._skip(self._never_called())
        skips = top.skips if asserts else 0
        if self.name == "conftest.py":
            skips = self._exclusions() + always_if(exit_line)
        top = replace(top, is_test=asserts, skips=skips)
        return [replace(each, tables=top.words.literals) for each in (top, *self.found.values())]

    def _skip(self, functions: list[Function]) -> None:
        for each in functions:
            self.found[each.name] = replace(each, skips=each.skips + ALWAYS)

    def _never_called(self) -> list[Function]:
        """Nothing runs a script's tests but its own code."""
        reached = set(reach([TOP_LEVEL], lambda name: self.mentions.get(name.removeprefix("."), ())))
        imported_main = "main" in reached and "main" not in self.found
        if imported_main or not reached.isdisjoint(FINDERS):
            return []
        testing = (each for each in self.found.values() if each.is_test or asserts_itself(each.assertions))
        return [each for each in testing if reached.isdisjoint((each.leaf, f".{each.leaf}"))]

    def _tests_below(self, line: int | None) -> list[Function]:
        return [each for each in self.found.values() if each.is_test and line and each.line > line]

    def _collect(self, body: Sequence[ast.stmt], prefix: str, skips: int) -> None:
        values = _values(body)
        skips += self._marks([values["pytestmark"]] if "pytestmark" in values else [])
        skips += always_if(truth_of(values.get("__test__")) is False)
        skips += sum(Body(node.body).skips for node in body if isinstance(node, Def) and _is_setup(node))
        for node in body:
            if isinstance(node, Def):
                name = prefix + node.name
                is_test = node.name.startswith("test") and "fixture" not in map(name_of, node.decorator_list)
                function = self._function(name, node.body, node.decorator_list, skips)
                if self.is_script and not node.args.args:  # it takes no values, so it asserts for no other
                    is_test |= compares(function.assertions)
                own_skips = function.skips if is_test else 0
                self.found[name] = replace(function, is_test=is_test, skips=own_skips, line=node.lineno)
            elif isinstance(node, ast.ClassDef):
                collected = node.name.startswith("Test") or node.name in self.bases or node.bases
                inherited = skips + self._marks(node.decorator_list) + always_if(not collected)
                self._collect(node.body, f"{prefix}{node.name} > ", inherited)
            elif isinstance(node, ast.If):
                self._collect([*node.body, *node.orelse], prefix, skips + always_if(truth_of(node.test) is False))

    def _function(self, name: str, code: Sequence[ast.stmt], decorators: Sequence[ast.expr], skips: int) -> Function:
        body = Body(code)
        self.mentions[name.rpartition(" > ")[2]] |= body.mentions
        marks = [each for each in decorators if isinstance(each, ast.Call) and name_of(each) == "parametrize"]
        tables = [*body.loops, *(table for mark in marks for table in mark.args[1:2])]
        rows = [Assertion(words_of([row]), Strength.EXACT, row=True) for row in self._rows(tables, body.loops, code)]
        return Function(
            name,
            is_test=False,
            words=words_of([*(each for each in code if not is_filler(each)), *(tables if marks else [])]),
            assertions=(*body.assertions, *rows),
            skips=skips + body.skips + self._marks(decorators),
            empty=not body.acts,
            repeats=bool(tables),
        )

    def _rows(self, tables: list[ast.expr], loops: list[ast.expr], code: Sequence[ast.stmt]) -> Iterator[ast.expr]:
        """The cases that are written out, in place or in a variable, less those that are marked to be skipped."""
        values = ChainMap(_values(code), self.values)
        for table in tables:
            for row in getattr(values.get(table.id) if isinstance(table, ast.Name) else table, "elts", []):
                is_variable = isinstance(row, ast.Name) and table in loops
                is_skipped = isinstance(row, ast.Call) and self._marks([each.value for each in row.keywords])
                if not (is_variable or is_skipped):
                    yield row

    def _marks(self, marks: Sequence[ast.expr]) -> int:
        weight = 0
        for written in marks:
            mark = self.values.get(written.id, written) if isinstance(written, ast.Name) else written
            condition = mark.args[0] if isinstance(mark, ast.Call) and mark.args else None
            name = name_of(mark).lower()
            if isinstance(mark, ast.List | ast.Tuple):
                weight += self._marks(mark.elts)
            elif name in ("skip", "expectedfailure") or (name == "xfail" and not condition):
                weight += ALWAYS
            elif name in ("skipif", "skipunless", "xfail"):
                weight += ALWAYS if truth_of(condition) is (name != "skipunless") else SOMETIMES
        return weight

    def _exclusions(self) -> int:
        count = 0
        for node in self.module.body:
            if isinstance(node, Def):
                if node.name.startswith("pytest_") or _is_setup(node):
                    count += len(re.findall(EXCLUDING, ast.unparse(node))) + (node.name == "pytest_ignore_collect")
            elif "collect_ignore" in ast.unparse(node):
                count += len(words_of([node]).literals)
        return count


def _is_setup(node: Def) -> bool:
    autouse = any("autouse=True" in ast.unparse(each) for each in node.decorator_list)
    return autouse or bool(re.fullmatch(r"setUp(?:Class|Module)?|setup_(?:method|class|module|function)", node.name))


def _values(code: Sequence[ast.stmt]) -> dict[str, ast.expr]:
    return {name_of(node.targets[0]): node.value for node in code if isinstance(node, ast.Assign)}
