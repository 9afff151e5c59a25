name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  debian:
    runs-on: ubuntu-latest
    # Ubuntu packages Chromium only as a snap. This image is Debian.
    container: python:3.15
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version-file: .node-version
      - run: bash .ci/run --slow

  laptops:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version-file: .node-version
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
      # The README's two commands. The runners come with Chrome.
      - run: python scripts/dev.py demo
      - if: ${{ !cancelled() }}
        run: python scripts/dev.py test --slow
