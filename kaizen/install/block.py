"""kaizen's marked lines in a file that is the user's. The first marker holds their hash, which shows an edit."""

from typing import NamedTuple

from kaizen.errors import KaizenError
from kaizen.install.piece import Piece, State
from kaizen.install.place import WAS
from kaizen.store.files import BOM, line_end, plain
from kaizen.store.specs import digest

BEGIN = "kaizen:begin"
END = "kaizen:end"
# How a file was before it got the block, where removing the block would not give that back.
_EMPTY = "an empty file"
_UNENDED = "no final line end"


class _Parts(NamedTuple):
    bom: str
    before: str
    lines: list[str]  # from the first marker to the last
    after: str


class Block(Piece):
    def state(self) -> State:
        if self._is_needless():
            return "current"
        if not (lines := self._parts().lines):
            return "missing"
        if len(lines) < 2 or not (self._is(lines[0], BEGIN) and self._is(lines[-1], END)):
            return "edited"
        body = "".join(lines[1:-1])
        if plain(body) == self.text:  # every start comes this far, and need not load hashlib
            return "current"
        return "stale" if digest(body) in lines[0] else "edited"

    def ours(self) -> bool:
        """The markers tell, except where two blocks could be meant because one file is a link to another."""
        lines = self._parts().lines
        return bool(lines) and ("unless_holds" not in self.row or super().ours() or digest(self.text) in lines[0])

    def put(self) -> None:
        bom, before, lines, after = self._parts()
        newline = line_end(before + "".join(lines) + after)
        was = _EMPTY if not (before or lines) and self.place.real(self.path).exists() else ""
        if not lines and len(before.encode()) > self.row.get("top_beyond", float("inf")):
            before, after = "", before
        elif before and not before.endswith("\n"):
            before += newline
            was = _UNENDED
        text = before + self._marked().replace("\n", newline) + after
        if self.path.endswith(".toml"):
            _check_toml(text)
        self.place.write(self.path, bom + text)
        self.place.record[self.key] = digest(self.text)
        if was:
            self.place.record[WAS + self.key] = was

    def remove(self) -> None:
        bom, before, _, after = self._parts()
        was = self.place.record.get(WAS + self.key)
        if was == _UNENDED and not after:
            before = before.removesuffix(line_end(before))
        if before or after or was == _EMPTY:
            self.place.write(self.path, bom + before + after)
        else:
            self.place.delete(self.path)

    def by_hand(self) -> str:
        return f"Add this to it yourself:\n```\n{self._marked()}```"

    def _is_needless(self) -> bool:
        """Whether the user's own lines already do what the block would."""
        return (
            any(words in self.place.read(self.path) for words in self.row.get("unless_holds", ())) and not self.ours()
        )

    def _marked(self) -> str:
        first = self.row["comment"].format(f"{BEGIN} {digest(self.text)}")
        last = self.row["comment"].format(END)
        return f"{first}\n{self.text}{last}\n"

    def _is(self, line: str, marker: str) -> bool:
        return line.startswith(self.row["comment"].partition("{}")[0] + marker)

    def _parts(self) -> _Parts:
        text = self.place.read(self.path)
        bom = BOM if text.startswith(BOM) else ""
        lines = text.removeprefix(BOM).splitlines(keepends=True)
        marks = [index for index, line in enumerate(lines) if self._is(line, BEGIN) or self._is(line, END)]
        if not marks:
            return _Parts(bom, "".join(lines), [], "")
        first, past = marks[0], marks[-1] + 1
        return _Parts(bom, "".join(lines[:first]), lines[first:past], "".join(lines[past:]))


def _check_toml(text: str) -> None:
    import tomllib

    try:
        tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise KaizenError(f"with kaizen's lines it would not be valid TOML ({error})") from None
