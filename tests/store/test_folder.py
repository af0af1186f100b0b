import json

import pytest

from kaizen.errors import KaizenError
from kaizen.store.folder import Folder, make_folder
from kaizen.store.home import Home


@pytest.fixture
def path(tmp_path):
    return make_folder(Home(tmp_path), "run")


def opened(path):
    folder = Folder(path, lambda event: None)
    folder.recover()
    return folder


def saved(path):
    """The state's number, and those in the journal."""
    lines = (path / "events.jsonl").read_text().splitlines()
    return json.loads((path / "state.json").read_text())["n"], [json.loads(line)["state"]["n"] for line in lines]


@pytest.fixture
def cut_short(path):
    """A second save, which failed at its second file."""
    folder = opened(path)
    folder.save({"n": 1})
    (path / "b.md").mkdir()
    folder.write("a.md", "A")
    folder.write("b.md", "B")
    with pytest.raises(IsADirectoryError):
        folder.save({"n": 2})
    (path / "b.md").rmdir()
    return path


def test_same_name_gets_another_id(path, tmp_path):
    assert [make_folder(Home(tmp_path), "run").name for _ in range(2)] == ["run-2", "run-3"]


def test_state_comes_last_and_the_save_is_finished_later(cut_short):
    assert saved(cut_short) == (1, [1])
    with (cut_short / "events.jsonl").open("a") as journal:
        journal.write('{"event": "sa')
    (cut_short / ".kaizen-0.tmp").touch()
    assert opened(cut_short).read("b.md") == "B"
    assert saved(cut_short) == (2, [1, 2])
    assert sorted(each.name for each in cut_short.iterdir()) == ["a.md", "b.md", "events.jsonl", "state.json"]


def test_unfinished_save_gives_way_to_another_tool(cut_short):
    (cut_short / "state.json").write_text('{"n": 7}')
    assert opened(cut_short).read("b.md") == ""
    assert saved(cut_short) == (7, [1])


@pytest.mark.parametrize(
    "damage",
    [
        *({"files": {name: "x"}} for name in ("../../../out", "link/out", ".", "", "a\0b", "\ud800")),
        {"files": {"b.md": 1}},
        {"files": []},
        {"offset": -1},
        {"offset": "0"},
        {"state": None},
        {"more": 1},
        *(b"", b"[]", b"\xff", b'{"files": {', pytest.param(b"[" * 100_000, id="deep")),
    ],
)
def test_pending_file_that_no_save_wrote_is_dropped(cut_short, tmp_path, damage):
    pending = cut_short / ".pending.json"
    (cut_short / "link").symlink_to(tmp_path)
    pending.write_bytes(
        damage if isinstance(damage, bytes) else json.dumps(json.loads(pending.read_text()) | damage).encode()
    )
    opened(cut_short)
    assert (saved(cut_short), pending.exists(), (tmp_path / "out").exists()) == ((1, [1]), False, False)


@pytest.mark.parametrize("name", ["report.md", "events.jsonl", "logs"])
def test_link_out_of_the_folder_is_never_written_through(path, tmp_path, name):
    (path / name).symlink_to(tmp_path / "out")
    folder = opened(path)
    folder.write("report.md", "x")
    folder.write("logs/answer.md", "x")
    with pytest.raises(KaizenError, match="leads out of the run's folder"):
        folder.save({})
    assert not (tmp_path / "out").exists()


def test_appending_keeps_the_files_line_ends(path):
    (path / "a.md").write_bytes(b"one\r\n")
    folder = opened(path)
    folder.append("a.md", "two\n")
    assert (folder.read_exact("a.md"), folder.read("a.md")) == ("one\r\n\r\ntwo\r\n", "one\n\ntwo\n")
