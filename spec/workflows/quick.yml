description: A small change, with one agent call, the checks and your look at the diff.
category: everyday
rules:
  - There is no plan and no gate. The request is all that was approved, so make the smallest change that meets it.
  - If it turns out to need a design decision, change nothing and answer `BLOCKED:`.

steps: [build, verify]
