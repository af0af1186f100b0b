import re
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kaizen.errors import KaizenError
from kaizen.resources import shipped
from kaizen.store.config_edit import describe, set_value
from tests.support.folders import configured, fingerprints


def test_describe_gives_each_value_with_its_source(tmp_path, home):
    configured(home, "approvals.review: yes")
    configured(tmp_path, "approvals.plan: false")
    assert describe(tmp_path, "approvals") == [
        ("approvals.plan", False, f"{tmp_path}/.kaizen/config.yml"),
        ("approvals.review", True, f"{home}/.kaizen/config.yml"),
        ("approvals.each_file", False, "default"),
    ]
    assert describe(tmp_path, "mode") == [("mode", "approve", "default")]
    assert ("agent.commands", {}, "default") in describe(tmp_path, None)


@pytest.mark.parametrize(("key", "message"), [("aprovals", "Did you mean approvals"), ("agent.commands.x", "not set")])
def test_describe_refuses_what_is_not_there(tmp_path, key, message):
    with pytest.raises(KaizenError, match=message):
        describe(tmp_path, key)


@pytest.mark.parametrize(
    ("old", "key", "value", "new"),
    [
        ("# a\nmode:   auto  # b\n\n# c", "mode", "approve", "# a\nmode: approve  # b\n\n# c"),
        ("# only", "approvals.plan", "no", "# only\napprovals:\n  plan: false\n"),
        (
            "model:\n    plan: a\n\n# c\nx: on",
            "model.build",
            "1.10",
            'model:\n    plan: a\n    build: "1.10"\n\n# c\nx: on',
        ),
        ("\ufeffmode: auto\r\n", "budget.usd", "5", "\ufeffmode: auto\r\nbudget:\r\n  usd: 5\r\n"),
        ("model.plan: a\n", "model.plan", "b # c", 'model.plan: "b # c"\n'),
        ("model: {plan: a}\n", "model.build", "b", "model: {build: b, plan: a}\n"),
        ("model:  # none\nmode: auto\n", "model.plan", "a", "model:  # none\n  plan: a\nmode: auto\n"),
        ("model:\n  plan:\n", "model.plan", "a", "model:\n  plan: a\n"),
        ("model.plan: a\n", "model.plan", "", 'model.plan: ""\n'),
        ("agent.commands: {}\n", "agent.commands.v1.2", "[a, 5]", 'agent.commands:\n  v1.2: [a, "5"]\n'),
        ("checks.commands:\n- a # x\n- b\n", "checks.commands", "[c, d]", "checks.commands: [c, d]\n  # x\n"),
        ("checks.commands: |\n  a\n\n# c\n", "checks.commands", "a: #b", 'checks.commands: ["a: #b"]\n\n# c\n'),
        ("checks.commands: []", "checks.commands", "[ -f a ]", 'checks.commands: ["[ -f a ]"]'),
        ("review.track_checks.code: [a]", "review.track_checks.software", "[b]", "review.track_checks.code: [b]"),
        ("mode: wrong\nstate.keep_runs: many\n", "mode", "auto", "mode: auto\nstate.keep_runs: many\n"),
    ],
)
def test_an_edit_touches_only_its_key(tmp_path, old, key, value, new):
    assert set_value(configured(tmp_path, old), key, value).read_bytes().decode() == new


def test_an_edit_of_the_shipped_file_changes_one_line(tmp_path):
    old = shipped("config.default.yml").read_text()
    path = set_value(configured(tmp_path, old), "auto_fix.max_iterations", "3")
    assert path.read_text() == old.replace("max_iterations: 2", "max_iterations: 3")


def test_the_users_file_is_created(tmp_path, home):
    assert set_value(tmp_path, "agent.default", "codex", user=True) == home / ".kaizen/config.yml"
    assert (home / ".kaizen/config.yml").read_text() == "agent:\n  default: codex\n"
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("old", "key", "value", "message"),
    [
        ("", "mode", "fast", "should be 'approve'"),
        ("", "mdoe", "auto", "Did you mean mode"),
        ("", "model", "big", "model.default"),
        ("", "agent.commands.a", "python3 a.py", "should be a list"),
        ("", "review.checks", "[a", "not valid YAML"),
        ("mode: [", "mode", "auto", "config.yml:1: not valid YAML"),
        ("version: 1\npolicy: {mode: pr}", "mode", "auto", "another product"),
        ("model: &m {plan: a}\nagent: *m", "model.plan", "b", "by hand"),
        ("model: &m {plan: a}\nagent: {<<: *m}", "agent.plan", "b", "by hand"),
        ("model: big", "model.plan", "b", "by hand"),
    ],
)
def test_a_refused_edit_changes_nothing(tmp_path, old, key, value, message):
    before = fingerprints(configured(tmp_path, old))
    with pytest.raises(KaizenError, match=message):
        set_value(tmp_path, key, value)
    assert fingerprints(tmp_path) == before


FORMS = [
    ["", "mode: auto # c1\n", "mode:\t'auto'\n"],
    [
        "",
        "model:\n",
        "model: {}\n",
        "model: {plan: a}\n",
        "model.plan: é😀\n",
        "model:\n    # c2\n    plan: >\n      a\n",
    ],
    ["", "\n# c3\n"],
    ["", "checks:\n  commands: # c4\n  - 'a #b'\n# c5\n  - b # c6\n", "checks: {commands: [a, # c7\n  b]}\n"],
    ["", "agent:\n  commands:\n", "agent: {commands: }\n", "agent:\n  commands:\n    mine:\n      - a\n  plan:\n"],
]
texts = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), min_size=1).filter(str.strip)
edits = st.one_of(
    st.tuples(st.sampled_from(["model.plan", "model.build", "agent.default"]), texts).map(lambda e: (*e, e[1])),
    texts.map(lambda text: ("checks.commands", f"x{text}", [f"x{text}"])),
    st.sampled_from([("mode", "approve", "approve"), ("agent.commands.mine", "[b, 1]", ["b", "1"])]),
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.tuples(*map(st.sampled_from, FORMS)).flatmap(st.permutations), st.sampled_from(["\n", "\r\n"]), edits)
def test_any_edit_sets_its_key_and_keeps_other_keys_comments_and_line_ends(tmp_path, parts, newline, edit):
    key, text, value = edit
    old = "".join(["# c0\n", *parts]).replace("\n", newline)
    root = configured(Path(tempfile.mkdtemp(dir=tmp_path)), old)
    before = {name: found for name, found, _ in describe(root, None)}
    new = set_value(root, key, text).read_bytes().decode()
    after = {name: found for name, found, _ in describe(root, None)}
    assert after | {"agent.commands": {}} == before | {"agent.commands": {}, key: value}
    assert set(re.findall(r"# c\d", old)) <= set(re.findall(r"# c\d", new))
    assert set(re.findall(r"\r?\n", new)) == {newline}
