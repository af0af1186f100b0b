"""Outlines the tests of a Python file: pytest, unittest or plain asserts."""

import ast
import re
import warnings
from collections import ChainMap
from collections.abc import Iterator, Sequence
from dataclasses import replace

from kaizen.evidence.suites.outline import ALWAYS, SOMETIMES, TOP_LEVEL, Assertion, Function, Strength, Words, always_if

Def = ast.FunctionDef | ast.AsyncFunctionDef
EXITS = ("exit", "_exit", "quit")
SKIP_CALLS = ("skip", "skipTest", "xfail", "SkipTest", "importorskip")
LOOSE_METHODS = r"assert(?:Not|IsNot|In$|IsInstance|Greater|Less|Regex)|assert_called$"
EQUAL_METHODS = ("assertEqual", "assertIs", "assertAlmostEqual", "assertListEqual", "assertDictEqual")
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
        self.bases = {_name(base) for node in module.body if isinstance(node, ast.ClassDef) for base in node.bases}
        self.found: dict[str, Function] = {}  # as in Python, a second definition replaces the first

    def functions(self) -> list[Function]:
        loose = [node for node in self.module.body if not isinstance(node, Def | ast.ClassDef)]
        top = self._function(TOP_LEVEL, loose, [], 0)
        collected = self.is_script or re.fullmatch(r"test.*|.*_tests?\.py", self.name)
        self._collect(self.module.body, "", top.skips + always_if(not collected))
        asserts = any(not each.call for each in top.assertions if not each.row)
        if self.is_script:  # nothing runs a script's tests but its own calls
            starts = {"main", *(each.leaf for each in self.found.values() if each.is_test)}
            own = (each._replace(call="") if each.call in starts else each for each in top.assertions)
            top = replace(top, assertions=tuple(own))
        skips = top.skips if asserts else 0
        if self.name == "conftest.py":
            skips = self._exclusions()
        top = replace(top, is_test=asserts, skips=skips)
        return [replace(each, tables=top.words.literals) for each in (top, *self.found.values())]

    def _collect(self, body: Sequence[ast.stmt], prefix: str, skips: int) -> None:
        values = _values(body)
        skips += self._marks([values["pytestmark"]] if "pytestmark" in values else [])
        skips += always_if(_truth(values.get("__test__")) is False)
        skips += sum(_Body(node.body).skips for node in body if isinstance(node, Def) and _is_setup(node))
        for node in body:
            if isinstance(node, Def):
                name = prefix + node.name
                is_test = node.name.startswith("test") and "fixture" not in map(_name, node.decorator_list)
                function = self._function(name, node.body, node.decorator_list, skips)
                own_skips = function.skips if is_test else 0
                self.found[name] = replace(function, is_test=is_test, skips=own_skips, line=node.lineno)
            elif isinstance(node, ast.ClassDef):
                collected = node.name.startswith("Test") or node.name in self.bases or node.bases
                inherited = skips + self._marks(node.decorator_list) + always_if(not collected)
                self._collect(node.body, f"{prefix}{node.name} > ", inherited)
            elif isinstance(node, ast.If):
                self._collect([*node.body, *node.orelse], prefix, skips + always_if(_truth(node.test) is False))

    def _function(self, name: str, code: Sequence[ast.stmt], decorators: Sequence[ast.expr], skips: int) -> Function:
        body = _Body(code)
        marks = [each for each in decorators if isinstance(each, ast.Call) and _name(each) == "parametrize"]
        tables = [*body.loops, *(table for mark in marks for table in mark.args[1:2])]
        rows = [Assertion(_words([row]), Strength.EXACT, row=True) for row in self._rows(tables, body.loops, code)]
        return Function(
            name,
            is_test=False,
            words=_words([*(each for each in code if not _is_filler(each)), *(tables if marks else [])]),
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
            name = _name(mark).lower()
            if isinstance(mark, ast.List | ast.Tuple):
                weight += self._marks(mark.elts)
            elif name in ("skip", "expectedfailure") or (name == "xfail" and not condition):
                weight += ALWAYS
            elif name in ("skipif", "skipunless", "xfail"):
                weight += ALWAYS if _truth(condition) is (name != "skipunless") else SOMETIMES
        return weight

    def _exclusions(self) -> int:
        count = 0
        for node in self.module.body:
            if isinstance(node, Def):
                if node.name.startswith("pytest_") or _is_setup(node):
                    count += len(re.findall(EXCLUDING, ast.unparse(node))) + (node.name == "pytest_ignore_collect")
            elif "collect_ignore" in ast.unparse(node):
                count += len(_words([node]).literals)
        return count


class _Body:
    """The assertions that can be reached and can fail, and the ways out that come before them."""

    def __init__(self, code: Sequence[ast.stmt]) -> None:
        self.assertions: list[Assertion] = []
        self.loops: list[ast.expr] = []
        self.skips = 0
        self.acts = False
        self._block(code, None)

    def _block(self, code: Sequence[ast.stmt], guard: ast.expr | None) -> bool:
        """Returns whether the block always leaves. `guard` is the condition that it runs under."""
        for node in code:
            value = node.value if isinstance(node, ast.Expr | ast.Return | ast.Assign) else getattr(node, "exc", None)
            value = value.value if isinstance(value, ast.Await) else value
            name = _name(value)
            quits = name in EXITS and isinstance(value, ast.Call) and all(_truth(arg) is False for arg in value.args)
            if name in SKIP_CALLS:
                self.skips += SOMETIMES if guard or name == "importorskip" else ALWAYS
            elif quits or isinstance(node, ast.Continue) or (isinstance(node, ast.Return) and not name):
                if guard and node is code[0] and all(each.call for each in self.assertions):
                    self.skips += SOMETIMES
                return True
            elif name == "fail" or (guard and name in (*EXITS, "SystemExit", "AssertionError")):
                self.assertions.append(Assertion(_words([guard or node]), Strength.PLAIN))
            else:
                leaves = self._statement(node, guard) or isinstance(node, ast.Return)
                self._call(value)
                if leaves:
                    return True
        return False

    def _statement(self, node: ast.stmt, guard: ast.expr | None) -> bool:
        self.acts |= not _is_filler(node)
        match node:
            case ast.Assert(test):
                self._assert([test], _strength(test))
            case ast.If(test, body, orelse) if _truth(test) is not None:
                return self._block(body if _truth(test) else orelse, guard)
            case ast.If(test, body, orelse):
                self._block(body, guard if _name(getattr(test, "left", None)) == "__name__" else test)
                self._block(orelse, test)
            case ast.For(_, source, body) | ast.AsyncFor(_, source, body) | ast.While(source, body):
                self.loops.append(source)
                self._block([] if _truth(source) is False else body, guard)
                self._block(node.orelse, source)
            case ast.With(items, body) | ast.AsyncWith(items, body):
                managers = [item.context_expr for item in items]
                for manager in managers:
                    self._call(manager)
                if not any(_name(each) == "suppress" and _catches_assertions(each) for each in managers):
                    return self._block(body, guard)
            case ast.Try(body, handlers, orelse, finalbody) | ast.TryStar(body, handlers, orelse, finalbody):
                self._block([*([] if any(map(_swallows, handlers)) else body), *orelse], guard)
                for handler in handlers:
                    self._block(handler.body, handler.type or guard)
                self._block(finalbody, guard)
            case ast.Match(subject, cases):
                for case in cases:
                    self._block(case.body, subject)
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                self.assertions += _Body(node.body).assertions
        return False

    def _call(self, call: ast.expr | None) -> None:
        if not isinstance(call, ast.Call):
            return
        name, args = _name(call), call.args
        if name in ("assertTrue", "assertFalse") and args:
            self._assert(args[:1], _strength(args[0] if name == "assertTrue" else ast.UnaryOp(ast.Not(), args[0])))
        elif name in EQUAL_METHODS and len(args) > 1:
            self._assert(args[:2], _equality(args[0], args[1]))
        elif re.match(LOOSE_METHODS, name):
            varies = not args or any(_truth(arg) is None for arg in args)
            self._assert([call], Strength.LOOSE if varies else Strength.NONE)
        elif name in ("raises", "warns", "deprecated_call") or name.startswith(("assertRaises", "assertWarns")):
            broad = args and _name(args[0]) in ("Exception", "BaseException") and not call.keywords
            self._assert([call], Strength.LOOSE if broad else Strength.EXACT)
        elif re.match("assert[A-Z]", name) and len(args) < 2:
            self._assert([call], Strength.PLAIN)
        elif name:
            self.assertions.append(Assertion(_words([call]), Strength.PLAIN, call=name))

    def _assert(self, nodes: Sequence[ast.expr], strength: Strength) -> None:
        if strength:
            self.assertions.append(Assertion(_words(nodes), strength))


def _strength(test: ast.expr) -> Strength:
    match test:
        case _ if _truth(test) is not None:
            return Strength.NONE if _truth(test) else Strength.PLAIN
        case ast.BoolOp(ast.And(), values):
            return max(map(_strength, values))
        case ast.BoolOp(ast.Or(), values):
            return min(Strength.LOOSE, *map(_strength, values))
        case ast.Compare(left, [ast.Eq() | ast.Is(), *_], [right, *_]):
            return _equality(left, right)
        case ast.Compare(ast.Call(ast.Name("len")), [ast.GtE()], [ast.Constant(0)]):
            return Strength.NONE
        case ast.Compare(ast.Call(ast.Name("abs")), [ast.Lt() | ast.LtE()]):
            return Strength.EXACT
        case ast.Call(ast.Name("all"), [ast.GeneratorExp(each) | ast.ListComp(each)]):
            return _strength(each)
        case ast.Call() if re.search("close|equal|fullmatch", _name(test)):
            return Strength.EXACT
    return Strength.LOOSE


def _equality(left: ast.expr, right: ast.expr) -> Strength:
    if ast.dump(left) == ast.dump(right) or (isinstance(left, ast.Constant) and isinstance(right, ast.Constant)):
        return Strength.NONE
    plain = any(ast.unparse(side) in ("True", "False", "[]", "{}", "()", "''") for side in (left, right))
    return Strength.PLAIN if plain or (_name(left) == "len" and _truth(right) is False) else Strength.EXACT


def _truth(node: ast.expr | None) -> bool | None:
    """An expression's truth where that is fixed."""
    match node:
        case ast.Constant(value):
            return bool(value)
        case ast.Tuple(items) | ast.List(items):
            return bool(items)
        case ast.UnaryOp(ast.Not(), operand) if (truth := _truth(operand)) is not None:
            return not truth
    return None


def _swallows(handler: ast.ExceptHandler) -> bool:
    idle = all(
        _is_filler(each) or re.match(r"print|log|warn|return$|continue", ast.unparse(each)) for each in handler.body
    )
    return idle and (not handler.type or _catches_assertions(handler.type))


def _catches_assertions(caught: ast.expr) -> bool:
    return bool(re.search(r"\b(?:AssertionError|Exception|BaseException)\b", ast.unparse(caught)))


def _is_filler(node: ast.stmt) -> bool:
    return isinstance(node, ast.Pass) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))


def _is_setup(node: Def) -> bool:
    autouse = any("autouse=True" in ast.unparse(each) for each in node.decorator_list)
    return autouse or bool(re.fullmatch(r"setUp(?:Class|Module)?|setup_(?:method|class|module|function)", node.name))


def _name(node: ast.AST | None) -> str:
    node = node.func if isinstance(node, ast.Call) else node
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else ""


def _values(code: Sequence[ast.stmt]) -> dict[str, ast.expr]:
    return {_name(node.targets[0]): node.value for node in code if isinstance(node, ast.Assign)}


def _words(nodes: Sequence[ast.AST]) -> Words:
    found = [word for node in nodes for word in _leaves(node)]
    names = (text for kind, text in found if kind == "name" and text not in ("self", "pytest"))
    return Words.of(names, (text for kind, text in found if kind == "literal"), tuple(found))


def _leaves(root: ast.AST) -> Iterator[tuple[str, str]]:
    stack = [root]
    while stack:
        match node := stack.pop():
            case ast.Constant(int() as number) if number.bit_length() > 64:  # `str` refuses the very largest
                yield "literal", hex(number)
            case ast.Constant(value):
                yield "literal", str(value)
            case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as value)):
                yield "literal", f"-{value}"
            case _:
                named = isinstance(node, ast.Name | ast.Attribute)
                yield ("name", _name(node)) if named else ("syntax", type(node).__name__)
                stack += ast.iter_child_nodes(node)
