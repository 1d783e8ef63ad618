name: Entroping

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

env:
  # The git URL to install Entroping from. Set it here, or as a repository variable.
  ENTROPING_SOURCE: ${{ vars.ENTROPING_SOURCE }}

jobs:
  entroping:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4

      - name: Install Entroping, with its pinned Deno and Hurl
        run: |
          git clone --depth 1 "${ENTROPING_SOURCE:?set ENTROPING_SOURCE to the git URL of Entroping}" "$RUNNER_TEMP/source"
          "$RUNNER_TEMP/source/dev" install --root "$RUNNER_TEMP/entroping"
          echo "$RUNNER_TEMP/entroping/bin" >> "$GITHUB_PATH"

      # Start your API here, or point base_url at a running one. Pass variables and secrets as HURL_VARIABLE_name.
      - name: Run the tests under the policy
        run: |
          entroping doctor --ci
          entroping run --ci --report junit --report html

      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: entroping-reports
          path: reports/
