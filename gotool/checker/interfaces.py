"""Interface types, the unions in them, and the constraints of type parameters."""

from __future__ import annotations

from gotool.checker.codes import Code
from gotool.checker.evaluate import record_type, type_expr
from gotool.checker.operand import INVALID_TYPE
from gotool.syntax.nodes import Binary, Selector, Unary, unparen
from gotool.types.identity import identical, type_set
from gotool.types.model import Interface, Signature, Term, TypeParam, Union
from gotool.types.objects import Func, Receiver, TypeName
from gotool.types.typeset import duplicate_methods, overlapping_term
from gotool.types.universe import COMPARABLE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gotool.checker.context import Context
    from gotool.syntax.nodes import Expr, FieldList, Ident, InterfaceType
    from gotool.types.model import Declared, Type

MAX_UNION_TERMS = 100
_TOO_MANY_TERMS = f"cannot handle more than {MAX_UNION_TERMS} union terms (implementation limitation)"


def interface(cx: Context, e: InterfaceType) -> Type:
    t = Interface()
    methods: dict[str, Func] = {}
    embedded: list[Expr] = []
    embedded_types: list[Type] = []
    for element in e.elements.fields:
        if not element.names:
            embedded.append(element.type)
            embedded_types.append(_union(cx, element.type))
            continue
        name = element.names[0]
        if name.name == "_":
            cx.error(name.pos, Code.BLANK_IFACE_METHOD, "methods must have a unique non-blank name")
            continue
        signature = type_expr(cx, element.type)
        assert isinstance(signature, Signature)
        signature.receiver = Receiver("", t, cx.package, name.pos)
        method = Func(name.name, signature, cx.package, name.pos)
        if cx.info is not None:
            cx.info.defs[name] = method
        holder = methods.setdefault(name.name, method)
        if holder is not method:
            _report_duplicate(cx, name.pos, holder)
    t.methods, t.embeddeds = list(methods.values()), embedded_types
    if embedded:
        cx.later(lambda: _check_embedded(cx, t, embedded))
    return t


def _report_duplicate(cx: Context, pos: int, other: Func) -> None:
    notes = [(other.pos, f"other declaration of method {other.name}")] if other.package is cx.package else []
    cx.error(pos, Code.DUPLICATE_DECL, "duplicate method %s", other.name, notes=notes)


def _check_embedded(cx: Context, t: Interface, exprs: Sequence[Expr]) -> None:
    for index, method, earlier in duplicate_methods(t):
        if cx.file.version < 14 or not identical(method.type, earlier.type):
            _report_duplicate(cx, exprs[index].pos, earlier)
    if cx.file.version < 18:
        t.embeddeds = [each for e, each in zip(exprs, t.embeddeds, strict=True) if _embeddable_of_old(cx, e, each)]
        t.known_type_set = None


def _embeddable_of_old(cx: Context, e: Expr, embedded: Type) -> bool:
    """Before generics an interface could embed only an interface of methods."""
    underlying = embedded.underlying
    if isinstance(underlying, Union):
        return cx.requires(18, e.pos, "embedding interface element %s", underlying)
    if not isinstance(underlying, Interface):
        return underlying is INVALID_TYPE or cx.requires(18, e.pos, "embedding non-interface type %s", embedded)
    if isinstance(unparen(e), Selector) and not type_set(underlying).is_method_set:
        return cx.requires(18, e.pos, "embedding constraint interface %s", embedded)
    return True


def _union(cx: Context, e: Expr) -> Type:
    """`A | ~B | ...`; a lone term without a tilde is just its type."""
    links = []
    rest = e
    while isinstance(rest, Binary) and rest.op == "|":
        links.append(rest)
        rest = rest.x
    links.reverse()
    exprs = [rest, *(link.y for link in links)]
    terms = [_term(cx, term) for term in exprs]
    if len(terms) == 1 and not terms[0].tilde:
        return terms[0].type
    if len(terms) > MAX_UNION_TERMS:
        cx.error(exprs[MAX_UNION_TERMS].pos, Code.INVALID_UNION, _TOO_MANY_TERMS)
        return INVALID_TYPE
    if cx.info is not None:
        for count, link in enumerate(links, 2):
            record_type(cx, link, Union(terms[:count]))
    cx.later(lambda: _check_terms(cx, terms, exprs))
    return Union(terms)


def _term(cx: Context, e: Expr) -> Term:
    tilde, written = False, e
    if isinstance(e, Unary) and e.op == "~":
        tilde, e = True, e.x
    t = type_expr(cx, e)
    if isinstance(t.actual, TypeParam):
        if tilde:
            cx.error(e.pos, Code.MISPLACED_TYPE_PARAM, "type in term ~%s cannot be a type parameter", e)
        else:
            cx.error(e.pos, Code.MISPLACED_TYPE_PARAM, "term cannot be a type parameter")
        t = INVALID_TYPE
    if tilde and cx.info is not None:
        record_type(cx, written, Union([Term(tilde, t)]))
    return Term(tilde, t)


def _check_terms(cx: Context, terms: Sequence[Term], exprs: Sequence[Expr]) -> None:
    if len(type_set(Interface((), [Union(terms)])).terms or ()) > MAX_UNION_TERMS:
        cx.error(exprs[0].pos, Code.INVALID_UNION, _TOO_MANY_TERMS)
    for index, (term, e) in enumerate(zip(terms, exprs, strict=True)):
        t, underlying = term.type, term.type.underlying
        if t.actual is INVALID_TYPE:
            continue
        if term.tilde and isinstance(underlying, Interface):
            cx.error(e.pos, Code.INVALID_UNION, "invalid use of ~ (%s is an interface)", t)
        elif term.tilde and not identical(t, underlying):
            cx.error(e.pos, Code.INVALID_UNION, "invalid use of ~ (underlying type of %s is %s)", t, underlying)
        elif isinstance(underlying, Interface):
            if type_set(underlying).methods:
                cx.error(e.pos, Code.INVALID_UNION, "cannot use %s in union (%s contains methods)", str(t), str(t))
            elif t is COMPARABLE:
                cx.error(e.pos, Code.INVALID_UNION, "cannot use comparable in union")
            elif type_set(underlying).comparable:
                cx.error(e.pos, Code.INVALID_UNION, "cannot use %s in union (%s embeds comparable)", str(t), str(t))
        elif (other := overlapping_term(terms, index)) >= 0:
            template = "overlapping terms %s and %s"
            cx.error(e.pos, Code.INVALID_UNION, template, str(Union([term])), str(Union([terms[other]])))


def declare_type_params(cx: Context, owner: Declared | Signature, fields: FieldList) -> None:
    """All the names come into scope, and to their owner, before any constraint: that may mention them both."""
    params = new_type_params(cx, [name for field in fields.fields for name in field.names])
    owner.type_params = params
    outer, cx.in_type_params = cx.in_type_params, True
    remaining = iter(params)
    for field in fields.fields:
        constraint = _constraint(cx, field.type)
        for _ in field.names:
            next(remaining).constraint = constraint
    cx.in_type_params = outer


def new_type_params(cx: Context, names: Sequence[Ident]) -> list[TypeParam]:
    params = []
    for index, name in enumerate(names):
        declared = TypeName(name.name, INVALID_TYPE, cx.package, name.pos)
        declared.type = param = TypeParam(declared, index)
        cx.declare(cx.scope, name, declared)
        params.append(param)
    return params


def _constraint(cx: Context, e: Expr) -> Type:
    if (isinstance(e, Unary) and e.op == "~") or (isinstance(e, Binary) and e.op == "|"):
        implicit = Interface((), [_union(cx, e)], implicit=True)
        cx.later(lambda: _check_embedded(cx, implicit, [e]))
        return implicit
    t = type_expr(cx, e)
    if isinstance(t.actual, TypeParam):
        cx.error(e.pos, Code.MISPLACED_TYPE_PARAM, "cannot use a type parameter as constraint")
        return INVALID_TYPE
    return t
