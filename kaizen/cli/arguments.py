"""From the words on the command line to one command and its arguments."""

import argparse
from typing import NoReturn

from kaizen.cli.commands import ALIASES, COMMANDS, COMMON, EVERYDAY
from kaizen.errors import KaizenError

_TAKES_VALUE = {name for name, options in COMMON if "metavar" in options}


class UsageError(KaizenError):
    """The command line itself is wrong."""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{self.prog}: {message}. See `{self.prog} --help`.")


def parse(argv: list[str]) -> argparse.Namespace:
    name, rest = _command(argv)
    return parser(name).parse_intermixed_args(rest, argparse.Namespace(command=name))


def parser(name: str) -> argparse.ArgumentParser:
    command = COMMANDS[name]
    made = _Parser(
        prog=f"kaizen {name}",
        description=f"{command.summary[0].upper()}{command.summary[1:]}.",
        allow_abbrev=False,
        # With a width given, argparse does not import shutil to ask for one.
        formatter_class=lambda prog: argparse.HelpFormatter(prog, width=80),
    )
    for argument, options in (*command.arguments, *COMMON):
        made.add_argument(argument, **options)
    return made


def _command(argv: list[str]) -> tuple[str, list[str]]:
    at = 0
    while at < len(argv) and argv[at].startswith("--") and argv[at] != "--":
        at += 2 if argv[at] in _TAKES_VALUE else 1
    if at >= len(argv):
        return "status", argv
    word, rest = ALIASES.get(argv[at], argv[at]), argv[:at] + argv[at + 1 :]
    if word in COMMANDS:
        return word, rest
    if word.startswith("-") and word not in ("-", "--") and len(word.split()) == 1:
        raise UsageError(f"{word!r} is no option of kaizen's. `kaizen --help` lists them.")
    if word in ("-", "--") or len(word.split()) > 1:
        return "start", argv
    import difflib

    near = difflib.get_close_matches(word.lower(), COMMANDS, 3, 0.72)
    near.sort(key=lambda name: COMMANDS[name].group not in EVERYDAY)
    if near or at + 1 == len(argv) or argv[at + 1].startswith("-"):
        hint = f"Did you mean `kaizen {near[0]}`?" if near else "`kaizen --help` lists them."
        raise UsageError(f'{word!r} is no command. {hint} To make a request: kaizen start "REQUEST"')
    return "start", argv


def overview() -> str:
    """One screen: a line for each everyday command, and the names of the others."""
    lines = ['Usage: kaizen "REQUEST"   or   kaizen COMMAND [--help]']
    for group in dict.fromkeys(command.group for command in COMMANDS.values()):
        members = {name: command for name, command in COMMANDS.items() if command.group == group}
        rows = [f"{f'{name} {command.usage}':<18}{command.summary}" for name, command in members.items()]
        for number, row in enumerate(rows if group in EVERYDAY else [" ".join(members)]):
            lines.append(f"{'' if number else group:<9}{row}")
    common = (f"{name} {options.get('metavar', '')}".strip() for name, options in COMMON)
    return "\n".join([*lines, f"{'Always':<9}{'  '.join(common)}"])
