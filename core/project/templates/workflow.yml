name: Entroping

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

env:
  # The git URL to install Entroping from; end it with #TAG to pin a version. Set it here, or as a repository variable.
  ENTROPING_SOURCE: ${{ vars.ENTROPING_SOURCE }}

jobs:
  entroping:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4

      - name: Install Entroping, with its pinned Deno and Hurl
        run: |
          IFS='#' read -r url tag <<< "${ENTROPING_SOURCE:?set it to the git URL of Entroping}"
          git clone --quiet --depth 1 ${tag:+--branch "$tag"} -- "$url" "$RUNNER_TEMP/source"
          "$RUNNER_TEMP/source/dev" install --root "$RUNNER_TEMP/entroping"
          echo "$RUNNER_TEMP/entroping/bin" >> "$GITHUB_PATH"

      # Start your API here, or point base_url at a running one. Pass variables and secrets as HURL_VARIABLE_name.
      - name: Run the tests under the policy
        id: tests
        run: entroping run --ci --report junit --report html

      - name: Show the findings on the pull request and in the job's summary
        if: ${{ !cancelled() && steps.tests.outcome != 'skipped' }}
        run: |
          entroping report github-annotations
          entroping report review-summary
          cat reports/review-summary.md >> "$GITHUB_STEP_SUMMARY"

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() && steps.tests.outcome != 'skipped' }}
        with:
          name: entroping-reports
          path: reports/
