"""Proposes a project's checks from its files. It starts no program."""

import json
import re
from pathlib import Path
from typing import NamedTuple

from kaizen.install.pytests import python_checks, text_of

# One pattern for each language's suite, whether in a proposed check or in a makefile's recipe.
_SUITES = (
    r"\b(py\.?test|unittest)\b|\btest\w*\.py\b|_test\.py\b|manage\.py test",
    r"\b(npm|pnpm|yarn) (run )?test\b",
    r"\b(cargo|CARGO\)) test\b",
    r"\b(go|GO\)) test\b",
)


class _Rule(NamedTuple):
    targets: list[str]
    needs: list[str]
    recipe: list[str]


def find_checks(root: Path) -> list[str]:
    suites = [*python_checks(root), *_node_checks(root)]
    if (root / "Cargo.toml").is_file():
        suites.append("cargo test --no-fail-fast")
    if (root / "go.mod").is_file():
        suites.append("go test ./...")
    return _with_make(root, suites)


def _node_checks(root: Path) -> list[str]:
    try:
        package = json.loads(text_of(root / "package.json"))
        script = package["scripts"]["test"].strip()
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return []
    if not script or "no test specified" in script:
        return []
    for tool, lock in (("pnpm", "pnpm-lock.yaml"), ("yarn", "yarn.lock")):
        if (root / lock).is_file() or str(package.get("packageManager")).startswith(f"{tool}@"):
            return [f"{tool} test"]
    return ["npm test"]


def _with_make(root: Path, suites: list[str]) -> list[str]:
    """No suite runs twice. A bare one is better, since its tests can be told apart, unless make adds something."""
    rules = _rules(text_of(root / "GNUmakefile") or text_of(root / "makefile") or text_of(root / "Makefile"))
    target = next((name for name in ("test", "check") if any(name in rule.targets for rule in rules)), None)
    if not target:
        return suites
    recipe = _recipe(rules, target)
    wrapped = [suite for suite in suites if any(_runs(line, suite) for line in recipe)]
    if recipe and all(_is_bare(line) and any(_runs(line, suite) for suite in wrapped) for line in recipe):
        return suites
    return [*(suite for suite in suites if suite not in wrapped), f"make {target}"]


def _runs(line: str, suite: str) -> bool:
    return any(re.search(tool, suite) and re.search(tool, line) for tool in _SUITES)


def _is_bare(line: str) -> bool:
    """Neither sets a variable first nor chains another command."""
    return not re.search(r"^\S*=|[;&|]", line)


def _rules(makefile: str) -> list[_Rule]:
    rules: list[_Rule] = []
    for line in makefile.replace("\\\n", " ").splitlines():
        names, colon, rest = line.partition(":")
        rest = rest.lstrip(":")
        if line.startswith("\t"):
            if rules:
                rules[-1].recipe.append(line.strip().lstrip("@+-"))
        elif colon and not re.search("[=#]", names) and not rest.startswith("="):  # no variable and no comment
            needs, _, inline = rest.partition("#")[0].partition(";")
            rules.append(_Rule(names.split(), needs.split(), [inline.strip()]))
    return rules


def _recipe(rules: list[_Rule], target: str) -> list[str]:
    """All that making the target runs, apart from comments and announcements."""
    by_target: dict[str, list[int]] = {}
    for number, rule in enumerate(rules):
        for name in rule.targets:
            by_target.setdefault(name, []).append(number)
    reached: set[int] = set()
    pending = [target]
    while pending:
        for number in set(by_target.pop(pending.pop(), ())) - reached:
            reached.add(number)
            pending += rules[number].needs
    lines = (line for number in reached for line in rules[number].recipe)
    return [line for line in lines if line and not line.startswith(("#", "echo "))]
