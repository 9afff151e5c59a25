"""Translates a small, statically typed part of Python to LLVM's text.

It works like an interpreter whose values are `Operand`s: what is known while translating is worked
out then, and for the rest it writes instructions. So a function needs no declared types, and is
specialised to its arguments. `docs/machine-code.md` lists the subset.
"""
