"""Streams that are slow or impossible to get from the real programs, replayed from trimmed captures."""

import json
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kaizen.hosts.call import Failure, Reply
from kaizen.hosts.table import HOSTS

pytestmark = pytest.mark.parametrize("host", HOSTS)


def capture(host, name):
    return (Path(__file__).parent / "captures" / f"{host}-{name}.jsonl").read_text().splitlines()


@pytest.fixture
def replay(host, tmp_path, tree, put, monkeypatch):
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")

    def replay(lines, then=""):
        (tmp_path / "stream").write_text("\n".join(lines).replace("/repo", str(tree)))
        (tmp_path / host).write_text(f"#!/bin/sh\ncat ../stream\n{then}")
        (tmp_path / host).chmod(0o755)
        return put(host)

    return replay


def test_server_error_is_neither_a_limit_nor_an_answer(host, replay):
    reply = replay(capture(host, "error-500"), "exit 1")
    assert (reply.text, reply.failure.kind) == ("", "error")
    assert {"codex": "high demand", "claude": "500"}[host] in reply.failure.words


def test_retries_and_stray_lines_do_not_spoil_a_success(host, replay):
    retries = capture(host, "error-500")[:2]
    reply = replay(["a warning", "[" * 100_000, "null", *retries, *capture(host, "edit-shell")])
    assert (reply.text, reply.edited, reply.failure) == ("done", ["a.txt"], None)


def test_result_outranks_the_exit_code(host, replay):
    assert replay(capture(host, "edit-shell"), "exit 1").failure is None


def test_crash_keeps_the_edits_and_gives_stderr(host, replay):
    reply = replay(capture(host, "edit-shell")[:-2], "echo panic >&2; exit 101")
    assert (reply.edited, reply.failure) == (["a.txt"], Failure("error", "exit code 101: panic"))


def test_silence_is_an_empty_answer(replay):
    assert replay([]) == Reply(text="")


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(random=st.randoms(use_true_random=True), name=st.sampled_from(["edit-shell", "error-500"]))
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
