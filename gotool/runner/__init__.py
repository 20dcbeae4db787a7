"""Calls a package's functions on an emulated CPU, as Go would call them, and explains what goes wrong.

loader, package, snippet  the ways in: `gotool.load`, what it returns, and `gotool.run`
process                   all that lasts from one call to the next, with its `stack`, `variables` and CPU (`models`)
call, conditions          the runs that make up one call, and its options
execution                 one run, from setting up its guards to checking them
routines, arguments       what can be called, and how values get into it and out of it
stand_ins, runtime        calls from guest code to Python functions, and those that replace Go's runtime
go_code                   what the package's Go declarations say about the names that its assembly uses
faults                    the exceptions, and the kinds of fault
values/                   between Go's values, Python's, and text
guards/                   what makes a stray access visible
batch/                    many calls of one function, in a loop that runs in the guest
go/                       compiled Go, in the same process as the assembly
reports/                  from a stop to a `Fault`, and traces
"""
