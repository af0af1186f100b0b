"""Lessons for tests to write."""

from tests.support.folders import lay_out

STEPS = """\
## Steps
1. Add the route. Proof: `pytest tests/api` passes.
2. Describe it.
   **Proof:** the docs build.

## Traps
- A route that is not registered answers 404.

## Checks
- `pytest -q`
"""


def lesson(front, body="Stop the server first."):
    return f"---\n{front}\n---\n{body}\n"


def recipe(front="", body=STEPS):
    return lesson(f"kind: recipe\ntopics: [add endpoint]\n{front}", body)


def shelve(root, **texts):
    return lay_out(root, {f".kaizen/lessons/{name}.md": text for name, text in texts.items()})
