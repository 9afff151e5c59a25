"""Translates a small, statically typed part of Python to LLVM's text.

It has numbers, whole numbers, flags, values and tuples of them; `if`, `while` and `for`; and the
slots of the engine's objects. What is known while translating is worked out then.
"""
