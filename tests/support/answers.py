"""One well-formed answer of each kind."""

PLAN = """\
# Round prices at the till

## Framing
- Track: software
- Done means: no line shows a part of a cent.
- Wrong means: a total is off by a cent.

## Work list
- Round each line in `till.py`
- Test a **half** cent

## Goal
Receipts show whole cents on every line.

## File manifest
- `till.py` (change)
- `tests/test_till.py` (new)
- `docs/Price notes.md` (read)

## Steps
1. Round in `line_total`.

## Verification
- G-01 (block): Do all till tests succeed? — run: `pytest -q | tail -1`
- G-02 (lock): Are the names in the house style? — proof: read them

## Risks
- Old receipts no longer add up the same way.

## Open questions
Q1: Which way does half a cent go?
- Up (recommended) — what shoppers expect
- Even — no drift

## Out of scope suggestions
- Show the currency sign.
"""

REPORT = """\
## Changed
- `till.py`: rounds every line before adding up.
- `tests/test_till.py`: covers half a cent.

## Deviations
None.

## Left undone
- Refunds are still not rounded.

## Gate
G-01 PASS: `pytest -q` printed 4 passed
G-02 CANNOT VERIFY: no style guide was found
"""

REVIEW = """\
## Acceptance
G-01 PASS: the measured run shows 4 passed
G-02 FAIL: see finding 2

## Findings
1. till.py:8: high: `round` sends 0.125 down to the even cent. Use `Decimal`.
2. till.py:3: low: the name `lt` says nothing. Spell it out. [G-02]

## Remembered
- Money is never a float here.

FINDINGS: 0 critical, 1 high, 0 medium, 1 low
"""

RECHECK = """\
Finding 1 — closed: 0.125 now gives 0.13.
Finding 2 — still open: the name is as it was.

## Findings
3. till.py:9: medium: a negative price rounds the wrong way. Round its size.

FINDINGS: 0 critical, 0 high, 1 medium, 0 low
"""
