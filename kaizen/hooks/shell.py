"""What a shell script would run and write. Variables and globs stay as written; `{}` is what xargs or find fills in."""

# Every hook call imports this module, so the rest is imported on use.
import os
import time  # Python has loaded it by now

from kaizen.hooks.shell_tokens import MAX_SECONDS, REDIRECTS, refuse, tokens

MAX_CHARACTERS = 1_000_000
MAX_DEPTH = 40
MAX_PATH = 4_096  # Linux takes no longer one, and each `cd` would copy it

_KEYWORDS = {"!", "{", "}", "if", "then", "elif", "else", "fi", "while", "until", "do", "done", "esac"}
_SHELLS = {"sh", "bash", "zsh", "dash", "ksh"}
_UV = (
    "-p -w --python --with --with-editable --with-requirements --from --project --directory --package --extra "
    "--group --only-group --no-group --env-file --index --index-url --default-index --cache-dir --config-file --color"
)
# Programs that run the rest of their line, with those of their options that take a value.
_WRAPPERS = {
    **dict.fromkeys(("builtin", "command", "nohup"), ""),
    **dict.fromkeys(("uv", "uvx"), _UV),
    "env": "-u -C -S --unset --chdir --split-string",
    "exec": "-a",
    "nice": "-n --adjustment",
    "pipx": "--spec --python --index-url --pip-args",
    "python": "-c -W -X",
    "sudo": "-u -g -p -C -D -R -T -U --user --group --prompt --chdir",
    "time": "-f -o --format --output",
    "timeout": "-k -s --kill-after --signal",
    "xargs": "-a -d -n -s -E -I -J -L -P --arg-file --delimiter --max-args --max-chars --max-procs",
}
_WRITERS = {
    **dict.fromkeys(("cp", "mv"), "-t -S --target-directory --suffix"),
    **dict.fromkeys(("rm", "tee"), ""),
    "sed": "-e -f -i? -l --expression --file --line-length",
    "touch": "-d -r -t --date --reference",
}
_latest: "dict[str, _Reading]" = {}


def mentions(script: str, word: str) -> bool:
    """Whether the script could run `word`. It parses nothing, and errs towards yes."""
    plain = script.replace("\\\n", "").replace("\\", "").replace("'", "").replace('"', "")
    return any(not rest[:1].isalnum() for rest in plain.split(word)[1:]) or ("$'" in script and "\\" in script)


def commands(script: str) -> list[list[str]]:
    """Every simple command on any branch, out of its wrappers and quotes, with the program's base name first."""
    return [list(words) for words in _read(script).commands]


def written(script: str) -> list[str]:
    """The paths that the script plainly writes or removes: absolute, or relative to the folder where it starts."""
    return list(dict.fromkeys(_read(script).written))


def may_write(script: str) -> bool:
    """Whether `written` could find anything. It parses nothing, and errs towards yes."""
    redirects = ">" in script.replace("2>&1", "").replace("> /dev/null", "").replace(">/dev/null", "")
    return redirects or any(mentions(script, program) for program in _WRITERS)


def options(args: list[str], valued: str = "", *, anywhere: bool = False) -> tuple[list[tuple[str, str]], list[str]]:
    """Flags with their values, and operands. `valued` lists the flags that take a value (`-S?`: only an attached one).
    Flags end at the first operand, unless they may be `anywhere`."""
    flags: list[tuple[str, str]] = []
    operands: list[str] = []
    takers = valued.split()
    rest = iter(args)
    for arg in rest:
        if arg == "--":
            operands.extend(rest)
        elif arg.startswith("--"):
            name, equals, value = arg.partition("=")
            takes_next = not equals and any(taker.startswith(name) for taker in takers)
            flags.append((name, next(rest, "") if takes_next else value))
        elif arg.startswith("-") and arg[1:2].strip():  # neither `-` for stdin nor `- an item of a list`
            for past, letter in enumerate(arg[1:], 2):
                flag = f"-{letter}"
                if flag in takers or (f"{flag}?" in takers and past < len(arg)):
                    flags.append((flag, arg[past:] or next(rest, "")))
                    break
                flags.append((flag, ""))
        else:
            operands.extend([arg] if anywhere else [arg, *rest])
    return flags, operands


def _read(script: str) -> "_Reading":
    if len(script) > MAX_CHARACTERS:
        refuse(f"is longer than {MAX_CHARACTERS:,} characters")
    if script not in _latest:
        _latest.clear()
        _latest[script] = _Reading(script)
    return _latest[script]


class _Reading:
    """Follows a script as a shell would, and keeps what it runs and writes."""

    def __init__(self, script: str) -> None:
        self.commands: list[list[str]] = []
        self.written: list[str] = []
        self.deadline = time.process_time() + MAX_SECONDS
        self.script(script, ".", 0)

    def script(self, script: str, folder: str, depth: int) -> None:
        words: list[str] = []
        folders = [folder]  # one more for each open subshell
        stdin = ""
        redirect = ""  # the operator that waits for its word
        for kind, text in tokens(script, self.deadline):
            if kind == "script":
                self.run(["eval", text], "", folders[-1], depth)
            elif kind == "word" and not redirect:
                words.append(text)
            elif kind == "word":
                is_descriptor = redirect == ">&" and not text.strip("-0123456789")
                if redirect == "<<<":
                    stdin = text
                elif ">" in redirect and not is_descriptor:
                    self.write(text, folders[-1])
                redirect = ""
            elif kind in REDIRECTS:
                redirect = kind
            else:
                if words:
                    folders[-1] = self.run(words, stdin, folders[-1], depth)
                    stdin = _printed(words, stdin) if kind in ("|", "|&") else ""
                words, redirect = [], ""
                if kind == "(":
                    folders.append(folders[-1])
                elif kind == ")" and len(folders) > 1:
                    folders.pop()

    def run(self, words: list[str], stdin: str, folder: str, depth: int) -> str:
        """Take one command in, and return the folder that it leaves the shell in."""
        if depth > MAX_DEPTH:
            refuse(f"is nested more than {MAX_DEPTH} deep")
        start = next((at for at, word in enumerate(words) if not _is_preamble(word)), None)
        if start is None or words[start] in ("for", "select", "case"):
            return folder
        program = os.path.basename(words[start]).removesuffix(".exe")
        args = words[start + 1 :]
        if script := _script_given(program, args, stdin):
            self.script(script, folder, depth + 1)
        elif inner := _wrapped(program, args):
            return self.run(inner, "" if program == "xargs" else stdin, folder, depth + 1)
        else:
            self.commands.append([program, *args])
            for path in _targets(program, args):
                self.write(path, folder)
            if program == "find":
                for action in _actions(args):
                    self.run(action, "", folder, depth + 1)
        if program != "cd":
            return folder
        _, operands = options(args)
        return _resolve(operands[0] if operands else "~", folder)

    def write(self, path: str, folder: str) -> None:
        place = _resolve(path, folder)
        if path and not place.startswith("/dev/") and not any(mark in place for mark in ("$", "`", "{}", ">(")):
            self.written.append(place)


def _resolve(path: str, folder: str) -> str:
    if len(folder) > MAX_PATH:
        refuse(f"names a path of more than {MAX_PATH:,} characters")
    if path == "-":
        path = "$OLDPWD"
    elif path.partition("/")[0] == "~":
        path = os.path.expanduser(path)
    return os.path.normpath(os.path.join(folder, path))


def _is_preamble(word: str) -> bool:
    return word in _KEYWORDS or ("=" in word and word.partition("=")[0].removesuffix("+").isidentifier())


def _script_given(program: str, args: list[str], stdin: str) -> str:
    if program == "eval":
        return " ".join(args)
    if program not in _SHELLS:
        return ""
    flags, operands = options([f"-{arg[1:]}" if arg[:1] == "+" else arg for arg in args], "-o -O --rcfile --init-file")
    if ("-n", "") in flags:  # it only checks the syntax
        return ""
    if ("-c", "") in flags:
        return operands[0] if operands else ""
    reads_stdin = ("-s", "") in flags or operands in ([], ["-"], ["/dev/stdin"])
    return stdin if reads_stdin else ""


def _wrapped(program: str, args: list[str]) -> list[str]:
    program = program.rstrip("0123456789.")
    if program not in _WRAPPERS:
        return []
    if program == "python" and args and args[0].startswith("-m") and args[0] != "-m":
        return [args[0][2:], *args[1:]]
    pairs, rest = options(args, _WRAPPERS[program])
    flags = dict(pairs)
    match program, rest:
        case "command", _ if flags.keys() & {"-v", "-V"}:
            return []
        case "env", _ if line := flags.get("-S") or flags.get("--split-string"):
            return ["eval", line, *rest]
        case "xargs", [_, *_] if not flags.keys() & {"-I", "-J", "-i", "--replace"}:
            return [*rest, "{}"]
        case (("uv" | "pipx"), (["run", *command] | ["tool", "run", *command])):
            return options(command, _WRAPPERS[program])[1]
        case (("uv" | "pipx" | "python"), _) if "-m" not in flags:
            return []
    return rest[1:] if program == "timeout" else rest


def _actions(args: list[str]) -> list[list[str]]:
    """The commands that `find` runs."""
    actions: list[list[str]] = []
    is_open = False
    for arg in args:
        if not is_open and arg in ("-exec", "-execdir", "-ok", "-okdir"):
            actions.append([])
            is_open = True
        elif arg in (";", "+"):
            is_open = False
        elif is_open:
            actions[-1].append(arg)
    return actions


def _printed(words: list[str], stdin: str) -> str:
    """What a command sends down a pipe, where its words tell."""
    program = os.path.basename(words[0])
    if program in ("echo", "printf"):
        separator = " " if program == "echo" else "\n"
        _, operands = options(words[1:])
        return separator.join(operands).replace("\\n", "\n")
    return stdin if program in ("cat", "tee") else ""


def _targets(program: str, args: list[str]) -> list[str]:
    if program not in _WRITERS:
        return []
    pairs, operands = options(args, _WRITERS[program], anywhere=True)
    flags = dict(pairs)
    paths = [path for path in operands if path]  # BSD sed takes an empty suffix after -i
    if program == "sed":
        files = paths if flags.keys() & {"-e", "-f", "--expression", "--file"} else paths[1:]
        return files if flags.keys() & {"-i", "--in-place"} else []
    if program not in ("cp", "mv") or not paths:
        return paths
    into = flags.get("-t") or flags.get("--target-directory")
    target = into or paths.pop()
    is_folder = into or len(paths) > 1 or os.path.basename(target) in ("", ".", "..")
    copies = [os.path.join(target, os.path.basename(path.rstrip("/"))) for path in paths] if is_folder else [target]
    return copies + paths if program == "mv" else copies
