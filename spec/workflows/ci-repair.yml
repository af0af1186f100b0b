description: Turn red checks green. An old failure is not forgiven here.
category: upkeep
rules:
  - Start from the first error in the log of the failing job, and give that job's command as a `block` gate item.
  - Tell a fault in the code from one in the machine, the secrets or the network. For those, answer `BLOCKED:`.
  - A job that is skipped, retried or allowed to fail is not repaired.

steps: [plan, build, green, review]
