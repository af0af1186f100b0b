"""Pick lists: questionary's, or a numbered list where it cannot start. End of input raises EOFError."""

import os
import sys
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from kaizen.cli.paint import safe

T = TypeVar("T")


def discard_typeahead() -> None:
    """An Enter pressed while the agent was working must not approve what has not been seen."""
    with suppress(ImportError):
        import termios

        termios.tcflush(sys.stdin, termios.TCIFLUSH)


def _ask(fancy: Callable[[Any], Any], plain: Callable[[], T]) -> T:
    if os.environ.get("TERM") != "dumb":
        try:
            import questionary

            answer: T = fancy(questionary).unsafe_ask()
            return answer
        except EOFError:
            raise
        except Exception:  # prompt libraries fail in many ways on unusual terminals
            pass
    return plain()


def _labels(labels: Sequence[str]) -> list[str]:
    return [" ".join(safe(label).split()) for label in labels]


def one(question: str, labels: Sequence[str]) -> int:
    """The index of the label chosen."""
    question, *labels = _labels([question, *labels])

    def plain() -> int:
        while len(chosen := _numbers(question, labels, "Number: ")) != 1:
            print("Type one of the numbers.")
        return chosen[0]

    return _ask(lambda q: q.select(question, [q.Choice(label, n) for n, label in enumerate(labels)]), plain)


def several(question: str, labels: Sequence[str], ticked: Collection[int] = ()) -> list[int]:
    question, *labels = _labels([question, *labels])

    def plain() -> list[int]:
        now = " ".join(str(n + 1) for n in ticked) or "none"
        return _numbers(question, labels, f"Numbers, with spaces between (Enter: {now}): ") or list(ticked)

    return _ask(
        lambda q: q.checkbox(question, [q.Choice(text, n, checked=n in ticked) for n, text in enumerate(labels)]), plain
    )


def words(question: str) -> str:
    [question] = _labels([question])
    return _ask(lambda q: q.text(question), lambda: input(f"{question} ")).strip()


def confirm(question: str) -> bool:
    return one(question, ["No", "Yes"]) == 1


def _numbers(question: str, labels: Sequence[str], prompt: str) -> list[int]:
    print(question, *(f"  {n}. {label}" for n, label in enumerate(labels, 1)), sep="\n")
    known = {str(n + 1): n for n in range(len(labels))}
    while not set(typed := input(prompt).replace(",", " ").split()) <= set(known):
        print(f"Use the numbers 1 to {len(labels)}.")
    return [known[number] for number in dict.fromkeys(typed)]
