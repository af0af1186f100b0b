description: See a test fail now and then, remove the cause, and see it pass every time.
category: tests
rules:
  - The gate's first `block` item has a `run:` command that runs the flaky test once, with no cache of results.
  - Name the cause, such as order, shared state, the clock, a race or randomness. It may be in the code under test.
  - A retry, a sleep, a longer time-out, a skip or a looser assertion is no fix.

steps:
  - plan
  - flaky-baseline: {repeat: 20}
  - build
  - steady: {repeat: 20}
  - verify
  - review
