"""Decodes export data: an object when it is looked up, and a type's structure and methods when they are used."""

from __future__ import annotations

import marshal
from functools import partial

from gotool import cache, constant
from gotool.errors import Error
from gotool.packages import export
from gotool.types import model
from gotool.types.objects import Const, Field, Func, TypeName, Var
from gotool.types.universe import UNIVERSE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any, TypeVar

    from gotool.types.objects import Object, Package

    T = TypeVar("T")
    TypeParams = Sequence[model.TypeParam]


def decode_outline(data: bytes, path: str) -> tuple[str, list[str]]:
    """The package's name, and the paths that it imports."""
    with _Decoding(path):
        name, imports, _, _ = marshal.loads(data)
        return _expect(str, name), [_expect(str, each) for each in imports]


def decode_package(data: bytes, package: Package, importer: Callable[[str], Package]) -> None:
    """Fill in a package from data whose checksum has been verified. `importer` gives those that it refers to."""
    with _Decoding(package.path):
        name, _, records, others = marshal.loads(data)
        package.name = _expect(str, name)
        names = [_expect(str, each) for each in records] + _expect(str, others).split()
        package.scope.pending = dict.fromkeys(names, _Reader(package, _expect(dict, records), importer).object)


class _Decoding:
    """A context manager that turns the failure to take data apart into an `Error`."""

    def __init__(self, path: str) -> None:
        self._path = path

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, export.MALFORMED):
            advice = f"delete {cache.folder()}, or else install gotool again"
            raise Error(f"the export data of {self._path} is damaged: {advice}") from error


def _expect(kind: type[T], value: object) -> T:
    """Check the type of a value that would otherwise only fail later, in the checker."""
    if not isinstance(value, kind):
        raise TypeError(value)
    return value


class _Reader:
    def __init__(self, package: Package, records: dict[str, bytes], importer: Callable[[str], Package]) -> None:
        self._package = package
        self._records = records
        self._importer = importer
        self._decoding = _Decoding(package.path)

    def object(self, name: str) -> Object:
        with self._decoding:
            return self._object(name)

    def _object(self, name: str) -> Object:
        package = self._package
        if name not in self._records:
            return Var(name, model.INVALID, package)  # unexported, and no exported name leads to it
        match marshal.loads(self._records[name]):
            case export.CONST, type, value:
                return self._constant(name, self._type(type, ()), constant.decode(value))
            case export.VAR, type:
                return Var(name, self._type(type, ()), package)
            case export.FUNC, type_params, type:
                params = self._type_params(type_params)
                signature = self._signature(type, params)
                signature.type_params = params
                return Func(name, signature, package)
            case kind, *definition:
                type_name = TypeName(name, model.INVALID, package)
                type_name.type = named = model.Named(type_name) if kind == export.NAMED else model.Alias(type_name)
                named.loader = partial(self._define, definition)
                return type_name
        raise ValueError(name)

    def _constant(self, name: str, type: model.Type, value: constant.Value | None) -> Const:
        flags = _expect(model.Basic, type.underlying).flags
        wanted = {"bool": model.BOOLEAN, "string": model.STRING}.get(constant.kind(value), model.NUMERIC)
        if value is not None and not flags & wanted:
            raise ValueError(value)
        declared = Const(name, type, self._package)
        declared.value = value
        return declared

    def _define(self, definition: Any, declared: model.Declared) -> None:
        with self._decoding:
            type_params, rhs, methods = definition
            declared.type_params = params = self._type_params(type_params)
            declared.rhs = self._type(rhs, params)
            if isinstance(declared, model.Named):
                declared.claim_interface_methods()
                for name, pointer_receiver, *signature in methods:
                    method = Func(_expect(str, name), model.INVALID, self._package, 0, pointer_receiver)
                    method.resolver = partial(self._resolve_method, declared, pointer_receiver, signature)
                    declared.add_method(method)

    def _resolve_method(self, base: model.Named, pointer_receiver: bool, data: Any, method: Object) -> None:
        with self._decoding:
            receiver_name, type_params, type = data
            params = self._type_params(type_params)
            inherited, own = params[: len(base.type_params)], params[len(base.type_params) :]
            receiver = _instantiate(base, inherited) if inherited else base
            signature = self._signature(type, params)
        receiver_type = model.Pointer(receiver) if pointer_receiver else receiver
        signature.receiver = Var(receiver_name, receiver_type, self._package)
        signature.receiver_type_params, signature.type_params = inherited, own
        for index, param in enumerate(own):
            param.index = index
        method.type = signature

    def _type_params(self, data: Any) -> TypeParams:
        names = [TypeName(_expect(str, name), model.INVALID, self._package) for name, _ in data]
        params = [model.TypeParam(name, index) for index, name in enumerate(names)]
        for param, (_, constraint) in zip(params, data, strict=True):
            param.object.type = param
            param.constraint = self._type(constraint, params)
        return params

    def _type(self, data: Any, params: TypeParams) -> model.Type:
        if isinstance(data, int):
            return model.BASICS[data]
        if isinstance(data, str):
            return self._package.scope[data].type
        match data:
            case export.POINTER, element:
                return model.Pointer(self._type(element, params))
            case export.SLICE, element:
                return model.Slice(self._type(element, params))
            case export.FOREIGN, path, name:
                owner = self._owner(path)
                return (owner.scope if owner else UNIVERSE)[name].type
            case export.TYPE_PARAM, index:
                return params[int(index)]
            case export.INSTANCE, generic, args:
                return _instantiate(self._type(generic, params), [self._type(arg, params) for arg in args])
            case export.ARRAY, element, length:
                return model.Array(self._type(element, params), _expect(int, length))
            case export.MAP, key, element:
                return model.Map(self._type(key, params), self._type(element, params))
            case export.CHAN, element, direction:
                return model.Chan(self._type(element, params), direction)
            case export.STRUCT, fields:
                return model.Struct([self._field(params, *field) for field in fields])
            case export.INTERFACE, methods, embeddeds, implicit:
                return self._interface(methods, [self._type(each, params) for each in embeddeds], implicit, params)
            case export.UNION, terms:
                return model.Union([model.Term(tilde, self._type(type, params)) for tilde, type in terms])
        return self._signature(data, params)

    def _field(self, params: TypeParams, name: str, type: Any, owner: str | None, embedded: bool, tag: bytes) -> Field:
        return Field(_expect(str, name), self._type(type, params), self._owner(owner), 0, embedded, _expect(bytes, tag))

    def _interface(self, methods: Any, embeddeds: list[model.Type], implicit: bool, params: TypeParams) -> model.Type:
        functions: list[Func] = []
        interface = model.Interface(functions, embeddeds, implicit)
        for name, type, owner in methods:
            signature = self._signature(type, params)
            signature.receiver = Var("", interface, self._package)
            functions.append(Func(_expect(str, name), signature, self._owner(owner)))
        return interface

    def _signature(self, data: Any, params: TypeParams) -> model.Signature:
        _, inputs, outputs, variadic = data
        parameters = self._variables(inputs, params)
        if variadic:
            _expect(model.Slice, parameters[-1].type)
        return model.Signature(parameters, self._variables(outputs, params), variadic)

    def _variables(self, data: Any, params: TypeParams) -> list[Var]:
        return [Var(_expect(str, name), self._type(type, params), self._package) for name, type in data]

    def _owner(self, path: str | None) -> Package | None:
        if not path:
            return self._package if path is None else None
        return self._importer(_expect(str, path))


def _instantiate(generic: model.Type, args: Sequence[model.Type]) -> model.Type:
    from gotool.types.substitute import instantiate

    return instantiate(generic, args)
