name: default
description: Plan, approval, build, independent review and a bounded fix loop.
category: everyday
start: plan
starts: {review-only: review}
steps:
  plan:
    stage: plan
    next:
      done: {to: approval}
    kind: agent
    access: read
    prompt: spec-plan.md
    answer: plan
    artifact: 01-plan.md
  approval:
    stage: plan
    next:
      approve: {to: baseline}
      reject: {to: plan}
      stale: {to: files}
    kind: decision
    asks: plan
    when: approvals.plan
  baseline:
    stage: build
    next:
      pass: {to: build}
    kind: check
    baseline: true
    expect: any
  build:
    stage: build
    next:
      done: {to: files}
      empty: {to: failing}
    kind: agent
    access: write
    prompt: spec-build.md
    answer: report
    artifact: 03-impl.md
  files:
    stage: build
    next:
      approve: {to: verify}
      empty: {to: failing}
    kind: decision
    asks: each_file
    when: approvals.each_file
  verify:
    stage: build
    next:
      pass: {to: review}
      fail: {to: build, max: 2, else: failing}
      stuck: {to: failing}
    kind: check
    expect: pass
  failing:
    stage: build
    next:
      approve: {to: review}
      reject: {to: build}
      stale: {to: verify}
    kind: decision
    asks: failing
  review:
    stage: review
    next:
      clean: {to: final}
      fix: {to: fix-baseline, max: auto_fix.max_iterations, else: findings, round: true}
      ask: {to: findings}
      stale: {to: verify}
    kind: agent
    access: read
    prompt: spec-review.md
    answer: review
    artifact: 04-review.md
  fix-baseline:
    stage: build
    next:
      pass: {to: fix}
    kind: check
    baseline: true
    expect: any
  fix:
    stage: build
    next:
      done: {to: fix-files}
      empty: {to: fix-files}
    kind: agent
    access: write
    prompt: spec-build.md
    answer: report
    artifact: 05-iterations/NN-fix.md
  fix-files:
    stage: build
    next:
      approve: {to: fix-verify}
      empty: {to: fix-verify}
    kind: decision
    asks: each_file
    when: approvals.each_file
  fix-verify:
    stage: build
    next:
      pass: {to: recheck}
      fail: {to: fix, max: 2, else: fix-failing}
      stuck: {to: fix-failing}
    kind: check
    expect: pass
  fix-failing:
    stage: build
    next:
      approve: {to: recheck}
      reject: {to: fix}
      stale: {to: fix-verify}
    kind: decision
    asks: failing
  recheck:
    stage: review
    next:
      clean: {to: final}
      fix: {to: fix-baseline, max: auto_fix.max_iterations, else: findings, round: true}
      ask: {to: findings}
      stale: {to: fix-verify}
    kind: agent
    access: read
    prompt: spec-review.md
    answer: recheck
    artifact: 05-iterations/NN-recheck.md
  findings:
    stage: review
    next:
      approve: {to: done}
      reject: {to: fix-baseline, round: true}
      stale: {to: verify}
    kind: decision
    asks: findings
  final:
    stage: review
    next:
      approve: {to: done}
      reject: {to: fix-baseline, round: true}
      stale: {to: verify}
    kind: decision
    asks: final
    when: approvals.review
