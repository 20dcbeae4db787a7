"""`verify`: calls every assembly function of a package under guards, directly and through its Go callers.

Each part imports only those below it:

api, driver, settings   `gotool.verify`; the tasks of a run, which are spread over the cores
kept                    a package's verdicts in the cache, for as long as nothing has changed
package                 the phases for one function: direct calls, callers, observation, and the verdict
verdicts                the rule that makes a failure an error, leaves it undecided, or dismisses it
direct, functions       the direct calls of a function under test
screening, tables       makes most of those in batches, and picks out the suspects
callers/                the call graph, twins, drivers, the runs of entries, and the replay and spoiling of their calls
loading, flags          one build on its CPUs, with the hints from comments and from flags
twin_finder, signatures loads the candidates for a twin; the parts of a harness that a Go declaration gives
trial, preconditions    feeds inputs to a function and records its failures; works out a missing hint
overlaps                the calls in place that a hint, an interface or the documentation allows
totals                  finds the long inputs on which a sum may overflow its lanes
report/                 from a failure to a finding, with the smallest input and a command that repeats it
oracles/                the sources of the right answer: a twin, other targets, a Python reference
tracing/                follows calls: the line behind a value, comparisons, secrets, and stores to the stack
harness, differences    one function as it is called, what a call gave, and where two of those differ
answers                 remembers what a twin has given, for the other targets and phases
inputs/                 hints, and the inputs and placements that a signature and its hints allow
"""
