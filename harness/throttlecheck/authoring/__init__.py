"""Writes small projects of our own: the examples, the tests' cases and the release probes."""
