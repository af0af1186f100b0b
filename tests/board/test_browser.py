"""The board in real Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.board.serving import eventually, launch_chromium
from tests.support.programs import require
from tests.support.project import ASKING, FINDINGS, FLOORED, HALVED, PLAN, REPORT, REQUEST, built

pytestmark = pytest.mark.slow

SCRIPT = "<script>document.title='ran'</script><img src=x onerror=document.title='ran'>"
NAME = "<img src=x onerror=\"document.title='ran'\">.py"

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    require(shutil.which("chromium"), "needs chromium")
    with sync_playwright() as playwright, launch_chromium(playwright) as launched:
        yield launched


@pytest.fixture
def page(browser):
    """Without the policy, escaping alone has to hold."""
    errors = []
    with browser.new_context(bypass_csp=True) as context:
        context.on("weberror", errors.append)
        yield context.new_page()
    assert not errors


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_clicks_alone_take_a_run_from_request_to_done(project, board, browser):
    project.configure({"auto_fix.enabled": False, "approvals.review": True})
    amended = ASKING.replace("- Test it in `test_price.py`\n", "")
    project.script(plan=[ASKING, amended], build=built(FLOORED), review=FINDINGS)
    with browser.new_page() as page:
        complaints = []
        page.on("console", lambda message: complaints.append(message.text))
        page.goto(board.address)
        page.get_by_role("link", name="Start a run").click()
        page.get_by_label("Your request").fill(REQUEST)
        click(page, "Start the run")
        page.get_by_label("Test it in").uncheck()
        page.get_by_label("Your own answer").fill("2")
        click(page, "Approve")
        page.get_by_label("gives 2").check()
        click(page, "Fix the ticked")
        expect(page.get_by_role("heading", name="The work needs your final approval")).to_be_visible()
        click(page, "Approve")
        expect(page.locator(".head .badge")).to_have_text("Done")
    assert not complaints  # such as of the policy
    assert project.steps == ["plan", "plan", "build", "review", "fix", "recheck"]
    assert project.read("price.py") == HALVED and project.findings == {1: "fixed", 2: "backlog"}
    decisions = project.artifact("02-approval.md")
    assert "on the board" in decisions and "Drop: Test it" in decisions and 'odd price?”: "2"' in decisions


def test_a_change_in_the_terminal_is_seen_within_a_second_and_costs_no_typed_words(project, board, page):
    page.goto(board.url("runs"))
    page.get_by_label("Your request").fill("Half a thought")
    project.start()
    expect(page.locator("#stage-plan .tile")).to_contain_text("Needs you", timeout=1000)
    project.kaizen("approve")
    expect(page.locator("#finished")).to_contain_text(REQUEST, timeout=1000)
    expect(page.locator(".tile")).to_have_count(0)
    expect(page.get_by_label("Your request")).to_have_value("Half a thought")
    expect(page.get_by_label("Your request")).to_be_focused()


def test_a_plan_that_changes_under_the_reader_is_not_approved(project, board, page):
    project.start()
    page.goto(board.url())
    (project.run / "01-plan.md").write_text(PLAN.replace("Write `halve`", "Delete all"))
    expect(page.get_by_text("This has changed since it was shown")).to_be_visible()
    click(page, "Approve")
    expect(page.get_by_role("alert")).to_contain_text("Nothing was done")
    assert project.position == ("plan", "approvals.plan", 0)
    page.get_by_role("link", name="Show it as it is now").click()
    expect(page.get_by_label("Delete all")).to_be_checked()


def test_script_in_a_request_a_plan_and_a_file_name_stays_text(project, board, page):
    plan = PLAN.replace("Write `halve`", f"{SCRIPT} [a](javascript:document.title='ran') ![b](http://127.0.0.1/b)")
    build = {
        "write": built()["write"] | {NAME: f"# {SCRIPT}\n"},
        "say": REPORT.replace("\n\n", f"\n- `{NAME}`: new.\n\n", 1),
    }
    project.configure({"auto_fix.enabled": False}).script(plan=plan, build=build)
    project.kaizen("start", SCRIPT, code=3)
    run = f"runs/{project.run.name}"

    def stays_text(address, *texts):
        page.goto(address)
        assert all(text in page.locator("main").inner_text() for text in texts)
        assert page.title() != "ran" and not page.locator("main :is(script, img, [href^=javascript])").count()

    stays_text(board.url(), SCRIPT)
    project.kaizen("approve", code=3)
    stays_text(board.url("runs"), "<script>")
    stays_text(board.url(run), NAME)
    stays_text(board.url(f"{run}/plan"), SCRIPT, "[a](javascript:")
    stays_text(board.url(f"{run}/changes"), NAME, SCRIPT)
    project.kaizen("show", "--html", "../run.html")
    stays_text((project.root.parent / "run.html").as_uri(), NAME, SCRIPT)


def test_output_is_live_and_the_run_outlives_the_board(project, board, page):
    waits = "echo first; until [ -e ../go ]; do sleep .05; done; echo second; until [ -e ../end ]; do sleep .05; done"
    project.script(build=built(shell=waits)).start()
    try:
        page.goto(board.url(f"runs/{project.run.name}"))
        page.get_by_role("button", name="Approve").press("Enter")
        expect(page.locator(".console")).to_have_text("first")
        expect(page.locator("[aria-current=step] b")).to_have_text("build")
        page.get_by_label("A note for the next step").fill("Mind odd prices")
        click(page, "Leave note")
        expect(page.locator("#notes")).to_contain_text("Mind odd prices")
        (project.root.parent / "go").touch()
        expect(page.locator(".console")).to_contain_text("second")
        board.close()
        expect(page.get_by_text("The board is closed")).to_be_visible()
    finally:
        project.write({"../go": "", "../end": ""})
    eventually(lambda: project.position[0] == "done")
    assert "Mind odd prices" in project.brief("review")
