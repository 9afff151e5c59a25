"""Runs a project in Python: the frame loop, the gate, threads, targets and what blocks do."""
