"""The scripts of `kaizen completion`, in the real shells, with no `kaizen` or Python on the PATH."""

import re
import shutil
import subprocess
from contextlib import closing

import pexpect
import pytest

from kaizen.cli.commands import COMMANDS
from tests.support.programs import require

# What is typed before the tab key, and the words that the line has after it.
LINES = {
    "appr": "approve",
    "approve --reco": "approve --recommended",
    "approve --verb": "approve --verbose",
    "approve --kil": "approve --kil",  # that is a flag of `reject`
    "reject why --kil": "reject why --kill",
    "--run status appr": "--run status approve",
    "--run=x --json appr": "--run=x --json approve",
    "--run appr": "--run appr",
    "start --trust pru": "start --trust prudent",
    "start --trust=bal": "start --trust=balanced",
    "completion fi": "completion fish",
    "workflow show che": "workflow show che",
    "task start --done": "task start --done-when",
    "submit ans": "submit answer.md",
}
# How each shell starts with no settings, and what it is told first.
SHELLS = {
    "bash": (["--norc"], "source script"),
    "zsh": (["-f"], "autoload -U compinit; compinit -u -D; source ./script"),
    "fish": (["--no-config"], "set fish_autosuggestion_enabled 0; source script"),
}
EACH = ["bash", *(pytest.param(name, marks=pytest.mark.slow) for name in ("zsh", "fish"))]


def script(shell):
    return subprocess.check_output(["kaizen", "completion", shell], text=True)


def completed(shell, set_up, lines, folder):
    program = shutil.which(shell)
    require(program, f"{shell} is not installed")
    (folder / "answer.md").touch()
    (folder / "bin").mkdir()
    (folder / "bin/kaizen").write_text('#!/bin/sh\necho "<<$*>>"\n')
    (folder / "bin/kaizen").chmod(0o755)
    env = {"HOME": str(folder), "PATH": str(folder / "bin"), "TERM": "dumb", "LANG": "C.UTF-8"}
    with closing(pexpect.spawn(program, SHELLS[shell][0], cwd=folder, env=env, encoding="utf-8")) as terminal:
        terminal.delaybeforesend = None
        terminal.sendline(f"{set_up}; kaizen ready; echo more")
        terminal.expect(r"(?s)<<ready>>.*more")
        for line in lines:
            terminal.sendline(f"kaizen {line}\t")
            terminal.expect("<<(.*?)>>")
            yield terminal.match[1]


@pytest.mark.parametrize("shell", EACH)
def test_the_tab_key_completes_commands_flags_choices_and_files(shell, tmp_path):
    (tmp_path / "script").write_text(script(shell))
    assert dict(zip(LINES, completed(shell, SHELLS[shell][1], LINES, tmp_path), strict=True)) == LINES


@pytest.mark.slow
def test_zsh_finds_the_script_on_its_fpath(tmp_path):
    (tmp_path / "_kaizen").write_text(script("zsh"))
    set_up = "fpath+=$PWD; autoload -U compinit; compinit -u -D"
    assert list(completed("zsh", set_up, ["appr", "fix --no-r"], tmp_path)) == ["approve", "fix --no-run"]


def test_bash_offers_every_command_and_each_flag_that_help_names():
    def offered(*words):
        call = 'COMP_WORDS=(kaizen "$@"); COMP_CWORD=$#; _kaizen; echo "${COMPREPLY[@]}"'
        return set(subprocess.check_output(["bash", "-c", f"{bash}\n{call}", "bash", *words], text=True).split())

    bash, help = script("bash"), subprocess.check_output(["kaizen", "approve", "--help"], text=True)
    assert offered("") == set(COMMANDS)
    assert offered("approve", "-") == set(re.findall(r"--[a-z-]+", help))
