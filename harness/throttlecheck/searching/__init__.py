"""Searches for input scripts that get a project to run as many of its blocks as can be."""
