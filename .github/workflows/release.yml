name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  package:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: test "$GITHUB_REF_NAME" = "v$(node -p 'require("./package.json").version')"
      - run: sudo apt-get update && sudo apt-get install -y tmux
      - run: ./dev test tests/e2e/install_test.ts
      - run: ./dev pack && cp dist/npm/NOTICES.txt dist/
      - uses: actions/upload-artifact@v4
        with:
          name: package
          path: |
            dist/*.tgz
            dist/NOTICES.txt
          if-no-files-found: error

  binary:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, file: entroping-linux-x64, tmux: sudo apt-get update && sudo apt-get install -y tmux }
          - { os: macos-latest, file: entroping-macos-arm64, tmux: brew install tmux }
          - { os: windows-latest, file: entroping-windows-x64.exe }
    runs-on: ${{ matrix.os }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: denoland/setup-deno@v2
        with:
          deno-version: 2.9.6
      - name: Install Hurl 8.0.1
        run: |
          npm install --ignore-scripts --prefix "$RUNNER_TEMP" @orangeopensource/hurl@8.0.4
          hurl=$RUNNER_TEMP/node_modules/@orangeopensource/hurl
          node "$hurl/install.js"
          printf '%s\n' "$hurl/dist/bin" "$hurl/dist" >> "$GITHUB_PATH"
      - if: matrix.tmux
        run: ${{ matrix.tmux }}
      - run: deno task compile --output dist/${{ matrix.file }}
      - name: Smoke-test the binary
        run: deno task test tests/e2e/install_test.ts --filter "the given binary"
        env:
          ENTROPING_BINARY: ${{ github.workspace }}/dist/${{ matrix.file }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.file }}
          path: dist/${{ matrix.file }}
          if-no-files-found: error

  # A binary that failed its smoke test was not uploaded, so the draft holds only those that passed.
  draft:
    needs: [package, binary]
    if: ${{ !cancelled() && github.ref_type == 'tag' && needs.package.result == 'success' }}
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: cd dist && sha256sum -- * > ../SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes-file CHANGELOG.md dist/* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
