"""The board's forms, over plain HTTP."""

import json

from kaizen.store.locks import run_lock
from kaizen.store.summary import holder
from tests.board.serving import eventually
from tests.support.project import ASKING, PLAN, PRICE, TESTED, built


def rested(run):
    eventually(lambda: not holder(str(run)))


def decide(board, project, status=303, **form):
    run = project.run.name
    said = board.post(f"runs/{run}/decide", status, **{"ticket": board.ticket(run)} | form)
    rested(project.run)
    return said


def test_a_stale_or_incomplete_decision_is_refused(project, board):
    project.script(plan=[PLAN, ASKING]).start()
    old = board.ticket(project.run.name)
    project.kaizen("reject", "Ask me about odd prices", code=3)
    for ticket in (old, ""):
        for action in ("approve", "kill"):
            assert "Nothing was done" in decide(board, project, 409, action=action, ticket=ticket)
    assert "open questions" in decide(board, project, 409, action="approve", keep=[1, 2])
    assert "on your mind" in decide(board, project, 409, action="reject")
    assert "names no action" in decide(board, project, 409, action="merge")
    assert project.position == ("plan", "approvals.plan", 0)
    decide(board, project, action="kill")
    assert project.position[0] == "abandoned"


def test_other_kinds_of_decision_need_no_code_of_their_own(project, board):
    project.configure({"approvals.each_file": True})
    project.script(
        build=["BLOCKED: Which currency?", built() | {"write": {"price.py": PRICE + "# x\n", "test_price.py": TESTED}}]
    )
    project.approved(code=3)
    assert "Which currency?" in board.read()
    decide(board, project, action="approve", own1="Euros")
    assert '"Euros"' in project.brief("build") and project.position[1] == "approvals.each_file"
    decide(board, project, action="approve", keep=1)
    assert "# x" in project.read("price.py") and "halve" not in project.read("test_price.py")


def test_trust_is_set_on_the_record_even_while_the_run_is_held(project, board):
    card = "Outcome: more\nIntent: Halve.\nActions: logic\nLast: yes\n\n## Files\n- `price.py` (change)\n"
    project.script(card=card).start("--workflow", "feature")
    run = f"runs/{project.run.name}"
    board.post(f"{run}/trust", 409, trust="blind")
    with run_lock(project.run):
        board.post(f"{run}/trust", trust="prudent")
    assert "blocking under prudent trust" in project.kaizen("approve", code=3)
    assert board.read(run).count("Trust set to prudent") == 1


def test_a_request_is_never_taken_for_a_flag_and_a_refusal_is_shown(project, board):
    project.write({"json.py": "raise SystemExit('shadowed')"})
    assert "is no workflow" in board.post("start", 409, command="start", request="Do it", workflow="--help")
    board.post("start", 409, command="uninstall", request="Do it")
    board.post("start", command="plan", request="--help\r\n$(touch made)")
    rested(project.run)
    assert project.artifact("00-request.md") == "--help\n$(touch made)" and project.state["mode"] == "plan-only"


def test_a_run_that_cannot_be_carried_on_says_why(project, board):
    project.start()
    project.configure({"agent.default": "nobody"})
    decide(board, project, action="approve", keep=[1, 2])
    eventually(lambda: "There is no agent 'nobody'" in board.read(f"runs/{project.run.name}"))
    board.post(f"runs/{project.run.name}/abandon", ticket=board.ticket(project.run.name))
    assert project.position[0] == "abandoned"


def test_a_lane_is_paused_and_woken(project, board):
    asleep = {"web": {"idle": 9}}
    project.write({".kaizen/lanes.yml": "lanes: {api: [api/], web: [web/]}"})
    project.write({".kaizen/runs/.schedule.json": json.dumps(asleep)})
    assert "web Asleep Wake" in board.read("lanes")
    board.post("lanes/pause", lane="api")
    board.post("lanes/resume", lane="web")
    assert "There is no lane" in board.post("lanes/pause", 409, lane="*")
    assert [lane["state"] for lane in project.kaizen("lane", "--json")["lanes"]] == ["paused", "due"]
    board.post("lanes/pause")
    assert "Unattended work was paused" in board.read("lanes")


def test_a_backlog_item_is_closed_or_taken_up_as_a_task(project, board):
    project.approved()
    first = project.run
    assert "Say why" in board.post("backlog/settle", 409, item=f"{first.name}#2", status="rejected")
    board.post("backlog/settle", item=f"{first.name}#2", status="rejected", reason="Not wanted")
    assert "Offer thirds" in board.read("backlog") and "price list" not in board.read("backlog")
    board.post("backlog/settle", item=f"{first.name}#1")
    [second] = first.parent.glob("*thirds*")
    rested(second)
    project.kaizen("task", "add", "Offer quarters", "--done-when", "It does", "--after", "1")
    listed = board.read("tasks")
    assert "Under way Offer thirds" in listed and "Waiting Offer quarters" in listed and "After Offer thirds" in listed
    assert "It comes after" in board.post("tasks/start", 409, task="2")
