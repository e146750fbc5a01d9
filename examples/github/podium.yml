# Copy this to .github/workflows/podium.yml. Then, in the repository's settings for Actions, add:
#   the variable PODIUM_SOURCE: where pip finds Podium, such as git+https://HOST/OWNER/podium@COMMIT
#   the secret ANTHROPIC_API_KEY
name: Podium

# Never pull_request_target: it would run a fork's code in a job that can reach the secrets.
on: pull_request

permissions: {}

concurrency:
  group: podium-${{ github.event.pull_request.number }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

env:
  PODIUM_SOURCE: ${{ vars.PODIUM_SOURCE }}

jobs:
  # Runs the pull request's code, so it has no key.
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
    steps:
      - uses: actions/setup-python@v6
        with:
          python-version: "3.15"

      # Before the checkout, so that no file of the pull request has a say in it.
      - name: Install Podium
        run: |
          : "${PODIUM_SOURCE:?Set the repository variable PODIUM_SOURCE to a git or wheel URL of Podium.}"
          venv=$RUNNER_TEMP/podium
          python3 -m venv "$venv"
          "$venv/bin/pip" install --quiet --no-deps "$PODIUM_SOURCE"
          "$venv/bin/pip" install --quiet --require-hashes -r "$venv"/lib/*/site-packages/podium_plugin/requirements/runtime.txt

      - uses: actions/checkout@v6
        with:
          fetch-depth: 0 # for the merge base
          persist-credentials: false

      # Set up your project's own Python, tools and dependencies here, as your other workflows do.

      - name: Check the change
        run: |
          "$RUNNER_TEMP/podium/bin/podium" check --base "origin/$GITHUB_BASE_REF"

  # Has the key, so add no step that runs the pull request's code.
  review:
    # Forks and Dependabot are given no secrets.
    if: >-
      github.event.pull_request.head.repo.full_name == github.repository
      && github.actor != 'dependabot[bot]'
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
      security-events: write # for code scanning
      actions: read # for code scanning in a private repository
    steps:
      - uses: actions/setup-python@v6
        with:
          python-version: "3.15"

      - name: Install Podium with its client
        run: |
          : "${PODIUM_SOURCE:?Set the repository variable PODIUM_SOURCE to a git or wheel URL of Podium.}"
          venv=$RUNNER_TEMP/podium
          python3 -m venv "$venv"
          "$venv/bin/pip" install --quiet --no-deps "$PODIUM_SOURCE"
          "$venv/bin/pip" install --quiet --require-hashes -r "$venv"/lib/*/site-packages/podium_plugin/requirements/headless.txt

      - uses: actions/checkout@v6
        with:
          fetch-depth: 0 # for the merge base
          persist-credentials: false

      # --untrusted keeps the pull request's own settings, hooks and MCP servers away from the client.
      - name: Review the change
        id: squad
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        run: |
          "$RUNNER_TEMP/podium/bin/podium" run team-review --base "origin/$GITHUB_BASE_REF" \
            --untrusted --max-cost 5 --max-minutes 20

      # Also after a failure or a pause. The files stay out of the checkout, which would count as changed.
      - name: Write the reports
        id: reports
        if: ${{ !cancelled() && steps.squad.outcome != 'skipped' }}
        run: |
          reports=$RUNNER_TEMP/reports
          mkdir -p "$reports"
          "$RUNNER_TEMP/podium/bin/podium" show --format md >"$reports/podium.md"
          "$RUNNER_TEMP/podium/bin/podium" show --format sarif >"$reports/podium.sarif"
          cat "$reports/podium.md" >>"$GITHUB_STEP_SUMMARY"

      - name: Keep the reports
        if: ${{ !cancelled() && steps.reports.outcome == 'success' }}
        uses: actions/upload-artifact@v6
        with:
          name: podium-review
          path: ${{ runner.temp }}/reports
          overwrite: true

      - name: Send the findings to code scanning
        if: ${{ !cancelled() && steps.reports.outcome == 'success' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: ${{ runner.temp }}/reports/podium.sarif
          # GitHub answers an unfinished run's file with an error, which would only repeat the review step's.
          wait-for-processing: ${{ steps.squad.outcome == 'success' }}
