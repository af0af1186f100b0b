"""Which files hold tests, and in what language. It is light, so that the readers load only for such a file."""

import re

# Under tests/, or named like test_a.py, a.spec.ts or conftest.py.
TEST_FILE = r"(?:^|/)(?:tests?|specs?|__tests__|e2e)/|(?:^|[/._-])(?:conftest|tests?|spec|cy)[._-][^/]*$"
JAVASCRIPT = ("js", "jsx", "ts", "tsx", "mjs", "cjs", "mts", "cts")
LANGUAGES = {"py": "py", "go": "go", "rs": "rs"} | dict.fromkeys(JAVASCRIPT, "js")


def is_test_file(path: str) -> bool:
    return path.endswith("_test.go") if path.endswith(".go") else bool(re.search(TEST_FILE, path))


def language_of_tests(path: str, source: bytes, is_script: bool) -> str | None:
    """None where the file holds no tests that can be read. Rust keeps them beside the code."""
    language = LANGUAGES.get(path.rpartition(".")[2])
    holds_tests = is_script or is_test_file(path) or (language == "rs" and b"test" in source)
    return language if holds_tests else None
