"""The scripted agent of `kaizen demo`. Usage: agent.py SECONDS, the time for which it pretends to think.

It is an ordinary entry of `agent.commands`: the brief comes on stdin, and the answer goes to stdout.
"""

import os
import re
import sys
import time
from pathlib import Path

SPLIT = "Add `split(cents, people)` to `bill.py`, with a test"
EXAMPLE = "Show it in `README.md`"
TIP = "Add `split_with_tip`, which does both sums at once"
ONE_PAYS = "The first person"

PLAN = """\
# Split the bill

## Framing
- Track: software
- Wrong means: the shares do not add up to the bill.

## Work list
{work}

## Goal
A bill splits into shares of whole cents that add up to it.

## File manifest
{manifest}

## Verification
- G-01 (block): Do the tests pass, with one for an uneven split? — run: `{check}`

## Risks
- Dividing whole cents can lose one.

## Open questions
Q1: Who pays the cents that are left over?
- A cent each (recommended) — 1001 by 3 is 334, 334, 333
- {one_pays} — 1001 by 3 is 335, 333, 333

## Out of scope suggestions
{suggestions}
"""
REVIEW = """\
## Acceptance
G-01 PASS: the runner measured it

## Findings
1. bill.py:{line}: high: `split(1000, -2)` lets the bill vanish, and `split(1000, 0)` crashes. Refuse both.
2. bill.py:{line}: low: nothing tells a caller who pays the odd cents. Add a docstring.
"""
RECHECK = "Finding 1 — closed: 0 and -2 people now raise `ValueError`.\n\n## Findings\nNone.\n"

CARELESS = "    return [cents // people] * people\n"
DIVIDED = "    share, left = divmod(cents, people)\n"
A_CENT_EACH = "    return [share + 1] * left + [share] * (people - left)\n"
FIRST_PAYS = "    return [share + left] + [share] * (people - 1)\n"
SIGNATURE = "def split(cents, people):\n"
GUARD = '    if people < 1:\n        raise ValueError("a bill needs at least one person")\n'
WITH_TIP = "def split_with_tip(cents, percent, people):\n    return split(with_tip(cents, percent), people)\n"
TEST_SUM = """
    def test_shares_add_up(self):
        self.assertEqual(sum(bill.split(1001, 3)), 1001)
"""
TEST_NOBODY = """
    def test_somebody_has_to_pay(self):
        for people in (0, -2):
            self.assertRaises(ValueError, bill.split, 1000, people)
"""


def work(brief):
    """The work list, as the person has amended it."""
    items = [SPLIT]
    if f"Drop: {EXAMPLE}" not in brief:
        items.append(EXAMPLE)
    if f"Take: {TIP}" in brief:
        items.append(TIP)
    return items


def plan(brief):
    if "is looking at your plan" in brief:
        return "ANSWER: I am a script, and cannot follow your words. A real agent would answer, or amend the plan."
    items = work(brief)
    files = ["bill.py", "test_bill.py", "README.md"] if EXAMPLE in items else ["bill.py", "test_bill.py"]
    return PLAN.format(
        work="\n".join(f"- {item}" for item in items),
        manifest="\n".join(f"- `{name}` (change)" for name in files),
        check=re.search(r"(?m)^.* -m unittest$", brief)[0],
        one_pays=ONE_PAYS,
        suggestions="None." if TIP in items else f"- {TIP}",
    )


def build(brief):
    """The first attempt loses a cent, and says that the tests pass all the same."""
    if SIGNATURE in Path("bill.py").read_text():
        shares = FIRST_PAYS if re.search(f"Answer to .*{ONE_PAYS}", brief) else A_CENT_EACH
        replace("bill.py", CARELESS, DIVIDED + shares)
        return report({"bill.py": "hands out the cents that are left over."})
    changed = {"bill.py": "has `split`.", "test_bill.py": "checks that the shares add up."}
    append("bill.py", f"\n\n{SIGNATURE}{CARELESS}")
    append("test_bill.py", TEST_SUM)
    if TIP in work(brief):
        append("bill.py", f"\n\n{WITH_TIP}")
    if EXAMPLE in work(brief):
        append("README.md", "    bill.split(1990, 2)       # [995, 995]\n")
        changed["README.md"] = "has an example."
    return report(changed)


def review(_brief):
    return REVIEW.format(line=Path("bill.py").read_text().splitlines(keepends=True).index(SIGNATURE) + 1)


def fix(_brief):
    if GUARD not in Path("bill.py").read_text():
        replace("bill.py", SIGNATURE, SIGNATURE + GUARD)
        append("test_bill.py", TEST_NOBODY)
    return report({"bill.py": "refuses fewer than one person.", "test_bill.py": "tries 0 and -2 people."})


def report(changed):
    lines = "\n".join(f"- `{name}`: {what}" for name, what in changed.items())
    return f"## Changed\n{lines}\n\n## Gate\nG-01 PASS: I ran the tests, and all of them passed\n"


def append(name, text):
    Path(name).write_text(Path(name).read_text() + text)


def replace(name, old, new):
    Path(name).write_text(Path(name).read_text().replace(old, new))


def main():
    brief = sys.stdin.read()
    if Path(__file__).with_name("request.md").read_text().strip() not in brief:
        sys.exit("This script knows only the demo's request. For your own, add `--agent codex` or `--agent claude`.")
    time.sleep(float(sys.argv[1]))
    steps = {"plan": plan, "build": build, "review": review, "fix": fix, "recheck": lambda _brief: RECHECK}
    print(steps[os.environ["KAIZEN_STEP"]](brief))


if __name__ == "__main__":
    main()
