"""`kaizen completion`: a script that holds the whole command table, so that completing starts no Python."""

from argparse import Namespace
from collections.abc import Iterator, Sequence
from shlex import quote
from typing import NamedTuple

from kaizen.cli.commands import COMMANDS, COMMON, Argument

_BASH = """\
_kaizen() {
  local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD-1]} command= flags= words= at
  for ((at = 1; at < COMP_CWORD; at++)); do
    case ${COMP_WORDS[at]} in
      %(valued)s) at=$((at + 1)); [[ ${COMP_WORDS[at]} == = ]] && at=$((at + 1)) ;;
      -*) ;;
      *) command=${COMP_WORDS[at]}; break ;;
    esac
  done
  case $command in
    '') words=%(names)s ;;
%(commands)s
  esac
  ((COMP_CWORD > at + 1)) && words=
  [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD-2]}
  case "$command $previous" in
%(values)s
    ' '--*) ((at > COMP_CWORD)) && words= ;;
  esac
  [[ $current == -* ]] && words="$flags %(common)s"
  COMPREPLY=($(compgen -W "$words" -- "$current"))
}
complete -o default -F _kaizen kaizen"""

_ZSH = """\
#compdef kaizen
_kaizen() {
  local context state state_descr line
  local -A opt_args
  local -a common=(%(common)s) names=(%(names)s)
  _arguments $common '1:command:->name' '*::argument:->rest' && return
  case $state:$line[1] in
    name:*) _describe command names ;;
%(commands)s
  esac
}
# Either loaded from a file on fpath, or sourced.
if [[ $funcstack[1] == _kaizen ]]; then _kaizen "$@"; else compdef _kaizen kaizen; fi"""

_FISH = """\
# The words so far, less the flags that every command takes.
function __kaizen_words
    argparse --ignore-unknown %(common)s -- (commandline -opc)[2..] 2>/dev/null
    echo "$argv"
end
function __kaizen_at
    set -l words (__kaizen_words)
    string match -q -- "$argv" "$words"
end
complete -c kaizen -n '__kaizen_at' -f
%(lines)s"""


class Flag(NamedTuple):
    name: str
    help: str
    metavar: str  # empty where it takes no value
    choices: str


def _flags(arguments: Sequence[Argument]) -> list[Flag]:
    return [
        Flag(name, options["help"], options.get("metavar", ""), " ".join(options.get("choices", ())))
        for name, options in arguments
        if name.startswith("--")
    ]


_COMMON = [*_flags(COMMON), Flag("--help", "explain the command", "", "")]


def _commands() -> Iterator[tuple[str, str, list[Flag]]]:
    """Each command, the words that may follow it at once, and its own flags."""
    for name, command in COMMANDS.items():
        first = next((options for word, options in command.arguments if not word.startswith("--")), {})
        yield name, " ".join(first.get("choices", ())), _flags(command.arguments)


def _names(flags: list[Flag]) -> str:
    return " ".join(flag.name for flag in flags)


def _bash() -> str:
    commands, values = [], []
    for name, words, flags in _commands():
        commands.append(f"    {name}) words={quote(words)} flags={quote(_names(flags))} ;;")
        values += [f"    '{name} {flag.name}') words={quote(flag.choices)} ;;" for flag in flags if flag.choices]
    return _BASH % {
        "valued": "|".join(flag.name for flag in _COMMON if flag.metavar),
        "names": quote(" ".join(COMMANDS)),
        "commands": "\n".join(commands),
        "values": "\n".join(values),
        "common": _names(_COMMON),
    }


def _zsh() -> str:
    commands = []
    for name, words, flags in _commands():
        first = [quote(f"1:action:({words})")] if words else []
        specs = " ".join([*map(_zsh_flag, flags), *first, "'*:file:_files'"])
        commands.append(f"    rest:{name}) _arguments $common {specs} ;;")
    return _ZSH % {
        "common": " ".join(map(_zsh_flag, _COMMON)),
        "names": " ".join(quote(f"{name}:{command.summary}") for name, command in COMMANDS.items()),
        "commands": "\n".join(commands),
    }


def _zsh_flag(flag: Flag) -> str:
    help = flag.help.translate({ord(special): f"\\{special}" for special in "[]:`$"})
    values = f"({flag.choices})" if flag.choices else "_files"
    return quote(f"*{flag.name}=[{help}]:{flag.metavar}:{values}" if flag.metavar else f"{flag.name}[{help}]")


def _fish() -> str:
    lines = [_fish_flag(flag) for flag in _COMMON]
    for name, words, flags in _commands():
        lines.append(f"-n __kaizen_at -a {name} -d {quote(COMMANDS[name].summary)}")
        lines += [f"-n '__kaizen_at {name}' -f -a {quote(words)}"] if words else []
        lines += [f"-n '__kaizen_at {name}; or __kaizen_at \"{name} *\"' {_fish_flag(flag)}" for flag in flags]
    return _FISH % {
        "common": " ".join(flag.name.removeprefix("--") + ("=" if flag.metavar else "") for flag in _COMMON),
        "lines": "\n".join(f"complete -c kaizen {line}" for line in lines),
    }


def _fish_flag(flag: Flag) -> str:
    named = f"-l {flag.name.removeprefix('--')} -d {quote(flag.help)}"
    if flag.choices:
        return f"{named} -x -a {quote(flag.choices)}"
    return f"{named} -r" if flag.metavar else named


def completion(args: Namespace) -> int:
    print({"bash": _bash, "zsh": _zsh, "fish": _fish}[args.shell]())
    return 0
