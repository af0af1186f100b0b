description: One HTTP endpoint a unit, with a request test first, and a security scan and review at the end.
category: development
contracts: ["*openapi*.{yaml,yml,json}", "*swagger*.{yaml,yml,json}"]
rules:
  - A unit is one endpoint, with its entry in the published contract if the project has one.
  - Follow the other endpoints in errors, paging, names and authorization.

steps:
  - plan
  - unit:
      max: 20
      steps: [card, request-test, red, {apply: {may_change: code}}, verify]
  - verify: {fail: repair}
  - security-scan: {fail: repair}
  - security-review
