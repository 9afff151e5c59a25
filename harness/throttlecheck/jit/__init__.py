"""The second back end: turns hot scripts into machine code, through LLVM.

It is written from the same IR as the Python, and from the engine's own rules. Whatever it has no
quick way for, it leaves to Python. `docs/machine-code.md` is the guide.
Only `heat.py`, `worth.py` and `dump.py` are imported before something is hot.
"""
