import subprocess

import pytest

from kaizen.store.home import Home
from kaizen.store.seal import Seal, tell_runner
from tests.support.folders import lay_out

FILES = {
    ".kaizen/runs/run/01-plan.md": "plan",
    ".kaizen/runs/run/05-iterations/01-fix.md": "fix",
    "theirs/01-fix.md": "x",
}


@pytest.fixture
def run(tmp_path):
    lay_out(tmp_path, FILES | {"team.yml": "mode: auto\n", ".kaizen/runs/run/logs/old": "", ".kaizen/memory.md": "old"})
    (tmp_path / ".kaizen/config.yml").symlink_to("../team.yml")
    return tmp_path / ".kaizen/runs/run"


def meddle(run, script):
    seal = Seal(Home(run.parents[2]), run)
    subprocess.run(script, shell=True, cwd=run, check=True)
    return [path.name for path in seal.restore(run / "logs/edits")]


@pytest.mark.parametrize(
    "script",
    [
        "rm 01-plan.md",
        "rm 01-plan.md; mkdir 01-plan.md; touch 01-plan.md/in",
        "rm 01-plan.md; mkfifo 01-plan.md",
        "ln -sf ../../../theirs/01-fix.md 01-plan.md",
        "rm -r 05-iterations; ln -s ../../../theirs 05-iterations",
        "rm -r 05-iterations; touch 05-iterations",
        "rm -r ../../../.kaizen",
    ],
)
def test_whatever_stands_in_a_files_place_is_put_right(run, tmp_path, script):
    assert meddle(run, script)
    assert {name: (tmp_path / name).read_text() for name in FILES} == FILES
    assert not any(path.is_symlink() for path in run.iterdir())
    assert (tmp_path / ".kaizen/config.yml").is_symlink()


def test_linked_config_is_restored_and_the_edit_is_kept(run, tmp_path):
    assert meddle(run, "echo edited > ../../config.yml") == ["team.yml"]
    assert (tmp_path / ".kaizen/config.yml").read_text() == "mode: auto\n"
    assert (run / "logs/edits/team.yml").read_text() == "edited\n"


def test_memory_and_logs_are_not_sealed(run, tmp_path):
    assert meddle(run, "echo new > ../../memory.md; touch logs/new") == []
    assert (tmp_path / ".kaizen/memory.md").read_text() == "new\n"


def test_refused_commands_are_told_once(run, tmp_path):
    seal = Seal(Home(tmp_path), run)
    for run_id, command in (("run", "submit"), ("run", "approve"), ("run", "submit"), ("..", "start")):
        tell_runner(Home(tmp_path), run_id, command)
    assert (seal.refused(), seal.refused()) == (["approve", "submit"], [])
