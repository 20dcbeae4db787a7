"""The Go code around the assembly: who calls it, how to enter that code, and what it passes.

mentions, selections       which declarations mention which
graph, function_values     which may call which, also through a function that is stored or passed on
written_types              the types and fields that may hold such a function
twins, test_files          where the twins and the written drivers are
aliasing                   which of a function's buffers may be one
entries                    the Go functions that are given inputs
recipes, drivers, bodies   the ways to make an object, and the entries that are generated from those
readouts, driver_file      how those get the contents out of an object, and the file that holds them
domains, probing           the inputs that an entry takes, and the search for them
choices                    further inputs, where a sample has shown too little
dimensions, rare_calls     inputs whose lengths and integers depend on each other, and when an entry gets those
runs, trials               runs an entry beside its twin, and judges each of its calls
spoiling, moduli           whether an agreement shows anything, and whether a wrong answer does
calls, recording, passed   the calls into assembly that a run makes, as inputs, and what they have in common
replays                    repeats those calls under every guard
survey                     chooses the entries for one function, and says what their runs show
sites                      the calls on the way to a function that no input has led to
attribution                traces a failure at an entry back to an assembly function
cpu_tests                  checks that callers test the CPU first
"""
