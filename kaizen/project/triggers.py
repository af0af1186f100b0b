"""Lessons at the moment of an edit, a command or an error. Every hook call comes here, and must stay quick."""

import marshal
import os
import stat

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    File = tuple[str, str, int, int, int]  # its folder, its name, and what changes with any edit
    # By kind: each trigger, its needles and its lesson's name. Then each lesson's text.
    Index = tuple[dict[str, list[tuple[str, list[str], str]]], dict[str, str]]

CAP = 2_000
FOLDER = ".kaizen/lessons"
SWITCH = "KAIZEN_LESSONS"

_CACHE = ".kaizen/cache/lessons"
# Not in the cache, since nothing could derive it; not under state.dir, since reading the config costs too much.
_FIRES = ".kaizen/runs/.fires"
_RECENT = 1 << 18  # bytes at the end of that log in which a conversation is looked for: some 4,000 fires


def switched_off() -> bool:
    return os.environ.get(SWITCH, "").lower() == "off"


def files(root: str) -> "list[File]":
    """The project's lessons, then the user's."""
    found = []
    for base in dict.fromkeys([os.path.abspath(root), os.path.expanduser("~")]):
        folder = f"{base}/{FOLDER}"
        try:
            names = sorted(os.listdir(folder))
        except OSError:
            continue
        for name in names:
            if name[-3:].lower() == ".md" and name[0] != "." and name.lower() != "readme.md":
                try:
                    about = os.stat(f"{folder}/{name}")
                except OSError:  # a link to nothing
                    continue
                if stat.S_ISREG(about.st_mode):
                    found.append((folder, name, about.st_ctime_ns, about.st_ino, about.st_size))
    return found


def fire(root: str, conversation: str, *, paths: "Sequence[str]" = (), command: str = "", error: str = "") -> str:
    """The text to add to the conversation, if any. `paths` are absolute, or relative to `root`."""
    try:
        if switched_off() or not os.path.isdir(f"{root}/.kaizen") or not (listed := files(root)):
            return ""
        from kaizen.project.lessons_matching import moment

        rows, texts = _index(root, listed)
        given = moment(_within(root, paths), command, error)
        fitting = [name for kind, now in given.items() for cue, needles, name in rows[kind] if now.fit(cue, needles)]
        return _tell(root, conversation, {name: texts[name] for name in fitting}) if fitting else ""
    except Exception:  # whatever is wrong with the lessons, the agent's action goes ahead
        return ""


def _within(root: str, paths: "Iterable[str]") -> list[str]:
    relative = (os.path.relpath(os.path.realpath(os.path.join(root, path)), os.path.realpath(root)) for path in paths)
    return [path.replace(os.sep, "/") for path in relative if not path.startswith(f"..{os.sep}")]


def _index(root: str, listed: "list[File]") -> "Index":
    """marshal is unsafe on a stranger's bytes, so none are loaded unless the file opens with this very stamp.

    No repository can forge one: it holds the inodes and change times of the lessons, and of this module.
    """
    own, path = os.stat(__file__), f"{root}/{_CACHE}"
    stamp = marshal.dumps((own.st_ctime_ns, own.st_ino, listed), 2)  # later formats depend on reference counts
    try:
        if os.path.isfile(path):
            with open(path, "rb") as file:
                if file.read(len(stamp)) == stamp:
                    cached: Index = marshal.loads(file.read())
                    return cached
    except (OSError, EOFError, ValueError):  # a power cut may have torn it
        pass
    return _rebuilt(root, stamp)


def _rebuilt(root: str, stamp: bytes) -> "Index":
    from contextlib import suppress
    from pathlib import Path

    from kaizen.project.lessons import load
    from kaizen.project.lessons_matching import needles
    from kaizen.store.files import replace

    lessons = sorted(load(Path(root)).lessons, key=lambda lesson: lesson.status == "guess")
    rows = {
        kind: [(cue, needles(kind, cue), each.name) for each in lessons for cue in each.triggers.get(kind, [])]
        for kind in ("errors", "commands", "files")
    }
    index, path = (rows, {each.name: each.quoted for each in lessons}), Path(root, _CACHE)
    if not path.parent.is_symlink():
        with suppress(OSError):
            replace(path, stamp + marshal.dumps(index))
    return index


def _tell(root: str, conversation: str, texts: dict[str, str]) -> str:
    """One log both counts the fires and keeps them from repeating. What does not fit waits for the next time."""
    path, told = f"{root}/{_FIRES}", ""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "a+b", opener=lambda name, flags: os.open(name, flags | os.O_NOFOLLOW, 0o666)) as log:
        size = log.tell()
        log.seek(0)
        os.lockf(log.fileno(), os.F_LOCK, 0)  # hosts run the hooks of parallel actions side by side
        log.seek(max(size - _RECENT, 0))
        recent = b"\n" + log.read()
        for name, text in texts.items():
            line, more = f"{name} {conversation[-200:]!a}\n".encode(), f"{told}\n\n{text}".lstrip()
            if b"\n" + line not in recent and len(more) <= CAP:
                log.write(line)
                told = more
    return told


def fires(root: str) -> dict[str, int]:
    """How often hooks have brought each lesson."""
    counts: dict[str, int] = {}
    if os.path.isfile(path := f"{root}/{_FIRES}"):
        with open(path, encoding="utf-8", errors="replace") as log:
            for line in log:
                name = line.partition(" ")[0]
                counts[name] = counts.get(name, 0) + 1
    return counts
