"""Reading text files, and writing them so that a reader sees the old content or the new, never a part."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kaizen.errors import KaizenError

MAX_MEGABYTES = 32
BOM = "\ufeff"
DRAFTS = ".kaizen-*.tmp"


def read_text(path: Path) -> str:
    return plain(_read(path))


def read_exact(path: Path) -> str:
    """With its byte order mark and line ends, for an edit in place. A missing file is empty."""
    try:
        return _read(path)
    except FileNotFoundError:
        return ""


def plain(text: str) -> str:
    """Without what an editor or git may change unasked: the byte order mark and the kind of line end."""
    return text.removeprefix(BOM).replace("\r\n", "\n").replace("\r", "\n")


def line_end(text: str) -> str:
    """The one to use for lines that are added to this text."""
    return "\r\n" if "\r\n" in text else "\n"


def write_atomic(path: Path, content: str | bytes) -> None:
    """For a file of the user's: a link stays a link."""
    # Undecodable bytes of a command line arrive as lone surrogates, which UTF-8 cannot hold.
    data = content.encode(errors="replace") if isinstance(content, str) else content
    with naming(path):
        replace(Path(os.path.realpath(path)), data, durable=True)


def replace(path: Path, data: bytes, *, durable: bool = False) -> None:
    """For a file of kaizen's: a link there is replaced, not followed. `durable` waits for the disk."""
    draft = path.with_name(DRAFTS.replace("*", os.urandom(6).hex()))
    with naming(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with open(draft, "xb") as file:
                if path.exists() and not path.is_symlink():
                    draft.chmod(path.stat().st_mode)
                file.write(data)
                if durable:
                    file.flush()
                    os.fsync(file.fileno())
            os.replace(draft, path)
        except BaseException:
            draft.unlink(missing_ok=True)
            raise


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """The system's error names a draft, or on a full disk no file at all."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None


def _read(path: Path) -> str:
    limit = MAX_MEGABYTES * 2**20
    with open(path, "rb") as file:
        data = file.read(limit + 1)
    if len(data) > limit:
        raise KaizenError(f"{path} is larger than {MAX_MEGABYTES} MB, the most that kaizen reads. Shorten it.")
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise KaizenError(f"{path}:{line}: this is not UTF-8 text. Save the file as UTF-8.") from None
