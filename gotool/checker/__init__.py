"""The type checker: from the syntax trees of one package to its objects, operands and diagnostics.

`driver` runs the phases. The rules are plain functions over a `context.Context`. Expressions, types, statements and
declarations contain one another, so they call each other through the context's dispatch tables and the objects'
resolvers, and no two modules import each other.
"""

from gotool.checker.config import Config, ImportFailure, Info
from gotool.checker.driver import Checker
from gotool.checker.operand import Mode, Operand

__all__ = ["Checker", "Config", "ImportFailure", "Info", "Mode", "Operand"]
