"""`gotool test`: a package's own tests, built by Go and run in a `process`, with guards on each call into assembly.

`driver` is the way in. For each package and target, a `job` has Go build the tests (`building`). A `session` finds the
packages' `assembly` in the program (`linked`), runs that under `guards`, and has `replays` made of sampled calls.
`mutation` runs the program again with single statements changed.
"""
