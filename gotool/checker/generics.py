"""Instantiates generic functions: from written type arguments, from a call, or from the variable assigned to."""

from __future__ import annotations

from gotool.checker.codes import Code
from gotool.checker.evaluate import is_generic_function, not_generic
from gotool.checker.instances import note_instance, type_arguments
from gotool.checker.operand import INVALID, INVALID_TYPE, VALUE, Operand, PartialInstance, invalid
from gotool.checker.type_size import within_size_limit
from gotool.types.infer import InferenceError, infer
from gotool.types.model import Signature, Tuple
from gotool.types.objects import Var
from gotool.types.substitute import bind, fresh_type_params, instantiate, substitute

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gotool.checker.context import Context
    from gotool.syntax.nodes import Call, Expr, Index
    from gotool.types.model import Type, TypeParam


class _Unknowns:
    """The type parameters of all the generic functions that one inference solves together."""

    __slots__ = ("_cx", "functions", "given", "params")

    def __init__(self, cx: Context) -> None:
        self._cx = cx
        self.functions: list[tuple[Operand, Signature]] = []
        self.params: list[TypeParam] = []
        self.given: list[Type | None] = []

    def add(self, function: Operand, signature: Signature, mentioning: Type) -> Type:
        """Returns a type with the function's parameters renamed: it may call itself, or be passed twice."""
        unit, key = self._cx.unit, (signature, len(self.functions))
        fresh = unit.known.renamed_type_params.get(key)
        if fresh is None:
            fresh = fresh_type_params(signature.type_params)
            if not unit.incomplete_types and all(param.constraint is not INVALID_TYPE for param in fresh):
                unit.known.renamed_type_params[key] = fresh  # no solution mentions them, so they can serve again
        written = function.type_args if isinstance(function, PartialInstance) else ()
        self.functions.append((function, signature))
        self.params += fresh
        self.given += [*written, *[None] * (len(fresh) - len(written))]
        return substitute(mentioning, bind(signature.type_params, fresh))

    def add_value(self, function: Operand) -> Signature:
        """Returns the function's renamed signature."""
        signature = function.type
        assert isinstance(signature, Signature)
        renamed = self.add(function, signature, signature)
        assert isinstance(renamed, Signature)
        fresh = self.params[-len(signature.type_params) :]
        return Signature(renamed.params, renamed.results, renamed.variadic, type_params=fresh)

    def solve(
        self, params: Sequence[Var], args: Sequence[Type], names: Sequence[str | Expr], reverse: bool = False
    ) -> list[Type]:
        """Raises `InferenceError`, in which an argument goes by its name."""
        cx = self._cx

        def describe(index: int) -> str:
            return cx.format("%s", names[index])

        return infer(self.params, self.given, params, args, cx.unit.reporter.show, describe, cx.file.version, reverse)

    def instantiate(self, solution: Sequence[Type], pos: int) -> None:
        """Give each function's operand the type of its instance."""
        for function, signature in self.functions:
            count = len(signature.type_params)
            written = function.index.indices if isinstance(function, PartialInstance) else []
            positions = [e.pos for e in written] + [pos] * (count - len(written))
            function.type = _instance(self._cx, function.expr, signature, solution[:count], positions)
            solution = solution[count:]


def apply_type_arguments(cx: Context, e: Index, function: Operand) -> Operand:
    """`f[A, B]`"""
    signature = function.type
    assert isinstance(signature, Signature)
    cx.requires(18, e.lbrack, "function instantiation")
    args, wanted = type_arguments(cx, e.indices), len(signature.type_params)
    if args is None:
        return invalid(e)
    if len(args) > wanted:
        template = "got %d type arguments but want %d"
        cx.error(e.indices[wanted].pos, Code.WRONG_TYPE_ARG_COUNT, template, len(args), wanted)
        return invalid(e)
    if len(args) < wanted:
        return PartialInstance(e, signature, args)
    return Operand(VALUE, e, _instance(cx, e, signature, args, [index.pos for index in e.indices]))


def instantiate_value(cx: Context, x: Operand, target: Type | None, name: str | Expr) -> None:
    """A generic function that is not called. `name` is what it is assigned to, whose type is the target."""
    if not isinstance(x, PartialInstance):
        if cx.requires(18, x.pos, "function instantiation"):
            cx.requires(21, x.pos, "implicitly instantiated function in assignment")
    elif target is not None:
        cx.requires(21, x.index.lbrack, "partially instantiated function in assignment")
    unknowns = _Unknowns(cx)
    renamed = unknowns.add_value(x)
    params = [Var("", Signature(renamed.params, renamed.results, renamed.variadic))] if target else []
    args = [target.underlying] if target else []
    try:
        solution = unknowns.solve(params, args, [name], reverse=True)
    except InferenceError as error:
        cx.error(x.pos, Code.CANNOT_INFER_TYPE_ARGS, "%s", error.message)
        x.mode = INVALID
    else:
        unknowns.instantiate(solution, x.pos)


def instantiate_call(
    cx: Context, e: Call, callee: Operand, signature: Signature, params: list[Type] | None, args: Sequence[Operand]
) -> tuple[Signature, list[Type] | None] | None:
    """A call of a generic function, or with generic functions as arguments.

    Gives the callee's instance and the types that the arguments are assigned to. After an error there are no such
    types, and there is no result at all unless the call's own type is known anyway.
    """
    if params is not None and (solution := _infer_call(cx, e, callee, signature, params, args)) is not None:
        if not signature.type_params:
            return signature, params
        assert isinstance(callee.type, Signature)
        bindings = bind(signature.type_params, solution)
        return callee.type, [substitute(param, bindings) for param in params]
    results = Tuple(signature.results)
    return (signature, None) if substitute(results, bind(signature.type_params, ())) is results else None


def _infer_call(
    cx: Context, e: Call, callee: Operand, signature: Signature, params: list[Type], args: Sequence[Operand]
) -> list[Type] | None:
    unknowns = _Unknowns(cx)
    wanted: Type = Tuple([Var("", param) for param in params])
    if signature.type_params:
        if not isinstance(callee, PartialInstance):
            cx.requires(18, e.lparen, "implicit function instantiation")
        wanted = unknowns.add(callee, signature, wanted)
    assert isinstance(wanted, Tuple)
    if cx.file.version < 21:  # then an argument's own type arguments had to decide the rest
        for x in args:
            if isinstance(x, PartialInstance):
                not_generic(cx, x)
    generic_args = [x for x in args if is_generic_function(x)]
    if generic_args:
        cx.requires(21, generic_args[0].pos, "implicitly instantiated function as argument")
    if any(x.mode is INVALID for x in args):
        return None
    types = [unknowns.add_value(x) if is_generic_function(x) else x.type for x in args]
    try:
        solution = unknowns.solve(wanted.variables, types, [x.expr for x in args])
    except InferenceError as error:
        pos = e.pos if error.index is None else args[error.index].pos
        cx.error(pos, Code.CANNOT_INFER_TYPE_ARGS, "in call to %s, %s", e.func, error.message)
        return None
    if not all(within_size_limit(cx, e.pos, t) for t in solution):
        return None
    unknowns.instantiate(solution, e.pos)
    return solution


def _instance(cx: Context, e: Expr, signature: Signature, args: Sequence[Type], positions: Sequence[int]) -> Type:
    instance = instantiate(signature, args)
    note_instance(cx, e, signature.type_params, args, instance, positions)
    return instance
