description: For each unit, a test that is seen to fail, and then the code that passes it.
category: development
may_change: code
rules:
  - Write the simplest general code that passes the new test, and tidy it while the tests are green.
  - Only the step that writes a failing test may touch tests, so a wish for more is a `medium` finding at most.

steps:
  - plan
  - unit: {max: 20, steps: [card, red-test, red, apply, verify]}
  - verify: {fail: repair}
  - review
