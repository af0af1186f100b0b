description: Reproduce a bug with a test that is seen to fail, then mend it with that test frozen.
category: everyday
may_change: code
rules:
  - Mend the cause, not the symptom, and look for the same mistake in the code beside it.
  - Tests are frozen once the bug is reproduced, so a wish for more of them is a `medium` finding at most.

steps: [plan, reproduce, red, build, verify, review]
