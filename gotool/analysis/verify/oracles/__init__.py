"""What says whether the outcome of a call is right.

oracle      the interface
choice      which oracles a function gets, and in which order they are asked
reference   a Python function that the user gives
apart       the same call with its buffers apart, for a call in place
twin        a function in Go, or in other assembly, that is meant to do the same
targets     the same function on other targets
"""
