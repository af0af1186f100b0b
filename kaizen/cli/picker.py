"""Pick lists: questionary's, or a numbered list where it cannot start. End of input raises EOFError."""

import sys
import textwrap
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from kaizen.cli.paint import Painter, one_line

T = TypeVar("T")

_STYLE = [("qmark", "fg:ansicyan"), ("pointer", "fg:ansicyan bold"), ("highlighted", "fg:ansicyan")]
_STYLE += [("answer", "fg:ansicyan nobold"), ("selected", "noreverse"), ("instruction", "fg:ansibrightblack")]


def discard_typeahead() -> None:
    """An Enter pressed before a decision was shown must not approve it."""
    if "prompt_toolkit" in sys.modules:  # it keeps what was typed after its last answer for its next question
        from prompt_toolkit.input import create_input, typeahead

        typeahead.clear_typeahead(create_input())
    with suppress(ImportError):
        import termios

        termios.tcflush(sys.stdin, termios.TCIFLUSH)


def one(question: str, labels: Sequence[str]) -> int:
    """The index of the label chosen."""

    def fancy(questionary: Any) -> Any:
        choices = [questionary.Choice(_folded(label, 3), n) for n, label in enumerate(labels)]
        return _ending_on_ctrl_d(
            questionary.select(_folded(question, 2), choices, **_look(questionary, "(arrows, Enter)"))
        )

    def plain() -> int:
        numbered = dict(enumerate(labels, 1))
        _list(question, numbered)
        while len(chosen := _numbers(numbered, "Number: ")) != 1:
            print("Type one of the numbers.")
        return chosen[0] - 1

    return _ask(fancy, plain)


def several(question: str, labels: Mapping[int, str], ticked: Collection[int] = ()) -> list[int]:
    """The numbers of the labels chosen."""

    def fancy(questionary: Any) -> Any:
        choices = [questionary.Choice(_folded(label, 5), n, checked=n in ticked) for n, label in labels.items()]
        look = _look(questionary, "(Space ticks, Enter ends)")
        return _ending_on_ctrl_d(questionary.checkbox(_folded(question, 2), choices, **look))

    def plain() -> list[int]:
        _list(question, labels)
        now = " ".join(map(str, ticked)) or "none"
        return _numbers(labels, f"Numbers, with spaces between (Enter: {now}): ") or list(ticked)

    return _ask(fancy, plain)


def words(question: str) -> str:
    def fancy(questionary: Any) -> Any:
        return questionary.text(_folded(question, 2), **_look(questionary, None))

    return _ask(fancy, lambda: _typed(f"{one_line(question)} ")).strip()


def confirm(question: str) -> bool:
    return one(question, ["No", "Yes"]) == 1


def _ask(fancy: Callable[[Any], Any], plain: Callable[[], T]) -> T:
    if Painter(sys.stdout).capable:
        try:
            import questionary

            answer: T = fancy(questionary).unsafe_ask()
            return answer
        except EOFError:
            raise
        except Exception:  # prompt libraries fail in many ways on unusual terminals
            pass
    return plain()


def _look(questionary: Any, instruction: str | None) -> dict[str, Any]:
    return {"style": questionary.Style(_STYLE), "instruction": instruction}


def _ending_on_ctrl_d(question: Any) -> Any:
    """questionary's lists ignore that key."""
    bindings = question.application.key_bindings
    bindings.add("c-d", eager=True)(lambda event: event.app.exit(exception=EOFError))
    return question


def _folded(label: str, indent: int) -> str:
    """questionary would cut a long label off at the edge of the window."""
    width = max(Painter(sys.stdout).width - indent - 1, 20)
    return ("\n" + " " * indent).join(textwrap.wrap(one_line(label), width))


def _list(question: str, labels: Mapping[int, str]) -> None:
    print(_folded(question, 0))
    for number, label in labels.items():
        print(f"{number:>3}. {_folded(label, 5)}")


def _numbers(labels: Mapping[int, str], prompt: str) -> list[int]:
    known = {str(number): number for number in labels}
    while not set(typed := _typed(prompt).replace(",", " ").split()) <= set(known):
        print(f"Choose from {', '.join(known)}.")
    return [known[number] for number in dict.fromkeys(typed)]


def _typed(prompt: str) -> str:
    try:
        return input(prompt)
    except (EOFError, KeyboardInterrupt):
        print()  # no Enter has ended the line
        raise
