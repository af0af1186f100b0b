import re

import pytest

from kaizen.errors import KaizenError
from kaizen.store.layers import merge
from tests.support.folders import configured

ORIGINAL = """\
preset: medium
runner: full
auto_accept: false
build: {executor: subagent}
review: {executor: inline, write_memory: false}
git: {worktree_per_run: ask}
subagents: {model: inherit}
agent: {close: on, claude: {model: opus}}
"""
FOREIGN = """\
version: 1
agent: {default: codex, model: {codex: null}}
run: {maxIssues: 1}
commands: {verify: [make]}
checks: [lint]
git: {autoCommit: true}
"""


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("Mode: auto", "mode"),
        ("auto-fix: {enabled: false}", "auto_fix.*"),
        ("aprovals: {plan: false}", "approvals.*"),
        ("approvals: {plna: false}", "approvals.plan"),
        ("approvals: {eachFile: true}", "approvals.each_file"),
        ("approvals_plan: false", "approvals.plan"),
        ("checks: {command: make}", "checks.commands"),
        ("agent: {timeout: 5}", "agent.timeout_minutes"),
        ("max_iterations: 3", "auto_fix.max_iterations"),
        ("review: {auto_commit: true}", "git.auto_commit"),
        ("mode.default: auto", "agent.default or model.default or track.default"),
        ("agent.model: big", "model.*"),
        ("agent.models.plan: big", "model.*"),
        ("models: {plan: big}", "model.*"),
    ],
)
def test_a_near_miss_is_refused_with_the_key_meant(tmp_path, text, meant):
    with pytest.raises(KaizenError, match=rf"config.yml:2: '.+' is not a setting. Did you mean {re.escape(meant)}\?"):
        merge(configured(tmp_path, f"\n{text}"))


@pytest.mark.parametrize(
    "text",
    [
        "approvals: {plan: true}\napprovals.plan: false",
        "review.track_checks.code: []\nreview.track_checks.software: []",
    ],
)
def test_one_key_spelled_two_ways_is_a_duplicate(tmp_path, text):
    with pytest.raises(KaizenError, match=r"config.yml:2: .* is already set on line 1"):
        merge(configured(tmp_path, text))


def test_a_value_for_a_group_lists_its_keys(tmp_path):
    with pytest.raises(KaizenError, match=r"config.yml:1: model is a group.*model.default, model.plan"):
        merge(configured(tmp_path, "model: big"))


def test_another_unknown_key_gets_one_warning(tmp_path):
    warnings = merge(configured(tmp_path, "team.name: a\nteam.mode: b\ngit:\n  sign: true")).warnings
    assert [warning.partition("config.yml:")[2] for warning in warnings] == [
        "1: 'team' is not a setting and is ignored.",
        "4: 'git.sign' is not a setting and is ignored.",
    ]


def test_in_the_home_folder_the_file_is_read_once(home):
    assert len(merge(configured(home, "team: a")).warnings) == 1


def test_the_original_tools_keys_only_warn(tmp_path):
    layers = merge(configured(tmp_path, ORIGINAL))
    assert ["original kaizen" in warning for warning in layers.warnings] == [True] * 9
    assert layers.data()["review"]["write_memory"] is False


def test_another_products_file_gives_what_fits_and_one_warning(tmp_path):
    layers = merge(configured(tmp_path, FOREIGN))
    data = layers.data()
    assert (data["agent"]["default"], data["checks"]["commands"], data["git"]["auto_commit"]) == ("codex", [], False)
    assert ["another product" in warning for warning in layers.warnings] == [True]
