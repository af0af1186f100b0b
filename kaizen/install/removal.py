"""`kaizen uninstall`: takes out what `init` put in, and nothing else."""

import shutil
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from kaizen.errors import KaizenError
from kaizen.install import adapters
from kaizen.install.piece import Piece
from kaizen.install.place import Place
from kaizen.install.setup import CONFIG, IGNORE, RUN_DATA, cause, config_is_untouched, own_pieces
from kaizen.store.specs import INSTALLED


class Removal(NamedTuple):
    removed: list[str]  # files, or kaizen's part of them
    kept: list[str]  # edited by the user
    data: list[str]  # folders of run data, which stay ignored
    problems: list[str]


def uninstall(root: Path, *, everywhere: bool = False) -> Removal:
    place = Place(root, everywhere=everywhere)
    removal = Removal(removed=[], kept=[], data=[], problems=[])
    if not everywhere:
        _remove_config(place, removal)
        removal.data.extend(f".kaizen/{name}" for name in RUN_DATA if any((root / ".kaizen" / name).glob("*")))
    for piece in [*adapters.pieces(place), *own_pieces(place)]:
        if not (piece.path == IGNORE and removal.data):
            _remove(piece, removal)
    if place.has(INSTALLED) and not removal.problems:  # another try needs it
        place.delete(INSTALLED, link=True)
        removal.removed.append(place.show(INSTALLED))
    return removal


def _remove_config(place: Place, removal: Removal) -> None:
    shutil.rmtree(place.root / ".kaizen/cache", ignore_errors=True)
    with suppress(KaizenError, FileNotFoundError):
        if config_is_untouched(place):
            place.delete(CONFIG)
            removal.removed.append(CONFIG)
    if place.has(CONFIG):
        removal.kept.append(CONFIG)


def _remove(piece: Piece, removal: Removal) -> None:
    name = piece.place.show(piece.path)
    try:
        state = piece.state() if piece.ours() else "missing"
        if state in ("current", "stale"):
            piece.remove()
    except (KaizenError, OSError) as error:
        if piece.recorded:
            advice = "Mend that and run `kaizen uninstall` again, or take kaizen's part out yourself."
            removal.problems.append(f"{name} was left alone: {cause(error)}. {advice}")
        return
    names = removal.removed if state in ("current", "stale") else removal.kept
    if state != "missing" and name not in names:
        names.append(name)
