"""The compiler for the Go subset: from a checked function to Progs, one function at a time.

    sources         finds a function's source, and checks its body when it is first needed
    scope, usage    the types in one instance of a function, and how it uses its variables
    definitions     what compiled code can refer to: routines, variables and data
    statics         the values that need no code, as bytes
    lower/          from the syntax tree to the IR, with a rule for each kind of node
    ir, builder     the IR, and the folding of constants as it is built; `bounds` lets it leave out checks
    allocation      dead code and registers; `rotation` moves the tests of loops
    emission        from the IR to Progs, by the templates in the target's `selector`
    compiled        the result: machine code, its traps and its lines; `stored` keeps that in the cache
    compiler        runs those phases for one routine; `freestanding` does so for a whole file
    initialisation  which initialisers a variable needs; `steps` has what each reaches, and their order
    embedding       the values that `//go:embed` gives
    library/        the runtime, and small versions of standard packages, in Go

Nothing here runs code. Where compiled code needs help, it has a trap, which `gotool.runner.go` serves.
"""
