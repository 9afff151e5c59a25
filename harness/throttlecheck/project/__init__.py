"""Reads a file into a typed model that nothing changes afterwards."""
