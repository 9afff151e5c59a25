"""Does a project's result depend on the throttle?"""
