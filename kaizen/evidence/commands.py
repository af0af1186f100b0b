"""What a shell command starts: scripts, npm scripts and make targets."""

import posixpath
import re
import shlex
from collections.abc import Iterator
from typing import Literal, NamedTuple

MAX_NESTING = 5
# What may stand before the program, as in `CI=1 timeout 5m uv run pytest`.
WRAPPERS = r"\w+=.*|env|time|timeout|\d+[smh]?|exec|npx|uv|poetry|pipenv|pdm|bundle|run|cross-env|-.*"
INTERPRETERS = r"python[\d.]*|(?:ba|z|da)?sh|node|tsx|ts-node|ruby|perl|php|source|\."
NPMS = ("npm", "pnpm", "yarn", "bun", "run-s", "run-p", "npm-run-all")
MAKES = ("make", "gmake", "just")
MAKEFILES = ("GNUmakefile", "makefile", "Makefile")  # make reads the first that is there
ANY_MAKEFILE = "{" + ",".join(MAKEFILES) + "}"
NO_TARGET = r"-|.*=|\d+$|run(?:-script)?$"  # an option, `CI=1`, the number after `-j`, or npm's own verb
FOLDER_OPTIONS = ("-C", "--directory", "--prefix", "--cwd", "--dir")
EVERY_PACKAGE = ("-r", "--recursive", "-ws", "--workspaces", "-w", "--workspace", "--filter", "workspaces")


class Start(NamedTuple):
    kind: Literal["script", "npm", "make", "tox"]
    file: str  # a manifest entry: where the definition is
    name: str = ""  # of the npm script or the target; nothing for the default target
    folder: str = "."  # where it runs


def starts(command: str, folder: str = ".", depth: int = 0) -> Iterator[Start]:
    for words in _simple_commands(command):
        while words and re.fullmatch(WRAPPERS, words[0]):
            del words[0]
        if not words:
            continue
        program, arguments = posixpath.basename(words[0]), words[1:]
        plain = [word for word in arguments if not word.startswith("-")]
        if program == "cd" and plain:
            folder = _within(folder, plain[0])
        elif program in (*NPMS, *MAKES):
            yield from _targets(program, arguments, folder)
        elif program == "tox":
            yield Start("tox", _within(folder, "tox.ini"))
        elif program == "nox":
            yield Start("script", _within(folder, "noxfile.py"))
        elif not re.fullmatch(INTERPRETERS, program):
            if "/" in words[0]:
                yield Start("script", _within(folder, words[0]), folder=folder)
        elif not plain:
            continue
        elif program.endswith("sh") and re.fullmatch(r"-\w*c", arguments[0]) and depth < MAX_NESTING:
            yield from starts(plain[0], folder, depth + 1)
        elif {"-c", "--test"}.isdisjoint(arguments[: arguments.index(plain[0])]):
            script = plain[0].replace(".", "/") + ".py" if arguments[0] == "-m" else plain[0]
            yield Start("script", _within(folder, script), folder=folder)


def _simple_commands(command: str) -> Iterator[list[str]]:
    text = command.replace("\\\n", " ").replace("\n", "\n;")  # the newline stays, to end a comment
    lexer = shlex.shlex(text, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    words: list[str] = []
    try:
        for word in lexer:
            if word.strip("();&|"):
                words.append(word)
            else:
                yield words
                words = []
    except ValueError:  # an open quote, which the shell will report
        pass
    yield words


def _targets(program: str, arguments: list[str], folder: str) -> Iterator[Start]:
    file = "[Jj]ustfile" if program == "just" else ANY_MAKEFILE
    names = []
    words = (part for word in arguments for part in (word.split("=", 1) if word.startswith("--") else [word]))
    for word in words:
        if word in FOLDER_OPTIONS:
            folder = _within(folder, next(words, ""))
        elif word == "-f":
            file = next(words, file)
        elif word == "--":
            break
        elif not re.match(NO_TARGET, word):
            names.append(word)
    if program in MAKES:
        yield from (Start("make", _within(folder, file), name, folder) for name in names or [""])
    else:
        file = "**/package.json" if {*arguments} & {*EVERY_PACKAGE} else "package.json"
        yield from (Start("npm", _within(folder, file), "test" if name == "t" else name, folder) for name in names)


def _within(folder: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(folder, path))
