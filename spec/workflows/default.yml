name: default
description: Plan, approval, build, independent review and a bounded fix loop.

start: plan
starts:
  review-only: review

steps:
  plan:
    kind: agent
    stage: plan
    access: read
    prompt: spec-plan.md
    answer: plan
    artifact: 01-plan.md
    next: {done: approval}

  approval:
    kind: decision
    stage: plan
    asks: plan
    when: approvals.plan
    next: {approve: baseline, reject: plan, stale: files}

  baseline:
    kind: check
    stage: build
    baseline: true
    expect: any
    next: {pass: build}

  build:
    kind: agent
    stage: build
    access: write
    prompt: spec-build.md
    answer: report
    artifact: 03-impl.md
    next: {done: files, empty: failing}

  files:
    kind: decision
    stage: build
    asks: each_file
    when: approvals.each_file
    next: {approve: verify, empty: failing}

  verify:
    kind: check
    stage: build
    expect: pass
    next:
      pass: review
      fail: {to: build, max: 2, else: failing}
      stuck: failing

  failing:
    kind: decision
    stage: build
    asks: failing
    next: {approve: review, reject: build, stale: verify}

  review:
    kind: agent
    stage: review
    access: read
    prompt: spec-review.md
    answer: review
    artifact: 04-review.md
    next:
      clean: final
      fix: {to: fix-baseline, round: true, max: auto_fix.max_iterations, else: findings}
      ask: findings
      stale: verify

  # Measures nothing unless the run has no baseline yet, as when it began with the review.
  fix-baseline:
    kind: check
    stage: build
    baseline: true
    expect: any
    next: {pass: fix}

  fix:
    kind: agent
    stage: build
    access: write
    prompt: spec-build.md
    answer: report
    artifact: 05-iterations/NN-fix.md
    next: {done: fix-files, empty: fix-files}

  fix-files:
    kind: decision
    stage: build
    asks: each_file
    when: approvals.each_file
    next: {approve: fix-verify, empty: fix-verify}

  fix-verify:
    kind: check
    stage: build
    expect: pass
    next:
      pass: recheck
      fail: {to: fix, max: 2, else: fix-failing}
      stuck: fix-failing

  fix-failing:
    kind: decision
    stage: build
    asks: failing
    next: {approve: recheck, reject: fix, stale: fix-verify}

  recheck:
    kind: agent
    stage: review
    access: read
    prompt: spec-review.md
    answer: recheck
    artifact: 05-iterations/NN-recheck.md
    next:
      clean: final
      fix: {to: fix-baseline, round: true, max: auto_fix.max_iterations, else: findings}
      ask: findings
      stale: fix-verify

  findings:
    kind: decision
    stage: review
    asks: findings
    next:
      approve: done
      reject: {to: fix-baseline, round: true}
      stale: verify

  final:
    kind: decision
    stage: review
    asks: final
    when: approvals.review
    next:
      approve: done
      reject: {to: fix-baseline, round: true}
      stale: verify
