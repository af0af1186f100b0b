import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kaizen.errors import KaizenError
from kaizen.install.entry import Entry
from kaizen.install.place import Place
from tests.support.folders import lay_out

SERVER = {"path": "s.json", "at": ["servers", "kaizen"], "value": {"args": ["mcp"]}}
HOOK = {"path": "s.json", "at": ["hooks", "Before"], "item": {"command": "kaizen-hook", "timeout": 5}}
OTHER_HOOK = HOOK | {"at": ["hooks", "Start"]}
NAME = {"path": "s.json", "at": ["context", "fileName"], "item": "AGENTS.md", "implied": ["GEMINI.md"]}


def place_with(root, text):
    return Place(lay_out(root, {"s.json": text}))


def text_of(place):
    return (place.root / "s.json").read_bytes().decode()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('{"z":1.50,"a":"é"}', '{"z":1.50,"a":"é", "servers": {"kaizen": {"args": ["mcp"]}}}'),
        (
            '\ufeff{\r\n\t"servers": {\r\n\t\t"x": [1,2]\r\n\t}\r\n}',
            '\ufeff{\r\n\t"servers": {\r\n\t\t"x": [1,2],\r\n\t\t"kaizen": {\r\n\t\t\t"args": [\r\n\t\t\t\t"mcp"\r\n'
            "\t\t\t]\r\n\t\t}\r\n\t}\r\n}",
        ),
        ("{}\n", json.dumps({"servers": {"kaizen": {"args": ["mcp"]}}}, indent=2) + "\n"),
    ],
)
def test_an_entry_follows_the_files_own_layout(tmp_path, old, new):
    place = place_with(tmp_path, old)
    Entry(place, SERVER).put()
    assert text_of(place) == new


@pytest.mark.parametrize(
    ("old", "names"),
    [
        ("", ["GEMINI.md", "AGENTS.md"]),
        ('{"context": { }}', ["GEMINI.md", "AGENTS.md"]),
        ('{"context": {"fileName": "MINE.md"}}', ["MINE.md", "AGENTS.md"]),
        ('{"context": {"fileName": ["GEMINI.md"]}}', ["GEMINI.md", "AGENTS.md"]),
        ('{"context": {"fileName": [\n]}}', ["AGENTS.md"]),
    ],
)
def test_an_item_joins_what_the_host_read_before_and_leaves_no_trace(tmp_path, old, names):
    place = place_with(tmp_path, old)
    Entry(place, NAME).put()
    assert json.loads(text_of(place))["context"]["fileName"] == names
    Entry(place, NAME).remove()
    assert text_of(place) == old


def test_a_hook_is_refreshed_in_its_place_until_the_user_edits_it(tmp_path):
    place = place_with(tmp_path, '{"hooks": {"Before": [{"command": "kaizen status"}]}}')
    Entry(place, HOOK).put()
    newer = Entry(place, HOOK | {"item": {"command": "kaizen-hook", "timeout": 9}})
    assert newer.state() == "stale"
    newer.put()
    assert json.loads(text_of(place))["hooks"]["Before"] == [{"command": "kaizen status"}, newer.wanted]
    lay_out(tmp_path, {"s.json": text_of(place).replace("9", "60")})
    assert newer.state() == "edited"


def test_a_refreshed_hook_leaves_a_shared_group_and_its_matcher_to_the_user(tmp_path):
    ours, mine = {"command": "kaizen-hook"}, {"command": "lint"}
    Entry(place := Place(tmp_path), HOOK | {"item": {"matcher": "Bash", "hooks": [ours]}}).put()
    lay_out(tmp_path, {"s.json": json.dumps({"hooks": {"Before": [{"matcher": "Bash", "hooks": [ours, mine]}]}})})
    newer = Entry(place, HOOK | {"item": {"matcher": "Bash|Edit", "hooks": [ours]}})
    assert newer.state() == "stale"
    newer.put()
    assert json.loads(text_of(place))["hooks"]["Before"] == [{"matcher": "Bash", "hooks": [mine]}, newer.wanted]


def test_what_the_user_added_since_stays(tmp_path):
    entry = Entry(place := Place(tmp_path), SERVER)
    entry.put()
    lay_out(tmp_path, {"s.json": '{"servers": {"kaizen": {"args": ["mcp"]}, "mine": 1}}'})
    entry.remove()
    assert text_of(place) == '{"servers": {"mine": 1}}'


@pytest.mark.parametrize(
    "text", ["{ // mine\n}", "[]", '{"hooks": 1}', '{"hooks": {"Before": {}}}', "[" * 100_000], ids=len
)
def test_what_cannot_take_an_entry_is_refused(tmp_path, text):
    with pytest.raises(KaizenError):
        Entry(place_with(tmp_path, text), HOOK).state()


values = st.recursive(
    st.none() | st.integers() | st.text('{}[],:"\\é\n', max_size=4),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text("a,}", max_size=2), inner, max_size=2),
    max_leaves=4,
)
documents = st.fixed_dictionaries(
    {},
    optional={
        "servers": st.dictionaries(st.text("ab", max_size=1), values),
        "other": values,
        "hooks": st.fixed_dictionaries({}, optional={"Before": st.lists(values, max_size=2)}),
    },
)


@settings(max_examples=40)  # each waits six times for the disk
@given(documents, st.sampled_from([None, 0, 4, "\t"]), st.booleans(), st.permutations([SERVER, HOOK, OTHER_HOOK]))
def test_entries_removed_in_any_order_give_the_old_bytes_back(tmp_path_factory, document, indent, windows, rows):
    old = json.dumps(document, indent=indent, ensure_ascii=False)
    old = "\ufeff" + old.replace("\n", "\r\n") + "\r\n" if windows else old
    place = place_with(tmp_path_factory.getbasetemp() / "entries", old)
    for row in (SERVER, HOOK, OTHER_HOOK):
        Entry(place, row).put()
    assert {Entry(place, row).state() for row in rows} == {"current"}
    for row in rows:
        Entry(place, row).remove()
    assert text_of(place) == old
