"""Whether a trigger fits a file, a command or an error. Hooks call this, so it imports nothing until a glob may fit."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

ENDS = 32_000  # characters that are looked at, from each end of a longer text

_PUNCTUATION = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~‘’“”«»–—…"
_SHELL = "\"'`;&|()<>"


def ends(text: str) -> str:
    return text if len(text) <= 2 * ENDS else f"{text[:ENDS]}\n{text[-ENDS:]}"


def words(text: str) -> list[str]:
    """Without case, punctuation and colour."""
    first, *coloured = ends(text).split("\x1b[")
    bare = "".join([first, *(part.lstrip("0123456789;")[1:] for part in coloured)])
    return _blanked(bare.casefold(), _PUNCTUATION).split()


def needles(kind: str, trigger: str) -> list[str]:
    """What must be there for the trigger to fit: its words, or the literal pieces of its glob."""
    if kind == "files":
        literal = trigger.casefold().partition("{")[0].partition("[")[0]
        return _blanked(literal.removeprefix("./"), "*?/").split()
    return _command_words(trigger) if kind == "commands" else words(trigger)


def _command_words(command: str) -> list[str]:
    """A program is the same from whichever folder it is called."""
    return [word.rpartition("/")[2] or word for word in _blanked(ends(command).casefold(), _SHELL).split()]


def _blanked(text: str, characters: str) -> str:
    for character in characters:  # far quicker than `translate` on text that is not all ASCII
        text = text.replace(character, " ")
    return text


class Paths:
    def __init__(self, paths: "Iterable[str]") -> None:
        self._paths = [path.casefold().removeprefix("./") for path in paths]
        self._all = "\n".join(self._paths)

    def fit(self, glob: str, pieces: list[str]) -> bool:
        """As in a manifest, except that a bare name counts at any depth."""
        for piece in pieces:
            if piece not in self._all:
                return False
        from kaizen.evidence.scope import covers

        glob = glob.casefold() if "/" in glob else f"**/{glob.casefold()}"
        return any(covers(glob, path) for path in self._paths)


class Words:
    def __init__(self, found: list[str]) -> None:
        self._set, self._row = set(found), f" {' '.join(found)} "

    def fit(self, trigger: str, wanted: list[str]) -> bool:
        """Whole words, in a row."""
        if self._set.issuperset(wanted):
            return f" {' '.join(wanted)} " in self._row
        return not trigger.isascii() and _unspaced(wanted) and " ".join(wanted) in self._row

    def mention(self, wanted: list[str]) -> bool:
        """Every word, in any order, singular or plural."""
        return all(self._set & _numbers(word) or (_unspaced([word]) and word in self._row) for word in wanted)


def _numbers(word: str) -> set[str]:
    singular = word.removesuffix("s") if len(word) > 4 else word  # not `new` for `news`
    return {word, singular, f"{word}s", f"{word}es", *([f"{word[:-1]}ies"] if word.endswith("y") else [])}


def _unspaced(wanted: list[str]) -> bool:
    """In a script that puts no space between words, as Chinese and Japanese do."""
    return max("".join(wanted)) >= "\u2e80"


def moment(paths: "Iterable[str]", command: str, error: str) -> dict[str, Paths | Words]:
    """What is happening, by the kind of trigger that can fit it. The most telling comes first."""
    given: dict[str, Paths | Words] = {}
    if error:
        given["errors"] = Words(words(error))
    if command:
        given["commands"] = Words(_command_words(command))
    if paths:
        given["files"] = Paths(paths)
    return given
