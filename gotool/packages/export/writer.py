"""Encodes a package's declarations."""

from __future__ import annotations

import marshal

from gotool import constant
from gotool.packages import export
from gotool.types import model
from gotool.types.objects import Const, Func, TypeName, is_exported

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from gotool.types.objects import Object, Package, Var

# Types that share parts are written out in full, and so can grow exponentially.
MAX_TYPE_PARTS = 1_000_000
MAX_TYPE_DEPTH = 200

_BASIC_INDICES = {basic: index for index, basic in enumerate(model.BASICS)}


class Unexportable(Exception):
    """A declaration has a type that is past the limits above."""


def encode_package(package: Package, imports: list[str]) -> tuple[bytes, list[str]]:
    """The data, and the names whose records hold an invalid type, as those that come from C do.

    Reading the objects resolves them, so a lazy checker may have new diagnostics afterwards.
    """
    names = package.scope.names()
    writer = _Writer(package, [name for name in names if is_exported(name)])
    records = {}
    while writer.wanted:
        name = writer.wanted.pop()
        if name not in records:
            records[name] = marshal.dumps(writer.record(package.scope[name]), export.MARSHAL_VERSION)
    others = " ".join(name for name in names if name not in records)
    data = marshal.dumps((package.name, imports, dict(sorted(records.items())), others), export.MARSHAL_VERSION)
    return data, sorted(writer.opaque)


class _Writer:
    def __init__(self, package: Package, wanted: list[str]) -> None:
        self.package = package
        self.wanted = wanted  #: names that need a record
        self.opaque: set[str] = set()  #: names whose records hold an invalid type
        self._name = ""
        self._parts = self._depth = 0
        self._param_indices: dict[model.TypeParam, int] = {}

    def record(self, declared: Object) -> Any:
        self._name, self._parts = declared.name, 0
        type = declared.type
        if isinstance(declared, Const):
            return (
                export.CONST,
                self._type(model.INVALID if declared.value is None else type),
                constant.encode(declared.value),
            )
        if isinstance(declared, Func) and isinstance(type, model.Signature):
            return export.FUNC, self._type_params(type.type_params), self._type(type)
        if isinstance(declared, TypeName) and isinstance(type, model.Declared):
            params, rhs = self._type_params(type.type_params), self._type(type.rhs or model.INVALID)
            if isinstance(type, model.Named):
                return export.NAMED, params, rhs, [self._method(method) for method in type.methods]
            return export.ALIAS, params, rhs, []
        return export.VAR, self._type(type)

    def _method(self, method: Func) -> Any:
        signature = method.type
        if not isinstance(signature, model.Signature):
            signature = model.Signature()  # its error has been reported
        receiver = signature.receiver.name if signature.receiver else ""
        params = self._type_params([*signature.receiver_type_params, *signature.type_params])
        return method.name, method.pointer_receiver, receiver, params, self._type(signature)

    def _type_params(self, params: Sequence[model.TypeParam]) -> Any:
        self._param_indices = {param: index for index, param in enumerate(params)}
        return [(param.object.name, self._type(param.constraint)) for param in params]

    def _type(self, type: model.Type) -> Any:
        self._parts += 1
        self._depth += 1
        if self._parts > MAX_TYPE_PARTS or self._depth > MAX_TYPE_DEPTH:
            raise Unexportable(f"the type of {self._name} is too large or too deeply nested (implementation limit)")
        if type is model.INVALID or (isinstance(type, model.Array) and type.length < 0):
            self.opaque.add(self._name)
        encoded = self._encode(type)
        self._depth -= 1
        return encoded

    def _encode(self, type: model.Type) -> Any:
        match type:
            case model.Basic():
                return _BASIC_INDICES[type]
            case model.Declared() if type.origin is not type:
                return export.INSTANCE, self._type(type.origin), [self._type(arg) for arg in type.type_args]
            case model.Declared() if type.object.package is self.package:
                self.wanted.append(type.object.name)
                return type.object.name
            case model.Declared():
                return export.FOREIGN, self._owner(type.object), type.object.name
            case model.Pointer():
                return export.POINTER, self._type(type.element)
            case model.Slice():
                return export.SLICE, self._type(type.element)
            case model.Signature():
                return export.SIGNATURE, self._variables(type.params), self._variables(type.results), type.variadic
            case model.TypeParam():
                return export.TYPE_PARAM, self._param_indices[type]
            case model.Array():
                return export.ARRAY, self._type(type.element), type.length
            case model.Map():
                return export.MAP, self._type(type.key), self._type(type.element)
            case model.Chan():
                return export.CHAN, self._type(type.element), type.direction
            case model.Struct():
                fields = [(f.name, self._type(f.type), self._owner(f), f.embedded, f.tag) for f in type.fields]
                return export.STRUCT, fields
            case model.Interface():
                methods = [(method.name, self._type(method.type), self._owner(method)) for method in type.methods]
                return export.INTERFACE, methods, [self._type(each) for each in type.embeddeds], type.implicit
            case model.Union():
                return export.UNION, [(term.tilde, self._type(term.type)) for term in type.terms]
        raise AssertionError(type)

    def _variables(self, variables: Sequence[Var]) -> Any:
        return [(variable.name, self._type(variable.type)) for variable in variables]

    def _owner(self, declared: Object) -> str | None:
        """The path of an object's package: None for this one, and "" for the universe."""
        package = declared.package
        return None if package is self.package else package.path if package else ""
