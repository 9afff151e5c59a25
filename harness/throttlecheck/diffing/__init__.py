"""Do two runs of a project agree, and if not, whose fault is it?"""
