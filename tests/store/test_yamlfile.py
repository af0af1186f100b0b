import json
from contextlib import suppress

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from kaizen.errors import KaizenError
from kaizen.store.yamlfile import load, parse

BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 12))


@pytest.mark.parametrize("word", ["on", "off", "yes", "no", "1:30", "010", "0x1F", "1.10", "1e3", "2027-01-05", ".nan"])
def test_words_stay_as_written(word):
    assert parse(f"{word}: {word}", "f").data == {word: word}


def test_plain_booleans_numbers_and_nothing_are_typed():
    data = parse("a: [true, false, 0, -12, 2.5, ~, 'true', \"7\", !!str 7]\nb:\n1: x", "f").data
    assert json.dumps(data) == '{"a": [true, false, 0, -12, 2.5, null, "true", "7", "7"], "b": null, "1": "x"}'


def test_text_keeps_its_no_break_spaces():
    text = "Note:\xa0this"
    data = parse(f"a: {text}\nb:\n  - {text}\nc:\n  '{text}'\nd: |-\n  {text}", "f").data
    assert data == {"a": text, "b": [text], "c": text, "d": text}


@pytest.mark.parametrize("text", ["", "# only a comment", "---\n", "\n\n"])
def test_an_empty_file_has_no_keys(text):
    assert parse(text, "f").data == {}


def test_lines_are_those_of_the_key_or_item_or_the_nearest_above(tmp_path):
    (tmp_path / "f").write_bytes(b"\xef\xbb\xbf# top\r\nsteps:\r\n  - a\r\n\r\n  - name: b\r\n    run: c\r\n---\r\n")
    document = load(tmp_path / "f")
    paths = [["steps"], ["steps", 0], ["steps", 1, "run"], ["steps", 1, "missing"]]
    assert [document.line(path) for path in paths] == [2, 3, 6, 5]


def test_aliases_are_copies_and_merge_keys_yield_to_own_keys():
    data = parse("a: &a {x: [1], y: &y 2}\nb: {y: 3, <<: *a}\nc: *y", "f").data
    assert data == {"a": {"x": [1], "y": 2}, "b": {"x": [1], "y": 3}, "c": 2}
    assert data["a"]["x"] is not data["b"]["x"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a:\n  b: 1\na:\n  c: 2", "f:3: 'a' is already set on line 1"),
        ("a:\n\tb: 1", "f:2: this line is indented with a tab"),
        ("a: [1,\nb: 2\nc: 3", "f:3: not valid YAML.*from line 1"),
        ("# top\na:\xa01", "f:2: a no-break space follows the colon"),
        ("a:\xa01\nb:\xa02\nc: 3", "f:1: a no-break space"),
        ("a: 1\nb:\u202f2\nc: 3", "f:2: a no-break space"),
        ("a:\n  b.c:\xa01", "f:2: a no-break space"),
        ("a:\xa0\n  b: 1", "f:1: a no-break space"),
        ("a:\n  - b:\xa01\n    c: 2", "f:2: a no-break space"),
        ("a: |\n  Note:\xa0text\nb: c: d", "f:3: not valid YAML"),
        ("# list\n- a", "f:2: expected lines of `key: value`"),
        ("a: 1\n---\nb: 2", "f:3: a second document"),
        ("a: 1\nb: ! grep x", "f:2: YAML tags are not read"),
        ("a: !!python/object/apply:os.getcwd []", "f:1: YAML tags are not read"),
        ("a: *.py", "f:1: not valid YAML"),
        ("a: &a [*a]", "f:1: this alias has no anchor"),
        ("a: {{name}}", "f:1: a key must be a word"),
        ("a: {<<: 1}", "f:1: `<<` takes"),
        ("é: 1\nb: \x1b", r"f:2: YAML does not allow the character '\\x1b'"),
        pytest.param("a: " + "[" * 50 + "]" * 50, "f:1: this is nested more than 40 levels", id="deep"),
        pytest.param("a: " + "[" * 200_000, "f:1: .*nest", id="deeper than any stack"),
        pytest.param("#" * 600_000, "f:1: this is longer than", id="long"),
        pytest.param(BOMB, r"f:\d+: the aliases come to over", id="bomb"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(text, message):
    with pytest.raises(KaizenError, match=message):
        parse(text, "f")


words = st.text(max_size=8).map("w{}".format)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | words,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=3),
    max_leaves=8,
)


@given(st.dictionaries(words, values, max_size=4), st.booleans())
def test_what_pyyaml_writes_is_read_back(data, flow):
    assert parse(yaml.safe_dump(data, default_flow_style=flow), "f").data == data


@given(st.lists(st.sampled_from([*"a1:-?[]{},#'\"|>!\t\n\x85 ", ": ", "&a ", "*a", "<<: ", "---\n"])).map("".join))
def test_any_text_gives_data_or_a_message(text):
    with suppress(KaizenError):
        assert isinstance(parse(text, "f").data, dict)
