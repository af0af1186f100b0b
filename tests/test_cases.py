"""Faults that users of similar tools have met, where no test of one module shows them."""

import pytest

from tests.support.project import CLEAN, PLAN, PRICE, REQUEST, built


@pytest.mark.parametrize("mode", ["auto", "start"])
def test_a_reviewer_that_moves_head_stops_the_run(project, mode):
    project.script(review=[{"shell": "git commit -q --allow-empty -m Moved", "say": CLEAN}, CLEAN])
    project.configure({"approvals.plan": False})

    assert "HEAD moved" in project.kaizen(mode, REQUEST, code=3)


def test_a_reviewer_that_discards_the_build_costs_no_work(project):
    project.script(review=[{"shell": "git checkout -q -- price.py", "say": CLEAN}, CLEAN]).approved(code=3)
    assert project.read("price.py") == PRICE

    project.kaizen("reject", "Put it back")

    assert project.read("price.py") == built()["write"]["price.py"]
    assert project.steps == ["plan", "build", "review", "review"]


def test_resuming_a_review_again_and_again_repeats_no_earlier_step(project):
    project.script(review=[{"exit": 1}] * 3 + [CLEAN]).approved(code=4)
    for code in (4, 4, 0):
        project.kaizen("run", code=code)

    assert project.steps == ["plan", "build", *["review"] * 4]


def test_a_plan_and_a_config_with_a_byte_order_mark_and_crlf_read_the_same(project):
    project.start()
    config = project.root / ".kaizen/config.yml"
    for path, text in ((project.run / "01-plan.md", PLAN), (config, config.read_text())):
        path.write_text(text, encoding="utf-8-sig", newline="\r\n")

    assert "before, passed; after, passed" in project.kaizen("approve")
