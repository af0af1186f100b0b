"""Which shell commands record or publish work with git, and which discard work or history.

It stops accidents and is no sandbox: it sees no alias from git's config, no variable's value and no script in a file.
"""

import os

from kaizen.hooks import shell

Objection = tuple[str, str]  # the rule, "consent" or "destructive", and why
MAX_ALIASES = 10

_GLOBAL_VALUED = "-C -c --git-dir --work-tree --namespace --config-env --attr-source"
_MERGE_VALUED = "-m -F -s -X -S? --message --file --strategy --strategy-option"
# A flag's value must not be taken for a flag or an operand.
_VALUED = {
    "branch": "-u --set-upstream-to --format --sort",
    "checkout": "-b -B --orphan --conflict --pathspec-from-file",
    "cherry-pick": "-m -X --mainline --strategy --strategy-option",
    "clean": "-e --exclude",
    "commit": "-m -F -C -c -t -S? -u? --message --file --author --date --fixup --squash --trailer --template",
    "merge": _MERGE_VALUED,
    "pull": _MERGE_VALUED,
    "push": "-o --push-option --repo --receive-pack --exec",
    "rebase": "-x -s -X --exec --onto --strategy --strategy-option",
    "restore": "-s --source --pathspec-from-file",
    "revert": "-m -X --mainline --strategy --strategy-option",
    "stash": "-m --message",
    "switch": "-c -C --create --orphan",
    "tag": "-m -F -u --message --file --format --sort",
}
_DRY = "-n --dry-run"
_STOPS = "--abort --quit"
# Flags with which a verb records and discards nothing.
_HARMLESS = {
    "am": f"{_STOPS} --show-current-patch",
    "cherry-pick": f"{_STOPS} -n --no-commit",
    "clean": _DRY,
    "commit": "--dry-run --short --porcelain --long",
    "filter-repo": "--dry-run --analyze",
    "merge": _STOPS,
    "prune": _DRY,
    "pull": "--dry-run",
    "push": _DRY,
    "read-tree": _DRY,
    "rebase": f"{_STOPS} --show-current-patch --edit-todo",
    "reflog": _DRY,
    "revert": f"{_STOPS} -n --no-commit",
    "rm": f"{_DRY} --cached",
}
_CONSENT = {
    "am": "makes commits",
    "cherry-pick": "makes commits",
    "commit": "makes a commit",
    "merge": "merges into the current branch",
    "pull": "merges into the current branch",
    "push": "publishes commits",
    "rebase": "makes the branch's commits anew",
    "revert": "makes a commit",
}
_WORK = "discards uncommitted work"
_BRANCH = "deletes or overwrites a branch, with any commits that only it holds"
_RECOVERY = "removes the means to recover lost commits"


def judge(script: str) -> Objection | None:
    """The one to the script's worst command, if any. Past a limit it raises KaizenError."""
    if shell.mentions(script, "git") or (shell.mentions(script, "gh") and shell.mentions(script, "merge")):
        return _script(script, ".", 0)
    return None


def _script(script: str, folder: str, depth: int) -> Objection | None:
    objections = []
    for words in shell.commands(script):
        if words[0] == "cd":
            folder = _entered(folder, words[-1])
        objections.append(_command(words, folder, depth))
    return _worst(objections)


def _entered(folder: str, name: str) -> str:
    """Where `cd` leads. An earlier one may have ended with its subshell, so the starting folder is tried as well."""
    if name.startswith("~/"):
        name = os.path.expanduser(name)
    return next(filter(os.path.isdir, (os.path.normpath(os.path.join(folder, name)), name)), folder)


def _worst(objections: list[Objection | None]) -> Objection | None:
    return max(filter(None, objections), key=lambda each: each[0] == "destructive", default=None)


def _command(words: list[str], folder: str, depth: int) -> Objection | None:
    program, *args = words
    if program == "git":
        return _git(args, folder, depth)
    if (program == "rm" or (program == "find" and _removes_matches(args))) and any(map(_holds_history, args)):
        return "destructive", f"{program} deletes git's own folder, and the history in it"
    if program == "gh":
        flags, operands = shell.options(args, "-R -b -t --repo --body --subject", anywhere=True)
        if operands[:2] == ["pr", "merge"] and not _has(flags, "-h --help --disable-auto"):
            return "consent", "gh pr merge merges a pull request"
    return None


def _removes_matches(args: list[str]) -> bool:
    """Whether `find` removes all that its words name: one that leaves something out, or looks for locks, does not."""
    narrows = any(arg in ("-o", "-or", "!", "-not") or arg.endswith(".lock") for arg in args)
    return ("rm" in args or "-delete" in args) and not narrows


def _holds_history(path: str) -> bool:
    _, found, inside = f"/{os.path.normpath(path)}/".rpartition("/.git/")
    is_history = inside.split("/")[0] in ("", "*", "objects", "refs", "logs", "HEAD", "packed-refs")
    return bool(found) and is_history and not path.endswith(".lock")


def _git(args: list[str], folder: str, depth: int) -> Objection | None:
    settings, words = shell.options(args, _GLOBAL_VALUED)
    if not words or _has(settings, "-h --help -v --version"):
        return None
    if depth > MAX_ALIASES:
        return "destructive", f"git is nested in itself more than {MAX_ALIASES} deep, which hides what it does"
    for flag, value in settings:
        if flag == "-C":
            folder = _entered(folder, value)
    verb, *rest = words
    flags, operands = shell.options(rest, _VALUED.get(verb, ""), anywhere=True)
    inner = [_script(script, folder, depth + 1) for script in _scripts_run(verb, rest, settings)]
    if _has(flags, f"-h --help {_HARMLESS.get(verb, '')}"):
        return _worst(inner)
    loss = _checkout_loss(flags, operands, rest, folder) if verb == "checkout" else _loss(verb, flags, operands)
    if loss:
        return "destructive", f"git {verb} {loss}"
    own = ("consent", f"git {verb} {_CONSENT[verb]}") if verb in _CONSENT else None
    return _worst([own, *inner])


def _scripts_run(verb: str, args: list[str], settings: list[tuple[str, str]]) -> list[str]:
    """What git is told to run in its turn."""
    config = {key.lower(): value for key, _, value in (text.partition("=") for _, text in settings)}
    if alias := config.pop(f"alias.{verb.lower()}", ""):
        if alias.startswith("!"):
            return [f"{alias[1:]} {_quoted(args)}"]
        others = [_quoted(["-c", f"{key}={value}"]) for key, value in config.items() if key.startswith("alias.")]
        return [" ".join(["git", *others, alias, _quoted(args)])]
    match verb, shell.options(args)[1]:
        case "submodule", ["foreach", *line]:
            return [" ".join(shell.options(line)[1])]
        case "bisect", ["run", *line]:
            return [_quoted(line)]
        case "subtree", _ if verbs := {"push", "pull", "merge"}.intersection(args):
            return [f"git {min(verbs)}"]
        case "rebase", _:
            flags, _ = shell.options(args, _VALUED[verb], anywhere=True)
            return [value for flag, value in flags if flag in ("-x", "--exec")]
    return []


def _quoted(words: list[str]) -> str:
    import shlex

    return shlex.join(words)


def _has(flags: list[tuple[str, str]], names: str) -> bool:
    """Whether one of a flag's spellings is on. Git takes any unique start of a long flag, and a later --no-... wins."""
    spellings = names.split()
    found = False
    for flag, _ in flags:
        if flag in spellings or (flag != "--force" and any(name.startswith(flag) for name in spellings)):
            found = True
        elif flag.replace("--no-", "--", 1) in spellings:
            found = False
    return found


def _loss(verb: str, flags: list[tuple[str, str]], operands: list[str]) -> str:
    """What the command would destroy, as the end of a sentence, or nothing."""
    forced = _has(flags, "-f --force")
    match verb, operands[0] if operands else "":
        case "push", _ if forced or _rewrites_remote(flags, operands):
            return "overwrites or deletes history on the remote"
        case "reset", _ if _has(flags, "--hard --merge"):
            return _WORK
        case "restore", _ if _has(flags, "-W --worktree") or not _has(flags, "-S --staged"):
            return _WORK
        case "switch", _ if forced or _has(flags, "--discard-changes"):
            return _WORK
        case ("rm" | "checkout-index", _) | ("worktree", "remove") | ("submodule", "deinit" | "update") if forced:
            return _WORK
        case "read-tree", _ if _has(flags, "--reset") and _has(flags, "-u"):
            return _WORK
        case "clean", _:
            return "deletes untracked files"
        case "stash", ("drop" | "clear"):
            return "discards stashed work"
        case "switch", _ if _has(flags, "-C --force-create"):
            return _BRANCH
        case "branch", _ if forced or _has(flags, "-D -M -C"):
            return _BRANCH
        case "tag", _ if forced or _has(flags, "-d --delete"):
            return "deletes or overwrites a tag"
        case "update-ref", _:
            return "deletes or overwrites a ref"
        case ("reflog", "expire" | "delete" | "drop") | ("prune", _):
            return _RECOVERY
        case "gc", _ if any("--prune".startswith(flag) and date not in ("", "never") for flag, date in flags):
            return _RECOVERY
        case (("filter-branch" | "filter-repo"), _):
            return "rewrites history"
    return ""


def _rewrites_remote(flags: list[tuple[str, str]], operands: list[str]) -> bool:
    by_flag = any(_has(flags, names) for names in ("--force-with-lease", "-d --delete", "--mirror", "--prune"))
    return by_flag or any(refspec.startswith(("+", ":")) and refspec != ":" for refspec in operands)


def _checkout_loss(flags: list[tuple[str, str]], operands: list[str], args: list[str], folder: str) -> str:
    if _has(flags, "-B"):
        return _BRANCH
    if _has(flags, "-f --force") or _has(flags, "-p --patch --ours --theirs --pathspec-from-file"):
        return _WORK
    if "--" in args:
        return "" if args[-1] == "--" else _WORK
    if _has(flags, "-b --orphan -t --track -d --detach"):
        return ""
    return _WORK if len(operands) > 1 or any(_is_path(name, folder) for name in operands) else ""


def _is_path(name: str, folder: str) -> bool:
    """Only git knows whether a lone name is a branch. Here it is a path if it looks like one, or exists."""
    if name.startswith(("$", "`")):
        return False
    extension = os.path.splitext(name)[1][1:]
    is_no_ref = "/." in f"/{name}" or name.startswith(("/", ":")) or name.endswith("/") or "*" in name or name == "{}"
    is_file_name = extension.isalpha() and extension != "x"  # a.py, but neither release/1.2 nor v2.x
    exists = os.path.lexists(os.path.join(folder, name)) or os.path.lexists(name)  # a `cd` may have ended by now
    return is_no_ref or is_file_name or exists
