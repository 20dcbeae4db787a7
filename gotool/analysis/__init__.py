"""Finds bugs in assembly.

`vet/` reads its machine code, `verify/` runs it under guards, and `test/` runs a package's Go tests under the same
guards. `taint/` follows secrets through a run, and `coverage/` counts the lines that it reaches.

They share the choice of packages (`selection`, `builds`), the kinds of finding (`codes/`), and the form of what they
find (`findings`, `grouping`, `results`, `run_command`, `reports/`). `buildable` adds the errors of assembly to those of
`check`.
"""
