description: Restructure behind green tests that may not change.
category: refactoring
may_change: code
weights: {logic: 0.6}
rules:
  - No behaviour changes, errors and the order of side effects included. Note a bug that you find, and leave it.
  - Tests may not change, so whatever they import keeps its name and place.

steps:
  - plan
  - green-baseline
  - unit: {max: 20, steps: [card, apply, verify]}
  - verify: {fail: repair}
  - review
