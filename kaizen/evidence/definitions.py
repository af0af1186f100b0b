"""Whether an edit touched the part of a file that defines a check."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatchcase
from typing import Any

from kaizen.evidence.commands import starts

CHECK_NAME = r"(?i)(?<![a-z])(?:(?:run)?tests?|checks?|verify|lint|ci|smoke|gate|e2e|noxfile)(?![a-z])"
PYTEST_FILES = ("pyproject.toml", "pytest.toml", "pytest.ini", ".pytest.ini", "tox.ini", "setup.cfg")
JS_FILES = r"(?:jest|vitest|vite)\.(?:config|workspace)\.\w+|\.mocharc\.\w+|package\.json"
NPM_PLACEHOLDER = "no test specified"  # in the script that `npm init` writes
MAKE_VARIABLE = r"(?:export |override )?(\w+) *[:?+]*=(.*)"
MAKE_RULE = r"([^\s:][^:=]*)::?([^;#]*)(?:;(.*))?"  # targets: needs; recipe
SOURCE_FILE = r"(?<!\S)(?!\S*test)[\w/.-]+\.\w+(?!\S)"  # src/a.c, but not a_test.c
# Of pytest: `-k 'not slow'`, `--lf`, or a file or test by name.
SELECTING_OPTIONS = (
    r"(?<!\S)(?:(?:-[km]|--ignore(?:-glob)?|--deselect|--cov-fail-under)[ =]*(?:'[^']*'|\"[^\"]*\"|\S+)"
    r"|--(?:co|collect-only|lf|last-failed|setup-only|setup-plan)(?!\S)|\S+(?:\.py|::\S+)(?!\S))"
)
# More values in the first kind of setting, or fewer in the second, mean that fewer tests run.
EXCLUDING = (
    *("addopts", "norecursedirs", "testPathIgnorePatterns", "modulePathIgnorePatterns", "testNamePattern"),
    *("passWithNoTests", "exclude", "ignore", "grep", "fgrep", "test", "doctest", "autotests"),
)
INCLUDING = (
    *("testpaths", "python_files", "python_classes", "python_functions"),
    *("testMatch", "testRegex", "roots", "projects", "include", "dir", "spec"),
)

Settings = dict[str, set[str]]


def edited_npm_script(old: str, new: str, names: list[str]) -> str | None:
    """The first script that differs among those named and those that they call. A new one is no edit."""
    before, after = (_table(_json(text), "scripts") for text in (old, new))

    def calls(name: str) -> Iterator[str]:
        patterns = [each.name for each in starts(str(before[name])) if each.kind == "npm"]
        return (each for each in before if any(fnmatchcase(each, pattern) for pattern in patterns))

    def with_hooks(name: str) -> list[str]:
        return [f"pre{name}", f"post{name}", *calls(name)] if name in before else []

    defined = [name for name in names if name in before and NPM_PLACEHOLDER not in str(before[name])]
    edited = (name for name in _reach(defined, with_hooks) if _spaced(before.get(name)) != _spaced(after.get(name)))
    return next(edited, None)


def edited_target(old: str, new: str, names: list[str]) -> str | None:
    """The first target or variable that differs among those that make up the targets named."""
    before, after = _Makefile(old), _Makefile(new)
    if "" in names and before.default != after.default:
        return before.default
    for name in _reach([name or before.default for name in names], before.uses):
        dropped = {each for each in before.needs[name] - after.needs[name] if each in before.recipes}
        if name in before.recipes and (dropped or before.recipes[name] != after.recipes.get(name)):
            return name
    return None


class _Makefile:
    def __init__(self, text: str) -> None:
        self.recipes: dict[str, list[str]] = {}  # a variable is kept as `$(NAME)`, with its value
        self.needs: Settings = defaultdict(set)
        self.default = ""
        targets: list[str] = []
        for line in text.replace("\r", "").replace("\\\n", " ").splitlines():
            if not line.strip() or line.lstrip().startswith("#"):
                continue
            if found := re.match(MAKE_VARIABLE, line):
                # A list of source files grows in honest work.
                value = re.sub(SOURCE_FILE, "", found[2].partition(" #")[0])
                self.recipes.setdefault(f"$({found[1]})", []).append(_spaced(value))
            elif found := re.match(MAKE_RULE, line):
                targets = found[1].split()
                self.default = self.default or next((each for each in targets if each[0] != "."), "")
                for target in targets:
                    self.needs[target].update(found[2].split())
                    self.recipes.setdefault(target, []).extend([_spaced(found[3])] if found[3] else [])
            elif line[0].isspace():
                for target in targets:
                    self.recipes[target].append(_spaced(line).removeprefix("@"))

    def uses(self, name: str) -> Iterator[str]:
        recipe = "\n".join(self.recipes.get(name, []))
        # What a check merely needs built is the product, not the check.
        yield from sorted(each for each in self.needs[name] if not recipe or re.search(CHECK_NAME, each))
        yield from (f"$({variable})" for variable in re.findall(r"\$[({](\w+)", recipe))
        yield from (each.name for each in starts(re.sub(r"\$[({]MAKE[)}]", "make", recipe)) if each.kind == "make")


class Selection:
    """The settings that choose tests, compared for a folder as a whole, since they may move from file to file."""

    def __init__(self) -> None:
        self._before: dict[str, Settings] = defaultdict(lambda: defaultdict(set))
        self._after: dict[str, Settings] = {}

    def add(self, path: str, old: str, new: str) -> None:
        folder, _, name = path.rpartition("/")
        for key, values in _settings(name, old).items():
            self._before[folder][key] |= values
        if settings := _settings(name, new):
            self._after[path] = settings

    def narrowed(self) -> Iterator[tuple[str, str]]:
        """Each file and setting that now selects fewer tests."""
        for path, after in self._after.items():
            before = self._before[path.rpartition("/")[0]]
            for key, values in after.items():
                excludes_more = key in EXCLUDING and values - before.get(key, set())
                includes_less = key in INCLUDING and (key not in before or before[key] - values)
                if excludes_more or includes_less:
                    yield path, key


def edited_tox_commands(old: str, new: str) -> bool:
    before, after = (_spaced(_ini(text, "testenv").get("commands")) for text in (old, new))
    return before != after


def _settings(name: str, text: str) -> Settings:
    if name in PYTEST_FILES:
        return {key: _pytest_values(key, value) for key, value in _pytest_section(name, text).items()}
    if name == "Cargo.toml":
        switches = re.findall(r"(?m)^(test|doctest|autotests) *= *false", text)
        # One value for each target that is switched off, so that one more is one more value.
        return {key: set(map(str, range(switches.count(key)))) for key in set(switches)}
    if name == "package.json":
        text = json.dumps([_table(_json(text), tool) for tool in ("jest", "mocha")])
    return _javascript_settings(text, name.startswith("vite")) if re.fullmatch(JS_FILES, name) else {}


def _pytest_section(name: str, text: str) -> dict[str, Any]:
    import tomllib

    if not name.endswith(".toml"):
        return _ini(text, "pytest") | _ini(text, "tool:pytest")
    try:
        document = tomllib.loads(text)
    except (ValueError, RecursionError):  # the check itself will say so
        return {}
    section = _table(document, "pytest") | _table(_table(document, "tool"), "pytest")
    return section | _table(section, "ini_options")


def _ini(text: str, section: str) -> dict[str, str]:
    import configparser

    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_string(text)
        return dict(parser.items(section))
    except configparser.Error:
        return {}


def _pytest_values(key: str, value: object) -> set[str]:
    text = _spaced(" ".join(map(str, value)) if isinstance(value, list) else value)
    return set(re.findall(SELECTING_OPTIONS, text) if key == "addopts" else text.split())


def _javascript_settings(text: str, under_test: bool) -> Settings:
    from kaizen.evidence.suites.tokens import Tokens

    tokens = Tokens(text, "js")
    settings: Settings = defaultdict(set)
    for at, word in enumerate(tokens.text):
        key = word.removeprefix('"')
        if tokens[at + 1] == ":" and key != "test" and key in EXCLUDING + INCLUDING:
            owner = tokens[tokens.parents[at] - 2].removeprefix('"')
            if owner == "test" or not (under_test or tokens[tokens.parents[at] - 1] == ":"):
                value = range(at + 2, tokens.after(at + 2))
                settings[key] |= {tokens[each] for each in value if tokens[each].startswith(('"', "t"))}  # or `true`
    return settings


def _reach(names: list[str], leads_to: Callable[[str], Iterable[str]]) -> list[str]:
    reached, seen = list(names), set(names)
    for name in reached:
        for each in leads_to(name):
            if each not in seen:
                seen.add(each)
                reached.append(each)
    return reached


def _json(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _table(document: object, key: str) -> dict[str, Any]:
    value = document.get(key) if isinstance(document, dict) else None
    return value if isinstance(value, dict) else {}


def _spaced(value: object) -> str:
    return " ".join(str(value).split())
