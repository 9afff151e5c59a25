"""The reports in words, for the terminal and for pages. They read the rows that `--json` prints."""
