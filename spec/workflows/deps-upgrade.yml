description: Upgrade one package or group a unit, from a green start, with the lock file checked.
category: upkeep
ignore_deletions: ["*.lock", "*.lockfile", "*-lock.{json,yaml}", "**/go.sum"]
rules:
  - Change a lock file only through its package manager, and move nothing that the card does not name.
  - Adapt the callers. Do not silence a deprecation, or force a conflict away with an override.

steps:
  - plan
  - green-baseline
  - unit: {max: 20, steps: [upgrade-scout, apply, lock-check, verify]}
  - verify: {fail: repair}
  - review
