"""What one function of a brace language asserts, and what keeps it from getting there."""

import re

from kaizen.evidence.suites.outline import ALWAYS, SOMETIMES, Assertion, Strength
from kaizen.evidence.suites.tokens import Tokens

MAX_CALL = 200  # tokens; a longer call holds a callback, which is read for itself
MAX_CONDITION = 200

# Each pattern is matched against the first tokens of an expression, joined by spaces.
BARE = r"(?:deep|strict|not|Deep|Strict|Not)*(?:[Ee]quals?|[Ss]ame)|ok|notOk|is|throws|rejects"
# `expect(`, `deepEqual(`, `t.truthy(`; `require.Equal(`; `assert_eq!`.
ASSERTIONS = {
    "js": rf"(?:expect|assert|should) [(.]|(?:{BARE}) \(|\w+ \. (?:deepEqual|strictEqual|equal|same|ok) \("
    rf"|(?:s?t|tt|t\d|tap|test|\w*assert) \. (?:{BARE}|not|true|false|truthy|falsy|match|error|fail|has|assert) [(.]",
    "go": r"(?:assert|require) \. |\w+ \. (?:Assert|Require|Equal|True|False|NoError|Nil|NotNil) \(",
    "rs": r"(?:debug_|prop_)?assert\w* ! |(?:panic|unreachable) ! ",
}
# `t.Errorf("s"`, but not `fmt.Errorf(` or `err.Error()`.
GO_FAILURE = r"(?!fmt|err)\w+ \. (?:Errorf?|Fatalf?|Fail|FailNow) \( (?!\))|t \. Fail"
# `this.skip()` or `t.Skip(`, but not `test.skip("title", ...`, which is a test of its own.
SKIP = r"(?:this|t|ctx|context|test) \. (?:skip|todo) \( (?!\"s\" , )|\w+ \. Skip(?:f|Now)? \("
QUIT = r"process \. exit \( [0)]"
# These are matched against the assertion's own names, such as `expect not toBe`.
LOOSE = (
    r"(?i)\b(?:not(?!hrow)|assert_ne\b|ok\b|truthy|falsy|exist|contain|include|match\b|true\b|false\b|greater|less)"
    r"|toBe(?:Truthy|Falsy|Defined|Greater|Less|InstanceOf)|toContain|toMatch\b|toHaveBeenCalled\b|^(?:debug_)?assert$"
)
MAY_FAIL = r"throw|(?<!console )\. \w+ \(|(?<!\. )\b\w+ \("  # a handler that throws, or calls more than `console`
PLAIN = ("true", "false", "[ ]", "{ }", '""')
CONSTANT = r'!? ?(?:true|false|null|nil|-?\d+|"s?")'


class Body:
    def __init__(self, tokens: Tokens, places: list[int], language: str) -> None:
        self.tokens, self.language = tokens, language
        self.assertions: list[Assertion] = []
        self.rows: list[range] = []
        self.skips = 0
        self.dead: set[int] = set()  # the places that are never reached, or where nothing can fail
        self._has_asserted = False
        self._conditions: dict[int, range] = {}  # for each `if`, by the start of what it guards
        resume = 0
        for at in places:
            if at >= resume and tokens.is_name(at):
                resume = self._read(at)

    def _read(self, at: int) -> int:
        """Take in what starts at a name, and return where to read on."""
        tokens, word = self.tokens, self.tokens[at]
        if word == "if":
            return self._pass_over(at, self._condition(at))
        if word == "return" or (word == "process" and re.match(QUIT, tokens.spelled(range(at, at + 5)))):
            return self._pass_over(at, self._exit(at))
        if word == "try" and tokens[at + 1] == "{":
            return self._pass_over(at, tokens.after(at + 1)) if self._swallows(tokens.after(at + 1)) else at
        if word == "struct" and tokens[table := tokens.after(at + 1)] == "{" and tokens[at - 1] == "]":
            self.rows += tokens.items(table)
            return tokens.after(table)
        if tokens[at + 1] not in ("(", ".", "!"):
            return at
        start = tokens.spelled(range(at, at + 7))
        if re.match(SKIP, start):
            has_condition = self._guard(at) or (self.language == "js" and tokens[at + 4] != ")")
            self.skips += SOMETIMES if has_condition else ALWAYS
        elif self.language == "go" and re.match(GO_FAILURE, start):
            guard = self._guard(at)
            self._add(guard or range(at, tokens.chain(at)), _failing_when(tokens.spelled(guard or range(0))))
            return tokens.chain(at)
        elif re.match(ASSERTIONS[self.language], start) and (tokens[at - 1] != "." or word in ("expect", "should")):
            end = tokens.after(at + 2) if tokens[at + 1] == "!" else tokens.chain(at)
            self._add(range(at, end), self._strength(range(at, end)))
            return end
        else:
            self._call(at)
        return at

    def _pass_over(self, start: int, end: int) -> int:
        self.dead.update(range(start, end))
        return end

    def _call(self, at: int) -> None:
        """Any call may turn out to be of a function that asserts."""
        tokens = self.tokens
        bracket = at + 2 if tokens[at + 1] == "!" else at + 1
        end = tokens.after(bracket)
        defines = tokens[at - 1] in ("func", "function", "fn") or (tokens[at - 1], tokens[end]) == (")", "{")
        if tokens[bracket] == "(" and end - at < MAX_CALL and not defines:
            self.assertions.append(Assertion(tokens.words(range(at, end)), Strength.PLAIN, call=tokens[at]))

    def _add(self, span: range, strength: Strength) -> None:
        if strength:
            self._has_asserted = True
            self.assertions.append(Assertion(self.tokens.words(span), strength))

    def _condition(self, at: int) -> int:
        tokens = self.tokens
        if self.language == "js":
            then = tokens.after(at + 1)
        else:  # a literal's braces are followed by more of the condition, or by the block itself
            braces = (each for each in tokens.level(at, at + MAX_CONDITION) if tokens[each] == "{")
            then = next((each for each in braces if tokens[tokens.after(each)] not in ("{", ";", "!=", "==")), at)
        written = tokens.spelled(range(at + 1, then)).strip("( )")
        if re.fullmatch(r"0|false(?: && .*)?|.* && false", written):
            return tokens.after(then) if tokens[then] == "{" else tokens.chain(then)
        self._conditions[then] = range(at + 1, then)
        return at

    def _guard(self, at: int) -> range | None:
        return self._conditions.get(at) or self._conditions.get(self.tokens.parents[at])

    def _exit(self, at: int) -> int:
        """A conditional way out ahead of every assertion is a skip; after any other, the block's rest is dead."""
        tokens, block = self.tokens, self.tokens.parents[at]
        bare = tokens[at + 1] in (";", "}", "") or tokens.lines[at + 1] > tokens.lines[at]
        if at in self._conditions or (block in self._conditions and block == at - 1):
            bare |= tokens[at + 1] in ("Ok", "done", ".")
            if bare and not self._has_asserted and tokens[at - 1] != "else":
                self.skips += SOMETIMES
            return at
        if tokens[at - 1] in ("else", "=>", ":"):
            return at
        end = tokens.after(block) if block >= 0 else len(tokens.text)
        if not bare and tokens[at + 1] not in ("Ok", "true", "null", "undefined", "done", "."):
            return at
        return next((each for each in tokens.level(at, end) if tokens[each] in ("case", "default")), end)

    def _swallows(self, catch: int) -> bool:
        tokens = self.tokens
        block = tokens.after(catch + 1) if tokens[catch + 1] == "(" else catch + 1
        handler = tokens.spelled(range(block, min(tokens.after(block), block + MAX_CALL)))
        return tokens[catch] == "catch" and not re.search(MAY_FAIL, handler)

    def _strength(self, span: range) -> Strength:
        tokens = self.tokens
        level = list(tokens.level(span.start, span.stop))
        names = " ".join(tokens[at] for at in level if tokens.is_name(at))
        values = [each for at in level if tokens[at] == "(" for each in tokens.items(at)]
        values = [each for each in values if tokens.spelled(each) != "t"]
        written = [tokens.spelled(each) for each in values]
        if re.search(r"(?i)\b(?:fail|panic|unreachable)", names) or not values:
            return Strength.PLAIN
        same = len(values) > 1 and tokens.words(values[0]) == tokens.words(values[1])
        constant = all(re.fullmatch(CONSTANT, each) for each in written)
        if same or constant or re.search(r"\|\| true|^true \|\|", written[0]):
            return Strength.NONE
        if re.search(LOOSE, names) or "expect . anything" in " ".join(written):
            exact = re.search(r" ===? |matches !|(?i:equal)|abs \(", written[0]) and "||" not in written[0]
            return Strength.EXACT if exact else Strength.LOOSE
        if names == "expect" and self.language == "js" and tokens[span.start - 1] != ".":  # no matcher
            return Strength.NONE
        return Strength.PLAIN if len(values) < 2 or {*written[:2]} & {*PLAIN} else Strength.EXACT


def _failing_when(condition: str) -> Strength:
    """Go states the opposite of what it expects."""
    condition = condition.rpartition(" ; ")[2]
    left, _, right = condition.partition(" != ")
    if left == right != "":
        return Strength.NONE
    if "Equal" in condition or "iff" in condition or (right and right not in (*PLAIN, "nil")):
        return Strength.EXACT
    return Strength.LOOSE if re.search(r"==|[<>]|err != nil", condition) else Strength.PLAIN
