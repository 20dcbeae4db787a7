"""The Go code around the assembly: who calls it, how to enter that code, and what it passes.

graph, twins, test_files   which declarations mention which, and where the twins and the drivers are
entries, drivers           the Go functions that are given inputs, and those that are generated for that
probing, runs              finds the inputs that an entry takes, and runs it beside its twin
calls, recording, passed   the calls into assembly that a run makes, as inputs, and what they have in common
replays                    repeats those calls under every guard
survey                     chooses the entries for one function, and says what their runs show
attribution                traces a failure at an entry back to an assembly function
cpu_tests                  checks that callers test the CPU first
"""
