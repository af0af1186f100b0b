description: Draft lessons from a finished run, and keep those that you pick.
category: project

steps: [retro]
