"""kaizen's marked lines in a file that is the user's. The first marker holds their hash, which shows an edit."""

from typing import NamedTuple

from kaizen.errors import KaizenError
from kaizen.install.piece import Piece, State
from kaizen.install.place import WAS
from kaizen.store.files import BOM, line_end
from kaizen.store.specs import digest

BEGIN = "kaizen:begin"
END = "kaizen:end"
_EMPTY, _UNENDED = "an empty file", "no final line end"


class _Parts(NamedTuple):
    bom: str
    before: str
    lines: list[str]  # from the first marker to the last
    after: str


class Block(Piece):
    def state(self) -> State:
        if any(words in self.place.read(self.path) for words in self.row.get("unless_holds", ())) and not self.ours():
            return "current"
        if not (lines := self._parts().lines):
            return "missing"
        found = digest("".join(lines[1:-1]))
        if len(lines) < 2 or not (self._is(lines[0], BEGIN) and self._is(lines[-1], END)):
            return "edited"
        return "current" if found == digest(self.text) else "stale" if found in lines[0] else "edited"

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
            before, was = before + newline, _UNENDED
        text = before + self._marked().replace("\n", newline) + after
        if self.path.endswith(".toml"):
            _check_toml(text)
        self.place.write(self.path, bom + text)
        self.place.record |= {self.key: digest(self.text)} | ({WAS + self.key: was} if was else {})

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

    def _marked(self) -> str:
        comment = self.row["comment"]
        return f"{comment.format(f'{BEGIN} {digest(self.text)}')}\n{self.text}{comment.format(END)}\n"

    def _is(self, line: str, marker: str) -> bool:
        return line.startswith(self.row["comment"].partition("{}")[0] + marker)

    def _parts(self) -> _Parts:
        text = self.place.read(self.path)
        bom, lines = (BOM if text.startswith(BOM) else ""), text.removeprefix(BOM).splitlines(keepends=True)
        marks = [index for index, line in enumerate(lines) if self._is(line, BEGIN) or self._is(line, END)]
        first, past = (marks[0], marks[-1] + 1) if marks else (len(lines), len(lines))
        return _Parts(bom, "".join(lines[:first]), lines[first:past], "".join(lines[past:]))


def _check_toml(text: str) -> None:
    import tomllib

    try:
        tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise KaizenError(f"with kaizen's lines it would not be valid TOML ({error})") from None
