"""A full disk and a read-only folder."""

import os
import resource
import shutil
import subprocess

import pytest

from tests.support.crashes import Stage, assert_same_end, finish
from tests.support.programs import require
from tests.support.project import built

pytestmark = pytest.mark.slow

# Runs `kaizen approve` with .kaizen on a disk that has $1 KB to spare, then moves it back.
ON_A_SMALL_DISK = """
mkdir ../disk && mount -t tmpfs none ../disk && cp -a .kaizen/. ../disk && mount --bind ../disk .kaizen || exit 99
mount -o remount,size=$(($(du -sk ../disk | cut -f1) + $1))k ../disk
kaizen approve; code=$?
umount .kaizen && rm -r .kaizen && cp -a ../disk .kaizen && exit $code
"""


def attempt(project, *command, **options):
    done = subprocess.run(command, cwd=project.root, input="", capture_output=True, text=True, **options)
    assert "Traceback" not in done.stderr
    return done.returncode, " ".join(done.stderr.split())


def bound_by_permissions(project, *args):
    drop = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    return attempt(project, *drop, "kaizen", *args)


@pytest.mark.parametrize("kilobytes", [0, 24, 100])
def test_full_disk_is_named_and_the_run_resumes(tmp_path, kilobytes):
    stage = Stage(tmp_path)
    mounts = shutil.which("unshare") and not attempt(stage, "unshare", "-rm", "true")[0]
    require(mounts, "a small disk needs user namespaces")
    stage.start()
    code, said = attempt(stage, "unshare", "-rm", "sh", "-c", ON_A_SMALL_DISK, "sh", str(kilobytes))
    assert code == 1
    assert "No space left on device" in said or "Out of diskspace" in said
    finish(stage)
    assert_same_end(stage)


def test_log_that_does_not_fit_costs_neither_the_work_nor_the_answer(project):
    project.script(build=built(shell="head -c 3000000 /dev/zero")).start()
    code, _ = attempt(
        project, "kaizen", "approve", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, 2**20))
    )
    assert (code, project.steps) == (0, ["plan", "build", "review"])
    [log] = project.run.glob("logs/*-build.stderr.log")
    assert log.read_text() == "[kaizen could not keep this log: File too large]\n"


def test_read_only_run_is_refused_before_anything_is_built(project):
    project.start()
    project.run.chmod(0o555)
    code, said = bound_by_permissions(project, "approve")
    assert (code, project.steps) == (1, ["plan"])
    assert project.run.name in said and "Permission denied" in said
    project.run.chmod(0o755)
    project.kaizen("approve")


@pytest.mark.parametrize("folder", ["runs/*/logs", "snapshots/*"])
def test_folder_that_turns_read_only_during_the_build_does_not_cost_the_answer(project, folder):
    project.script(build=built(shell=f"chmod a-w .kaizen/{folder}")).start()
    code, said = bound_by_permissions(project, "approve")
    assert (code, project.position) == (1, ("build", None, 0))
    assert "Permission denied" in said
    next(project.root.glob(f".kaizen/{folder}")).chmod(0o755)
    project.kaizen("run")
    assert project.steps == ["plan", "build", "review"]


def test_stage_stays_at_build_while_its_report_cannot_be_written(project):
    project.start()
    (project.run / "03-impl.md").mkdir()
    assert "03-impl.md" in project.kaizen("approve", code=1)
    assert project.position == ("build", None, 0)
    (project.run / "03-impl.md").rmdir()
    project.kaizen("run")
    assert project.steps == ["plan", "build", "review"]
    assert "G-01 PASS" in project.artifact("03-impl.md")
