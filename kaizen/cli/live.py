"""Progress on stderr: a line for each thing done and, in a terminal, one live line for what is under way."""

import json
import sys
import threading
import time
from collections.abc import Mapping
from typing import Any

from kaizen.cli.paint import Painter, one_line

_FRAMES = "|/-\\"
_STEP_WIDTH = 12
_CLEAR = "\r\x1b[K"


class Live:
    def __init__(self, verbose: bool) -> None:
        self._verbose, self._paint = verbose, Painter(sys.stderr)
        self._step, self._doing, self._detail, self._since = "", "", "", 0.0
        self._lock, self._over = threading.Lock(), threading.Event()
        self._moving = self._paint.capable and not verbose
        self._failed = ""  # the check that has just failed, if the last thing told was that

    def __enter__(self) -> "Live":
        if self._moving:
            threading.Thread(target=self._spin, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._over.set()
        self._line("")

    def __call__(self, event: Mapping[str, Any]) -> None:
        if self._verbose:
            if event["event"] != "saved":
                self._line(json.dumps(event, default=str))
            return
        match event["event"]:
            case "activity":
                self._detail = event["text"]
            case "calling" | "checking":
                self._begin(event["step"], event.get("agent") or event["command"])
            case "called" if event["seconds"] is not None:
                self._step_line(event["step"], f"{event['agent']} took {_clock(event['seconds'])}")
            case "checked":
                self._checked(event["step"], event["command"], event["status"] == "pass")
            case "refused":
                self._step_line(event["step"], "the answer was sent back")
            case "started":
                self._line(f"Run {event['run']}")
            case "amended":
                self._line("\n- ".join(["The plan was amended as you asked. It is now:", *event["work"]]))
            case "noted":
                self._line(event["text"])

    def _begin(self, step: str, doing: str) -> None:
        if not self._moving:
            self._line(f"{step}: {doing} ...")
            return
        with self._lock:
            self._step, self._doing, self._detail, self._since = step, doing, "", time.monotonic()

    def _checked(self, step: str, command: str, passed: bool) -> None:
        again = " on a second try" if self._failed == command else ""
        self._step_line(step, f"`{command}` {'PASS' if passed else 'FAIL'}{again}")
        self._failed = "" if passed else command

    def _step_line(self, step: str, markdown: str) -> None:
        self._failed = ""
        self._line(f"  {step:<{_STEP_WIDTH}} {markdown}" if self._moving else f"{step}: {markdown}")

    def _line(self, markdown: str) -> None:
        """Takes the place of the live line."""
        with self._lock:
            if self._doing:
                sys.stderr.write(_CLEAR)
            if markdown:
                sys.stderr.write(self._paint.markdown(markdown) + "\n")
            sys.stderr.flush()
            self._doing = ""

    def _spin(self) -> None:
        while not self._over.wait(0.12):
            with self._lock:
                if self._doing:
                    sys.stderr.write(_CLEAR + self._frame())
                    sys.stderr.flush()

    def _frame(self) -> str:
        paint, passed = Painter(sys.stderr), time.monotonic() - self._since  # the window may have been resized
        lead = f"{_FRAMES[int(passed * 8) % len(_FRAMES)]} {one_line(self._step):<{_STEP_WIDTH}} {_clock(passed)} "
        doing = one_line(f"{self._doing}: {self._detail}" if self._detail else self._doing)
        return paint.style("cyan", lead) + paint.style("dim", _fitted(doing, paint.width - 1 - len(lead)))


def _fitted(text: str, width: int) -> str:
    """A line that wraps cannot be redrawn, and a character outside ASCII may take two columns."""
    for at, char in enumerate(text):
        width -= 1 if char.isascii() else 2
        if width < 0:
            return text[:at]
    return text


def _clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes}:{rest:02}"
