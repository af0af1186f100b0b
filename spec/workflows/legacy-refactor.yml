description: Pin untested code with tests, then restructure it with those tests frozen.
category: refactoring
may_change: code
weights: {logic: 0.6}
rules:
  - No behaviour changes, not even what looks like a bug. Tests are frozen once they pin it.

steps:
  - plan
  - green-baseline
  - characterize
  - verify
  - unit: {max: 20, steps: [card, apply, verify]}
  - verify: {fail: repair}
  - review
