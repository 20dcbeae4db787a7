"""Whether a type implements an interface or satisfies a constraint, and if not, why.

Each check returns None or an Explanation, so that no text is built unless it is asked for.
"""

from __future__ import annotations

from gotool.types.format import Printer
from gotool.types.identity import holds_only_comparable, identical, is_subset, type_set
from gotool.types.lookup import can_implement, lookup
from gotool.types.model import INVALID, Interface, Pointer, Signature, Struct, Term, TypeParam, Union
from gotool.types.objects import Func
from gotool.types.predicates import comparable, strictly_comparable
from gotool.types.substitute import bind, substitute

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from gotool.types.format import Show
    from gotool.types.model import Type, TypeSet

    Explanation = Callable[[Show], str]
    Match = Callable[[Type, Type], bool]

_ANY_VERSION = 99


def implements(type: Type, interface: Type) -> bool:
    return _why_not(type, interface, False, _ANY_VERSION) is None


def implements_cause(type: Type, interface: Type, show: Show, constraint: bool = False) -> str:
    """Such as `T does not implement I (missing method m)`; empty if it does."""
    explain = _why_not(type, interface, constraint, _ANY_VERSION)
    return explain(show) if explain else ""


def unsatisfied(
    params: Sequence[TypeParam], args: Sequence[Type], show: Show, go_minor: int = _ANY_VERSION
) -> tuple[int, str] | None:
    """The first type argument that does not satisfy its constraint, and the message."""
    bindings = bind(params, args)
    for index, (param, arg) in enumerate(zip(params, args, strict=False)):
        explain = _why_not(arg, substitute(param.bound, bindings), True, go_minor)
        if explain:
            return index, explain(show)
    return None


def missing_method(type: Type, interface: Type, static: bool = True, match: Match = identical) -> Func | None:
    """The first method of the interface that the type lacks, or has with another signature.

    Unless `static`, an interface type may lack methods, since its dynamic type may have them.
    """
    wanted, shape = interface.underlying, type.underlying
    if not isinstance(wanted, Interface) or shape is INVALID:
        return None
    for method in type_set(wanted).methods:
        found = lookup(type, method.name, method.package).object
        if found is None and not static and isinstance(shape, Interface):
            continue
        if not can_implement(found) or not match(found.type, method.type):
            return None if has_invalid_embedded_field(type) else method
    return None


def missing_method_cause(type: Type, interface: Type, show: Show, static: bool = True) -> str:
    """Such as `(missing method m)`; empty if none is."""
    method = missing_method(type, interface, static)
    return explain_missing(type, method, show) if method else ""


def assertable(interface: Type, type: Type) -> bool:
    """Whether a value of the interface type could have this dynamic type."""
    return isinstance(type.underlying, Interface) or missing_method(type, interface) is None


def has_invalid_embedded_field(type: Type, seen: tuple[Type, ...] = ()) -> bool:
    """Whether an earlier error may be hiding fields and methods."""
    shape = type.underlying
    if isinstance(shape, Pointer):
        shape = shape.element.underlying
    if not isinstance(shape, Struct) or shape in seen or len(seen) > 20:
        return False
    embedded = [field.type for field in shape.fields if field.embedded]
    return any(each.actual is INVALID or has_invalid_embedded_field(each, (*seen, shape)) for each in embedded)


def pointer_to_interface_cause(type: Type, show: Show) -> str:
    """The hint for a common slip; empty if the type is something else."""
    shape = type.underlying
    if not isinstance(shape, Pointer) or not isinstance(shape.element.underlying, Interface):
        return ""
    kind = "type parameter" if isinstance(shape.element.actual, TypeParam) else "interface"
    return f"type {show(type)} is pointer to {kind}, not {kind}"


def explain_missing(type: Type, wanted: Func, show: Show) -> str:
    name = wanted.name
    found = lookup(type, name, wanted.package)
    if found.ambiguous:
        return f"(ambiguous selector {show(type)}.{name})"
    if found.needs_pointer:
        return f"(method {name} has pointer receiver)"
    if isinstance(found.object, Func):
        return f"(wrong type for method {name}){_have_and_want(found.object, wanted, show)}"
    if found.object:
        return f"({show(type)}.{name} is a field, not a method)"
    if not isinstance(type.underlying, Interface):
        similar = lookup(type, name, wanted.package, fold_case=True).object
        if isinstance(similar, Func) and similar.name == name:
            return f"(unexported method {name})"
        if isinstance(similar, Func):
            return f"(missing method {name}){_have_and_want(similar, wanted, show)}"
    return f"({pointer_to_interface_cause(type, show) or f'missing method {name}'})"


def _have_and_want(have: Func, want: Func, show: Show) -> str:
    """Packages are spelled out if that alone tells the two apart, and nothing is said if even that does not."""
    qualifier = show.qualifier if isinstance(show, Printer) else None
    for printer in (Printer(qualifier, param_names=False), Printer(param_names=False, field_packages=True)):
        first, second = (
            method.name + (printer.signature(method.type) if isinstance(method.type, Signature) else "")
            for method in (have, want)
        )
        if first != second:
            return f"\n\t\thave {first}\n\t\twant {second}"
    return ""


def _why_not(type: Type, interface: Type, constraint: bool, go_minor: int) -> Explanation | None:
    shape, wanted = type.underlying, interface.underlying
    verb = "satisfy" if constraint else "implement"

    def failure(show: Show, detail: str = "") -> str:
        return f"{show(type)} does not {verb} {show(interface)} {detail}".rstrip()

    if shape is INVALID or wanted is INVALID or (isinstance(shape, Pointer) and shape.element.underlying is INVALID):
        return None  # that has had its error
    if not isinstance(wanted, Interface):
        return lambda show: failure(
            show, f"({pointer_to_interface_cause(interface, show) or f'{show(interface)} is not an interface'})"
        )
    allowed = type_set(wanted)
    if allowed.is_all or (isinstance(shape, Interface) and type_set(shape).is_empty):
        return None
    if allowed.is_empty:
        return lambda show: f"cannot {verb} {show(interface)} (empty type set)"
    method = missing_method(type, wanted)
    if method:
        return lambda show: failure(show, explain_missing(type, method, show))
    if isinstance(shape, Interface):
        if not is_subset(type_set(shape).terms, allowed.terms):
            return failure
    elif not is_subset([Term(False, type)], allowed.terms):
        return lambda show: failure(show, _explain_terms(type, interface, allowed, show))
    if not holds_only_comparable(allowed) or strictly_comparable(type):
        return None
    if not (constraint and comparable(type)):
        return lambda show: f"{show(type)} does not {verb} comparable"
    return None if go_minor >= 20 else lambda show: f"{show(type)} to {verb} comparable requires go1.20 or later"


def _explain_terms(type: Type, interface: Type, allowed: TypeSet, show: Show) -> str:
    terms = allowed.terms or ()
    for term in terms:
        if identical(term.type, type.underlying):
            return f"(possibly missing ~ for {show(term.type)} in {show(interface)})"
    name, constraint = show(type), show(interface)
    if _mentions(interface, type):
        return f"({constraint} mentions {name}, but {name} is not in the type set of {constraint})"
    return f"({name} missing in {Printer().terms(terms)})"


def _mentions(element: Type, type: Type, depth: int = 0) -> bool:
    """Whether the type is written as a term somewhere in a constraint."""
    shape = element.actual if depth else element.underlying
    if isinstance(shape, Interface):
        return depth < 20 and any(_mentions(embedded, type, depth + 1) for embedded in shape.embeddeds)
    if isinstance(shape, Union):
        return any(_mentions(term.type, type, depth) for term in shape.terms)
    return identical(element, type)
