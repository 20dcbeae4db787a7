"""What a function is called with: hints, the inputs that meet them, and the ways to vary and shrink those.

comments, hints             finds the `//gotool:` comments, and checks each kind of hint
scope, paths                the names that a hint may use
expressions                 the parts of a hint that the solver can reason about
conditions, compiled        the other parts, which are compiled as Go
parameters, shapes          from a signature to the variables that decide an input
solver, rules, contents     chooses those variables, and fills the buffers
code, cpus                  what the machine code says about the inputs and the CPUs to try
sweep, plans, outliers      makes an input, and says which are the usual ones
batches                     many more inputs of one shape
texts, flips, bounds        some kinds of those
boundaries                  inputs at the thresholds of the code and of its twin
mutations                   variations of a promising input
placements                  where the buffers lie, and the junk around them
shrinking                   the smallest input that still fails
refusals                    why a function gets no inputs
"""
