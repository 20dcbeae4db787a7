"""`gotool test`: a package's own tests, built by Go and run in a `process`, with guards on each call into assembly.

`driver` is the way in. For each package and target, a `job` has Go build the tests (`building`), finds the package's
`assembly` in the program (`linked`), and runs it under `guards`. `mutation` runs it again with single words changed.
"""
