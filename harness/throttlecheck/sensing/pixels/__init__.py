"""Answers as Scratch's renderer does, from the costumes' pixels."""
