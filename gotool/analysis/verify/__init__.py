"""`verify`: calls every function of a package, under guards, on inputs made from its Go signature.

hints, expressions    what a function's comments and the flags say of its preconditions
shapes, contents      from parameter types to argument values
solver, sweep         which inputs to try, and where to place them
harness, outcomes     one function on one target: calling it, and comparing what came of the calls
cpus                  the older CPUs that a function has other code for
examination           the sweep of one function over all of its targets
excuses, shrinking    whether a fault only shows a missing hint; the smallest input that still fails
reference, stack      what else a call is held against: a Python function, and the rules of the stack
places, taint, blame  which line is behind a wrong value
inquiry, command      from a suspect call to a finding, with the `gotool run` command that repeats it
secrets, coverage     the two optional passes; `page` shows coverage as HTML
api, preparation      `gotool.verify`, and which functions it calls; `results` is what it gives back
"""
