"""What a brief carries, and what it leaves out."""

import re

from tests.support.project import CLEAN, HALVED, PLAN, REQUEST, built

KEY = "ghp_" + "k3Jq9ZxW1bT7" * 3


def test_a_brief_is_capped_and_names_the_files_that_hold_the_rest(project):
    padding = "".join(f"# line {n}\n" for n in range(40_000))
    project.configure({"auto_fix.enabled": False}).script(build=built(f'{HALVED}{padding}TOKEN = "{KEY}"\n'))
    project.kaizen("auto", "-", stdin=f"{REQUEST}\n" + "and so on\n" * 10_000, code=3)
    brief = project.brief("review")
    assert len(brief) < 160_000 and "# line 39999" not in brief
    assert re.search(r"more characters are left out. Read them in `\S+/00-request.md`", brief)
    whole = project.read(re.search(r"Cut short. Read all of it in `(\S+/logs/\S+)`", brief)[1])
    assert whole.count("+# line") == 40_000 and "+assert price.halve(4) == 2" in whole
    assert KEY not in whole and "[GitHub token removed]" in whole


def test_memory_reaches_every_step_and_stays_under_its_cap(project):
    project.write({".kaizen/memory.md": "- Oldest lesson.\n- Prices are floats.\n- Tills round up.\n"})
    review = f"{CLEAN}\n## Remembered\n- Halves are exact.\n- Thirds are not.\n\n## Forget\n- Prices are floats.\n"
    project.configure({"review.memory_max_lines": 3}).script(review=review).kaizen("auto", REQUEST)
    assert all("Tills round up." in call["brief"] for call in project.calls)
    assert project.read(".kaizen/memory.md") == "- Tills round up.\n- Halves are exact.\n- Thirds are not.\n"


def test_a_plan_is_sent_back_with_what_it_lacks_and_may_name_a_track_of_its_own(project):
    project.script(plan=[PLAN.replace("- Track: software\n", ""), PLAN.replace("software", "cookery")])
    project.kaizen("auto", REQUEST)
    assert "names no track" in project.brief("plan")
    assert "(cookery): derive them" in project.brief("review")
    assert not list(project.run.glob("logs/*.diff"))


def test_a_long_list_of_findings_is_capped_too(project):
    numbers = range(1, 101)
    review = "## Findings\n" + "".join(f"{n}. price.py:{n}: high: {'it goes wrong ' * 70}Mend {n}.\n" for n in numbers)
    project.script(review=review, recheck="".join(f"Finding {n} — closed: mended.\n" for n in numbers))
    project.kaizen("auto", REQUEST)
    for step in ("fix", "recheck"):
        brief = project.brief(step)
        assert "Mend 1." in brief and "Mend 100." not in brief
        assert "Mend 100." in project.read(re.search(r"Read them in `(\S+findings.md)`", brief)[1])
