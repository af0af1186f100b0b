"""Processes that are forked from this one, so that they pay for no import, and that end when it does."""

import os
import pickle
import selectors
import signal
import threading
from collections.abc import Callable
from typing import Any, Generic, NoReturn, TypeVar

Result = TypeVar("Result")


class Pool(Generic[Result]):
    """Each child has a session of its own, so it hears of a signal once: when the lifeline closes, as after a kill."""

    def __init__(self) -> None:
        self._lifeline, self._held_end = os.pipe()
        self._children = selectors.DefaultSelector()

    def start(self, name: str, call: Callable[[], Result]) -> None:
        result, child_end = os.pipe()
        if not (pid := os.fork()):
            self._be_child(call, child_end)
        os.close(child_end)
        self._children.register(result, selectors.EVENT_READ, (name, pid))

    def wait(self) -> tuple[str, Result | None]:
        """The next child to end. None stands for the result of one that was killed, or met a bug."""
        key, _ = self._children.select()[0]
        self._children.unregister(key.fd)
        with open(key.fd, "rb") as pipe:
            content = pipe.read()
        name, pid = key.data
        return name, None if os.waitpid(pid, 0)[1] else pickle.loads(content)

    def close(self) -> None:
        os.close(self._held_end)
        while self._children.get_map():
            self.wait()
        self._children.close()
        os.close(self._lifeline)

    def _be_child(self, call: Callable[[], Result], result: int) -> NoReturn:
        code = 1
        try:
            os.setsid()
            os.close(self._held_end)
            end_with(self._lifeline)
            with open(result, "wb") as pipe:
                pickle.dump(call(), pipe)
            code = 0
        except Exception:
            import traceback

            traceback.print_exc()
        finally:
            os._exit(code)


def end_with(lifeline: int) -> None:
    """Has this thread interrupted when that pipe closes, as it does however the parent ends."""
    main = threading.get_ident()

    def watch() -> None:
        os.read(lifeline, 1)
        signal.pthread_kill(main, signal.SIGTERM)

    signal.signal(signal.SIGTERM, _interrupt_once)
    threading.Thread(target=watch, daemon=True).start()


def _interrupt_once(*_: Any) -> NoReturn:
    """A second one would cut short the ending of the agent."""
    signal.signal(signal.SIGTERM, lambda *_: None)
    raise KeyboardInterrupt
