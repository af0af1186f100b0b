description: Change an interface that has consumers, by adding the new form and moving them one at a time.
category: architecture
contracts:
  - "*{openapi,swagger,asyncapi}*"
  - "*.{proto,avsc,graphql,graphqls}"
  - "**/{migration,migrations,migrate}/**"
rules:
  - The old form keeps working after every unit. A migration that may have run is never edited.

steps:
  - migration-plan
  - unit: {max: 20, steps: [card, apply, verify, compat-check]}
  - verify: {fail: repair}
  - review
