"""Runs a project in Scratch's own VM and renderer, in Chromium."""
