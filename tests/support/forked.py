"""The `kaizen` command in a process of its own that is forked, so that a test does not pay for the imports again.

They are three quarters of a short call. What depends on how the process starts is tested with the installed script.
"""

import functools
import os
import signal
import subprocess
import sys
import tempfile
import traceback
import warnings

import structlog  # noqa: F401

import kaizen.cli.deciding
import kaizen.cli.running  # noqa: F401
from kaizen.artifacts.plan import read_plan
from kaizen.artifacts.report import read_report, report_problems, write_report
from kaizen.artifacts.review import read_review, write_review
from kaizen.cli.main import script
from kaizen.evidence.audit import FileChange, audit
from kaizen.store.config import validate
from kaizen.store.layers import Layers

PATIENCE = 120  # seconds


@functools.cache
def _warm_up():
    """Patterns and schemas are built at their first use, which each child would otherwise pay for again."""
    from tests.support import project

    read_plan(project.ASKING)
    report = read_report(project.REPORT)
    report_problems(report, read_plan(project.PLAN).gate)
    write_report(project.REPORT, report.changed, [], report.gate)
    for text in (project.CLEAN, project.FINDINGS, project.CLOSED):
        write_review(text, read_review(text).findings)
    validate(Layers())
    audit([FileChange("test_a.py", b"assert 1", b"assert 2")], owned=(), manifest=None, commands=[project.CHECK])


def run(args, cwd, stdin):
    _warm_up()
    with tempfile.TemporaryFile() as fed, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        fed.write(stdin.encode())
        fed.seek(0)
        with warnings.catch_warnings(
            action="ignore", category=DeprecationWarning
        ):  # of threads that the child never uses
            child = os.fork()
        if not child:
            _become(args, cwd, (fed, out, err))
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        out.seek(0), err.seek(0)
        return subprocess.CompletedProcess(args, code, out.read().decode(), err.read().decode())


def _become(args, cwd, files):
    try:
        for number, (name, file) in enumerate(zip(("stdin", "stdout", "stderr"), files, strict=True)):
            os.dup2(file.fileno(), number)
            setattr(sys, name, open(number, "w" if number else "r", encoding="utf-8", closefd=False))  # noqa: SIM115
        os.chdir(cwd)
        signal.alarm(PATIENCE)
        tempfile.tempdir, sys.argv = None, ["kaizen", *map(os.fspath, args)]
        script()
    except SystemExit as leaving:  # as argparse does after its help
        sys.stdout.flush()
        os._exit(leaving.code)
    except BaseException:
        traceback.print_exc()
        sys.stderr.flush()
    finally:
        os._exit(1)
