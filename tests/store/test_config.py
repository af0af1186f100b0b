import re

import pytest
import yaml
from pydantic import ValidationError

from kaizen.errors import KaizenError
from kaizen.resources import shipped
from kaizen.store.config import load_config
from tests.support.folders import configured


def test_with_no_file_every_value_is_the_shipped_one(tmp_path):
    config, warnings = load_config(tmp_path)
    assert config.model_dump() == yaml.safe_load(shipped("config.default.yml").read_text())
    assert warnings == []
    assert list(tmp_path.iterdir()) == []
    with pytest.raises(ValidationError):
        config.approvals.plan = False


def test_files_and_flags_merge_key_by_key(tmp_path, home):
    configured(home, "mode: auto\nmodel: {plan: big, build: big}\nagent.commands: {a: [one], b: [two]}")
    configured(tmp_path, "mode: plan-only\nmodel.build: small\nagent:\n  commands:\n    b: [three]\n    v1.2: [four]")
    config, _ = load_config(tmp_path, {"mode": "review-only", "model.plan": None})
    assert (config.mode, config.model.plan, config.model.build) == ("review-only", "big", "small")
    assert config.agent.commands == {"a": ["one"], "b": ["three"], "v1.2": ["four"]}


def test_an_empty_value_is_not_set_but_an_empty_list_is(tmp_path, home):
    configured(home, "agent.default: codex\napprovals.review: true\nchecks.commands: [make]")
    configured(tmp_path, "agent.default: ''\napprovals:\n  review:\ngit:\nchecks.commands: []")
    config, _ = load_config(tmp_path)
    assert (config.agent.default, config.approvals.review, config.checks.commands) == ("codex", True, [])


@pytest.mark.parametrize(
    ("key", "text", "value"),
    [
        ("approvals.plan", '"false"  # off', False),
        ("approvals.plan", "No", False),
        ("approvals.review", "on", True),
        ("state.keep_runs", "010", 10),
        ("budget.usd", "2.50", 2.5),
        ("model.plan", "4.10", "4.10"),
        ("model.plan", "4.1", "4.1"),
        ("agent.default", "auto", ""),
        ("checks.commands", "pytest -q", ["pytest -q"]),
        ("checks.commands", "[true]", ["true"]),
        ("agent.commands", "{mine: [sleep, 5]}", {"mine": ["sleep", "5"]}),
    ],
)
def test_values_are_read_as_meant(tmp_path, key, text, value):
    group, name = key.split(".")
    config, _ = load_config(configured(tmp_path, f"{key}: {text}"))
    assert config.model_dump()[group][name] == value


def test_the_code_track_is_the_software_track(tmp_path):
    config, _ = load_config(configured(tmp_path, "review:\n  track_checks:\n    code: [speed]\n    legal: [law]"))
    assert (config.review.track_checks["software"], config.review.track_checks["legal"]) == (["speed"], ["law"])
    assert "code" not in config.review.track_checks


@pytest.mark.parametrize(
    ("key", "text", "allowed"),
    [
        ("mode", "fast", "'approve', 'plan-only', 'auto' or 'review-only'"),
        ("approvals.plan", "maybe", "true or false"),
        ("auto_fix.max_iterations", "-1", "greater than or equal to 0"),
        ("auto_fix.max_iterations", "true", "a number"),
        ("state.keep_runs", "2.5", "a whole number"),
        ("agent.timeout_minutes", "1:30", "a number"),
        ("agent.idle_minutes", "0", "greater than 0"),
        ("budget.usd", "nan", "a "),
        ("agent.commands.mine", "python3 mine.py", '["python3", "mine.py"]'),
        ("agent.commands.mine", "[]", "the program and its arguments"),
        ("checks.commands", "[' ']", "not be blank"),
        ("model.plan", '"a\\0"', "NUL"),
        ("backlog.statuses", "[todo, done]", "include open"),
        ("backlog.file", "../x.md", "inside its folder"),
        ("backlog.file", "01-plan.md", "another file"),
        ("backlog.orphan_file", "/x.md", "inside its folder"),
    ],
)
def test_a_wrong_value_names_file_line_key_and_what_is_allowed(tmp_path, key, text, allowed):
    with pytest.raises(KaizenError, match=rf"^{tmp_path}/.kaizen/config.yml:2: {key} is .*{re.escape(allowed)}"):
        load_config(configured(tmp_path, f"# mine\n{key}: {text}"))


def test_a_wrong_item_is_found_in_the_file_that_set_it(tmp_path, home):
    configured(home, "checks:\n  commands:\n    - make\n    - echo a: b\n")
    with pytest.raises(KaizenError, match=rf"^{home}/.kaizen/config.yml:4: .*in quotes"):
        load_config(tmp_path)


def test_a_wrong_flag_blames_no_file(tmp_path):
    with pytest.raises(KaizenError, match=r'^mode is "fast"'):
        load_config(tmp_path, {"mode": "fast"})
