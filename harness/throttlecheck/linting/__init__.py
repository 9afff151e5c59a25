"""Which loops have no steady speed?"""
