"""Replaces type parameters by type arguments, and instantiates generic types and functions.

A type in which nothing changes is returned itself. An instance is expanded only when it is looked into, so generic
types may refer to themselves.
"""

from __future__ import annotations

from gotool.types.limits import MAX_INSTANCES, LimitExceeded
from gotool.types.model import (
    INVALID,
    Alias,
    Array,
    Basic,
    Chan,
    Declared,
    Interface,
    Map,
    Named,
    Pointer,
    Signature,
    Slice,
    Struct,
    Term,
    Tuple,
    TypeParam,
    Union,
)
from gotool.types.objects import Field, Func, TypeName, Var
from gotool.types.structure import parts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence

    from gotool.types.model import Type
    from gotool.types.objects import Object


def bind(params: Sequence[TypeParam], args: Sequence[Type]) -> dict[TypeParam, Type]:
    """A parameter without an argument, after an error, is invalid."""
    return {param: args[at] if at < len(args) else INVALID for at, param in enumerate(params)}


def fresh_type_params(params: Sequence[TypeParam], outer: Mapping[TypeParam, Type] | None = None) -> list[TypeParam]:
    """Copies of the parameters, whose constraints mention the copies, and also have the `outer` bindings applied."""
    fresh = []
    for param in params:
        name = TypeName(param.object.name, INVALID, param.object.package, param.object.pos)
        name.type = copy = TypeParam(name, param.index)
        copy.origin = param.origin
        fresh.append(copy)
    bindings = {**(outer or {}), **bind(params, fresh)}
    for param, copy in zip(params, fresh, strict=True):
        copy.constraint = substitute(param.bound, bindings)
    return fresh


def substitute(type: Type, bindings: Mapping[TypeParam, Type]) -> Type:
    if isinstance(type, TypeParam):
        return bindings.get(type, type)
    if isinstance(type, Basic):
        return type
    old = parts(type)
    new = [substitute(part, bindings) for part in old]
    return type if new == list(old) else _rebuild(type, iter(new))


def _rebuild(type: Type, new: Iterator[Type]) -> Type:
    """A copy with other parts, which come in the order of `structure.parts`."""

    def variables(old: Sequence[Var]) -> list[Var]:
        return [Var(variable.name, next(new), variable.package, variable.pos) for variable in old]

    if isinstance(type, (Pointer, Slice)):
        return type.__class__(next(new))
    if isinstance(type, Declared):
        return instantiate(type.origin, list(new))
    if isinstance(type, Signature):
        params, results = variables(type.params), variables(type.results)
        return Signature(params, results, type.variadic, type.receiver, type.type_params)
    if isinstance(type, Map):
        return Map(next(new), next(new))
    if isinstance(type, Array):
        return Array(next(new), type.length)
    if isinstance(type, Chan):
        return Chan(next(new), type.direction)
    if isinstance(type, Struct):
        return Struct([_copy_field(field, next(new)) for field in type.fields])
    if isinstance(type, Interface):
        methods = [_copy_method(method, next(new)) for method in type.methods]
        return Interface(methods, list(new), type.implicit)
    if isinstance(type, Union):
        return Union([Term(term.tilde, next(new)) for term in type.terms])
    assert isinstance(type, Tuple)
    return Tuple(variables(type.variables))


def _copy_field(field: Field, type: Type) -> Field:
    copy = Field(field.name, type, field.package, field.pos, field.embedded, field.tag)
    copy.origin = field.origin
    return copy


def _copy_method(method: Func, signature: Type) -> Func:
    copy = Func(method.name, signature, method.package, method.pos, method.pointer_receiver)
    copy.origin = method.origin
    return copy


def instantiate(generic: Type, args: Sequence[Type]) -> Type:
    """Give a generic type, alias or signature its type arguments. Their constraints are not checked."""
    if isinstance(generic, Signature):
        plain = Signature(generic.params, generic.results, generic.variadic, generic.receiver)
        return substitute(plain, bind(generic.type_params, args))
    if not isinstance(generic, Declared):
        return INVALID
    if generic.instances is None:
        generic.instances = {}
    key = tuple(map(_key, args))
    instance = generic.instances.get(key)
    if instance is None:
        if len(generic.instances) >= MAX_INSTANCES:
            raise LimitExceeded(f"generic type {generic.object.name} has more than {MAX_INSTANCES} instances")
        instance = _NamedInstance(generic.object) if isinstance(generic, Named) else _AliasInstance(generic.object)
        instance.origin, instance.type_args = generic, tuple(args)
        generic.instances[key] = instance
    return instance


def _key(type: Type, levels: int = 8) -> object:
    """Equal keys mean identical types that print alike. Sharing instances only saves work, so some may be missed."""
    if not levels or not isinstance(type, (Pointer, Slice, Map)):
        return type
    return (type.__class__, *[_key(part, levels - 1) for part in parts(type)])


def _expand(instance: Declared) -> Type | None:
    origin = instance.origin
    rhs = origin.rhs
    return rhs and substitute(rhs, bind(origin.type_params, instance.type_args))


class _AliasInstance(Alias):
    __slots__ = ()

    def load(self) -> None:
        if self._rhs is None:
            self._rhs = _expand(self)


class _NamedInstance(Named):
    __slots__ = ()

    def load(self) -> None:
        if self._rhs is None:
            rhs = _expand(self)
            if isinstance(rhs, Interface):
                rhs = Interface([self._adopt(method) for method in rhs.methods], rhs.embeddeds)
            self._rhs = rhs

    def _adopt(self, method: Func) -> Func:
        """A copy of a generic interface's method, with this instance as its receiver."""
        old = method.type
        if not isinstance(old, Signature):
            return method
        receiver = Var("", self, method.package, method.pos)
        return _copy_method(method, Signature(old.params, old.results, old.variadic, receiver))

    @property
    def methods(self) -> list[Func]:
        assert isinstance(self.origin, Named)
        return [self._specialize(method) for method in self.origin.methods]

    def method(self, name: str) -> Func | None:
        assert isinstance(self.origin, Named)
        method = self.origin.method(name)
        return method and self._specialize(method)

    def _specialize(self, method: Func) -> Func:
        own = self._methods.get(method.name)
        if own is None:
            own = self._methods[method.name] = _copy_method(method, INVALID)
            own.resolver = self._resolve_method
        return own

    def _resolve_method(self, method: Object) -> None:
        assert isinstance(method, Func)
        generic = method.origin.type
        if not isinstance(generic, Signature):
            method.resolver = self._resolve_method  # its declaration is being checked: try again later
            return
        old = generic.receiver or Var("", INVALID)
        receiver = Var(old.name, Pointer(self) if method.pointer_receiver else self, old.package, old.pos)
        bindings = bind(generic.receiver_type_params, self.type_args)
        # The constraints of a generic method may mention its receiver's parameters: `func (G[E]) m[P *E]()`.
        own = fresh_type_params(generic.type_params, bindings)
        signature = Signature(generic.params, generic.results, generic.variadic, receiver, own)
        method.type = substitute(signature, bindings | bind(generic.type_params, own))
