description: A decision record, challenged by a sceptic and passed by you.
category: architecture
may_change: docs
rules:
  - The deliverable is a document. Nothing is implemented, and the choice among the options is an open question.

steps: [plan, adr-draft, verify, adr-challenge]
