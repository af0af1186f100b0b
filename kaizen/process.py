"""Runs one child process within limits of time, memory and disk, and leaves nothing of it running."""

import fcntl
import os
import selectors
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Literal

MB = 1024 * 1024
LOG_LIMIT = 10 * MB  # half for the start of the output, half for its end
LINE_LIMIT = 4 * MB
PIPE_SIZE = MB  # the most that a pipe can hold, so one read empties it
GRACE_SECONDS = 2

# Reads a process group, then waits for the pipe to close, which happens however we die.
# TERM comes first because agent CLIs keep their commands in other groups and end them on that signal.
WATCHDOG = f"""
read group || exit; read _
kill -s TERM -- "-$group"
tenths=0
while [ $((tenths += 1)) -le {GRACE_SECONDS * 10} ] && kill -s 0 -- "-$group"; do sleep 0.1; done
kill -s KILL -- "-$group"
rmdir -- "$@"
"""

Timeout = Literal["", "wall", "idle"]
OnLine = Callable[[bytes], bool | None]


@dataclass(frozen=True)
class Exit:
    code: int  # negative when a signal ended the child
    seconds: float
    timed_out: Timeout


def run(
    argv: Sequence[str],
    *,
    cwd: Path,
    log: Path,
    wall: float,
    idle: float | None = None,
    env: Mapping[str, str] | None = None,
    stdin: bytes = b"",
    errors: Path | None = None,
    on_line: OnLine | None = None,
    litter: Sequence[Path] = (),
) -> Exit:
    """Run `argv` for at most `wall` seconds, and at most `idle` seconds without output.

    Output goes to `log`, stderr to `errors` where that is given. `env` is added to our environment. `on_line` gets
    each line with its line end, and returns True once it has what it needs: a child that then lingers is ended.
    A program that cannot start gives the shell's codes, 127 or 126, and the reason in the logs.
    Each folder in `litter` is removed afterwards if it is empty, even when we are killed.
    """
    started = time.monotonic()
    with ExitStack() as stack:
        logs = [stack.enter_context(closing(_Log(path))) for path in (log, errors) if path]
        enlist = stack.enter_context(_watchdog(litter))
        try:
            process = subprocess.Popen(
                argv,
                cwd=cwd,
                env={**os.environ, **(env or {})},
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE if errors else subprocess.STDOUT,
                start_new_session=True,
                preexec_fn=enlist,
            )
        except (OSError, ValueError) as error:
            for each in logs:
                each.write(f"cannot start {argv[0]!r}: {error}\n".encode())
            return Exit(127 if isinstance(error, FileNotFoundError) else 126, time.monotonic() - started, "")
        stack.enter_context(process)
        stack.callback(_signal_group, process.pid, signal.SIGKILL)
        with closing(_Child(process, stdin, logs)) as child:
            timed_out = child.follow(_Lines(on_line), started + wall, idle or wall)
    return Exit(process.returncode, time.monotonic() - started, timed_out)


@contextmanager
def _watchdog(litter: Sequence[Path]) -> Iterator[Callable[[], int]]:
    """Yields what the child calls between fork and exec, so that it never runs unwatched."""
    with subprocess.Popen(
        ["/bin/sh", "-c", WATCHDOG, "watchdog", *litter],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        close_fds=False,  # it keeps the run's lock, so that no new runner starts beside a child that is still ending
    ) as shell:
        assert shell.stdin
        pipe = shell.stdin.fileno()
        try:
            yield lambda: os.write(pipe, b"%d\n" % os.getpid())
        except BaseException:  # an interrupt may come while the child starts, when only the watchdog knows of it
            shell.stdin.close()
            shell.wait()
            raise
        finally:
            shell.kill()
            for folder in litter:
                with suppress(OSError):
                    folder.rmdir()


def _signal_group(group: int, number: int) -> None:
    with suppress(ProcessLookupError, PermissionError):  # macOS gives the second for a group of zombies
        os.killpg(group, number)


class _Log:
    """A file that keeps the start and the end of what is written to it."""

    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self.file = path.open("wb", buffering=0)
        self.size = 0
        self.tail = bytearray()

    def write(self, data: bytes) -> None:
        room = max(LOG_LIMIT // 2 - self.size, 0)
        self.size += len(data)
        self._keep(data[:room])
        self.tail += data[room:]
        del self.tail[: -LOG_LIMIT // 2]

    def close(self) -> None:
        with closing(self.file):
            if self.size > LOG_LIMIT:
                self._keep(b"\n[kaizen left out %d bytes here]\n" % (self.size - LOG_LIMIT))
            self._keep(self.tail)

    def _keep(self, data: bytes | bytearray) -> None:
        """On a full disk the log gives its room back: the child's result matters more."""
        try:
            while data and not self.file.closed:
                data = data[self.file.write(data) :]
        except OSError as error:
            with self.file, suppress(OSError):
                self.file.truncate(self.file.seek(0))
                self.file.write(f"[kaizen could not keep this log: {error.strerror}]\n".encode())


class _Lines:
    """Cuts a stream into lines for `on_line`, and notes when that has had enough."""

    def __init__(self, on_line: OnLine | None) -> None:
        self.on_line = on_line
        self.line = bytearray()
        self.satisfied = False

    def write(self, data: bytes) -> None:
        if self.on_line:
            *ended, rest = data.split(b"\n")
            for part in ended:
                self._add(part + b"\n")
                self.flush()
            self._add(rest)

    def _add(self, part: bytes) -> None:
        self.line += part[: LINE_LIMIT - len(self.line)]

    def flush(self) -> None:
        if self.on_line and self.line:
            self.satisfied |= bool(self.on_line(bytes(self.line)))
            self.line.clear()


class _Child:
    """A running process and its pipes."""

    def __init__(self, process: "subprocess.Popen[bytes]", stdin: bytes, logs: Sequence[_Log]) -> None:
        assert process.stdin
        self.process = process
        self.unsent = memoryview(stdin)
        self.heard = time.monotonic()
        self.pipes = selectors.DefaultSelector()
        os.set_blocking(process.stdin.fileno(), False)
        self.pipes.register(process.stdin, selectors.EVENT_WRITE)
        for pipe, log in zip(filter(None, (process.stdout, process.stderr)), logs, strict=True):
            _widen(pipe)
            self.pipes.register(pipe, selectors.EVENT_READ, log)
        # The end of the output is not the exit, as a grandchild may hold the pipe. This makes the exit selectable.
        self.exited, alive = os.pipe()
        self.pipes.register(self.exited, selectors.EVENT_READ)
        threading.Thread(target=self._reap, args=(alive,), daemon=True).start()

    def _reap(self, alive: int) -> None:
        self.process.wait()
        os.close(alive)

    def follow(self, lines: _Lines, deadline: float, idle: float) -> Timeout:
        while self.process.returncode is None and not lines.satisfied:
            left = min(deadline, self.heard + idle) - time.monotonic()
            heard = self.heard
            lines.write(self._pump(left))
            now = time.monotonic()
            if now >= deadline or (left <= 0 and heard == self.heard):
                return "wall" if now >= deadline else "idle"
        grace = time.monotonic() + GRACE_SECONDS
        while self.process.returncode is None and (left := grace - time.monotonic()) > 0:
            lines.write(self._pump(left))
        lines.write(self._pump(0))
        lines.flush()
        return ""

    def _pump(self, seconds: float) -> bytes:
        """Serve the pipes that become ready within `seconds`, and return what came on stdout."""
        output = b""
        for key, _ in self.pipes.select(min(seconds, 3600)):  # the system call cannot count to weeks
            if self.process.stdin and key.fileobj is self.process.stdin:
                self._send(self.process.stdin)
            elif data := os.read(key.fd, PIPE_SIZE):
                self.heard = time.monotonic()
                key.data.write(data)
                if key.fileobj is self.process.stdout:
                    output = data
            else:
                self.pipes.unregister(key.fd)
        return output

    def _send(self, pipe: IO[bytes]) -> None:
        try:
            self.unsent = self.unsent[pipe.write(self.unsent) or 0 :]
        except BrokenPipeError:
            self.unsent = memoryview(b"")
        if not self.unsent:
            self.pipes.unregister(pipe)
            pipe.close()

    def close(self) -> None:
        with self.pipes, open(self.exited, "rb"):
            if self.process.returncode is None:
                self._end()

    def _end(self) -> None:
        """Ask the whole tree to stop, give it until its pipes close or the grace is over, then kill it."""
        import psutil

        family = []
        with suppress(psutil.Error):
            family = psutil.Process(self.process.pid).children(recursive=True)
        try:
            _signal_group(self.process.pid, signal.SIGTERM)
            grace = time.monotonic() + GRACE_SECONDS
            while self.pipes.get_map() and (left := grace - time.monotonic()) > 0:
                self._pump(left)
        finally:
            _signal_group(self.process.pid, signal.SIGKILL)  # first, or a shell would go on to its next command
            for member in family:  # those that started a session of their own are not in the group
                with suppress(psutil.Error):
                    member.kill()


def _widen(pipe: IO[bytes]) -> None:
    """Node drops at exit what did not fit in the pipe, and Gemini echoes a whole brief before its answer."""
    with suppress(AttributeError, OSError):  # only Linux can, and only within the user's allowance
        fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, PIPE_SIZE)
