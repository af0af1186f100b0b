# Copy this to .github/workflows/kaizen.yml. Commit .kaizen/ with `mode: auto`, `work.land: true` and
# `work.push: true` in its config. unattended.md says what lasts from one slot to the next.
name: kaizen

on:
  schedule:
    - cron: "17 * * * *"
  workflow_dispatch:

permissions:
  contents: write

# Two checkouts cannot see each other's claims, so slots take turns.
concurrency:
  group: kaizen-work

jobs:
  work:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.ref }}
          fetch-depth: 0

      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"

      - name: Install kaizen and an agent
        env:
          KAIZEN_SOURCE: ${{ vars.KAIZEN_SOURCE }}
        run: |
          pip install "${KAIZEN_SOURCE:?Set the repository variable KAIZEN_SOURCE to the git+ URL of kaizen}"
          npm install -g @anthropic-ai/claude-code

      - uses: actions/cache/restore@v4
        with:
          path: |
            .kaizen/runs
            .kaizen/snapshots
          key: kaizen-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: kaizen-

      - name: Do what is due
        timeout-minutes: 110
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        run: |
          git config user.name kaizen
          git config user.email kaizen@users.noreply.github.com
          # Exit 3 only says that a decision is awaited.
          kaizen work --once --jobs 2 >> "$GITHUB_STEP_SUMMARY" || [ $? -eq 3 ]

      - uses: actions/cache/save@v4
        if: always()
        with:
          path: |
            .kaizen/runs
            .kaizen/snapshots
          key: kaizen-${{ github.run_id }}-${{ github.run_attempt }}
