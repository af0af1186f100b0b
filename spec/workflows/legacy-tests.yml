description: Pin what untested code does today, without touching it.
category: tests
may_change: tests
rules:
  - Production code may not change, so a bug in it is a `medium` finding at most.

steps: [plan, green-baseline, characterize, verify, mutation-check, review]
