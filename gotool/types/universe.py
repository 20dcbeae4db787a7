"""The predeclared names, and package unsafe."""

from __future__ import annotations

from gotool.types import model
from gotool.types.model import INVALID, Alias, Interface, Named, Signature
from gotool.types.objects import Builtin, Const, Func, Nil, Package, Scope, TypeName, Var

UNIVERSE = Scope()
UNSAFE = Package("unsafe", "unsafe", UNIVERSE)

ANY = Alias(TypeName("any", INVALID), Interface())
ERROR = Named(TypeName("error", INVALID))
ERROR.rhs = Interface([Func("Error", Signature((), [Var("", model.STRING_TYPE)], receiver=Var("", ERROR)))])
COMPARABLE_INTERFACE = Interface()  #: the one interface whose type set is the comparable types
COMPARABLE = Named(TypeName("comparable", INVALID), COMPARABLE_INTERFACE)
IOTA = Const("iota", model.UNTYPED_INT)
NIL = Nil("nil", model.UNTYPED_NIL)

_BUILTINS = "append cap clear close complex copy delete imag len make max min new panic print println real recover"
_UNSAFE_BUILTINS = "Add Alignof Offsetof Sizeof Slice SliceData String StringData"


def _declare_all() -> None:
    for basic in model.BASICS:
        if basic.name.isalnum():
            UNIVERSE.insert(TypeName(basic.name, basic))
    for declared in (ANY, ERROR, COMPARABLE):
        declared.object.type = declared
        UNIVERSE.insert(declared.object)
    for name, value in (("true", True), ("false", False)):
        constant = Const(name, model.UNTYPED_BOOL)
        constant.value = value
        UNIVERSE.insert(constant)
    IOTA.value = 0
    UNIVERSE.insert(IOTA)
    UNIVERSE.insert(NIL)
    for name in _BUILTINS.split():
        UNIVERSE.insert(Builtin(name, INVALID))
    UNSAFE.scope.insert(TypeName("Pointer", model.UNSAFE_POINTER, UNSAFE))
    for name in _UNSAFE_BUILTINS.split():
        UNSAFE.scope.insert(Builtin(name, INVALID, UNSAFE))


_declare_all()
