# Copy this to .github/workflows/graftwork.yml. docs/schedule.md explains it.
name: Graftwork

on:
  schedule:
    - cron: "17 6 * * *"
  workflow_dispatch:

permissions:
  contents: read
  issues: write

concurrency: graftwork # two runs at once could open one issue twice

defaults:
  run:
    shell: bash

jobs:
  ideas:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    env:
      WATCHES: | # one on each line
        deps
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # the commits say which ideas are implemented
          persist-credentials: false

      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"

      - name: Install Graftwork
        env:
          PACKAGE: ${{ vars.GRAFTWORK_PACKAGE }}
        run: pip install "${PACKAGE:?set the repository variable GRAFTWORK_PACKAGE}"

      - name: Restore the store and the model
        uses: actions/cache/restore@v4
        with:
          path: |
            .graftwork
            ~/.cache/graftwork
          key: graftwork-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: graftwork-

      - name: Read the project
        run: graftwork init

      - name: Run the watches
        id: watches
        continue-on-error: true # one source that is down must not hold back the others' ideas
        run: |
          status=0
          while read -r target; do
            if [ -n "$target" ]; then graftwork watch add "$target" --every 1d || status=1; fi
          done <<< "$WATCHES"
          graftwork watch run --all || status=1
          exit "$status"

      - name: Open an issue for each new idea
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          cd "$(mktemp -d)"
          export GRAFTWORK_STORE="$GITHUB_WORKSPACE/.graftwork" GH_REPO="$GITHUB_REPOSITORY"
          graftwork evolve
          graftwork digest --new --json > digest.json
          jq -r .markdown digest.json >> "$GITHUB_STEP_SUMMARY"
          jq -r '.ideas[].id' digest.json > ids

          # The store may have been lost, or not saved. So the issues themselves say what has been opened.
          gh label create graftwork --force --color 2e7d32 --description "An idea from Graftwork"
          gh api --paginate "repos/$GH_REPO/issues?labels=graftwork&state=all&per_page=100" --jq '.[].body' > opened
          while read -r id; do
            mark="<!-- graftwork $id -->"
            if grep -qF -- "$mark" opened; then continue; fi
            graftwork show "$id" --json > idea.json
            jq -r --arg mark "$mark" '.markdown[:60000], $mark' idea.json > body.md
            gh issue create --label graftwork --title "$(jq -r '.name[:200]' idea.json)" --body-file body.md < /dev/null
          done < ids

      # Not after a failure above: the next run then starts from the older store, and opens what is still missing.
      - name: Save the store and the model
        uses: actions/cache/save@v4
        with:
          path: |
            .graftwork
            ~/.cache/graftwork
          key: graftwork-${{ github.run_id }}-${{ github.run_attempt }}

      - name: Report a failing source
        if: steps.watches.outcome == 'failure'
        run: |
          graftwork watch list
          exit 1
