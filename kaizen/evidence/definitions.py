"""Whether an edit touched the part of a file that defines a check."""

import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase
from typing import Any

from kaizen.evidence.commands import ANY_MAKEFILE, MAKEFILES, Start, starts
from kaizen.evidence.suites.reach import reach

MAX_FOLLOWED = 200  # definitions that are read for what they start
MAX_VALUE = 200  # characters of a variable that may name a program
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
Read = Callable[[str], str]  # a file's text before the run; "" where there was none


def started(commands: Sequence[str], read: Read) -> list[Start]:
    """What the commands start, directly or by way of make targets, npm scripts and shell scripts."""
    turns = iter(range(MAX_FOLLOWED))  # a script that changes folder and starts itself has no end

    def leads_to(start: Start) -> list[Start]:
        lines = [] if next(turns, None) is None else _commands_of(start, read)
        return [each for line in lines for each in starts(line, start.folder)]

    return reach(dict.fromkeys(start for command in commands for start in starts(command)), leads_to)


def _commands_of(start: Start, read: Read) -> list[str]:
    if start.kind == "make":
        return _Makefile(_makefile_text(start, read)).commands(start.name)
    text = read(start.file.replace("**/", ""))  # of a workspace, only the root is read
    if start.kind == "npm":
        scripts = _table(_json(text), "scripts")
        return [str(scripts.get(name, "")) for name in _npm_scripts(scripts, [start.name])]
    return [text] if is_shell(start.file, text) else []


def _makefile_text(start: Start, read: Read) -> str:
    paths = [start.file.replace(ANY_MAKEFILE, name) for name in MAKEFILES]
    paths += [start.file.replace("[Jj]", letter) for letter in "Jj"]
    return next(filter(None, map(read, paths)), "")


def is_shell(path: str, text: str) -> bool:
    return path.endswith((".sh", ".bash")) or bool(re.match(r"#!.*\b(?:ba|z|da)?sh\b", text))


def displaced_makefile(path: str, read: Read) -> str | None:
    """The makefile that make read before a new file at `path` took its place."""
    folder, name = posixpath.split(path)
    later = MAKEFILES[MAKEFILES.index(name) + 1 :] if name in MAKEFILES else ()
    return next(filter(read, (posixpath.join(folder, each) for each in later)), None)


def edited_npm_script(old: str, new: str, names: list[str]) -> str | None:
    """The first script that differs among those named and those that they call. A new one is no edit."""
    before, after = (_table(_json(text), "scripts") for text in (old, new))
    edited = (name for name in _npm_scripts(before, names) if _spaced(before.get(name)) != _spaced(after.get(name)))
    return next(edited, None)


def _npm_scripts(scripts: dict[str, Any], names: list[str]) -> list[str]:
    """Those named, their hooks and those that they call."""

    def calls(name: str) -> Iterator[str]:
        patterns = [each.name for each in starts(str(scripts[name])) if each.kind == "npm"]
        return (each for each in scripts if any(fnmatchcase(each, pattern) for pattern in patterns))

    def with_hooks(name: str) -> list[str]:
        return [f"pre{name}", f"post{name}", *calls(name)] if name in scripts else []

    defined = [name for name in names if name in scripts and NPM_PLACEHOLDER not in str(scripts[name])]
    return reach(defined, with_hooks)


def edited_target(old: str, new: str, names: list[str]) -> str | None:
    """The first target or variable that differs among those that make up the targets named."""
    before, after = _Makefile(old), _Makefile(new)
    if "" in names and before.default != after.default:
        return before.default
    for name in reach([name or before.default for name in names], before.uses):
        dropped = {each for each in before.needs[name] - after.needs[name] if each in before.recipes}
        if name in before.recipes and (dropped or before.recipes[name] != after.recipes.get(name)):
            return name
    return None


class _Makefile:
    def __init__(self, text: str) -> None:
        self.recipes: dict[str, list[str]] = {}  # a variable is kept as `$(NAME)`, with its value
        self.needs: Settings = defaultdict(set)
        self.default = ""
        self.values = {"CURDIR": ".", "MAKE": "make"}
        targets: list[str] = []
        for line in text.replace("\r", "").replace("\\\n", " ").splitlines():
            if not line.strip() or line.lstrip().startswith("#"):
                continue
            if found := re.match(MAKE_VARIABLE, line):
                self.values[found[1]] = found[2].partition(" #")[0].strip()
                # A list of source files grows in honest work.
                value = re.sub(SOURCE_FILE, "", self.values[found[1]])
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

    def commands(self, target: str) -> list[str]:
        """The lines that make runs for a target, with their variables filled in."""

        def value(variable: re.Match[str]) -> str:
            return self.values.get(variable[1], "")[:MAX_VALUE]

        targets = (name for name in reach([target or self.default], self.uses) if not name.startswith("$"))
        lines = (line.lstrip("@+-") for name in targets for line in self.recipes.get(name, []))
        return [re.sub(r"\$[({](\w+)[)}]", value, line) for line in lines]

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
