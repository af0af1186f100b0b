import os

import pytest

from kaizen.errors import KaizenError
from kaizen.hosts.call import ANSWER_LIMIT, STDERR_TAIL, Failure, Reply
from tests.support.folders import lay_out
from tests.support.programs import git


@pytest.fixture
def shell(put):
    return lambda script, **fields: put("mine", {"mine": ["sh", "-c", script]}, **fields)


def test_command_gets_the_brief_and_its_output_is_the_answer(shell, logs):
    brief = 'Say "é"\r\n\n  $HOME `ls`'
    assert shell("cat; echo aside >&2", brief=brief) == Reply(text=brief)
    assert (logs / "agent.stderr.log").read_text() == "aside\n"


def test_command_starts_in_the_tree_and_learns_the_step(put, tree):
    (tree / "agent").write_text('#!/bin/sh\necho "$KAIZEN_RUN_ID $KAIZEN_STEP $KAIZEN_ACCESS ${KAIZEN_MODEL-unset}"')
    (tree / "agent").chmod(0o755)
    commands = {"mine": ["./agent"]}
    assert put("mine", commands).text == "a-run build write unset\n"
    assert put("mine", commands, step="plan", access="read", model="big").text == "a-run plan read big\n"


def test_command_wins_over_a_host_of_its_name(put):
    assert put("codex", {"codex": ["echo", "mine"]}).text == "mine\n"


def test_silence_is_an_empty_answer(shell):
    assert shell("true") == Reply(text="")


def test_answer_loses_its_byte_order_mark_and_survives_bad_bytes(shell):
    assert shell(r"printf '\357\273\277a\377'").text == "a\ufffd"


def test_failure_gives_the_end_of_stderr(shell):
    failure = shell("seq 5000 >&2; echo usage limit >&2; exit 7").failure
    assert failure.kind == "error"
    assert failure.words.startswith("exit code 7: ")
    assert failure.words.endswith("5000\nusage limit")
    assert len(failure.words) < STDERR_TAIL + 20


def test_failure_of_a_command_that_deleted_its_log(shell):
    assert shell("rm ../run/logs/agent.stderr.log; kill -9 $$").failure == Failure("error", "ended by signal 9")


def test_missing_program_is_named(put):
    assert "cannot start 'no-such-agent'" in put("mine", {"mine": ["no-such-agent"]}).failure.words


def test_answer_has_a_size_limit(shell):
    assert len(shell(f"head -c {ANSWER_LIMIT} /dev/zero").text) == ANSWER_LIMIT
    reply = shell(f"head -c {ANSWER_LIMIT + 1} /dev/zero")
    assert (reply.text, reply.failure.kind) == ("", "error")
    assert "more than 256 KB" in reply.failure.words


@pytest.mark.parametrize(("limit", "key"), [("wall", "agent.timeout_minutes"), ("idle", "agent.idle_minutes")])
def test_time_out_names_its_setting(shell, limit, key):
    failure = shell("cat; sleep 60", **{limit: 0.1}).failure
    assert failure.kind == "timeout"
    assert key in failure.words


def test_activity_is_short_and_printable(shell, activity):
    shell(r"printf 'a\033[2J\tb\n\n%0200d\n' 0")
    assert activity == ["a [2J b", "0" * 80]


def test_unknown_agent_lists_the_known(put):
    with pytest.raises(KaizenError, match=r"'codx'.*codex, claude.*mine"):
        put("codx", {"mine": ["true"]})


def test_missing_host_says_how_to_install_it(put):
    assert put("codex").failure == Failure(
        "error", "codex is not on PATH. Install it with: npm install -g @openai/codex"
    )


def test_codex_is_told_to_skip_its_check_for_git_in_a_plain_folder_alone(put, tree, tmp_path, monkeypatch):
    lay_out(tmp_path, {"bin/codex": '#!/bin/sh\necho "$@" > arguments'}).joinpath("bin/codex").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    put("codex")
    assert "--skip-git-repo-check" in (tree / "arguments").read_text()
    git(tmp_path, "init")
    put("codex")
    assert "--skip-git-repo-check" not in (tree / "arguments").read_text()
