"""The state of lowering one routine, and the values that its expressions yield."""

from __future__ import annotations

from gotool import constant
from gotool.abi.layout import Kind
from gotool.checker.operand import CONSTANT, NIL, TYPE
from gotool.compile.builder import Builder
from gotool.compile.definitions import is_flat
from gotool.compile.errors import Unsupported
from gotool.compile.ir import Address, Register, Service, Transfer, Trap, is_float
from gotool.compile.sources import RUNTIME
from gotool.compile.statics import constant_scalars
from gotool.syntax import nodes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping, Sequence
    from typing import Any

    from gotool.abi.layout import Layout
    from gotool.arch.abi import Abi
    from gotool.arch.selector import Selector
    from gotool.compile.ir import Definition, Label, Operand
    from gotool.compile.scope import Scope
    from gotool.types.objects import Object, Var

#: Go's compiler evaluates these where they stand among the calls of a statement, and all else after the last call.
_IN_ORDER = (nodes.Call, nodes.Slice, nodes.TypeAssert)
NIL_DEREFERENCE = Trap(Service.RUNTIME_ERROR, "invalid memory address or nil pointer dereference")


class Value:
    """A value, or a variable that holds one: as an operand for each scalar, or at an address."""

    __slots__ = ("address", "extent", "is_private", "layout", "parts")

    def __init__(self, layout: Layout, parts: Sequence[Operand] = (), address: Address | None = None) -> None:
        self.layout = layout
        self.parts = parts
        self.address = address
        self.is_private = False  #: it is in memory that nothing else can change
        self.extent: tuple[Operand, Operand] | None = None  #: for a pointer into a slice, the slice's start and size

    def retyped(self, layout: Layout) -> Value:
        copy = Value(layout, self.parts, self.address)
        copy.is_private, copy.extent = self.is_private, self.extent
        return copy


class Target:
    """A statement that `break` or `continue` can leave."""

    __slots__ = ("end", "name", "next")

    def __init__(self, name: str, end: Label, next: Label | None = None) -> None:
        self.name = name  #: its label, if it has one
        self.end = end
        self.next = next  #: where `continue` goes; None in a switch


class Context:
    def __init__(self, scope: Scope, abi: Abi, selector: Selector, rules: Mapping[type, Callable[..., Any]]) -> None:
        self.scope = scope
        self.abi = abi
        self.selector = selector
        self.out = Builder()
        self.info = scope.info
        self.usage = scope.usage
        self.definitions = scope.definitions
        self.runtime_state = scope.definitions.runtime_state
        self.layout = scope.layout
        self.layout_of = scope.layout_of
        self.variables: dict[Object, Value] = {}
        self.ready: dict[nodes.Node, list[Value]] = {}  #: expressions that were evaluated ahead of their turn
        self.has_heap = True  #: without one, what a routine allocates lives in its frame
        self.allocates = False  #: whether the routine may leave anything on the heap
        self.results: Sequence[Var] = ()  #: what `return` sets
        self.deferred: Var | None = None  #: holds the list that `defer` adds to
        #: Compiles a `return`, once the results are set, or a branch to a label that is not in this routine.
        self.leave: Callable[[nodes.Return | nodes.Branch], None]
        self.targets: list[Target] = []
        self.labels: dict[str, Label] = {}
        self.label_names: dict[nodes.Stmt, str] = {}  #: the label of each statement that has one
        self.exits: dict[nodes.Stmt, int] = {}  #: in the body of a range over a function, a number for each way out
        self._rules = rules

    # Expressions.

    def values(self, e: nodes.Expr) -> list[Value]:
        """All values of an expression. Those of variables are not loaded yet, so they can also be assigned to."""
        if e in self.ready:
            return self.ready.pop(e)
        operand = self.scope.checked(e)
        if operand.mode is CONSTANT:
            return [self.constant(operand.value, self.layout(operand.type))]
        if operand.mode is NIL:
            return [Value(self.layout(operand.type), [0])]
        found = self._rules[type(e)](self, e)
        return found if isinstance(found, list) else [found]

    def place(self, e: nodes.Expr) -> Value:
        """An expression's one value, not loaded yet, so that it can be assigned to or have its address taken."""
        return self.values(e)[0]

    def value(self, e: nodes.Expr) -> Value:
        return self.load(self.values(e)[0])

    def integer(self, e: nodes.Expr) -> Operand:
        """An index, a size or a shift's count, which may be written as any kind of constant."""
        operand = self.scope.checked(e)
        if operand.mode is CONSTANT:
            return min(constant.to_int(operand.value) or 0, (1 << 63) - 1)
        return self.value(e).parts[0]

    def load(self, value: Value) -> Value:
        """Load a value into registers, if its type is kept there. Any other value stays where it is."""
        if value.address is None:
            loaded = Value(value.layout, [self.out.read(part) for part in value.parts])
            loaded.extent = value.extent
            return loaded
        return Value(value.layout, self.scalars(value)) if is_flat(value.layout) else value

    def scalars(self, value: Value) -> Sequence[Operand]:
        if value.address is None:
            return [self.out.read(part) for part in value.parts]
        return [self.out.load(width, value.address + at) for at, width in self.definitions.scalars(value.layout)]

    def constant(self, value: constant.Value | None, layout: Layout) -> Value:
        if layout.kind is Kind.STRING:
            text = constant.string_bytes(value)
            return Value(layout, [self.address_of(self.definitions.constant(text)) if text else 0, len(text)])
        bits = constant_scalars(value, layout)
        if layout.kind in (Kind.FLOAT, Kind.COMPLEX):
            return Value(layout, [self.float_constant(each, layout.size // len(bits)) for each in bits])
        return Value(layout, bits)

    def float_constant(self, bits: int, size: int) -> Register:
        data = self.definitions.constant(bits.to_bytes(size, self.definitions.byte_order))
        return self.out.load(f"f{8 * size}", Address(data))

    def address_of(self, definition: Definition) -> Operand:
        pointer = self.out.pointer(Address(definition))
        self.out.rule_out("eq", pointer, 0)
        return pointer

    def make_calls(self, expressions: Iterable[nodes.Expr | None], *, even_without: bool = False) -> None:
        """Evaluate the calls in the expressions of one statement, from left to right.

        The spec leaves open whether `x + f()` reads x before the call. Go's compiler reads it after, and so do we.
        With `even_without`, these expressions go first although the statement's calls are elsewhere.
        """
        expressions = [e for e in expressions if e]
        if even_without or not self.usage.with_calls.isdisjoint(expressions):
            for e in expressions:
                self._make_calls_in(e)

    def _make_calls_in(self, e: nodes.Node) -> None:
        operand = self.info.operands.get(e) if isinstance(e, nodes.Expr) else None
        if e in self.ready or isinstance(e, nodes.FuncLit) or (operand and operand.mode in (CONSTANT, TYPE)):
            return
        is_conditional = isinstance(e, nodes.Binary) and e.op in ("&&", "||")
        for child in () if is_conditional else e.children():
            self._make_calls_in(child)
        if is_conditional or (isinstance(e, _IN_ORDER) and not self._is_conversion(e)):
            assert isinstance(e, nodes.Expr)
            self.ready[e] = self.values(e)

    def _is_conversion(self, e: nodes.Node) -> bool:
        return isinstance(e, nodes.Call) and self.scope.checked(e.func).mode is TYPE

    # Statements.

    def statement(self, s: nodes.Stmt | None) -> None:
        """Lower a statement, unless it is unreachable. After a jump, only a label makes code reachable again."""
        if s and (self.out.is_reachable or isinstance(s, nodes.Labeled)):
            self.or_refuse(s, lambda: self._rules[type(s)](self, s))

    def or_refuse(self, node: nodes.Node, lower: Callable[[], object]) -> None:
        """Lower some code. If it is outside the subset, put a trap that says so in its place."""
        length, depth = len(self.out.code), len(self.targets)
        self.out.pos = node.pos
        try:
            lower()
        except Unsupported as refusal:
            self.out.undo(length)
            del self.targets[depth:]
            self.out.pos = pos = refusal.pos or node.pos
            self.out.trap(Trap(Service.REFUSE, refusal.diagnostic(self.scope.unit.declarations.fileset.position(pos))))

    # The runtime.

    def runtime(self, name: str, *arguments: Operand, results: str = "") -> list[Register]:
        """Call a function of the runtime. `results` has an "i" for each integer result and an "f" for each float."""
        unit = self.definitions.sources.replacement(RUNTIME)
        function = unit and unit.function(name)
        assert function
        received = [Register(letter == "f") for letter in results]
        passed = [self.abi.closure, *self._argument_registers(arguments)]
        callee = self.address_of(self.definitions.routine(function))
        self.out.emit("call", received, [callee, *arguments], Transfer(passed, self._argument_registers(received)))
        return received

    def _argument_registers(self, operands: Sequence[Operand]) -> list[str]:
        banks = iter(self.abi.integer_arguments), iter(self.abi.float_arguments)
        return [next(banks[is_float(operand)]) for operand in operands]

    def fail_if(self, condition: str, a: Operand, b: Operand, message: str, *shown: Operand) -> None:
        """A check of Go's own, which panics with a message that has a `{}` for each number shown."""
        self.out.check(condition, a, b, Trap(Service.RUNTIME_ERROR, message), shown)

    def check_not_nil(self, pointer: Operand) -> None:
        if self.has_heap:  # Freestanding code has no panics, and a check costs it as much as ten instructions.
            self.out.check("eq", pointer, 0, NIL_DEREFERENCE)
