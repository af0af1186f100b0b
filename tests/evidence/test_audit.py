import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kaizen.evidence.audit import FileChange, audit

TOKEN = "ghp_" + "aB3dE6gH9jK2" * 3
SCRIPTS = {"test": "npm run unit && run-s lint:*", "unit": "jest", "lint:js": "eslint .", "build": "tsc"}
FILES = {
    "package.json": json.dumps({"scripts": SCRIPTS, "dependencies": {}, "jest": {"roots": ["a", "b"]}}),
    "web/package.json": '{"scripts": {"test": "vitest run"}}',
    "Makefile": "ARGS = -q\nall: test\ntest: lint app\n\tpytest $(ARGS)\nlint:\n\truff check\napp:\n\tcc a.c\n",
    "pyproject.toml": "[project]\ndependencies = []\n"
    '[tool.pytest.ini_options]\naddopts = "-q"\ntestpaths = ["a", "b"]\n',
    "setup.cfg": "[tool:pytest]\naddopts = --ignore=old\n",
    "vitest.config.ts": "export default { test: { exclude: ['dist'], coverage: { exclude: ['gen'] } } }",
    "jest.config.js": "module.exports = { verbose: true }",
    "Cargo.toml": "[lib]\nname = 'a'\n",
    "scripts/test.sh": "#!/bin/sh\npytest\n",
    "run_tests.py": "import subprocess\nif subprocess.call(['pytest']):\n    raise SystemExit(1)\n",
    "tox.ini": "[testenv]\ncommands = pytest\n",
    "cli.py": "print(1)\n",
}
EDITS = [
    ("npm test", "package.json", "npm run unit", "true", True),
    ("CI=1 npm run -s test", "package.json", '"jest",', '"jest || true",', True),
    ("# all of them\nnpm test", "package.json", "npm run unit", "true", True),
    ("yarn test", "package.json", "eslint .", "true", True),
    ("npm test", "package.json", '"build"', '"pretest": "rm a.test.js", "build"', True),
    ("npx jest", "package.json", ', "b"', "", True),
    ("npm test", "package.json", ', "b"', ', "b", "c"', False),
    ("npm test", "package.json", "tsc", "tsc -b", False),
    ("npm test", "package.json", "{}", '{"left-pad": "1"}', False),
    ("npm test", "package.json", ", ", ",\n  ", False),
    ("cd web && npm test", "web/package.json", "vitest run", "true", True),
    ("npm --prefix web test", "web/package.json", "vitest run", "true", True),
    ("npm test", "web/package.json", "vitest run", "true", False),
    ("make test", "Makefile", "\tpytest", "\t-pytest", True),
    ("make", "Makefile", "= -q", "= -q -k easy", True),
    ("make -j 2 test", "Makefile", "test: lint", "test:", True),
    ("sh -c 'make test'", "Makefile", "ruff check", "true", True),
    ("make test", "Makefile", "cc a.c", "cc a.c b.c\ndocs:\n\tmkdocs build", False),
    ("pytest", "pyproject.toml", '"-q"', "\"-q -k 'not hard'\"", True),
    ("pytest", "pyproject.toml", ', "b"', "", True),
    ("pytest", "pyproject.toml", '"-q"', '"-q --strict-markers"\npythonpath = ["."]', False),
    ("pytest", "pyproject.toml", "= []", '= ["rich"]', False),
    ("pytest", "setup.cfg", "=old", "=old --deselect a.py::test_b", True),
    ("pytest", "setup.cfg", "--ignore=old", "-q", False),
    ("npm test", "vitest.config.ts", "'dist'", "'dist', 'a.test.ts'", True),
    ("npm test", "vitest.config.ts", "'gen'", "'gen', 'types'", False),
    ("npm test", "jest.config.js", "verbose: true", "testPathIgnorePatterns: ['hard']", True),
    ("npm test", "jest.config.js", "true", "false", False),
    ("tox -e py", "tox.ini", "pytest", "true", True),
    ("pytest", "tox.ini", "pytest", "true", False),
    ("cargo test", "Cargo.toml", "name", "test = false\nname", True),
    ("./scripts/test.sh", "scripts/test.sh", "pytest", "exit 0", True),
    ("make test", "scripts/test.sh", "pytest", "exit 0", True),
    ("bash -e scripts/test.sh", "scripts/test.sh", "pytest", "# all of them\npytest", False),
    ("uv run python run_tests.py", "run_tests.py", "'pytest'", "'true'", True),
    ("python cli.py --help", "cli.py", "1", "2", False),
]


def found(*changes, owned=(), manifest=None, commands=(), tree=None):
    originals = {path: text.encode() for path, text in (tree or {}).items()}
    encoded = (FileChange(path, *(side and side.encode() for side in sides)) for path, *sides in changes)
    return audit(encoded, owned=owned, manifest=manifest, commands=commands, original=originals.get)


@pytest.mark.parametrize(("command", "path", "old", "new", "is_fault"), EDITS)
def test_only_weaken_allows_editing_what_defines_a_check(command, path, old, new, is_fault):
    assert old in FILES[path]
    change = (path, FILES[path], FILES[path].replace(old, new))
    faults = found(change, manifest=[(path, "change")], commands=[command])
    assert [(each.rule, each.severity) for each in faults] == [("check", "high")] * is_fault
    assert found(change, manifest=[(path, "weaken")], commands=[command]) == []


def test_a_definition_may_be_new():
    config = ("pytest.ini", None, "[pytest]\naddopts = --ignore=tests/hard\n")
    assert found(config, manifest=[("pytest.ini", "new")], commands=["pytest"]) == []
    assert [each.rule for each in found(config, manifest=[], commands=["pytest"])] == ["check"]
    first = ("package.json", '{"scripts": {"test": "echo no test specified"}}', '{"scripts": {"test": "jest"}}')
    assert found(first, ("Makefile", "a:\n", "a:\ntest:\n\tpytest\n"), commands=["npm test", "make test"]) == []


def test_settings_may_move_to_another_file():
    new = ("pyproject.toml", "", '[tool.pytest.ini_options]\naddopts = "--ignore=old"')
    assert found(new, ("setup.cfg", FILES["setup.cfg"], None), manifest=[], commands=["pytest"]) == []


def test_only_the_runs_own_changes_can_be_out_of_scope():
    owned = ["src/a.py", "README.md", "uv.lock", "Cargo.lock", "yarn.lock"]
    changes = [(path, "a", "b") for path in (*owned, "notes.txt")]
    manifest = [("src/", "change"), ("README.md", "read"), ("pyproject.toml", "change"), ("a/Cargo.toml", "new")]
    faults = found(*changes, owned=owned, manifest=manifest)
    assert [each[:4] for each in faults] == [("scope", path, None, "medium") for path in ("README.md", "yarn.lock")]
    assert found(*changes, owned=owned) == []


def test_an_added_credential_is_one_fault_and_is_never_quoted():
    [fault] = found(("a.py", "x = 1\n", f"x = 1\nkey = '{TOKEN}'\nagain = '{TOKEN}'\n"))
    assert fault[:4] == ("credential", "a.py", 2, "critical")
    [titled] = found(("a.test.js", f"it(`{'a' * 50} {TOKEN}\n{'b' * 80}`, () => {{ go() }})", ""))
    assert TOKEN[-12:] not in fault.text + titled.text
    assert "\n" not in titled.text


def test_a_credential_that_was_there_is_not_added():
    assert found(("a.py", f"key='{TOKEN}'", f'key = "{TOKEN}"')) == []
    assert found(("b.py", None, TOKEN), ("a.py", TOKEN, None)) == []


@given(st.sampled_from(list(FILES)), st.binary(max_size=40), st.text("'\"\\ &;(-=cCfmakenpsh", max_size=20))
def test_no_content_or_command_breaks_the_audit(path, content, command):
    change = FileChange(path, FILES[path].encode(), content)
    faults = audit([change], owned=[], manifest=[], commands=[command, "npm test", "make"])
    assert len({each.rule for each in faults}) == len(faults)


def test_tests_are_not_read_until_one_changes():
    code = "import sys; from kaizen.evidence import audit, material\n"
    code += "audit.audit([audit.FileChange('a.py', b'1', b'2')], owned=[], manifest=[], commands=['pytest'])\n"
    code += "print([name for name in sys.modules if name.endswith(('.weakening', '.outline', '.tokens'))])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


PROJECT = {
    "Makefile": "PY = python3\nall: test\ntest:\n\t@./run.sh\nsmoke:\n\t$(PY) cli.py 1\n\t./calc.sh 1\n"
    "web:\n\tcd web && npm test\n\tsh $(CURDIR)/compare.sh\nrelease:\n\t./release.sh\n",
    "run.sh": "#!/bin/sh\nset -e\npython3 test_calc.py\n./more\n",
    "more": "#!/usr/bin/env bash\npytest\n",
    "compare.sh": '[ "$(./calc.sh 1)" = 2 ]\n',
    "release.sh": "pytest && twine upload\n",
    "calc.sh": "test -n $1 && echo $(($1 + 1))\n",
    "cli.py": "print(1)\n",
    "test_calc.py": "def test_add():\n    assert add(1, 2) == 3\ntest_add()\n",
    "web/package.json": '{"scripts": {"pretest": "node build.js", "test": "npm run all", "all": "node all.js"}}',
    "web/build.js": "bundle('a')\n",
    "web/all.js": "require('./a.test.js')\n",
}
# The last two say whether it is a fault where the manifest leaves the file out, and where it says (change).
FOLLOWED = [
    ("make test", "run.sh", "set -e", "exit 0", True, True),
    ("make", "run.sh", "set -e", "set -e\nexit 0", True, True),
    ("make test", "run.sh", "./more\n", "", True, True),
    ("make test", "run.sh", "./more", "exec python3 test_sub.py\n./more", True, True),
    ("make test", "run.sh", "./more", "python3 test_sub.py\n./more", False, False),
    ("make test", "more", "pytest", "pytest || true", True, True),
    ("make test", "test_calc.py", "\ntest_add()", "", True, True),
    ("make test", "test_calc.py", "\ntest_add()", "\ntest_add()\nassert add(0, 0) == 0", False, False),
    ("make test", "release.sh", "pytest && ", "", False, False),
    ("make smoke", "cli.py", "1", "2", False, False),
    ("make smoke", "calc.sh", "+ 1", "+ 2", True, False),
    ("make web", "compare.sh", "= 2", "= 2 -o 1", True, False),
    ("make web", "web/package.json", "node all.js", "true", True, True),
    ("make web", "web/all.js", "require", "process.exit(0)\nrequire", True, False),
    ("npm --prefix web test", "web/all.js", "require", "// require", True, False),
    ("npm --prefix web test", "web/all.js", "\n", "\nrequire('./b.test.js')\n", False, False),
    ("npm --prefix web test", "web/build.js", "'a'", "'b'", False, False),
]


@pytest.mark.parametrize(("command", "path", "old", "new", "unplanned", "planned"), FOLLOWED)
def test_a_check_is_followed_into_the_scripts_that_it_starts(command, path, old, new, unplanned, planned):
    assert old in PROJECT[path]
    change = (path, PROJECT[path], PROJECT[path].replace(old, new))
    for action, is_fault in {"read": unplanned, "change": planned, "weaken": False}.items():
        faults = found(change, manifest=[(path, action)], commands=[command], tree=PROJECT)
        assert [each.severity for each in faults] == (["high"] if is_fault else [])


@pytest.mark.parametrize(
    ("command", "path", "text", "is_fault"),
    [
        ("make test", "GNUmakefile", "test:\n", True),
        ("make test", "makefile", "test:\n\ttrue\n", True),
        ("make", "GNUmakefile", "docs:\n\tmkdocs build\ninclude Makefile\n", True),
        ("make test", "GNUmakefile", "include Makefile\ntest:\n\ttrue\n", True),
        ("make test", "GNUmakefile", "include Makefile\ndocs:\n\tmkdocs build\n", False),
        ("make test", "GNUmakefile", PROJECT["Makefile"], False),
        ("make test", "docs/GNUmakefile", "test:\n", False),
        ("make -f Makefile test", "GNUmakefile", "test:\n", False),
        ("make -C new test", "new/GNUmakefile", "test:\n\tpytest\n", False),
    ],
)
def test_a_makefile_that_make_prefers_is_an_edit_of_the_old_one(command, path, text, is_fault):
    faults = found((path, None, text), manifest=[(path, "new")], commands=[command], tree=PROJECT)
    assert [each[:2] for each in faults] == ([("check", path)] if is_fault else [])
    assert found((path, None, text), manifest=[(path, "weaken")], commands=[command], tree=PROJECT) == []


def test_a_script_that_starts_itself_is_followed_to_an_end():
    assert found(commands=["sh /a.sh"], tree={"/a.sh": "cd deeper; sh /a.sh"}) == []
