"""Finds the projects of a call and works through them, so that a fault costs only its own."""
