import subprocess
import tracemalloc

import pytest

from kaizen.install.detect import find_checks
from tests.support.folders import lay_out

PYTEST = "python3 -m pytest -q"
FUNCTIONS = {"tests/test_a.py": "def test_a():\n    assert True\n"}
CASE = "import unittest\nimport calc\nclass A(unittest.TestCase):\n    def test_a(self):\n        print('it ran')\n"
SCRIPT = "import calc\nassert calc\nprint('it ran')\n"
NODE = {"package.json": '\ufeff{"scripts": {"test": "node --test"}}'}


@pytest.mark.parametrize(
    ("files", "checks"),
    [
        ({"README.md": "", "tests/notes.md": ""}, []),
        ({"pyproject.toml": "", "app.py": ""}, []),
        ({"node_modules/a/test_a.py": "def test_a(): pass"}, []),
        (FUNCTIONS, [PYTEST]),
        ({"src/app/tests/unit/a_test.py": "def test_a(): pass", "src/app/__init__.py": ""}, [PYTEST]),
        ({"pyproject.toml": "[tool.pytest.ini_options]"}, [PYTEST]),
        ({"test_a.py": CASE}, [PYTEST]),
        ({"test_a.py": CASE, "manage.py": ""}, ["python3 manage.py test"]),
        ({"test_a b.py": SCRIPT}, ["python3 'test_a b.py'"]),
        ({**FUNCTIONS, ".venv/bin/python": ""}, [".venv/bin/python -m pytest -q"]),
        ({**FUNCTIONS, "uv.lock": ""}, ["uv run python -m pytest -q"]),
        ({**FUNCTIONS, "poetry.lock": ""}, ["poetry run python -m pytest -q"]),
        ({"test_a.py": CASE, "venv/bin/python": ""}, ["venv/bin/python -m unittest"]),
        ({"test_a.py": CASE, "venv/bin/python": "", "conftest.py": ""}, ["venv/bin/python -m pytest -q"]),
        (NODE, ["npm test"]),
        ({**NODE, "pnpm-lock.yaml": ""}, ["pnpm test"]),
        ({**NODE, "yarn.lock": ""}, ["yarn test"]),
        ({"package.json": '{"scripts": {"test": "echo \\"Error: no test specified\\" && exit 1"}}'}, []),
        ({"package.json": '{"scripts": ['}, []),
        ({"package.json": '{"scripts": null}'}, []),
        ({"Cargo.toml": "", "go.mod": ""}, ["cargo test --no-fail-fast", "go test ./..."]),
        ({"Makefile": "all:\n\tcc a.c\ncheck: all\n\t./a.out\n"}, ["make check"]),
        ({"Makefile": ".PHONY: test\ntest := 1\n# test: no\n"}, []),
        ({**FUNCTIONS, "Makefile": "test: unit\r\nunit:\r\n\t@echo go\r\n\t@pytest -v\r\n"}, [PYTEST]),
        ({**FUNCTIONS, "Makefile": "test:\n\tPYTHONPATH=src pytest\n"}, ["make test"]),
        ({**FUNCTIONS, **NODE, "Makefile": "test: gen\n\tpytest\ngen: ; ./gen\n"}, ["npm test", "make test"]),
    ],
)
def test_checks_follow_from_the_files(tmp_path, files, checks):
    assert find_checks(lay_out(tmp_path, files)) == checks


@pytest.mark.parametrize(
    "files",
    [
        {"test_calc.py": SCRIPT},
        {"tests/test_calc.py": SCRIPT},
        {"test_calc.py": "def test_a():\n    print('it ran')\nif __name__ == '__main__':\n    test_a()\n"},
        {"test_calc.py": CASE},
        {"calc_test.py": CASE},
        {"tests/test_calc.py": CASE},
        {"tests/test_calc.py": CASE, "tests/__init__.py": ""},
        {"tests/unit/test_calc.py": CASE},
    ],
)
def test_without_pytest_the_check_really_runs_the_tests(tmp_path, monkeypatch, files):
    root = lay_out(tmp_path / "project", {"calc.py": "", **files})
    with monkeypatch.context() as bare:
        bare.setenv("PATH", str(lay_out(tmp_path / "bin", {"python3": ""})))
        [check] = find_checks(root)
    assert "pytest" not in check
    assert subprocess.run(check, shell=True, cwd=root, check=True, capture_output=True).stdout == b"it ran\n"


def test_a_loop_of_links_ends_the_search(tmp_path):
    (tmp_path / "tests").symlink_to(".")
    assert find_checks(tmp_path) == []


def test_a_rule_with_many_targets_is_held_once(tmp_path):
    names = " ".join(f"t{number}" for number in range(2_000))
    lay_out(tmp_path, {"Makefile": f"test {names}: {names}\n\t./run\n"})
    tracemalloc.start()
    checks = find_checks(tmp_path)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert checks == ["make test"]
    assert peak < 5_000_000
