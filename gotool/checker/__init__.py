"""The type checker: from the syntax trees of one package to its objects, operands and diagnostics.

`driver` runs the phases. The rules are plain functions over a `context.Context`. Expressions, types, statements and
declarations contain one another, so they call each other through the context's dispatch tables and the objects'
resolvers, and no two modules import each other.

    state          config, context, known, operand, codes, report, guard
    declarations   collect, imports, declarations, local_declarations, cycles, init_order, components
    types          type_exprs, signatures, interfaces, instances, type_size, finite_generics
    expressions    expressions, evaluate, names, selectors, literals, struct_literals, indexing, operators,
                   comparisons, shifts, channels, calls, generics, builtins, numeric_builtins, unsafe
    compatibility  untyped, assignability, assignments, conversions
    statements     statements, blocks, switches, ranges, labels, termination

A rule reports its own errors and then gives an invalid operand or type, about which nothing more is said.

The rules share a few short names: `cx` is the context, `e` an expression's node, `s` a statement's, `x` and `y` are
operands, and `t` is a type.
"""

from gotool.checker.config import Config, ImportFailure, Info
from gotool.checker.driver import Checker
from gotool.checker.operand import Mode, Operand

__all__ = ["Checker", "Config", "ImportFailure", "Info", "Mode", "Operand"]
