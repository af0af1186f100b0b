"""Progress on stderr: a line for each thing done and, in a terminal, one live line for what is under way."""

import json
import sys
import threading
import time
from collections.abc import Mapping
from typing import Any

from kaizen.cli.paint import Painter, safe

_FRAMES = "|/-\\"


class Live:
    def __init__(self, verbose: bool) -> None:
        self._verbose, self._paint = verbose, Painter(sys.stderr)
        self._doing, self._detail, self._since = "", "", 0.0
        self._lock, self._over = threading.Lock(), threading.Event()
        self._moving = self._paint.terminal and not verbose

    def __enter__(self) -> "Live":
        if self._moving:
            threading.Thread(target=self._spin, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._over.set()
        self._line("")

    def __call__(self, event: Mapping[str, Any]) -> None:
        name = event["event"]
        if self._verbose and name != "saved":
            self._line(json.dumps(event, default=str))
        elif name == "activity":
            self._detail = event["text"]
        elif name in ("calling", "checking"):
            what = event.get("agent") or event["command"]
            self._doing, self._detail, self._since = f"{event['step']}: {what}", "", time.monotonic()
            if not self._moving:
                self._line(f"{self._doing} ...")
        elif line := _told(event):
            self._line(line)

    def _line(self, markdown: str) -> None:
        with self._lock:
            clear, self._doing = f"\r{' ' * (self._paint.width - 1)}\r" * bool(self._moving and self._doing), ""
            sys.stderr.write(clear + (self._paint.markdown(markdown) + "\n" if markdown else ""))
            sys.stderr.flush()

    def _spin(self) -> None:
        while not self._over.wait(0.12):
            with self._lock:
                if self._doing:
                    passed = time.monotonic() - self._since
                    text = f"{_FRAMES[int(passed * 8) % 4]} {_clock(passed)} {self._doing}  {self._detail}"
                    sys.stderr.write("\r" + self._paint.style("dim", _fitted(text, self._paint.width - 1)))
                    sys.stderr.flush()


def _fitted(text: str, width: int) -> str:
    """Padded or cut to fit. A character outside ASCII may take two columns."""
    text = " ".join(safe(text).split())[:width]
    while len(text) + sum(not char.isascii() for char in text) > width:
        text = text[:-1]
    return text + " " * (width - len(text) - sum(not char.isascii() for char in text))


def _clock(seconds: float) -> str:
    return f"{int(seconds // 60)}:{int(seconds % 60):02}"


def _told(event: Mapping[str, Any]) -> str:
    match event["event"]:
        case "started":
            return f"Run {event['run']}"
        case "called" if event["seconds"] is not None:
            return f"{event['step']}: {event['agent']} took {_clock(event['seconds'])}"
        case "checked":
            return f"{event['step']}: `{event['command']}` {'PASS' if event['status'] == 'pass' else 'FAIL'}"
        case "refused":
            return f"{event['step']}: the answer was sent back"
        case "amended":
            return f"The plan was amended as you asked. It is now: {'; '.join(event['work'])}"
        case "noted":
            return str(event["text"])
    return ""
