import json
import os
import shutil
import subprocess
import sys

import pytest

from kaizen.errors import KaizenError
from kaizen.store.config import load_config
from kaizen.store.settings import peek
from tests.support.folders import configured, fingerprints, lay_out

CACHE = ".kaizen/cache/config.json"


def imported_by_peek(root):
    code = "import sys; from kaizen.store.settings import peek; peek(sys.argv[1]); print(*sys.modules)"
    output = subprocess.run([sys.executable, "-c", code, root], check=True, capture_output=True, text=True).stdout
    return {"yaml", "pydantic", "kaizen.store.files"} & set(output.split())


def test_peek_needs_no_pydantic_when_cold_and_no_yaml_when_warm(tmp_path):
    configured(tmp_path, "mode: auto")
    assert imported_by_peek(tmp_path) == {"yaml", "kaizen.store.files"}
    load_config(tmp_path)
    assert imported_by_peek(tmp_path) == set()


@pytest.mark.parametrize(
    "text",
    ["", "approvals.plan: 'no'", "checks.commands: make", "review.track_checks.code: [a]", "agent.commands.a: [b, 1]"],
)
def test_peek_agrees_with_the_checked_config_and_writes_nothing(tmp_path, text):
    before = fingerprints(configured(tmp_path, text))
    cold = peek(tmp_path)
    assert fingerprints(tmp_path) == before
    assert cold == load_config(tmp_path)[0].model_dump() == peek(tmp_path)


@pytest.mark.parametrize("text", ["state.keep_runs: many", "backlog.file: ../../x"])
def test_peek_gives_the_real_message(tmp_path, text):
    with pytest.raises(KaizenError, match=r"config.yml:1: .*should be"):
        peek(configured(tmp_path, text))


def test_a_change_to_either_file_outdates_the_cache(tmp_path, home):
    load_config(configured(tmp_path, "model.plan: a"))
    assert peek(configured(tmp_path, "model.plan: bb"))["model"]["plan"] == "bb"
    load_config(tmp_path)
    configured(home, "mode: auto")
    assert peek(tmp_path)["mode"] == "auto"


def test_the_cache_is_written_only_when_stale_and_never_holds_a_flag(tmp_path):
    load_config(configured(tmp_path, ""))
    before = fingerprints(tmp_path)
    load_config(tmp_path)
    load_config(tmp_path, {"mode": "auto"})
    assert fingerprints(tmp_path) == before


@pytest.mark.parametrize("damage", [b"", b'{"stamp": [', b"[]", b"\xff", b'{"stamp": 1, "defaults": {}}'])
def test_a_damaged_cache_is_not_used(tmp_path, damage):
    lay_out(configured(tmp_path, "mode: auto"), {CACHE: damage})
    assert peek(tmp_path)["mode"] == "auto"


def test_a_cache_that_came_with_a_copy_is_not_used(tmp_path):
    root = configured(tmp_path / "project", "mode: auto")
    load_config(root)
    cache = json.loads((root / CACHE).read_text())
    cache["config"]["mode"] = "planted"
    (root / CACHE).write_text(json.dumps(cache))
    root.rename(tmp_path / "origin")
    shutil.copytree(tmp_path / "origin", root)
    assert peek(root)["mode"] == "auto"


def test_the_cache_is_never_written_through_a_link(tmp_path):
    root = configured(lay_out(tmp_path, {"precious": "mine"}) / "project", "")
    (root / CACHE).parent.mkdir()
    os.symlink(tmp_path / "precious", root / CACHE)
    load_config(root)
    assert (tmp_path / "precious").read_text() == "mine"


def test_a_cache_that_cannot_be_written_stops_nothing(tmp_path):
    lay_out(tmp_path, {".kaizen/cache": "a file"})
    assert load_config(tmp_path)[0].mode == peek(tmp_path)["mode"] == "approve"
