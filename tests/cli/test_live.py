"""What a terminal shows while the work goes on."""

import re

from tests.support.project import PLAN, REQUEST

COLOUR = r"\x1b\[[0-9;]+m"


def test_live_line_shows_step_time_and_activity_within_the_window(project, terminal):
    project.configure({"checks.commands": [f"echo counting {'長' * 60}; sleep 1.1"]})
    project.script(plan={"say": PLAN, "sleep": 0.3})
    person = terminal("auto", REQUEST)
    person.sees("baseline     0:01")
    person.presses("\x03")
    text = person.ends(130)
    frames = [frame for frame in re.split("[\r\n]", text) if re.match(r"[|/\\-] ", frame)]
    assert re.fullmatch(r". plan +0:00 mine", frames[0])
    assert "echo counting 長" in frames[-1]
    assert max(len(frame.removesuffix("^C")) + frame.count("長") for frame in frames) < 80
    assert text.split("\r")[-1] == "Interrupted. Nothing is lost: kaizen run carries on.\n"


def test_no_color_and_eighty_columns(project, terminal):
    project.script(plan=PLAN.replace("in one call.", "in one call, " + "and then again, " * 20))
    plain = terminal("start", REQUEST, "--no-input", NO_COLOR="1")
    assert max(len(line.split("\r")[-1]) for line in plain.ends(3).split("\n")) <= 80
    assert not re.search(COLOUR, plain.raw)
    coloured = terminal("next")
    coloured.ends(0)
    assert re.search(COLOUR, coloured.raw)


def test_pipe_gets_plain_lines_and_verbose_the_events(project):
    text = project.start()
    assert "plan: mine ...\nplan: mine took 0:0" in text
    assert not re.search("[\x1b\r]", text)
    assert '"event": "checked"' in project.kaizen("approve", "--verbose")
