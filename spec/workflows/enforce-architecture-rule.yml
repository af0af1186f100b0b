description: Make a rule a test, list today's violations for you to pass, then remove them in units.
category: architecture
rules:
  - A unit removes violations together with their entries in the list. The list never grows, and the rule never bends.
  - Move the dependency itself. Hiding it behind a dynamic import or a re-export is still a violation.

steps:
  - plan
  - green-baseline
  - rule-test
  - red
  - allowlist
  - verify
  - unit: {max: 20, steps: [card, apply, verify]}
  - verify: {fail: repair}
  - review
