"""Outlines the tests of a JavaScript, TypeScript, Go or Rust file. Only finding them differs by language."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from kaizen.evidence.suites.brace_bodies import Body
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
from kaizen.evidence.suites.reach import reach
from kaizen.evidence.suites.tokens import Tokens

MAX_SIGNATURE = 200  # tokens
MAX_NESTING = 50
JS_TESTS = ("it", "test", "specify", "xit", "xtest", "fit")
JS_SUITES = ("describe", "suite", "context", "xdescribe", "xcontext", "fdescribe")
JS_OFF = {"skip", "todo", "failing", "fails", "fixme"}
# The files that a runner picks up: a.test.js, or any under test/.
JS_COLLECTED = r"(?:^|[/._-])(?:tests?|specs?|cy)[._-]|(?:^|/)(?:__tests__|test|spec)/"


@dataclass
class Block:
    """A test, a group of tests or another function, with the tokens that it spans."""

    name: str
    span: range
    is_test: bool = False
    skips: int = 0
    only: bool = False
    rows: list[range] = field(default_factory=list)
    needs_call: bool = False  # a plain function, which no runner starts


def outline(path: str, source: bytes, language: str, is_script: bool) -> list[Function]:
    text = source.decode("utf-8-sig", "replace")
    tokens = Tokens(text, language)
    blocks = list({"js": _javascript, "go": _go, "rs": _rust}[language](tokens))
    if language == "go":
        skips = _go_file_skips(text, tokens, blocks)
    else:
        skips = always_if(language == "js" and not is_script and not re.search(JS_COLLECTED, path))
    everything = Block("", range(len(tokens.text)), skips=skips)
    functions = _functions(tokens, [everything, *blocks], language, is_script)
    # A Rust file holds the product too, whose assertions are no test's.
    shipped = language == "rs" and "tests/" not in path and not path.endswith("tests.rs")
    return [each for each in functions if each.is_test or not shipped or re.search("test.* > ", each.name)]


def _functions(tokens: Tokens, blocks: list[Block], language: str, is_script: bool) -> Iterator[Function]:
    """Each token belongs to the innermost block around it; names, skips and `only` pass inward."""
    owners = [0] * len(tokens.text)
    lineages = [[0]]
    for number, block in enumerate(blocks[1:], 1):
        outer = lineages[owners[block.span.start]]
        lineages.append([*outer[:MAX_NESTING], number])
        if len(outer) < MAX_NESTING:
            owners[block.span.start : block.span.stop] = [number] * len(block.span)
    places: list[list[int]] = [[] for _ in blocks]
    for at, owner in enumerate(owners):
        places[owner].append(at)
    bodies = [Body(tokens, own, language) for own in places]
    focused = any(block.only for block in blocks)
    tables = tokens.words(places[0]).literals
    dead = {at for body in bodies for at in body.dead}
    uncalled = _never_called(tokens, blocks, places, dead) if is_script and language == "js" else set()
    for block, own, body, lineage in zip(blocks, places, bodies, lineages, strict=True):
        skips = sum(blocks[each].skips + bodies[each].skips for each in lineage)
        is_uncalled = not uncalled.isdisjoint(lineage)
        skips += always_if(is_uncalled or (block.name and block.span.start - 1 in dead))
        skips += always_if(focused and not any(blocks[each].only for each in lineage))
        rows = [Assertion(tokens.words(row), Strength.EXACT, row=True) for row in (*block.rows, *body.rows)]
        is_test = block.is_test or (not block.name and any(not each.call for each in body.assertions))
        if is_script and block.needs_call and compares(body.assertions):  # a test, unless it takes values
            is_test |= tokens.spelled(range(block.span.start - 3, block.span.start)).endswith(("( )", "( ) =>"))
        yield Function(
            " > ".join(blocks[each].name for each in lineage[1:]) or TOP_LEVEL,
            is_test,
            tokens.words([*own, *(at for row in block.rows for at in row)]),
            (*body.assertions, *rows),
            skips if is_test else always_if(is_uncalled and asserts_itself(body.assertions)),
            empty=not any(tokens[at] == "(" for at in own[1:] if tokens.is_name(at - 1) or tokens[at - 1] == "!"),
            repeats=bool(rows) or any(tokens[each].lower() in ("for", "foreach") for each in own),
            line=tokens.lines[block.span.start] if block.span else 1,
            tables=tables,
        )


def _never_called(tokens: Tokens, blocks: list[Block], places: list[list[int]], dead: set[int]) -> set[int]:
    """The numbers of a script's functions that none of its running code names."""
    mentions: dict[str, set[str]] = defaultdict(set)
    for block, own in zip(blocks, places, strict=True):
        used = (at for at in own if at not in dead and tokens[at - 1] not in ("function", "const"))
        mentions[block.name if block.needs_call else TOP_LEVEL].update(tokens[at] for at in used)
    reached = set(reach([TOP_LEVEL], lambda name: mentions.get(name, ())))
    return {number for number, block in enumerate(blocks) if block.needs_call and block.name not in reached}


def _javascript(tokens: Tokens) -> Iterator[Block]:
    for at, word in enumerate(tokens.text):
        if word in JS_TESTS or word in JS_SUITES:
            if tokens[at - 1] != "." or (word == "test" and tokens[at + 2].startswith('"') and tokens[at + 3] == ","):
                yield from _javascript_test(tokens, at)
        elif word == "function" and tokens.is_name(at + 1) and tokens[at - 1] not in (",", "("):
            yield from _named(tokens, tokens[at + 1], at)
        elif word == "const" and tokens[at + 2] == "=":
            start = at + 3 + (tokens[at + 3] == "async")
            arrow = tokens.after(start)
            if tokens[start] == "function" or (tokens[arrow], tokens[arrow + 1]) == ("=>", "{"):
                yield from _named(tokens, tokens[at + 1], start)


def _javascript_test(tokens: Tokens, start: int) -> Iterator[Block]:
    """As in `it.skip.each(ROWS)("title", { OPTIONS }, () => { ... })`."""
    modifiers = [tokens[start]]
    rows: list[range] = []
    at = start + 1
    while tokens[at] == "." and tokens.is_name(at + 1):
        modifiers.append(tokens[at + 1])
        at += 2
        if modifiers[-1] in ("each", "for", "skipIf", "runIf"):
            if tokens[at + 1] == "[":
                rows += tokens.items(at + 1)
            elif modifiers[-1] in ("each", "for"):
                rows.append(range(at, tokens.after(at)))
            at = tokens.after(at)
    arguments = tokens.items(at) if tokens[at] == "(" else []
    if not arguments or (len(arguments) == 1 and not tokens[at + 1].startswith('"')):
        return
    skips = _javascript_skips(tokens, modifiers, arguments)
    only = modifiers[0].startswith("f") or "only" in modifiers
    is_test = modifiers[0] in JS_TESTS and "describe" not in modifiers
    code = range(min(arguments[0].stop, arguments[-1].start), arguments[-1].stop)
    yield Block(tokens[at + 1].removeprefix('"'), code, is_test, skips, only, rows)


def _javascript_skips(tokens: Tokens, modifiers: list[str], arguments: list[range]) -> int:
    options = " ".join(tokens.spelled(each) for each in arguments[1:] if tokens[each.start] == "{")
    is_off = modifiers[0].startswith("x") or not JS_OFF.isdisjoint(modifiers) or len(arguments) == 1
    skips = always_if(is_off or re.search(r'\b(?:skip|todo) : (?:true|"s")', options))
    if "skipIf" in modifiers or "runIf" in modifiers or re.search(r"\b(?:skip|todo) (?!: false)", options):
        skips += SOMETIMES
    return skips


def _go(tokens: Tokens) -> Iterator[Block]:
    for at in tokens.level(0, len(tokens.text)):
        if tokens[at] == "func":
            name = tokens.after(at + 1) if tokens[at + 1] == "(" else at + 1
            if tokens.is_name(name) and tokens[name + 1] in ("(", "["):
                for block in _named(tokens, tokens[name], name):
                    block.is_test = bool(re.match(r"(?:Test(?!Main$)|Example|Fuzz)(?![a-z])", block.name))
                    yield block


def _go_file_skips(text: str, tokens: Tokens, blocks: list[Block]) -> int:
    """A build tag leaves the whole file out, and so does a TestMain that never runs the tests."""
    skips = always_if(any(each.name == "TestMain" and ". Run (" not in tokens.spelled(each.span) for each in blocks))
    if tags := re.search(r"(?m)^// ?(?:go:build|\+build) (.*)", text.partition("\npackage ")[0]):
        skips += ALWAYS if "ignore" in tags[1] else SOMETIMES
    return skips


def _rust(tokens: Tokens) -> Iterator[Block]:
    attributes: list[range] = []
    for at, word in enumerate(tokens.text):
        if word == "#" and tokens[at + 1] == "[":
            attributes.append(range(at + 2, tokens.after(at + 1) - 1))
        elif word in ("fn", "mod") and tokens.is_name(at + 1):
            written = [tokens.spelled(each) for each in attributes]
            if word == "mod" and tokens[at + 2] == ";" and "test" in tokens[at + 1]:  # without it, a whole file is out
                found = [Block(f"mod {tokens[at + 1]}", range(at, at + 2), is_test=True)]
            else:
                found = list(_named(tokens, tokens[at + 1], at))
            for block in found:
                block.is_test |= any(re.match(r"(?:\w+ : : )*(?:rs)?test(?:_case)?\b", each) for each in written)
                block.skips = sum(map(_rust_skip, written))
                block.rows = [each for each in attributes if tokens[each.start] in ("case", "test_case")]
                yield block
            attributes = []
        elif word in (";", "{") and tokens[tokens.parents[at]] in ("", "{"):
            attributes = []


def _rust_skip(attribute: str) -> int:
    if re.match(r"ignore|should_panic|cfg \( (?:any \( \)|false|not \( test)", attribute):
        return ALWAYS
    return SOMETIMES if re.match(r"cfg \( (?!test \))|cfg_attr .*\bignore", attribute) else 0


def _named(tokens: Tokens, name: str, start: int) -> Iterator[Block]:
    """The block whose signature starts at `start`, if it has a body."""
    for at in tokens.level(start, len(tokens.text)):
        if tokens[at] == ";" or at > start + MAX_SIGNATURE:
            return
        if tokens[at] == "{" and tokens[at - 1] not in ("interface", "struct", ":"):
            yield Block(name, range(at, tokens.after(at)), needs_call=True)
            return
