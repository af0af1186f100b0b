"""The board drives no run itself. It starts a kaizen that does, and that outlives it."""

import json
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from kaizen.engine.viewing import Files
from kaizen.errors import KaizenError
from kaizen.evidence.checks import tail
from kaizen.store.folder import Folder
from kaizen.store.home import Home
from kaizen.store.names import STATE
from kaizen.store.runs import run_ids
from kaizen.store.summary import holder

_LOG = "board.out"
_PATIENCE = 30  # seconds
_SAID = 4 << 20  # characters
_SLOW = "The run is slow to start. It will show up among the runs."


def start(home: Home, words: Sequence[str], stdin: str = "") -> str:
    """Returns the id of the run as soon as the command holds one, or raises the command's refusal."""
    home.make_data_folders()
    with tempfile.NamedTemporaryFile(dir=home.runs, prefix=".") as said:
        log = Path(said.name)
        run_id = _launch(home, words, stdin, said) or _outcome(log).get("run")
        if not run_id:
            raise KaizenError(_outcome(log).get("error") or tail(log, 2000) or _SLOW)
        with suppress(OSError):  # some file systems have no links
            _log(home, run_id).hardlink_to(log)
    return str(run_id)


def carry_on(home: Home, run_id: str) -> None:
    """If the command refuses, now or later, `last_refusal` says why."""
    log = _log(home, run_id)
    log.unlink(missing_ok=True)
    with log.open("xb") as said:
        _launch(home, ["run", f"--run={run_id}"], "", said)


def _log(home: Home, run_id: str) -> Path:
    return Folder(home.runs / run_id, lambda _event: None).log(_LOG)


def _launch(home: Home, words: Sequence[str], stdin: str, said: IO[bytes]) -> str:
    with tempfile.TemporaryFile() as request:
        request.write(stdin.encode(errors="replace"))
        request.seek(0)
        # Without -P, a file of the project's could stand in for any module.
        argv = [sys.executable, "-P", "-m", "kaizen", "--no-input", "--json", *words]
        child = subprocess.Popen(argv, cwd=home.root, stdin=request, stdout=said, stderr=said, start_new_session=True)
    threading.Thread(target=child.wait, daemon=True).start()  # a zombie would pass for a runner
    return _taken(home, child)


def _taken(home: Home, child: "subprocess.Popen[bytes]") -> str:
    deadline = time.monotonic() + _PATIENCE
    while child.returncode is None and time.monotonic() < deadline:
        for run_id in run_ids(home):
            if holder(f"{home.runs}/{run_id}") == child.pid and (home.runs / run_id / STATE).exists():
                return run_id
        time.sleep(0.05)
    return ""


def _outcome(log: Path) -> dict[str, Any]:
    """The object of `--json`, which comes last."""
    with suppress(ValueError, TypeError, RecursionError):
        return dict(json.loads(tail(log, _SAID).rstrip().rpartition("\n")[2]))
    return {}


def last_refusal(files: Files) -> str:
    """Why the kaizen that the board last started gave up, unless the run has moved since."""
    log = files.log(_LOG)
    with suppress(OSError):
        if log.stat().st_mtime >= (files.path / STATE).stat().st_mtime:
            return str(_outcome(log).get("error", ""))
    return ""
