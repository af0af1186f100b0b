description: A specification that you must pass, then its tasks in units, then a check of each criterion.
category: development
rules:
  - Each unit names the acceptance criteria that it meets. What no criterion asks for is not built.

steps:
  - spec
  - unit: {max: 20, steps: [card, apply, verify]}
  - verify: {fail: repair}
  - review
