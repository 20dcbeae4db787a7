"""Follows a function that is used as a value to the code that may call it.

`init` often puts a kernel in a variable, and a constructor in a field. Their users then call it without naming it. The
search goes by names and by how types are written, so it may find too much, which only costs time.
"""

from __future__ import annotations

import re
from functools import cached_property
from typing import NamedTuple

from gotool.source import SourceError
from gotool.syntax import nodes
from gotool.syntax.parser import parse_body
from gotool.types.objects import is_exported

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    from gotool.analysis.verify.callers.mentions import Declaration, Mentions

_HOLD_ANYTHING = ("any", "Value")  # The second is sync/atomic's.


class Carrier(NamedTuple):
    """An expression that gives the value: a name or a selector, or else a call of one."""

    name: str
    is_selected: bool = False
    is_called: bool = False

    @classmethod
    def of(cls, declaration: Declaration, is_called: bool = False) -> Carrier:
        return cls(declaration.short_name, bool(declaration.receiver), is_called)


class Types:
    """What a package's declarations say about where functions and methods can be found."""

    def __init__(self, files: Sequence[nodes.File]) -> None:
        groups = [decl for file in files for decl in file.decls if isinstance(decl, nodes.GenDecl)]
        self._specs = [spec for group in groups for spec in group.specs if not isinstance(spec, nodes.ImportSpec)]
        self._named = {spec.name.name: spec.type for spec in self._specs if isinstance(spec, nodes.TypeSpec)}

    @cached_property
    def fields(self) -> set[str]:
        """The names of all fields that may hold a function."""
        return {name for spec in self._specs if spec.type for name in self.fields_in(spec.type)}

    @cached_property
    def visible(self) -> set[str]:
        """The types whose methods other packages can call: the exported, and what something exported shows."""
        found = [name for name in self._named if is_exported(name)]
        variables = (spec for spec in self._specs if isinstance(spec, nodes.ValueSpec))
        values = (value for spec in variables if is_exported(spec.names[0].name) for value in spec.values)
        literals = (each for value in values for each in value.walk() if isinstance(each, nodes.CompositeLit))
        found += [_name_of(each.type) for each in literals if each.type]
        for name in found:
            if isinstance(type := self._named.get(name), nodes.StructType):
                shown = (each for each in type.fields.fields if not each.names or is_exported(each.names[0].name))
                found += {_name_of(part) for field in shown for part in field.type.walk()}.difference(found)
        return set(found)

    def fields_in(self, type: nodes.Node) -> Iterator[str]:
        """Those among the fields of a type, and of the types that it is made of."""
        for part in self._parts(type, into_structs=True):
            for field in part.fields.fields if isinstance(part, nodes.StructType) else ():
                yield from (name.name for name in field.names if self.holds_function(field.type))

    def holds_function(self, type: nodes.Node) -> bool:
        """Whether it may hold one other than in a field."""
        parts = self._parts(type, into_structs=False)
        return any(isinstance(each, nodes.FuncType) or _name_of(each) in _HOLD_ANYTHING for each in parts)

    def _parts(self, type: nodes.Node, into_structs: bool) -> Iterator[nodes.Node]:
        pending, seen = [type], set()
        while pending:
            yield (part := pending.pop())
            if isinstance(part, nodes.Ident) and part.name in self._named and part.name not in seen:
                seen.add(part.name)
                pending.append(self._named[part.name])
            elif not isinstance(part, nodes.FuncType | nodes.InterfaceType):
                pending += part.children() if into_structs or not isinstance(part, nodes.StructType) else ()


class Flow:
    """Where the value of one declaration goes."""

    def __init__(self, mentions: Mentions, types: Types, start: Declaration, users: Iterable[Declaration]) -> None:
        self.holders: list[Declaration] = []  #: The variables that get it, and the code that gets it without its name.
        self.is_handed_out = False  #: Whether another package may get it.
        self._mentions, self._types = mentions, types
        self._pending = [(user, Carrier.of(start), True) for user in users]
        self._fields: set[str] = set()
        seen = set()
        while self._pending:
            if (task := self._pending.pop()) not in seen:
                seen.add(task)
                self._search(*task)

    def _search(self, user: Declaration, carrier: Carrier, follows_results: bool) -> None:
        """The results of a function that was only passed the value are followed where it is called."""
        is_only_called = not re.search(rf"\b{carrier.name}\b(?!\()|\bfunc\(", user.code)
        if is_only_called and not carrier.is_called:
            return
        parts, carriers, known = _nodes_of(user), {carrier}, 0
        while known < len(carriers):  # A local variable that gets the value is one more carrier.
            known = len(carriers)
            for node in parts:
                for target in _targets_of(node, carriers):
                    self._assign(user, target, carriers)
        for node in parts:
            if isinstance(node, nodes.CompositeLit):
                self._fill(node, carriers)
            elif isinstance(node, nodes.Call) and _any_carries(node.args, carriers):
                self._pass(user, node, carriers)
            elif isinstance(node, nodes.Return) and follows_results and _any_carries(node.results, carriers):
                self._give_back(user)

    def _assign(self, user: Declaration, target: nodes.Expr, carriers: set[Carrier]) -> None:
        while isinstance(target, nodes.Index | nodes.Star | nodes.Paren):
            target = target.x
        if isinstance(target, nodes.Selector):
            self._put_in_field(target.name.name)
        elif isinstance(target, nodes.Ident):
            variable = self._mentions.declarations.get(target.name) if target.name in user.globals else None
            if not (variable and isinstance(variable.node, nodes.ValueSpec)):
                carriers.add(Carrier(target.name))
            elif not variable.node.type or self._types.holds_function(variable.node.type):
                self.holders.append(variable)

    def _fill(self, literal: nodes.CompositeLit, carriers: set[Carrier]) -> None:
        for element in (each for each in literal.elements if _carries(each, carriers)):
            if isinstance(element, nodes.KeyValue) and _name_of(element.key) in self._types.fields:
                self._put_in_field(_name_of(element.key))
            elif literal.type and not (isinstance(element, nodes.CompositeLit) and _has_keys(element)):
                for name in self._types.fields_in(literal.type):
                    self._put_in_field(name)

    def _put_in_field(self, name: str) -> None:
        if name not in self._fields and name in self._types.fields:
            self._fields.add(name)
            self._add_users(self._mentions.selecting(name), Carrier(name, is_selected=True))

    def _pass(self, user: Declaration, call: nodes.Call, carriers: set[Carrier]) -> None:
        function = call.func.x if isinstance(call.func, nodes.Index) else call.func
        name, is_method = _name_of(function), isinstance(function, nodes.Selector)
        for callee in self._mentions.callees(user):
            if callee.function and (callee.short_name, bool(callee.receiver)) == (name, is_method):
                self._pending += [(callee, Carrier(parameter), False) for parameter in sorted(callee.parameters)]
        if isinstance(function, nodes.Selector) and name == "Store":  # as of an atomic.Value
            self._assign(user, function.x, carriers)
        # What `init` gives to another package is called later, by code that is not searched.
        self.is_handed_out |= user.name == "init" and is_method and name not in user.selected and "Once" not in name

    def _give_back(self, user: Declaration) -> None:
        results = user.function.type.results if user.function else None
        if results and any(self._types.holds_function(field.type) for field in results.fields):
            self.is_handed_out |= is_exported(user.short_name)
            self._add_users(self._mentions.mentioning(user), Carrier.of(user, is_called=True))

    def _add_users(self, users: Sequence[Declaration], carrier: Carrier) -> None:
        self.holders += users
        self._pending += [(user, carrier, True) for user in users]


def _nodes_of(declaration: Declaration) -> list[nodes.Node]:
    """All that is in a function's body or a variable's value. Code with a syntax error cannot be run anyway."""
    node = declaration.node
    try:
        roots = [parse_body(declaration.file, node)] if isinstance(node, nodes.FuncDecl) else node.values
    except SourceError:
        return []
    return [each for root in roots if root for each in root.walk()]


def _targets_of(node: nodes.Node, carriers: set[Carrier]) -> Sequence[nodes.Expr]:
    """What a statement assigns the value to."""
    if isinstance(node, nodes.Range):
        return [node.value] if node.value and _carries(node.x, carriers) else []
    if not isinstance(node, nodes.Assign | nodes.ValueSpec):
        return []
    targets, values = (node.lhs, node.rhs) if isinstance(node, nodes.Assign) else (node.names, node.values)
    if len(targets) == len(values):
        return [target for target, value in zip(targets, values, strict=True) if _carries(value, carriers)]
    return targets if _any_carries(values, carriers) else []


def _any_carries(values: Iterable[nodes.Node], carriers: set[Carrier]) -> bool:
    return any(_carries(each, carriers) for each in values)


def _carries(value: nodes.Node, carriers: set[Carrier]) -> bool:
    """Whether an expression may give the function, or something that holds or calls it."""
    pending = [value]
    while pending:
        part = pending.pop()
        if isinstance(part, nodes.FuncLit):
            names = {each.name for each in carriers}
            if any(isinstance(each, nodes.Ident) and each.name in names for each in part.body.walk()):
                return True
        elif _as_carrier(part) in carriers:
            return True
        elif isinstance(part, nodes.Call):
            pending += part.args
        elif not isinstance(part, nodes.Binary):
            pending += [part.x] if isinstance(part, nodes.Selector) else part.children()
    return False


def _as_carrier(value: nodes.Node) -> Carrier:
    named = value.func if isinstance(value, nodes.Call) else value
    return Carrier(_name_of(named), isinstance(named, nodes.Selector), named is not value)


def _name_of(node: nodes.Node) -> str:
    """The name that an identifier or a selector ends in. Anything else has none."""
    node = node.name if isinstance(node, nodes.Selector) else node
    return node.name if isinstance(node, nodes.Ident) else ""


def _has_keys(literal: nodes.CompositeLit) -> bool:
    return any(isinstance(each, nodes.KeyValue) for each in literal.elements)
