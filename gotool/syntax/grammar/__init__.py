"""The grammar of Go 1.27, in the notation of `gotool.syntax.rules`.

It accepts what go/parser accepts. So a type may stand wherever an expression may, and the checker refuses it there.
Each ambiguity is explained beside the rule that settles it.
"""

from __future__ import annotations

from gotool.syntax.grammar import declarations, expressions, statements, types

PARTS = (declarations.rule, statements.rule, expressions.rule, types.rule)

PRECEDENCE = (
    # A type takes in all that it can. `[]T` goes on into `[]T[int]`, `[]T.U` and `[]T{}`, and `func()` takes a result.
    ("left", "SHORT_TYPE"),
    ("left", "'||'"),
    ("left", "'&&'"),
    ("left", "COMPARE"),
    ("left", "ADD", "'|'"),
    ("left", "MULTIPLY", "'*'", "'&'"),
    ("left", "UNARY"),
    ("left", "'.'", "'['", "'('", "'{'", "'<-'"),
)
