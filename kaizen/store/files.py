"""Reading text files, and writing them so that a reader sees the old content or the new, never a part."""

import os
from pathlib import Path

from kaizen.errors import KaizenError

MAX_MEGABYTES = 32
BOM = "\ufeff"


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
    # Undecodable bytes of a command line arrive as lone surrogates, which UTF-8 cannot hold.
    data = content.encode(errors="replace") if isinstance(content, str) else content
    target = Path(os.path.realpath(path))
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        _replace(target, data)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None


def _replace(target: Path, data: bytes) -> None:
    temporary = target.with_name(f".kaizen-{os.urandom(6).hex()}.tmp")
    try:
        with open(temporary, "xb") as file:
            if target.exists():
                temporary.chmod(target.stat().st_mode)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        os.replace(temporary, target)
    except BaseException:
        temporary.unlink(missing_ok=True)
        raise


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
