"""Streams that are slow or impossible to get from the real programs, replayed from trimmed captures.

Those of `agy` are written from its docs.
"""

import json
import os
import time
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kaizen.hosts.call import Failure, Reply
from kaizen.hosts.table import HOSTS

every_host = pytest.mark.parametrize("host", HOSTS)


def capture(host, name):
    return (Path(__file__).parent / "captures" / f"{host}-{name}.jsonl").read_text().splitlines()


@pytest.fixture
def replay(host, tmp_path, tree, put, monkeypatch):
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")

    def replay(lines, then="", **fields):
        (tmp_path / "stream").write_text("".join(f"{line}\n" for line in lines).replace("/repo", str(tree)))
        (tmp_path / host).write_text(f"#!/bin/sh\ncat ../stream\n{then}")
        (tmp_path / host).chmod(0o755)
        return put(host, **fields)

    return replay


@every_host
def test_server_error_is_neither_a_limit_nor_an_answer(host, replay):
    reply = replay(capture(host, "error-500"), "exit 1")
    assert (reply.text, reply.failure.kind) == ("", "error")
    assert ("high demand" if host == "codex" else "500") in reply.failure.words


@every_host
def test_retries_and_stray_lines_do_not_spoil_a_success(host, replay):
    retries = capture(host, "error-500")[:2]
    reply = replay(["a warning", "[" * 100_000, "null", *retries, *capture(host, "edit-shell")])
    assert (reply.text, reply.edited, reply.failure) == ("done", ["a.txt"], None)


@every_host
def test_result_outranks_the_exit_code(host, replay):
    assert replay(capture(host, "edit-shell"), "exit 1").failure is None


@every_host
def test_crash_keeps_the_edits_and_gives_stderr(host, replay):
    reply = replay(capture(host, "edit-shell")[:-2], "echo panic >&2; exit 101")
    assert (reply.edited, reply.failure) == (["a.txt"], Failure("error", "exit code 101: panic"))


@every_host
def test_silence_is_an_empty_answer(replay):
    assert replay([]) == Reply(text="")


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(random=st.randoms(use_true_random=True), name=st.sampled_from(["edit-shell", "error-500"]))
@every_host
def test_events_of_another_shape_do_no_harm(host, replay, random, name):
    def spoil(value):
        if random.random() < 0.1:
            return random.choice([None, 1, "", "\ud800\0\x1b", [], [None], {}])
        if isinstance(value, dict):
            return {key: spoil(each) for key, each in value.items()}
        return list(map(spoil, value)) if isinstance(value, list) else value

    reply = replay(json.dumps(spoil(json.loads(line))) for line in capture(host, name))
    assert "\ud800" not in reply.text
    assert not any(map(os.path.isabs, reply.edited))


@pytest.mark.parametrize("host", ["gemini"])
def test_gemini_gets_a_few_retries_at_a_limit(host, replay):
    retries = [f"Attempt {number} failed with status 429. Retrying with backoff..." for number in (1, 2, 3, 4)]
    assert replay([*retries[:3], *capture(host, "edit-shell")]).failure is None
    assert replay(retries, "exec sleep 60").failure == Failure("limit", retries[3])


@pytest.mark.parametrize("host", ["opencode"])
def test_opencode_that_falls_silent_at_a_rate_limit(host, replay):
    line = 'level=ERROR message="stream error" agent=build error.error="AI_APICallError: Rate limit exceeded"'
    assert replay([line, *capture(host, "edit-shell")]).failure is None
    assert replay([line], "exec sleep 60", idle=1).failure == Failure("limit", "Rate limit exceeded")


@pytest.mark.parametrize("host", ["opencode"])
def test_opencode_answer_that_was_cut_short_is_no_answer(host, replay):
    reply = replay(line.replace('"stop"', '"length"') for line in capture(host, "edit-shell"))
    assert (reply.text, reply.failure) == ("", Failure("error", "the model stopped early (length)"))


@pytest.mark.parametrize("host", ["opencode"])
def test_opencode_keeps_the_settings_in_its_variables(replay, tree, monkeypatch):
    monkeypatch.setenv("OPENCODE_CONFIG_CONTENT", '{"model": "theirs"}')
    replay([], 'printf %s "$OPENCODE_CONFIG_CONTENT" > seen', access="read")
    assert list(json.loads((tree / "seen").read_text())) == ["model", "agent"]
    monkeypatch.setenv("OPENCODE_CONFIG_CONTENT", "[]")
    assert "OPENCODE_CONFIG_CONTENT" in replay([], access="read").failure.words


def agy_result(**result):
    return [json.dumps({"event": "result", "result": result})]


@pytest.mark.parametrize("host", ["agy"])
@pytest.mark.parametrize(
    ("result", "kind", "words"),
    [
        ({"status": "SUCCESS", "response": "", "denied_actions": [{"action": "mcp"}]}, "error", "mcp"),
        ({"status": "SUCCESS", "response": "half", "finished_reason": "print_timeout"}, "error", "print_timeout"),
        ({"status": "ERROR", "error": "authentication failed or timed out"}, "login", "timed out"),
    ],
)
def test_agy_turn_that_ends_badly(result, kind, words, replay):
    reply = replay(agy_result(**result))
    assert (reply.text, reply.failure.kind, words in reply.failure.words) == ("", kind, True)


@pytest.mark.parametrize("host", ["agy"])
def test_agy_quota_tells_when_it_resets(replay):
    failure = replay(agy_result(status="ERROR", error="Individual quota reached. Resets in 2h3m4s."), "exit 3").failure
    assert (failure.kind, failure.retry_at) == ("limit", pytest.approx(time.time() + 7384, abs=5))
