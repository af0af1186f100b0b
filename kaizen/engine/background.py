"""The project's documents and a task's reads, quoted. It loads nothing heavy, so `kaizen context` prints the same."""

from collections.abc import Sequence

from kaizen.project import workmap
from kaizen.prose import bullets, capped, first, paragraphs, section
from kaizen.store.home import Home

_QUOTED, _NAMED = 30, 30
_FRAME = 100  # characters that each file's heading, fences and note of a cut may take, beside its name


def background(home: Home, reads: Sequence[str], cap: int) -> str:
    """At most `cap` characters. A document that is not quoted is named."""
    wanted = [name for name in dict.fromkeys([workmap.PROJECT, *reads]) if workmap.locate(home, name)]
    quoted = wanted[:_QUOTED]
    others = [name for name in dict.fromkeys([*wanted, *workmap.documents(home)]) if name not in quoted]
    paths = [f"`{home.show(path)}`" for name in others if (path := workmap.locate(home, name))]
    named = section("More about the project, to read if you need it", bullets(first(paths, _NAMED)))
    return paragraphs(quote(home, quoted, cap - len(named)), named)


def quote(home: Home, names: Sequence[str], cap: int) -> str:
    frames = sum(_FRAME + 2 * len(home.show(home.root / name)) for name in names)
    excerpts = workmap.excerpts(home, names, max(cap - frames, 0))
    return paragraphs(*(section(f"`{path}`", capped(text, path, room)) for path, text, room in excerpts))
