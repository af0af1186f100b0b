# Every setting of kaizen, with its default. Put the ones that you want otherwise in .kaizen/config.yml (this project)
# or ~/.kaizen/config.yml (all your projects). Files merge key by key, and a flag on the command line outranks both.

# How `kaizen start` runs: approve, plan-only, auto or review-only.
mode: approve

# How much risk a unit may carry before it waits for you: prudent, balanced or aggressive.
trust: balanced

# A shell command that is run when unattended work needs you. It gets KAIZEN_RUN_ID and KAIZEN_REASON.
notify: ""

approvals:
  # Wait for your yes before anything is built.
  plan: true
  # Wait for your yes once more, when the review is over.
  review: false
  # Put each changed file's diff to you, to keep or undo.
  each_file: false

agent:
  # codex, claude, agy, gemini, opencode, copilot, self, or a name under `commands`. Empty: the host that is installed.
  default: ""
  # Another agent for one stage. Empty: the default.
  plan: ""
  build: ""
  review: ""
  # Your own agents, as NAME: [program, argument, ...]. The brief comes on stdin and the answer goes to stdout.
  commands: {}
  # An agent that takes longer than this for one step is ended, and the run pauses.
  timeout_minutes: 60
  # The same, for one that prints nothing for this long.
  idle_minutes: 15

model:
  # Passed to the agent as it stands. Empty: the agent's own choice.
  default: ""
  plan: ""
  build: ""
  review: ""

checks:
  # Shell commands that the runner runs before the build and after every writing step.
  commands: []
  # A check that takes longer is ended and counts as failed.
  timeout_minutes: 30

auto_fix:
  # Off: no finding is fixed until you pick it.
  enabled: true
  # The mildest severity that is fixed unasked: critical, high, medium or low.
  min_severity: high
  # Rounds of fix and recheck before what is left comes to you. A round costs two agent calls.
  max_iterations: 2

budget:
  # A run that has spent this much pauses before its next agent call. 0: no limit.
  tokens: 0
  usd: 0
  minutes: 0

track:
  # For a project that is always one kind of work, such as writing. Empty: the planner infers it for each run.
  default: ""

review:
  # What the reviewer looks for in any work. Blast radius, regression and the gate are always included.
  checks:
    - correctness
    - plan_conformance
  # What it adds for each track. For a track that is not here, it works from what would make the result wrong.
  track_checks:
    software: [security, reuse_simplification, test_coverage]
    writing: [completeness, claim_accuracy, reader_usability]
    communication: [claim_accuracy, audience_fit, voice_consistency]
    operations: [prerequisites, rollback, executability]
    research: [evidence_support, selection_bias, alternatives]
  # Keep the reviewer's lessons in .kaizen/memory.md, which every later brief carries.
  write_memory: true
  # The most lines that file may have. The oldest lessons make room.
  memory_max_lines: 100

backlog:
  # Record what a run left for later: suggestions not taken, dropped items, findings not fixed.
  enabled: true
  # The file in each run's folder.
  file: 06-backlog.md
  # The words that an item may have as its status. Only `open` items are listed.
  statuses: [open, done, rejected]
  # Where the open items of a pruned run go, inside state.dir.
  orphan_file: backlog.md

state:
  # Where runs and snapshots are kept. The config, the spec files and memory.md stay in .kaizen.
  dir: .kaizen
  # Finished runs to keep. Older ones are pruned once their open backlog items are safe.
  keep_runs: 20

git:
  # Commit the run's own changes when it is done. This never pushes.
  auto_commit: false
  # On the default branch, switch to a new one before building.
  branch_before_implement: true

worktree:
  # A shell command that readies a new worktree, such as `npm ci`.
  setup: ""

work:
  # Let `kaizen work` land each finished run on its base.
  land: false
  # Let it push the base after landing.
  push: false
  # A task that was claimed, and has shown no life for this long, is free again.
  claim_minutes: 90

hooks:
  # Folders and globs in which the hooks do nothing.
  exclude: []
