"""How a checked function uses its variables. One walk finds this, before any of the function is lowered."""

from __future__ import annotations

from enum import Enum

from gotool.checker.operand import CONSTANT, TYPE, Conversion
from gotool.syntax import nodes
from gotool.types import model
from gotool.types.objects import Field, Func, LocalVar, Var
from gotool.types.structure import parts
from gotool.types.universe import ERROR

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence
    from typing import Any

    from gotool.checker import Info
    from gotool.types.objects import Object


class Use(Enum):
    INSPECT = 0  #: the value is looked at, and no pointer in it is kept
    READ = 1
    ASSIGN = 2
    ADDRESS = 3


INSPECT, READ, ASSIGN, ADDRESS = Use
_INSPECTING = ("len", "cap", "print", "println")


class Iteration:
    """A range over a function. Its body becomes a function literal, which tells the loop around it how it ended."""

    def __init__(self) -> None:
        self.state = LocalVar("state", model.INT)
        self.exits: list[nodes.Branch | nodes.Return] = []  #: the statements that leave the body for somewhere else


class Usage:
    def __init__(self, info: Info, concrete: Callable[[model.Type], model.Type]) -> None:
        self.on_heap: set[Object] = set()  #: the local variables whose address is taken, or that a closure shares
        self.addressed: set[Object] = set()  #: those of the first kind
        self.assigned: set[Object] = set()  #: the local variables that may change after their declaration
        self.captures: dict[nodes.Node, dict[Var, None]] = {}  #: for each function literal and each `Iteration`
        self.iterations: dict[nodes.Range, Iteration] = {}
        self.deferring: dict[nodes.Node, Var] = {}  #: for each function with a `defer`, a variable for its list
        self.with_calls: set[nodes.Node] = set()  #: the expressions that contain a call of a function
        self.goto_targets: set[str] = set()
        self.local_types: list[Object] = []
        self.referenced: dict[Object, None] = {}  #: the package-level variables, functions and methods that it names
        self.changed: set[Var] = set()  #: the package-level variables that it may change, itself or through a pointer
        self.leaked: set[Var] = set()  #: those of them to whose memory it may keep a pointer
        self._info = info
        self._concrete = concrete
        self._closures: list[nodes.FuncLit | nodes.Range] = []
        self._function: tuple[nodes.Node | None, Sequence[Var]] = None, ()  # the innermost, and its results

    def walk_function(self, function: nodes.Node, signature: model.Type, body: nodes.Block) -> None:
        outer = self._function
        self._function = function, signature.results if isinstance(signature, model.Signature) else ()
        self.assigned.update(self._function[1])
        self.visit(body)
        self._function = outer

    def visit(self, node: nodes.Node, use: Use = READ) -> bool:
        """Record the uses in a node. Returns whether it contains a call."""
        if isinstance(node, nodes.Expr):
            operand = self._info.operands.get(node)
            if operand and (operand.mode is CONSTANT or operand.mode is TYPE):
                return False
        rule = _RULES.get(type(node))
        if calls := rule(self, node, use) if rule else self._all(node.children()):
            self.with_calls.add(node)
        return bool(calls)

    def _all(self, children: Iterable[nodes.Node | None], use: Use = READ) -> bool:
        return any([self.visit(child, use) for child in children if child])  # noqa: C419 (each must be visited)

    def _shape(self, e: nodes.Expr) -> model.Type:
        operand = self._info.operands.get(e)
        return self._concrete(operand.type).underlying if operand else model.INVALID

    def _ident(self, e: nodes.Ident, use: Use) -> None:
        self._note(self._info.uses.get(e), use, False)

    def _note(self, variable: Object | None, use: Use, is_indirect: bool) -> None:
        """Record one use of an object. With `is_indirect`, the use is of something that the variable points to."""
        if isinstance(variable, LocalVar):
            for closure in reversed(self._closures):
                if closure.pos <= variable.pos < closure.end:
                    break
                self._capture(closure, variable)
            if not is_indirect and use in (ASSIGN, ADDRESS):
                for variables in [self.assigned] if use is ASSIGN else [self.on_heap, self.addressed]:
                    variables.add(variable)
        elif isinstance(variable, Func):
            self.referenced[variable.origin] = None
        elif isinstance(variable, Var) and not isinstance(variable, Field):
            self.referenced[variable] = None
            if use is ADDRESS or (use is READ and can_be_changed_through(variable.type)):
                self.leaked.add(variable)
            if use is ASSIGN or variable in self.leaked:
                self.changed.add(variable)

    def _capture(self, closure: nodes.Node, variable: Var) -> None:
        self.captures.setdefault(closure, {})[variable] = None
        self.on_heap.add(variable)

    def _path(self, e: nodes.Expr, use: Use) -> bool:
        """Follow fields, elements and indirections down to the variable that they start from."""
        if use is READ and not can_be_changed_through(self._shape(e)):
            use = INSPECT
        calls = is_indirect = False
        steps = []
        while isinstance(e, nodes.Paren | nodes.Star | nodes.Index) or self._is_field(e):
            assert isinstance(e, nodes.Paren | nodes.Star | nodes.Index | nodes.Selector)
            if isinstance(e, nodes.Selector):
                is_indirect |= self._info.selections[e].indirect
            elif not isinstance(e, nodes.Paren):
                is_indirect |= not isinstance(self._shape(e.x), model.Array)
                calls |= isinstance(e, nodes.Index) and self._all(e.indices)
            steps.append(e)
            e = e.x
        if isinstance(e, nodes.Ident):
            self._note(self._info.uses.get(e), use, is_indirect)
        else:
            calls |= self.visit(e, use)
        self.with_calls.update(steps if calls else ())
        return calls

    def _is_field(self, e: nodes.Expr) -> bool:
        selection = self._info.selections.get(e) if isinstance(e, nodes.Selector) else None
        return bool(selection and not isinstance(selection.object, Func))

    def _selector(self, e: nodes.Selector, use: Use) -> bool:
        selection = self._info.selections.get(e)
        if selection is None:
            self._ident(e.name, use)
            return False
        if not isinstance(selection.object, Func):
            return self._path(e, use)
        self._note(selection.object, READ, False)
        return self.visit(e.x, ADDRESS if selection.object.pointer_receiver and not selection.indirect else READ)

    def _slice(self, e: nodes.Slice, use: Use) -> bool:
        whole = self.visit(e.x, ADDRESS if isinstance(self._shape(e.x), model.Array) else READ)
        return self._all((e.low, e.high, e.max)) or whole

    def _unary(self, e: nodes.Unary, use: Use) -> bool:
        return self.visit(e.x, ADDRESS if e.op == "&" else READ)

    def _binary(self, e: nodes.Binary, use: Use) -> bool:
        return self._all((e.x, e.y), INSPECT)

    def _call(self, e: nodes.Call, use: Use) -> bool:
        operand, callee = self._info.operands.get(e), self._info.operands.get(e.func)
        builtin = callee.builtin if callee else ""
        calls = self.visit(e.func) | self._all(e.args, INSPECT if builtin in _INSPECTING else READ)
        return calls or (not isinstance(operand, Conversion) and builtin in ("", "append", "copy"))

    def _literal(self, e: nodes.FuncLit, use: Use) -> None:
        self._closures.append(e)
        operand = self._info.operands.get(e)
        self.walk_function(e, operand.type if operand else model.INVALID, e.body)
        self._closures.pop()

    def _assign(self, s: nodes.Assign, use: Use) -> None:
        self._all(s.lhs, ASSIGN)
        self._all(s.rhs)

    def _increment(self, s: nodes.IncDec, use: Use) -> None:
        self.visit(s.x, ASSIGN)

    def _range(self, s: nodes.Range, use: Use) -> None:
        shape = self._shape(s.x)
        keeps_pointers = s.value and any(map(can_be_changed_through, parts(shape)))
        self.visit(s.x, READ if keeps_pointers else INSPECT)
        if isinstance(shape, model.Signature):
            iteration = self.iterations[s] = Iteration()
            self._closures.append(s)
            self._capture(s, iteration.state)
        self._all((s.key, s.value), ASSIGN)
        self.visit(s.body)
        if isinstance(shape, model.Signature):
            self._closures.pop()

    def _bodies_around(self) -> Iterable[nodes.Range]:
        """The ranges over functions that the walk is in, within the innermost function."""
        for closure in reversed(self._closures):
            if not isinstance(closure, nodes.Range):
                return
            yield closure

    def _return(self, s: nodes.Return, use: Use) -> None:
        self._all(s.results)
        for loop in self._bodies_around():
            self.iterations[loop].exits.append(s)
            for result in self._function[1]:
                self._capture(loop, result)

    def _branch(self, s: nodes.Branch, use: Use) -> None:
        if not s.label:
            return
        if s.keyword == "goto":
            self.goto_targets.add(s.label.name)
        for loop in self._bodies_around():
            if s.label.name in _labels_in(loop.body):
                break
            self.iterations[loop].exits.append(s)

    def _defer(self, s: nodes.Defer, use: Use) -> None:
        assert self._function[0]
        self.visit(s.call)
        variable = self.deferring.setdefault(self._function[0], LocalVar("deferred", model.UNSAFE_POINTER))
        for loop in self._bodies_around():
            self._capture(loop, variable)

    def _type_spec(self, spec: nodes.TypeSpec, use: Use) -> None:
        if spec.name in self._info.defs:
            self.local_types.append(self._info.defs[spec.name])


def _labels_in(node: nodes.Node) -> set[str]:
    inner = (_labels_in(child) for child in node.children() if not isinstance(child, nodes.Expr))
    return ({node.label.name} if isinstance(node, nodes.Labeled) else set()).union(*inner)


def can_be_changed_through(type: model.Type) -> bool:
    """Whether a copy of a value can be used to change what the original refers to. A closure may share variables.

    Errors are taken not to change.
    """
    shape = type.underlying
    if isinstance(shape, model.Array | model.Struct):
        return any(map(can_be_changed_through, parts(shape)))
    return not (shape.flags or shape is ERROR.underlying)


_RULES: dict[type, Callable[[Usage, Any, Use], bool | None]] = {
    nodes.Ident: Usage._ident,
    **dict.fromkeys((nodes.Paren, nodes.Star, nodes.Index), Usage._path),
    nodes.Selector: Usage._selector,
    nodes.Slice: Usage._slice,
    nodes.Unary: Usage._unary,
    nodes.Binary: Usage._binary,
    nodes.Call: Usage._call,
    nodes.FuncLit: Usage._literal,
    nodes.Assign: Usage._assign,
    nodes.IncDec: Usage._increment,
    nodes.Range: Usage._range,
    nodes.Return: Usage._return,
    nodes.Branch: Usage._branch,
    nodes.Defer: Usage._defer,
    nodes.TypeSpec: Usage._type_spec,
}
