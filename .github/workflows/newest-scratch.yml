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
    container: debian:12
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - run: scripts/setup
      - name: Pin and validate the newest release
        run: |
          pin=$(.venv/bin/throttlecheck releases pin latest --dir report)
          .venv/bin/throttlecheck releases validate "$pin" examples \
            --markdown report/report.md --junit report/junit.xml
      - if: ${{ !cancelled() && hashFiles('report/report.md') != '' }}
        run: cat report/report.md >> "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: newest-scratch
          path: report
