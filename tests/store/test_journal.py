import json

from kaizen.store.journal import Journal, append_at, last_state


def test_event_is_heard_and_kept_as_one_line():
    heard = []
    journal = Journal(heard.append)
    journal.record("noted", text="two\nlines \udcff")
    [line] = journal.lines
    assert (json.loads(line), line.count("\n")) == (heard[0], 1)
    assert set(heard[0]) == {"event", "text", "at"}


def test_last_state_passes_over_damage(tmp_path):
    path = tmp_path / "events.jsonl"
    assert last_state(path) is None
    path.write_bytes(b'{"state": {"n": 1}}\n\xff\n{"state": {"n": 2}}\n{"state": 3}\n' + b"[" * 100_000 + b'\n{"sta')
    assert last_state(path) == {"n": 2}


def test_torn_line_does_not_swallow_the_next(tmp_path):
    path = tmp_path / "events.jsonl"
    path.write_text('{"sta')
    append_at(path, 10**30, b"{}\n")
    assert path.read_text() == '{"sta\n{}\n'
