"""Follows a function that is used as a value to the code that may call it.

`init` often puts a kernel in a variable, and a constructor in a field. Their users then call it without naming it. The
search goes by names and by how types are written, so it may find too much, which only costs time.
"""

from __future__ import annotations

import re
from itertools import product
from typing import NamedTuple

from gotool.analysis.verify.callers.written_types import name_of
from gotool.syntax import nodes
from gotool.types.objects import is_exported

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from gotool.analysis.verify.callers.mentions import Declaration, Mentions
    from gotool.analysis.verify.callers.written_types import Types

    Assignment = tuple[nodes.Expr, nodes.Expr]  # a place, and its new value

#: The methods of sync and sync/atomic that keep an argument in their receiver.
_STORING = ("Store", "Swap", "CompareAndSwap", "LoadOrStore", "Put")


class Carrier(NamedTuple):
    """An expression that gives the value: a name or a selector, or else a call of one."""

    name: str
    is_selected: bool = False
    is_called: bool = False

    @classmethod
    def of(cls, declaration: Declaration, is_called: bool = False) -> Carrier:
        return cls(declaration.short_name, bool(declaration.receiver), is_called)


class Flow:
    """Where the value of one declaration goes."""

    def __init__(self, mentions: Mentions, types: Types, start: Declaration, users: Iterable[Declaration]) -> None:
        self.holders: list[Declaration] = []  #: The variables that get it, and the code that gets it without its name.
        #: Each name under which some code may call it.
        self.names: dict[tuple[Declaration, Carrier], None] = {}
        self.is_handed_out = False  #: Whether another package may get it.
        self._mentions, self._types = mentions, types
        self._pending = [(user, Carrier.of(start), True) for user in users]
        self._fields: set[str] = set()
        self._outputs: set[tuple[Declaration, int]] = set()  # the parameters through which it is stored
        seen = set()
        while self._pending:
            if (task := self._pending.pop()) not in seen:
                seen.add(task)
                self._search(*task)

    def _search(self, user: Declaration, carrier: Carrier, follows_results: bool) -> None:
        """The results of a function that was only passed the value are followed where it is called."""
        self.names[user, carrier] = None
        is_only_called = not re.search(rf"\b{carrier.name}\b(?!\()|\bfunc\(", user.code)
        if is_only_called and not carrier.is_called:
            return
        parts, carriers, known = user.parts(), {carrier}, 0
        assignments = _assignments(parts)
        while known < len(carriers):  # A local variable that gets the value is one more carrier.
            known = len(carriers)
            for target, value in assignments:
                if _carries(value, carriers):
                    self._assign(user, target, carriers, assignments)
        self.names |= dict.fromkeys((user, each) for each in sorted(carriers))
        results = _listed(user.function.type.results) if user.function else []
        is_returned = _any_carries((name for name, _ in results), carriers)
        for node in parts:
            if isinstance(node, nodes.CompositeLit):
                self._fill(node, carriers)
            elif isinstance(node, nodes.Call) and _any_carries(node.args, carriers):
                self._pass(user, node, carriers)
            elif isinstance(node, nodes.Return):
                is_returned |= _any_carries(node.results, carriers)
        if is_returned and follows_results:
            self._give_back(user)

    def _assign(self, user: Declaration, target: nodes.Expr, carriers: set[Carrier], own: list[Assignment]) -> None:
        """`own` are all of the user's assignments."""
        root = _root(target)
        if isinstance(root, nodes.Selector):
            self._put_in_field(root.name.name)
            self.is_handed_out |= root.name.name not in user.selected  # It is another package's variable.
        elif isinstance(root, nodes.Ident):
            variable = self._mentions.declarations.get(root.name) if root.name in user.globals else None
            if variable and isinstance(variable.node, nodes.ValueSpec):
                if not variable.node.type or self._types.may_hold_function(variable.node.type):
                    self.holders.append(variable)
            elif Carrier(root.name) not in carriers:
                carriers.add(Carrier(root.name))
                if root is not target:  # After `*p = f` or `s[0] = f`, it is also where the pointer or slice leads.
                    for source in (value for place, value in own if _as_carrier(place) == Carrier(root.name)):
                        self._assign(user, nodes.Star(source.pos, source), carriers, own)
                    self._assign_to_arguments(user, root.name)

    def _assign_to_arguments(self, callee: Declaration, parameter: str) -> None:
        parameters = _listed(callee.function.type.params) if callee.function else []
        for place, (name, type) in enumerate(parameters):
            if name.name == parameter and self._types.shows_function(type) and (callee, place) not in self._outputs:
                self._outputs.add((callee, place))
                for caller in self._mentions.mentioning(callee):
                    parts, found = caller.parts(), set[Carrier]()
                    calls = (each for each in parts if isinstance(each, nodes.Call))
                    for call in (each for each in calls if name_of(each.func) == callee.short_name):
                        for argument in call.args[place : place + 1]:
                            self._assign(caller, nodes.Star(argument.pos, argument), found, _assignments(parts))
                    self._pending += [(caller, each, True) for each in sorted(found)]

    def _fill(self, literal: nodes.CompositeLit, carriers: set[Carrier]) -> None:
        for element in (each for each in literal.elements if _carries(each, carriers)):
            if isinstance(element, nodes.KeyValue) and isinstance(element.key, nodes.Ident):
                self._put_in_field(element.key.name)
            elif literal.type and not (isinstance(element, nodes.CompositeLit) and _has_keys(element)):
                for name in self._types.fields_in(literal.type):
                    self._put_in_field(name)

    def _put_in_field(self, name: str) -> None:
        if name not in self._fields and name not in self._types.plain_fields:
            self._fields.add(name)
            self.is_handed_out |= name in self._types.open_fields
            self._add_users(self._mentions.selecting(name), Carrier(name, is_selected=True))

    def _pass(self, user: Declaration, call: nodes.Call, carriers: set[Carrier]) -> None:
        function = call.func.x if isinstance(call.func, nodes.Index) else call.func
        name, is_method = name_of(function), isinstance(function, nodes.Selector)
        places = [number for number, each in enumerate(call.args) if _carries(each, carriers)]
        for callee in self._mentions.callees(user):
            if (callee.short_name, bool(callee.receiver)) == (name, is_method) and (signature := _signature(callee)):
                names = [each.name for each, _ in _listed(signature.params)]  # The last may take several arguments.
                self._pending += [(callee, Carrier(names[min(at, len(names) - 1)]), False) for at in places if names]
        # What `init` gives to another package is called later, by code that is not searched.
        self.is_handed_out |= user.name == "init" and is_method and name not in user.selected and "Once" not in name

    def _give_back(self, user: Declaration) -> None:
        results = user.function.type.results if user.function else None
        types = [field.type for field in results.fields] if results else []
        if any(map(self._types.may_hold_function, types)):
            self.is_handed_out |= is_exported(user.short_name) and any(map(self._types.shows_function, types))
            self._add_users(self._mentions.mentioning(user), Carrier.of(user, is_called=True))

    def _add_users(self, users: Sequence[Declaration], carrier: Carrier) -> None:
        self.holders += users
        self._pending += [(user, carrier, True) for user in users]


def _assignments(parts: list[nodes.Node]) -> list[Assignment]:
    """Each place that some code puts a value in, with that value. A call of a local literal sets its parameters."""
    found = [pair for node in parts for pair in _assigned_by(node)]
    literals = {name_of(target): value for target, value in found if isinstance(value, nodes.FuncLit)}
    for call in parts:
        if isinstance(call, nodes.Call) and (literal := literals.get(name_of(call.func))):
            found += zip((name for name, _ in _listed(literal.type.params)), call.args, strict=False)
    return found


def _assigned_by(node: nodes.Node) -> Iterable[Assignment]:
    if isinstance(node, nodes.Assign | nodes.ValueSpec):
        targets, values = (node.lhs, node.rhs) if isinstance(node, nodes.Assign) else (node.names, node.values)
        return zip(targets, values, strict=True) if len(targets) == len(values) else product(targets, values)
    if isinstance(node, nodes.Range) and node.value:
        return [(node.value, node.x)]
    if isinstance(node, nodes.Send):
        return [(node.channel, node.value)]
    if isinstance(node, nodes.Call) and isinstance(node.func, nodes.Selector) and name_of(node.func) in _STORING:
        return product([node.func.x], node.args)
    if isinstance(node, nodes.Call) and name_of(node.func) == "copy":
        return product(node.args[:1], node.args[1:])
    return ()


def _root(place: nodes.Expr) -> nodes.Expr:
    """The variable or the field that a place, an address or a slice is a part of."""
    while isinstance(place, nodes.Index | nodes.Slice | nodes.Star | nodes.Paren | nodes.Unary):
        place = place.x
    return place


def _signature(declaration: Declaration) -> nodes.FuncType | None:
    """That of a function, or of the literal that a variable starts with."""
    node = declaration.node
    if isinstance(node, nodes.FuncDecl):
        return node.type
    return next((value.type for value in node.values if isinstance(value, nodes.FuncLit)), None)


def _listed(fields: nodes.FieldList | None) -> list[tuple[nodes.Ident, nodes.Expr]]:
    """Parameters or results that have names, each with its type."""
    return [(name, field.type) for field in (fields.fields if fields else ()) for name in field.names]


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
    return Carrier(name_of(named), isinstance(named, nodes.Selector), named is not value)


def _has_keys(literal: nodes.CompositeLit) -> bool:
    return any(isinstance(each, nodes.KeyValue) for each in literal.elements)
