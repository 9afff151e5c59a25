"""What machine code needs beyond the engine's rules. These functions never run as Python:
`subset/` translates them. Each handles the common case, and calls the engine's Python for the rest.

No kernel checks for errors. A call that fails does not return: see `python.unwind`.
"""
