"""Infers type arguments, in the spec's order: typed arguments, then constraints, then untyped constants."""

from __future__ import annotations

from gotool.errors import Error
from gotool.types.identity import type_set
from gotool.types.implements import explain_missing, missing_method
from gotool.types.model import UNTYPED_NIL, Alias, Signature, TypeParam
from gotool.types.predicates import default_type, is_typed, larger_untyped
from gotool.types.structure import parts
from gotool.types.substitute import substitute
from gotool.types.typeset import common_underlying
from gotool.types.unify import ASSIGNABLE, EXACT, LOOSE, Unifier

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

    from gotool.types.format import Show
    from gotool.types.model import Type
    from gotool.types.objects import Var


class InferenceError(Error):
    """`index` is the argument at fault, or None for the call as a whole."""

    def __init__(self, message: str, index: int | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.index = index


def infer(
    type_params: Sequence[TypeParam],
    explicit: Sequence[Type | None],
    params: Sequence[Var],
    args: Sequence[Type],
    show: Show,
    describe_arg: Callable[[int], str],
    go_minor: int = 99,
    reverse: bool = False,
) -> list[Type]:
    """All of the type arguments. They are not yet checked against their constraints.

    `args` are the types passed for `params`, and `describe_arg` gives an argument's source text. With `reverse`, a
    generic function is being assigned: its signature is the parameter, and the variable is the argument.
    """
    inference = _Inference(type_params, show, go_minor)
    given = {param: type for param, type in zip(type_params, explicit, strict=False) if type is not None}
    for param, type in given.items():
        inference.unifier.solve(param, type)
    if len(given) == len(type_params):
        return list(given.values())
    wanted = [substitute(param.type, given) if given else param.type for param in params]
    for index, (param_type, arg) in enumerate(zip(wanted, args, strict=False)):
        if not inference.use_argument(param_type, arg):
            raise InferenceError(inference.mismatch(param_type, arg, describe_arg(index), reverse), index)
    inference.use_constraints()
    inference.use_untyped(wanted, args)
    return inference.finish()


class _Inference:
    __slots__ = ("params", "show", "unifier")

    def __init__(self, params: Sequence[TypeParam], show: Show, go_minor: int) -> None:
        self.params = params
        self.show = show
        self.unifier = Unifier(params, through_interfaces=go_minor >= 21)

    def solutions(self) -> dict[TypeParam, Type]:
        return {param: type for param in self.params if (type := self.unifier.solution(param))}

    def mentioned(self, type: Type) -> Iterator[TypeParam]:
        """The parameters being inferred that occur in a type."""
        seen, stack = set(), [type]
        while stack:
            part = stack.pop()
            if isinstance(part, TypeParam):
                if part in self.params:
                    yield part
            elif part not in seen:
                seen.add(part)
                stack += (part.actual,) if isinstance(part, Alias) else parts(part)

    def use_argument(self, param: Type, arg: Type) -> bool:
        if not is_typed(arg) or not (any(self.mentioned(param)) or any(self.mentioned(arg))):
            return True
        return self.unifier.unify(param, arg, ASSIGNABLE)

    def mismatch(self, param: Type, arg: Type, text: str, reverse: bool) -> str:
        show, solutions = self.show, self.solutions()
        given, inferred = f"type {show(arg)} of {text}", substitute(param, solutions)
        if not solutions:
            names = [param.object.name for param in self.params]
            listed = " and ".join(names) if len(names) <= 2 else f"{', '.join(names[:-1])}, and {names[-1]}"
            return f"{given} does not match {show(param)} (cannot infer {listed})"
        if inferred is param:
            return f"{given} does not match {show(param)}"
        wanted = f"inferred type {show(inferred)} for {show(param)}"
        return f"{wanted} does not match {given}" if reverse else f"{given} does not match {wanted}"

    def use_constraints(self) -> None:
        """One parameter's constraint can solve others, so go round until nothing more is learnt."""
        while True:
            known = len(self.solutions())
            for param in self.params:
                self._use_constraint(param)
            if len(self.solutions()) == known:
                return

    def _use_constraint(self, param: TypeParam) -> None:
        unifier, show = self.unifier, self.show
        solution, terms = unifier.solution(param), type_set(param.underlying).terms or ()
        only = terms[0] if len(terms) == 1 else None
        if solution is None:
            if only and not only.tilde:
                unifier.solve(param, only.type)
            return
        core = only.type if only else common_underlying(param)
        detail = ""
        if core is None or unifier.unify(solution, core, LOOSE):
            if any(self.mentioned(solution)):
                return  # its methods are unknown until the other solutions are put in
            method = missing_method(solution, param, match=lambda x, y: unifier.unify(x, y, EXACT))
            if method is None:
                return
            detail = " " + explain_missing(solution, method, show)
        raise InferenceError(f"{show(param)} (type {show(solution)}) does not satisfy {show(param.constraint)}{detail}")

    def use_untyped(self, params: Sequence[Type], args: Sequence[Type]) -> None:
        largest: dict[Type, Type] = {}
        for index, (param, arg) in enumerate(zip(params, args, strict=False)):
            if is_typed(arg) or arg is UNTYPED_NIL or param not in self.params or self.unifier.solution(param):
                continue
            earlier = largest.get(param, arg)
            larger = larger_untyped(earlier, arg)
            if larger is None:
                raise InferenceError(f"mismatched types {earlier} and {arg} (cannot infer {self.show(param)})", index)
            largest[param] = larger
        for param, type in largest.items():
            self.unifier.solve(param, default_type(type))

    def finish(self) -> list[Type]:
        """Solutions may mention each other: substitute until they do not. Those in a cycle never get there."""
        pending = self.solutions()
        done: dict[TypeParam, Type] = {}
        while ready := [param for param, type in pending.items() if all(p in done for p in self.mentioned(type))]:
            for param in ready:
                type = pending.pop(param)
                if isinstance(type, Signature) and type.type_params:  # a generic function was the argument
                    type = Signature(type.params, type.results, type.variadic)
                done[param] = substitute(type, done)
        for param in self.params:
            if param not in done:
                position = param.object.position
                where = f" (declared at {position})" if position else ""
                raise InferenceError(f"cannot infer {param.object.name}{where}")
        return [done[param] for param in self.params]
