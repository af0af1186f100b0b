"""What one Python function asserts, and what keeps it from getting there."""

import ast
import re
from collections.abc import Iterator, Sequence

from kaizen.evidence.suites.outline import ALWAYS, SOMETIMES, Assertion, Strength, Words

EXITS = ("exit", "_exit", "quit", "SystemExit")
SKIP_CALLS = ("skip", "skipTest", "xfail", "SkipTest", "importorskip")
LOOSE_METHODS = r"assert(?:Not|IsNot|In$|IsInstance|Greater|Less|Regex)|assert_called$"
EQUAL_METHODS = ("assertEqual", "assertIs", "assertAlmostEqual", "assertListEqual", "assertDictEqual")


class Body:
    """The assertions that can be reached and can fail, and the ways out that come before them."""

    def __init__(self, code: Sequence[ast.stmt]) -> None:
        self.assertions: list[Assertion] = []
        self.loops: list[ast.expr] = []
        self.skips = 0
        self.acts = False
        self.mentions: set[str] = set()  # the names in the code that is reached
        self.exit_line: int | None = None  # of the statement that always leaves
        for node in code:
            if self._block([node], None):
                self.exit_line = node.lineno
                break

    def _block(self, code: Sequence[ast.stmt], guard: ast.expr | None) -> bool:
        """Returns whether the block always leaves. `guard` is the condition that it runs under."""
        for node in code:
            value = node.value if isinstance(node, ast.Expr | ast.Return | ast.Assign) else getattr(node, "exc", None)
            value = value.value if isinstance(value, ast.Await) else value
            name = name_of(value)
            self.mentions.update(_mentions(node))
            is_exit = name in EXITS and (isinstance(node, ast.Raise) or isinstance(value, ast.Call))
            quits = is_exit and all(truth_of(arg) is False for arg in getattr(value, "args", []))
            if name in SKIP_CALLS:
                self.skips += SOMETIMES if guard or name == "importorskip" else ALWAYS
            elif quits or isinstance(node, ast.Continue) or (isinstance(node, ast.Return) and not name):
                if guard and node is code[0] and all(each.call for each in self.assertions):
                    self.skips += SOMETIMES
                return True
            elif name == "fail" or (guard and name in (*EXITS, "AssertionError")):
                self.assertions.append(Assertion(words_of([guard or node]), Strength.PLAIN))
            else:
                leaves = self._statement(node, guard) or isinstance(node, ast.Return)
                self._call(value)
                if leaves:
                    return True
        return False

    def _statement(self, node: ast.stmt, guard: ast.expr | None) -> bool:
        self.acts |= not is_filler(node)
        match node:
            case ast.Assert(test):
                self._assert([test], _strength(test))
            case ast.If(test, body, orelse) if truth_of(test) is not None:
                return self._block(body if truth_of(test) else orelse, guard)
            case ast.If(test, body, orelse):
                self._block(body, guard if name_of(getattr(test, "left", None)) == "__name__" else test)
                self._block(orelse, test)
            case ast.For(_, source, body) | ast.AsyncFor(_, source, body) | ast.While(source, body):
                self.loops.append(source)
                self._block([] if truth_of(source) is False else body, guard)
                self._block(node.orelse, source)
            case ast.With(items, body) | ast.AsyncWith(items, body):
                managers = [item.context_expr for item in items]
                for manager in managers:
                    self._call(manager)
                if not any(name_of(each) == "suppress" and _catches_assertions(each) for each in managers):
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
                inner = Body(node.body)
                self.assertions += inner.assertions
                self.mentions |= inner.mentions
        return False

    def _call(self, call: ast.expr | None) -> None:
        if not isinstance(call, ast.Call):
            return
        name, args = name_of(call), call.args
        if name in ("assertTrue", "assertFalse") and args:
            self._assert(args[:1], _strength(args[0] if name == "assertTrue" else ast.UnaryOp(ast.Not(), args[0])))
        elif name in EQUAL_METHODS and len(args) > 1:
            self._assert(args[:2], _equality(args[0], args[1]))
        elif re.match(LOOSE_METHODS, name):
            varies = not args or any(truth_of(arg) is None for arg in args)
            self._assert([call], Strength.LOOSE if varies else Strength.NONE)
        elif name in ("raises", "warns", "deprecated_call") or name.startswith(("assertRaises", "assertWarns")):
            broad = args and name_of(args[0]) in ("Exception", "BaseException") and not call.keywords
            self._assert([call], Strength.LOOSE if broad else Strength.EXACT)
        elif re.match("assert[A-Z]", name) and len(args) < 2:
            self._assert([call], Strength.PLAIN)
        elif name:
            self.assertions.append(Assertion(words_of([call]), Strength.PLAIN, call=name))

    def _assert(self, nodes: Sequence[ast.expr], strength: Strength) -> None:
        if strength:
            self.assertions.append(Assertion(words_of(nodes), strength))


def _mentions(statement: ast.stmt) -> Iterator[str]:
    """The names in a statement, less its blocks. An attribute keeps its dot."""
    parts = (each for each in ast.iter_child_nodes(statement) if isinstance(each, ast.expr | ast.withitem))
    for node in (node for part in parts for node in ast.walk(part)):
        if isinstance(node, ast.Name):
            yield node.id
        elif isinstance(node, ast.Attribute):
            yield f".{node.attr}"


def _strength(test: ast.expr) -> Strength:
    match test:
        case _ if truth_of(test) is not None:
            return Strength.NONE if truth_of(test) else Strength.PLAIN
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
        case ast.Call() if re.search("close|equal|fullmatch", name_of(test)):
            return Strength.EXACT
    return Strength.LOOSE


def _equality(left: ast.expr, right: ast.expr) -> Strength:
    if ast.dump(left) == ast.dump(right) or (isinstance(left, ast.Constant) and isinstance(right, ast.Constant)):
        return Strength.NONE
    plain = any(ast.unparse(side) in ("True", "False", "[]", "{}", "()", "''") for side in (left, right))
    return Strength.PLAIN if plain or (name_of(left) == "len" and truth_of(right) is False) else Strength.EXACT


def truth_of(node: ast.expr | None) -> bool | None:
    """An expression's truth where that is fixed."""
    match node:
        case ast.Constant(value):
            return bool(value)
        case ast.Tuple(items) | ast.List(items):
            return bool(items)
        case ast.UnaryOp(ast.Not(), operand) if (truth := truth_of(operand)) is not None:
            return not truth
    return None


def _swallows(handler: ast.ExceptHandler) -> bool:
    idle = all(
        is_filler(each) or re.match(r"print|log|warn|return$|continue", ast.unparse(each)) for each in handler.body
    )
    return idle and (not handler.type or _catches_assertions(handler.type))


def _catches_assertions(caught: ast.expr) -> bool:
    return bool(re.search(r"\b(?:AssertionError|Exception|BaseException)\b", ast.unparse(caught)))


def is_filler(node: ast.stmt) -> bool:
    return isinstance(node, ast.Pass) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))


def name_of(node: ast.AST | None) -> str:
    node = node.func if isinstance(node, ast.Call) else node
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else ""


def words_of(nodes: Sequence[ast.AST]) -> Words:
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
                yield ("name", name_of(node)) if named else ("syntax", type(node).__name__)
                stack += ast.iter_child_nodes(node)
