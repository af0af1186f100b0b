"""The one place that runs git."""

import os
import subprocess
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

from kaizen.errors import KaizenError

MAX_COMPLAINT = 4000  # characters of git's, or a hook's, words in an error
MAX_ARGUMENTS = 24_000  # characters of paths on one command line; Windows allows 32,767 in all

# Any other GIT_* variable may point git at another repository, as it does when a git hook starts kaizen.
INHERITED = ("GIT_AUTHOR_", "GIT_COMMITTER_", "GIT_CONFIG_", "GIT_EXEC_PATH", "GIT_SSH", "GIT_SSL_")
# A partial clone's fetch would run the remote's configured command. Allowing no protocol stops an older git too.
INERT_ENV = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "GIT_FLUSH": "0"}
INERT_FLAGS = ("-c", "core.fsmonitor=", "-c", f"core.hooksPath={os.devnull}")

Process = subprocess.Popen[bytes]
Pipe = int | IO[bytes]


class Git(NamedTuple):
    """git in one folder. Hooks and the file monitor run only when it is `trusted`."""

    folder: Path
    env: Mapping[str, str] = {}
    flags: Sequence[str] = ()
    trusted: bool = False

    def using(self, index: Path) -> "Git":
        """With a scratch index. It is never split, since git would leave the shared part behind in its folder."""
        flags = [*self.flags, "-c", "core.splitIndex=false"]
        return self._replace(env={**self.env, "GIT_INDEX_FILE": str(index)}, flags=flags)

    def run(self, *args: str, stdin: bytes = b"", ok: Container[int] = (0,)) -> bytes:
        with self._start(args) as process:
            return _finish(process, args, stdin, ok)

    def line(self, *args: str, stdin: bytes = b"", ok: Container[int] = (0,)) -> str:
        return os.fsdecode(self.run(*args, stdin=stdin, ok=ok)).removesuffix("\n")

    def exit_code(self, *args: str, ok: Container[int]) -> int:
        with self._start(args) as process:
            _finish(process, args, b"", ok)
            return process.returncode

    def together(self, *commands: Sequence[str]) -> list[bytes]:
        """The outputs of commands that run side by side."""
        if not commands:
            return []
        with self._start(commands[0]) as process:
            others = self.together(*commands[1:])
            return [_finish(process, commands[0], b"", (0,)), *others]

    @contextmanager
    def stream(self, *args: str, stdin: bytes = b"") -> Iterator[IO[bytes]]:
        """Output of any size. Read it to its end, or leave by an exception, which stops git."""
        import tempfile

        # Files, because git would block on a second pipe while we read the first.
        with reporting(), tempfile.TemporaryFile() as source, tempfile.TemporaryFile() as complaint:
            source.write(stdin)
            source.seek(0)
            with self._start(args, stdin=source, stderr=complaint) as process:
                assert process.stdout
                yield process.stdout
            if process.returncode:
                complaint.seek(0)
                raise _failure(args, complaint.read())

    def ignored(self, paths: Iterable[str], *options: str) -> set[str]:
        # This command refuses :(literal); the ./ keeps a leading colon from being read as magic.
        names = joined(f"./{path}" for path in paths)
        found = self.run("check-ignore", "-z", "--stdin", *options, stdin=names, ok=(0, 1)) if names else b""
        return {path.removeprefix("./") for path in fields(found)}

    @contextmanager
    def _start(
        self, args: Sequence[str], stdin: Pipe = subprocess.PIPE, stderr: Pipe = subprocess.PIPE
    ) -> Iterator[Process]:
        env = {name: value for name, value in os.environ.items() if _is_inherited(name)}
        inert_env, inert_flags = ({}, ()) if self.trusted else (INERT_ENV, INERT_FLAGS)
        try:
            process = subprocess.Popen(
                ["git", "--no-pager", *inert_flags, *self.flags, *args],
                cwd=self.folder,
                env={**env, **inert_env, **self.env},
                start_new_session=self.trusted,  # so that no hook can ask a question on the terminal
                stdin=stdin,
                stdout=subprocess.PIPE,
                stderr=stderr,
            )
        except OSError as error:
            advice = "Install git and put it on PATH" if error.filename == "git" else "Put that right"
            raise KaizenError(f"Cannot run git in {self.folder}: {error}. {advice}, then try again.") from error
        with process:
            try:
                yield process
            except BaseException:
                _stop(process, group=self.trusted)
                raise


def _is_inherited(variable: str) -> bool:
    return not variable.startswith("GIT_") or variable.startswith(INHERITED)


def _stop(process: Process, group: bool) -> None:
    """SIGTERM, on which git removes its lock files."""
    import signal

    if group and os.name == "posix" and process.poll() is None:
        os.killpg(process.pid, signal.SIGTERM)
    process.terminate()


def _finish(process: Process, args: Sequence[str], stdin: bytes, ok: Container[int]) -> bytes:
    output, complaint = process.communicate(stdin)
    if process.returncode not in ok:
        raise _failure(args, complaint or output)
    return output


def _failure(args: Sequence[str], complaint: bytes) -> KaizenError:
    words = complaint.decode(errors="replace").strip()[-MAX_COMPLAINT:] or "it gave no reason"
    return KaizenError(f"git {args[0]} failed: {words}\nPut that right, then try again.")


@contextmanager
def reporting() -> Iterator[None]:
    """Turns a full disk or a read-only folder, met by our own file operations, into the user's error."""
    try:
        yield
    except OSError as error:
        raise KaizenError(f"{error}. Check the permissions and the free space, then try again.") from error


def fields(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]


def joined(items: Iterable[str]) -> bytes:
    return os.fsencode("\0".join([*items, ""]))


def is_id(text: str) -> bool:
    return len(text) in (40, 64) and not text.strip("0123456789abcdef")


def literal(path: str) -> str:
    return f":(literal){path}"


def is_behind_link(top: Path, path: str) -> bool:
    """To git a link is a file, and what lies behind one is not there."""
    return any(os.path.islink(top / folder) for folder in Path(path).parents[:-1])


def batches(pathspecs: Iterable[str]) -> Iterator[list[str]]:
    """For the commands that take no paths on stdin: lists that fit on a command line."""
    batch: list[str] = []
    size = 0
    for pathspec in pathspecs:
        if batch and size + len(pathspec) > MAX_ARGUMENTS:
            yield batch
            batch, size = [], 0
        batch.append(pathspec)
        size += len(pathspec) + 1
    if batch:
        yield batch


class Location(NamedTuple):
    top: Path
    private: Path  # this worktree's own git folder, with its index and HEAD
    common: Path  # the one that all worktrees share, with the objects

    def ignores(self, folder: Path) -> bool:
        """A project in a folder that an outer repository ignores, say one for dotfiles, is no part of it."""
        path = folder.resolve().relative_to(self.top)
        return bool(path.parts and Git(self.top).ignored([path.as_posix()]))


def locate(folder: Path) -> Location | None:
    """The repository around a folder, found without a process."""
    folder = folder.resolve()
    for top in (folder, *folder.parents):
        private = _follow(top / ".git") or top / ".git"
        if os.path.isfile(private / "HEAD"):
            return Location(top, private, _follow(private / "commondir") or private)
    return None


def _follow(pointer: Path) -> Path | None:
    try:
        target = os.fsdecode(pointer.read_bytes()).removeprefix("gitdir: ").rstrip("\r\n")
    except OSError:
        return None
    return (pointer.parent / target).resolve()
