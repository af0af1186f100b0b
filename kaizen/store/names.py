"""The files in a run's folder. Other tools know the numbered ones by these names."""

REQUEST = "00-request.md"
PLAN = "01-plan.md"
DECISIONS = "02-approval.md"
BUILD = "03-impl.md"
REVIEW = "04-review.md"
REPORT = "report.md"
STATE = "state.json"
JOURNAL = "events.jsonl"
WORKFLOW = "workflow.yml"
LOGS = "logs"
PENDING = ".pending.json"  # a save that is under way
HOLDER = ".holder"  # the id of the process that has the run's lock

# Beside the runs.
SCHEDULE = ".schedule.json"
