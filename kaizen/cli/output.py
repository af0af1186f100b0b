"""What commands print, and the codes with which they exit."""

import json
import sys
from collections.abc import Mapping

from kaizen.cli.paint import Painter

OK, REFUSED, USAGE, AWAITED, PAUSED, INTERRUPTED = 0, 1, 2, 3, 4, 130


def say(markdown: str) -> None:
    print(Painter(sys.stdout).markdown(markdown.rstrip("\n")), flush=True)


def gap() -> None:
    """An empty line, for the eye alone."""
    if sys.stdout.isatty():
        print(flush=True)


def aside(markdown: str) -> None:
    print(Painter(sys.stderr).markdown(markdown.rstrip("\n")), file=sys.stderr, flush=True)


def result(as_json: bool, data: Mapping[str, object], markdown: str) -> None:
    if as_json:
        print(json.dumps(data))
    else:
        say(markdown)


def fail(message: str, as_json: bool) -> None:
    aside(message)
    if as_json:
        print(json.dumps({"error": message}))
