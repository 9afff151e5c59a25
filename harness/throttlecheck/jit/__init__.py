"""The second back end: turns hot custom blocks into machine code, through LLVM.

It reads the Python that the first back end writes, and works on the engine's own objects. So it
states no rule about blocks or threads. Whatever it has no quick way for, it leaves to Python.
Only `heat.py` is imported before something is hot.
"""
