description: New behaviour, built in small units that are each checked.
category: development

steps:
  - plan
  - unit: {max: 20, steps: [card, apply, verify]}
  - verify: {fail: repair}
  - review
