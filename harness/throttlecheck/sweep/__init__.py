"""Runs a command over a corpus, within limits, and keeps the results through any interruption."""
