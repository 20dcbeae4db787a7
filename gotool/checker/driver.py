"""Checks one package: all of it, or only the declarations that are asked for."""

from __future__ import annotations

from gotool.checker import expressions, type_exprs
from gotool.checker.builtins import call_builtin
from gotool.checker.collect import collect_objects
from gotool.checker.config import LATEST_MINOR
from gotool.checker.context import Context, Dispatch, FileState, Unit
from gotool.checker.evaluate import not_generic, observed, operand
from gotool.checker.guard import Guard
from gotool.checker.imports import check_imports_used
from gotool.checker.operand import INVALID, invalid
from gotool.syntax.nodes import TypeSpec
from gotool.types.objects import Parameter, Scope

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gotool.checker.config import Config, Info
    from gotool.checker.operand import Operand
    from gotool.source import Diagnostic, FileSet
    from gotool.syntax.nodes import Block, Expr, File, Node
    from gotool.types.model import Signature, Type
    from gotool.types.objects import Object, Package, Var


class Checker:
    """Use either `check`, or the lazy `declare` and `lookup`; `evaluate` goes with both."""

    def __init__(
        self, path: str, fileset: FileSet, files: Sequence[File], config: Config, info: Info | None = None
    ) -> None:
        rules = expressions.RULES if info is None else observed(expressions.RULES, _record)
        dispatch = Dispatch(rules, type_exprs.RULES, _check_body, call_builtin, _instantiate_value)
        self._unit = Unit(path, fileset, config, info, dispatch)
        self._unit.package.go_version = config.go_version
        self._uncollected: Sequence[File] | None = files

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """The errors in what has been checked so far, in source order."""
        return self._unit.reporter.diagnostics

    def objects_named(self, file: File) -> set[Object]:
        """The package's own constants, types, functions and package-level variables that a file has referred to."""
        return self._unit.files[file].named if file in self._unit.files else set()

    def types_named(self, diagnostic: Diagnostic) -> Sequence[Type]:
        """The types that one of the diagnostics speaks of."""
        return self._unit.reporter.types_named.get(diagnostic, ())

    def check(self) -> Package:
        """Check the whole package."""
        from gotool.checker.finite_generics import check_instantiations_end
        from gotool.checker.init_order import order_initialisation

        unit = self._unit
        if self._uncollected is None:
            raise ValueError("check() must be the first thing that a Checker is asked")
        unit.lazy, unit.bodies = False, unit.config.bodies
        self.declare()
        with Guard(unit):
            _resolve_objects(unit)
            unit.run_delayed()  # function bodies, and the checks that need complete types
            order_initialisation(unit)
            _check_imports_used(unit)
            check_instantiations_end(unit)
        return unit.package

    def declare(self) -> Package:
        """The package, with objects that are resolved when their type or value is first read.

        No function body is checked, and another package is imported only when one of its names is needed.
        """
        files, self._uncollected = self._uncollected, None
        if files is not None:
            with Guard(self._unit):
                collect_objects(self._unit, files)
        return self._unit.package

    def lookup(self, name: str) -> Object | None:
        """One package-level object, resolved."""
        found = self.declare().scope.lookup(name)
        if found is not None:
            found.resolve()
        return found

    def check_body(self, function: Node, body: Block) -> None:
        """After `declare`: check the body of one resolved function, or of a literal in a resolved declaration."""
        unit = self._unit
        if waiting := unit.unchecked.pop(function, None):
            with Guard(unit):
                unit.in_requested_body = True
                _check_body(*waiting, body)
                unit.run_delayed()
            unit.in_requested_body = False

    def initializer(self, declared: Object) -> Expr | None:
        """The expression that gives a package-level variable or constant its value."""
        declaration = self._unit.declarations.get(declared)
        return declaration.value if declaration else None

    def evaluate(self, e: Expr, variables: Sequence[Var] = (), file: File | None = None) -> Operand:
        """An expression or a type, as if it stood in a function with those variables in the file (or the first)."""
        unit = self._unit
        scope = self.declare().scope
        states = unit.files.values() if file is None else [unit.files[file]]
        state = next(iter(states), FileState(Scope(scope), LATEST_MINOR))
        cx = Context(unit, state, Scope(state.scope), {})
        cx.scope.objects = {v.name: Parameter(v.name, v.type, v.package, v.pos) for v in variables if v.name != "_"}
        x = invalid(e)
        with Guard(unit):
            x = not_generic(cx, operand(cx, e))
            unit.run_delayed()
        return x


def _resolve_objects(unit: Unit) -> None:
    """Defined types go first, then aliases: that way fewer cycles are entered at a type that is still incomplete."""

    def rank(declared: Object) -> int:
        node = unit.declarations[declared].node
        return bool(node.assign) if isinstance(node, TypeSpec) else 2

    for declared in sorted(unit.declarations, key=rank):
        declared.resolve()


def _check_imports_used(unit: Unit) -> None:
    if unit.bodies:
        for file in unit.files.values():
            check_imports_used(Context(unit, file, file.scope, {}))


def _check_body(cx: Context, signature: Signature, body: Block) -> None:
    from gotool.checker.statements import check_body  # a lazy check never pays for importing the statements

    check_body(cx, signature, body)


def _instantiate_value(cx: Context, x: Operand, target: Type | None, name: str | Expr) -> None:
    from gotool.checker.generics import instantiate_value  # nor code without generics for inference

    instantiate_value(cx, x, target, name)


def _record(cx: Context, e: Expr, x: Operand) -> None:
    if cx.info is not None and x.mode is not INVALID:
        cx.info.operands[e] = x
