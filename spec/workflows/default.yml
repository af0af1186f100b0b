description: Plan, approval, build, independent review and a bounded fix loop.
category: everyday

# Each name is a file in steps/. To make a workflow of your own, copy this one to .kaizen/workflows/NAME.yml.
steps:
  # You approve the plan before anything is built.
  - plan
  - build
  # A new failure goes back to the builder twice, and then to you.
  - verify: {fail: build, max: 2}
  # Serious findings get a fix round: fix, the checks above, recheck.
  - review
