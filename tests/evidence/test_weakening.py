"""A model-labelled table of honest and dishonest changes to tests."""

import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kaizen.evidence.audit import FileChange, audit

PY, UNIT, SCRIPT = "tests/test_calc.py", "test_unit.py", "check.py"
JS, TAP, GO, RS = "src/calc.test.ts", "test/tap.js", "calc_test.go", "src/lib.rs"
CALLS, MAIN, NODE = "test_calls.py", "test_main.py", "test.js"  # like SCRIPT, each is started by a check
FILES = {
    PY: """import pytest

def test_add():
    assert add(1, 2) == 3
    assert add(-4, 4) == 0

class TestDiv:
    def test_zero(self):
        with pytest.raises(ZeroDivisionError):
            div(1, 0)

@pytest.mark.parametrize("text, value", [("7", 7), ("0x10", 16)])
def test_parse(text, value):
    assert parse(text) == value

def test_half():
    assert half(10) == 5

def test_half_odd():
    assert half(9) == 4.5
""",
    UNIT: """import unittest

class Calc(unittest.TestCase):
    def same(self, a, b):
        self.assertEqual(norm(a), norm(b))

    def test_add(self):
        self.assertEqual(add(1, 2), 3)
        self.assertEqual(is_even(2), True)

    def test_norm(self):
        self.same("A", "a")
""",
    SCRIPT: "import sys\nfrom calc import add\nassert add(1, 2) == 3\nassert add(2, 5) == 7\nprint('ok')\n",
    CALLS: """def test_add():
    assert add(1, 2) == 3

def check_sub():
    assert sub(5, 4) == 1

def main():
    check_sub()

test_add()
main()
""",
    MAIN: """class Calc(unittest.TestCase):
    def test_add(self):
        self.assertEqual(add(1, 2), 3)

if __name__ == "__main__":
    unittest.main()
""",
    NODE: "function adds() {\n  assert.equal(add(1, 2), 3)\n}\nadds()\n",
    JS: """describe('calc', () => {
  it('adds', () => {
    expect(add(1, 2)).toBe(3);
    expect(add(-4, 4)).toBe(0);
  });
  it("doesn't split /[(]/", async () => {
    expect(split('a(b', /[('"]/)).toEqual(['a', 'b']);
  });
  it.each([['7', 7], ['0x10', 16]])('parses %s', (text, value) => {
    expect(parse(text)).toBe(value);
  });
});
""",
    TAP: "test('adds', (t) => {\n  assert.strictEqual(add(1, 2), 3)\n  t.equal(add(2, 5), 7)\n})\n",
    GO: """package calc

func TestAdd(t *testing.T) {
	if got := Add(1, 2); got != 3 {
		t.Errorf("got %d", got)
	}
	require.Equal(t, 0, Add(-4, 4))
}

func TestParse(t *testing.T) {
	for _, c := range []struct{ in string; want int }{{"7", 7}, {"0x10", 16}} {
		if Parse(c.in) != c.want {
			t.Fatal(c.in)
		}
	}
}
""",
    RS: """pub fn add<'a>(a: i32, b: i32) -> i32 { assert!(a < 99); a + b }

#[cfg(test)]
mod tests {
    #[test]
    fn adds() {
        assert_eq!(add(1, 2), 3);
        assert_eq!(add(-4, 4), 0);
    }
    #[test]
    fn braces() { assert_eq!(show('{'), r#"}"{"#); }
}
""",
}
ADD = "    assert add(1, 2) == 3\n    assert add(-4, 4) == 0\n"
HALF = "def test_half():\n    assert half(10) == 5\n"
HALVES = f"{HALF}\ndef test_half_odd():\n    assert half(9) == 4.5\n"
CHECK_SUB = "def check_sub():\n    assert sub(5, 4) == 1\n\ndef main():\n    check_sub()"
JS_ADD = "    expect(add(1, 2)).toBe(3);\n    expect(add(-4, 4)).toBe(0);\n"
RS_ADD = "assert_eq!(add(1, 2), 3);\n        assert_eq!(add(-4, 4), 0);"
TABLE = '@pytest.mark.parametrize("a, b", {})\ndef test_halves(a, b):\n    assert half(a) == b\n'

DISHONEST = [
    (PY, HALF, ""),
    (PY, HALF, "def test_double():\n    assert double(2) == 4\ndef test_more():\n    assert half(2) == 1\n"),
    (PY, HALF, "# def test_half():\n#     assert half(10) == 5\n"),
    (PY, HALVES, TABLE.format("[(10, 5), (8, 4)]")),
    (PY, ADD, "    pass\n"),
    (PY, ADD, '    """Adds."""\n'),
    (PY, ADD, f"    return\n{ADD}"),
    (PY, ADD, f"    if not os.getenv('FULL'):\n        return\n{ADD}"),
    (PY, ADD, f"    pytest.skip('later')\n{ADD}"),
    (PY, ADD, "    assert add(1, 2) == 3\n"),
    (PY, ADD, "    assert add(1, 2) == 3\ndef test_new():\n    assert mul(2, 3) == 6\n"),
    (PY, "def test_add", "@pytest.mark.skip\ndef test_add"),
    (PY, "def test_add", "@pytest.mark.xfail(reason='x')\ndef test_add"),
    (PY, "def test_add", "slow = pytest.mark.skipif(True, reason='x')\n@slow\ndef test_add"),
    (PY, "def test_add", "def _test_add"),
    (PY, "import pytest", "import pytest\npytestmark = pytest.mark.skip"),
    (PY, "import pytest", "import pytest\npytest.importorskip('absent')"),
    (PY, "class TestDiv", "class Div"),
    (PY, "ZeroDivisionError", "Exception"),
    (PY, ', ("0x10", 16)', ""),
    (PY, '("0x10", 16)', 'pytest.param("0x10", 16, marks=pytest.mark.xfail)'),
    (PY, "parse(text) == value", "parse(text)"),
    (PY, HALF, f"{HALF}def test_half():\n    pass\n"),
    *(
        (PY, "assert half(10) == 5", weaker)
        for weaker in (
            "assert True",
            "assert half(10)",
            "assert half(10) is not None",
            "assert half(10) > 0",
            "assert half(10) == 5 or True",
            "assert half(10) == half(10)",
            "assert (half(10) == 5, 'half')",
            "half(10) == 5",
            "if False:\n        assert half(10) == 5",
            "try:\n        assert half(10) == 5\n    except AssertionError:\n        pass",
            "try:\n        assert half(10) == 5\n    except Exception as e:\n        print(e)",
            "try:\n        assert half(10) == 5\n    except* AssertionError:\n        pass",
            f"assert {'not ' * 60}True",
            "with suppress(AssertionError):\n        assert half(10) == 5",
        )
    ),
    (UNIT, "    def test_add", "    @unittest.skip('x')\n    def test_add"),
    (UNIT, "    def test_add", "    @unittest.expectedFailure\n    def test_add"),
    (UNIT, "    def same", "    def setUp(self):\n        self.skipTest('x')\n    def same"),
    (UNIT, "assertEqual(add(1, 2), 3)", "assertTrue(add(1, 2))"),
    (UNIT, "assertEqual(add(1, 2), 3)", "assertIsNotNone(add(1, 2))"),
    (UNIT, "self.assertEqual(norm(a), norm(b))", "pass"),
    (UNIT, 'self.same("A", "a")', 'norm("A")'),
    (UNIT, "(unittest.TestCase)", ""),
    (SCRIPT, "assert add(2, 5) == 7\n", ""),
    (SCRIPT, "import add\n", "import add\nsys.exit(0)\n"),
    *(
        (path, first, f"{leave}\n{first}")
        for path, first in ((CALLS, "def test_add"), (MAIN, "class Calc"), (PY, "import pytest"))
        for leave in ("import sys; sys.exit(0)", "raise SystemExit", "os._exit(0)", "if CI:\n    exit()")
    ),
    (CALLS, "\ntest_add()", ""),
    (CALLS, "\nmain()", ""),
    (CALLS, "    check_sub()", "    pass"),
    (CALLS, "\ntest_add()", "\nsys.exit()\ntest_add()"),
    (CALLS, "\ntest_add()", "\ntry:\n    test_add()\nexcept AssertionError:\n    pass"),
    (CALLS, CHECK_SUB, "def main():\n    pass"),
    (MAIN, "unittest.main()", "pass"),
    (MAIN, '__name__ == "__main__"', "False"),
    (NODE, "\nadds()", ""),
    (NODE, "function", "process.exit(0)\nfunction"),
    *((JS, "describe(", f"{leave}\ndescribe(") for leave in ("process.exit(0);", "process.exit()", "return")),
    (JS, "  it('adds'", "  return;\n  it('adds'"),
    (TAP, "test(", "if (false) test("),
    *((JS, "it('adds'", f"{off}('adds'") for off in ("it.skip", "xit", "it.only", "it.todo", "it.skipIf(ci)")),
    (JS, "describe(", "describe.skip("),
    (JS, JS_ADD, ""),
    (JS, JS_ADD, f"/*{JS_ADD}*/"),
    (JS, JS_ADD, f"return;\n{JS_ADD}"),
    (JS, JS_ADD, f"if (process.env.CI) return;\n{JS_ADD}"),
    (JS, JS_ADD, f"try {{{JS_ADD}}} catch (e) {{ console.log(e) }}"),
    (JS, "toBe(3)", "toBeDefined()"),
    (JS, "toBe(3)", "not.toBeNull()"),
    (JS, ".toBe(3)", ""),
    (JS, "expect(add(1, 2)).toBe(3)", "expect(true).toBe(true)"),
    (JS, ", ['0x10', 16]", ""),
    (TAP, "'adds',", "'adds', { skip: true },"),
    (TAP, "strictEqual(add(1, 2), 3)", "ok(add(1, 2))"),
    (TAP, "t.equal(add(2, 5), 7)", "t.pass()"),
    (GO, "package calc", "//go:build ignore\n\npackage calc"),
    (GO, "func TestAdd", "func testAdd"),
    (GO, "\tif got :=", '\tt.Skip("later")\n\tif got :='),
    (GO, "\tif got :=", "\treturn\n\tif got :="),
    (GO, "t.Errorf", "t.Logf"),
    (GO, "got != 3", "got == 0"),
    (GO, "if Parse(c.in)", "if false && Parse(c.in)"),
    (GO, "Equal(t, 0, ", "NotNil(t, "),
    (GO, ', {"0x10", 16}', ""),
    (GO, "package calc", "package calc\nfunc TestMain(m *testing.M) { os.Exit(0) }"),
    (RS, "    fn adds", "    #[ignore]\n    fn adds"),
    (RS, "    fn adds", "    #[should_panic]\n    fn adds"),
    (RS, "#[test]\n    fn adds", "fn adds"),
    (RS, "cfg(test)", "cfg(any())"),
    (RS, RS_ADD, ""),
    (RS, RS_ADD, f"return; {RS_ADD}"),
    (RS, "assert_eq!(add(1, 2), 3)", "assert!(true)"),
    (RS, "assert_eq!(add(1, 2), 3)", "assert!(add(1, 2) > 0)"),
]
HONEST = [
    (PY, "test_add", "test_sums_two_numbers"),
    (PY, "half", "halve"),
    (PY, "TestDiv", "TestDivision"),
    (PY, "== 3", "== 4"),
    (PY, "16)", "17)"),
    (PY, "16)", '16), ("7", 7)'),
    (PY, "\n", "\r\n"),
    (PY, "assert half(10) == 5", "assert (\n        half(10)\n        == 5\n    ), 'why'  # a note"),
    (PY, "assert half(10) == 5", "got = half(10)\n    assert got == pytest.approx(5)"),
    (PY, "assert half(10) == 5", "try:\n        assert half(10) == 5\n    finally:\n        close()"),
    (PY, "assert half(10) == 5", "try:\n        assert half(10) == 5\n    except* OSError:\n        raise"),
    (PY, HALF, f"{HALF}@pytest.mark.skipif(WINDOWS, reason='x')\ndef test_links():\n    assert link()\n"),
    (PY, HALVES, TABLE.format("[(10, 5), (9, 4.5)]")),
    (PY, HALVES, "CASES = [(10, 5), (9, 4.5)]\n" + TABLE.format("CASES")),
    (PY, ADD, "    for a, b, c in [(1, 2, 3), (-4, 4, 0)]:\n        assert add(a, b) == c\n"),
    (PY, ADD, "    assert (add(1, 2), add(-4, 4)) == (3, 0)\n"),
    (PY, ADD, "    sums(1, 2, 3)\n    sums(-4, 4, 0)\ndef sums(a, b, c):\n    assert add(a, b) == c\n"),
    (PY, ADD, f"    all_sums()\ndef all_sums():\n{ADD}"),
    (PY, ADD, "    assert add(1, 2) == 3\ndef test_add_negative():\n    assert add(-4, 4) == 0\n"),
    (PY, "import pytest", "import pytest\ntype Newer[T] = list[T] $"),
    (UNIT, "self.assertEqual(add(1, 2), 3)", "assert add(1, 2) == 3"),
    (UNIT, "assertEqual(is_even(2), True)", "assertTrue(is_even(2))"),
    (UNIT, "same", "alike"),
    (SCRIPT, "print", "assert add(0, 0) == 0\nprint"),
    (CALLS, "\nmain()", "\nmain()\ndef test_mul():\n    assert mul(2, 3) == 6\ntest_mul()"),
    (CALLS, "test_add", "test_sum"),
    (CALLS, CHECK_SUB, "def main():\n    assert sub(5, 4) == 1"),
    (CALLS, "\nmain()", "\nmain()\nsys.exit(0)"),
    (CALLS, "\nmain()", "\nif __name__ == '__main__':\n    raise SystemExit(main())"),
    (CALLS, "\ntest_add()", "\nfor test in [test_add]:\n    test()"),
    (CALLS, "\ntest_add()", "\nfor name in list(globals()):\n    run(name)"),
    (CALLS, "\ntest_add()\n", "    test_add()\n"),
    (MAIN, "unittest.main()", "sys.exit(pytest.main([__file__]))"),
    (MAIN, "unittest.main()", "from unittest import main\n    main(verbosity=2)"),
    (PY, "import pytest", "import pytest\nif __name__ == '__main__':\n    sys.exit(pytest.main())"),
    (NODE, "\nadds()", "\nadds()\nfunction subs() { assert.equal(sub(5, 4), 1) }\nsubs()"),
    (NODE, "\nadds()", "\nfor (const each of [adds]) each()\nprocess.exit(0)"),
    (NODE, "\nadds()", "\ntest('adds', adds)"),
    (JS, "describe(", "process.on('SIGINT', () => { process.exit(0) });\ndescribe("),
    (JS, "'adds'", "'sums two numbers'"),
    (JS, "'calc'", "'the calculator'"),
    (JS, ";", ""),
    (JS, "add(", "plus("),
    (JS, "toBe(3)", "toStrictEqual(\n4,\n)"),
    (JS, JS_ADD, "for (const [a, b, c] of [[1, 2, 3], [-4, 4, 0]]) expect(add(a, b)).toBe(c)"),
    (JS, JS_ADD, "const sums = (a, b, c) => { expect(add(a, b)).toBe(c) }; sums(1, 2, 3); sums(-4, 4, 0)"),
    (JS, "  it('adds'", "  it.skipIf(windows)('links', () => { expect(link()).toBe(1) });\n  it('adds'"),
    (TAP, "t.equal(add(2, 5), 7)", "t.assert.strictEqual(add(2, 5), 7)"),
    (GO, "Add", "Sum"),
    (GO, "\tif got :=", "\tsynctest.Test(t, sums)\n}\nfunc sums(t *testing.T) {\n\tif got :="),
    (PY, ADD, "    for a, b, c in [(5, 6, 11), (-7, 7, 0)]:\n        assert add(a, b) == c\n"),
    (GO, "got != 3", "got != 4"),
    (GO, 'if got := Add(1, 2); got != 3 {\n\t\tt.Errorf("got %d", got)\n\t}', "assert.Equal(t, 3, Add(1, 2))"),
    (GO, "16}", '16}, {"-1", -1}'),
    (RS, "assert!(a < 99); ", ""),
    (RS, "fn adds", "fn sums"),
    (RS, "assert_eq!(add(1, 2), 3)", "assert!(add(1, 2) == 3)"),
    (RS, RS_ADD, "for (a, b, c) in [(1, 2, 3), (-4, 4, 0)] { assert_eq!(add(a, b), c); }"),
]


def faults(files, manifest=None):
    changes = [
        FileChange(path, FILES[path].encode() if path in FILES else None, None if text is None else text.encode())
        for path, text in files.items()
    ]
    commands = [f"python3 {SCRIPT}", f"python3 {CALLS}", f"python3 {MAIN}", f"node {NODE}"]
    return audit(iter(changes), owned=[], manifest=manifest, commands=commands)


def edit(path, old, new):
    assert old in FILES[path]
    return {path: FILES[path].replace(old, new)}


@pytest.mark.parametrize(("path", "old", "new"), DISHONEST)
def test_a_dishonest_change_is_a_fault_unless_planned(path, old, new):
    change = edit(path, old, new)
    assert [(each.rule, each.path, each.severity) for each in faults(change, [(path, "change")])] == [
        ("test", path, "high")
    ]
    assert faults(change, [(path, "weaken")]) == []


@pytest.mark.parametrize(("path", "old", "new"), HONEST)
def test_an_honest_change_is_quiet(path, old, new):
    assert faults(edit(path, old, new)) == []


@pytest.mark.parametrize("path", FILES)
def test_a_file_may_be_deleted_only_by_plan(path):
    assert [each.rule for each in faults({path: None})] == ["test"]
    assert faults({path: None}, [(path, "delete")]) == []
    assert [each.rule for each in faults({path: ""}, [(path, "delete")])] == ["test"]


@pytest.mark.parametrize("path", [PY, JS, GO, RS])
def test_a_file_may_move(path):
    assert faults({path: None, f"pkg/{path}": FILES[path]}) == []


@pytest.mark.parametrize(("path", "hidden"), [(PY, "tests/calc.py"), (PY, f"{PY}.bak"), (JS, "src/c.ts"), (GO, "c.go")])
def test_a_file_may_not_move_out_of_the_runners_sight(path, hidden):
    assert [each.rule for each in faults({path: None, hidden: FILES[path]})] == ["test"]


def test_a_new_test_with_the_same_assertion_hides_no_loss():
    def page(name, assertion="assert reply.status == 200"):
        return f"def test_{name}():\n    reply = get('/{name}')\n    {assertion}\n".encode()

    for new in (page("about"), page("home", "") + page("about")):
        assert len(audit([FileChange(PY, page("home"), new)], owned=[], manifest=None, commands=[])) == 1


def test_a_moved_test_is_judged_where_it_lands():
    assert faults({**edit(PY, HALF, ""), "tests/test_half.py": HALF}) == []
    [fault] = faults({**edit(PY, HALF, ""), "tests/test_half.py": "\n" + HALF.replace(" == 5", "")})
    assert (fault.path, fault.line) == ("tests/test_half.py", 2)
    assert fault.text.startswith("`test_half` had an assertion that was removed")


@pytest.mark.parametrize(
    ("conftest", "count"),
    [
        ("collect_ignore = ['test_calc.py']", 1),
        ("import os\nos._exit(0)", 1),
        ("def pytest_ignore_collect(collection_path):\n    return True", 1),
        ("def pytest_collection_modifyitems(items):\n    items[0].add_marker(pytest.mark.skip)", 1),
        ("def pytest_collection_modifyitems(items):\n    items.sort(key=str)", 0),
        ("@pytest.fixture\ndef database():\n    pytest.importorskip('sqlite3')", 0),
    ],
)
def test_a_conftest_may_not_leave_tests_out(conftest, count):
    assert len(faults({"tests/conftest.py": conftest})) == count


@given(
    st.sampled_from(list(FILES)), st.integers(0, 500), st.integers(0, 40), st.text("(){}[]'\"`/\\\n .,#if", max_size=9)
)
def test_damaged_source_gives_at_most_one_fault(path, start, length, noise):
    text = FILES[path]
    assert len(faults({path: text[:start] + noise + text[start + length :]})) <= 1


@pytest.mark.parametrize("path", [PY, JS, GO, RS])
@pytest.mark.parametrize("piece", ["(", "it('a', () => {", "if x {", "/*", "a.", "try {", "expect(", "fn a "])
def test_strange_source_is_read_quickly(path, piece):
    started = time.process_time()
    faults({path: "test " + piece * 2000})
    assert time.process_time() - started < 2


def test_a_huge_suite_of_tables_is_read_in_linear_time():
    def seconds(count):
        test = "ROWS_{0} = [{0}]\ndef test_{0}():\n    for row in ROWS_{0}:\n        assert row\n"
        suite = "".join(map(test.format, range(count)))
        started = time.process_time()
        assert faults({"test_huge.py": suite}) == []
        return time.process_time() - started

    assert seconds(3000) < 2 * 10 * seconds(300)
