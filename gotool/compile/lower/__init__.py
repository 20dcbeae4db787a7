"""From a checked function's syntax tree to the IR.

    state          context
    values         memory, arithmetic, comparisons, interfaces, conversions
    calls          transfer, closures, methods, calls, builtins, intrinsics
    syntax         expressions, literals, statements, loops, switches
    routines       functions

The rules are plain functions over a `Context`, called `cx`. Expressions and statements contain one another, so they
reach each other through the context's table of rules, and no two modules import each other. As in the checker, `e` is
an expression's node and `s` a statement's.
"""
