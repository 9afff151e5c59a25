"""Runs a grader's rules on a project, and says when a verdict depends on the throttle."""
