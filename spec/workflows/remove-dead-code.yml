description: Delete unused code from a green project, one group at a time.
category: refactoring
weights: {delete: 0.5}
ignore_deletions: ["**/generated/**", "**/generated-sources/**"]
rules:
  - Each card says how the code was shown to be unused. Passing tests do not show it.
  - Search for the name as text too, in configuration, templates, entry points and reflection.
  - What a library exports is in use. Delete, and do not rewrite what remains.
  - A test goes only with the code that it tests, and the plan marks its file `(weaken)` or `(delete)`.

steps:
  - plan
  - green-baseline
  - unit: {max: 20, steps: [card, apply, verify]}
  - verify: {fail: repair}
  - review
