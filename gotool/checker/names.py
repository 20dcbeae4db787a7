"""Identifiers and qualified identifiers, as operands and as types."""

from __future__ import annotations

from gotool.checker.codes import Code
from gotool.checker.cycles import may_refer_to
from gotool.checker.imports import UnboundImport, find_through_imports
from gotool.checker.operand import (
    BUILTIN,
    CONSTANT,
    INVALID_TYPE,
    NIL,
    TYPE,
    VALUE,
    VARIABLE,
    BuiltinOperand,
    Operand,
    invalid,
)
from gotool.syntax.nodes import Ident
from gotool.types.objects import Builtin, Const, Func, LocalVar, Nil, PackageName, TypeName, Var, is_exported
from gotool.types.universe import ANY, COMPARABLE, IOTA

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.checker.context import Context
    from gotool.checker.operand import Mode
    from gotool.syntax.nodes import Expr, Selector
    from gotool.types.model import Type
    from gotool.types.objects import Object, Scope

_MODES: dict[type, Mode] = {Func: VALUE, TypeName: TYPE, Var: VARIABLE, Nil: NIL}


def find(cx: Context, name: str) -> Object | None:
    """What a name means here."""
    scope: Scope | None = cx.scope
    while scope is not None:
        if name in scope.objects:
            found = scope.objects[name]
            if type(found) is UnboundImport:
                break
            return found
        scope = scope.parent
    return find_through_imports(cx, name)


def identifier(cx: Context, e: Ident) -> Operand:
    found = find(cx, e.name)
    if isinstance(found, LocalVar):
        found.used = True
        if cx.info is not None:
            cx.info.uses[e] = found
        t = found.type
        return Operand(VARIABLE, e, t) if t is not INVALID_TYPE else invalid(e)
    if found is None:
        _report_undefined(cx, e)
    if found is None or not _refer(cx, e, found):
        return invalid(e)
    if found is IOTA:
        if cx.iota is None:
            cx.error(e.pos, Code.INVALID_IOTA, "cannot use iota outside constant declaration")
            return invalid(e)
        return Operand(CONSTANT, e, found.type, cx.iota)
    if type(found) is PackageName:
        cx.error(e.pos, Code.INVALID_PKG_USE, "use of package %s not in selector", e)
        return invalid(e)
    return _object_operand(e, found)


def type_name(cx: Context, e: Ident) -> Type:
    found = find(cx, e.name)
    if isinstance(found, TypeName):
        return found.type if _refer(cx, e, found) else INVALID_TYPE
    if found is None:
        _report_undefined(cx, e)
    else:
        cx.error(e.pos, Code.NOT_A_TYPE, "%s (%s) is not a type", e, found.role)
        if isinstance(found, LocalVar):
            found.used = True
    return INVALID_TYPE


def imported_name(cx: Context, e: Selector) -> Operand | None:
    """The operand for `package.Name`; None if the selector is of another kind."""
    file = cx.file
    if type(e.x) is not Ident or not (e.x.name in file.scope.objects or file.unbound or file.lost_qualifier):
        return None
    qualifier = find(cx, e.x.name)
    if qualifier is None and file.lost_qualifier:
        return invalid(e)
    if type(qualifier) is not PackageName:
        return None
    qualifier.used = True
    package, name = qualifier.imported, e.name.name
    member = package.scope.lookup(name)
    if member is None:
        if not package.fake:
            alike = [other for other in package.scope.names() if other.lower() == name.lower() and is_exported(other)]
            template = "undefined: %s%s"
            cx.error(e.name.pos, Code.UNDECLARED_IMPORTED_NAME, template, e, f" (but have {alike[0]})" if alike else "")
        return invalid(e)
    if not is_exported(name):
        cx.error(e.name.pos, Code.UNEXPORTED_NAME, "name %s not exported by package %s", name, package.name)
    if cx.info is not None:
        cx.info.uses[e.x] = qualifier
        cx.info.uses[e.name] = member
    return _object_operand(e, member)


def depend_on(cx: Context, declared: Object) -> bool:
    """Resolve an object of this package, and note the reference. False if that closes an invalid cycle."""
    if declared.resolver is not None:
        declared.resolve()
    elif declared in cx.unit.resolving and not may_refer_to(cx, declared):
        declared.type = INVALID_TYPE
        return False
    if type(declared) is not TypeName:
        cx.dependencies[declared] = None
    return True


def _refer(cx: Context, e: Ident, found: Object) -> bool:
    """Note a use of an object that is no local variable. False if it cannot be used."""
    if cx.info is not None:
        cx.info.uses[e] = found
    if found.package is cx.package:
        cx.file.named.add(found)
        return depend_on(cx, found)
    if found.package is not None:
        cx.file.dot_imports[found].used = True
    elif cx.file.version < 18 and (found is ANY.object or found is COMPARABLE.object):
        return cx.requires(18, e.pos, "predeclared %s", e)
    return True


def _report_undefined(cx: Context, e: Ident) -> None:
    if e.name == "_":
        cx.error(e.pos, Code.INVALID_BLANK, "cannot use _ as value or type")
    elif not (cx.file.lost_names and is_exported(e.name)):
        cx.error(e.pos, Code.UNDECLARED_NAME, "undefined: %s", e)


def _object_operand(e: Expr, found: Object) -> Operand:
    t = found.type
    if t is INVALID_TYPE:
        return BuiltinOperand(found.name, BUILTIN, e) if type(found) is Builtin else invalid(e)
    if type(found) is Const:
        return Operand(CONSTANT, e, t, found.value)
    return Operand(_MODES[type(found)], e, t)
