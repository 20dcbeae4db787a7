"""Runs single instructions on gotool and on qemu-user, from the same registers and memory, and compares the results.

`cases` draws them from a target's instruction table, `oracle` runs them under qemu and `subject` under gotool, and
`report` gives each instruction a verdict. `arm64`, `ppc64` and `loong64` hold what is particular to a target.
"""
