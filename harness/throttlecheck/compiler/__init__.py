"""Blocks to Python, in three stages. `program.py` shows the whole pipeline.

Nothing from a project is ever written into source except through `repr` of a value.
"""
