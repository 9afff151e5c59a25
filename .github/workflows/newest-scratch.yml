name: Newest Scratch

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  validate:
    runs-on: ubuntu-latest
    container: python:3.15
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version-file: .node-version
      - uses: ./
        with:
          projects: examples
          out: report
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: newest-scratch
          path: report
