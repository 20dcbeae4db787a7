"""Function values that carry data. Each is the two words of its routine's own function value, and then that data."""

from __future__ import annotations

from gotool.compile.definitions import Generated
from gotool.compile.ir import Address
from gotool.compile.lower import memory
from gotool.compile.lower.context import Value
from gotool.types.model import UNSAFE_POINTER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

    from gotool.abi.layout import Layout
    from gotool.compile.definitions import Routine
    from gotool.compile.ir import Operand, Register
    from gotool.compile.lower.context import Context
    from gotool.syntax import nodes

_HEADER = 16


def _offsets(layouts: Sequence[Layout]) -> Iterator[int]:
    """The offset in a closure of each piece of its data, and then that of its end."""
    offset = _HEADER
    for layout in layouts:
        yield offset
        offset += layout.size + -layout.size % 8
    yield offset


def make(cx: Context, routine: Routine, data: Sequence[Value]) -> Operand:
    if not data:
        return cx.address_of(routine)
    *offsets, size = _offsets([value.layout for value in data])
    closure = memory.allocate(cx, size)
    memory.copy(cx, Address(closure), Address(routine), _HEADER)
    for offset, value in zip(offsets, data, strict=True):
        memory.initialise(cx, Value(value.layout, address=Address(closure, offset)), value)
    return closure


def data_of(closure: Register, layouts: Sequence[Layout]) -> list[Value]:
    return [Value(each, address=Address(closure, at)) for each, at in zip(layouts, _offsets(layouts), strict=False)]


def new_routine(cx: Context, lower: Callable[[Context], None], label: str = "") -> Generated:
    """A routine in the scope of the one being lowered."""
    return Generated(cx.definitions.unique(label or "wrapper"), cx.scope, lower, label)


def capture(cx: Context, node: nodes.Node, lower: Callable[[Context], None]) -> Operand:
    """The value of a function literal. It shares variables with its surroundings, so it holds their addresses."""
    addresses = (memory.variable(cx, each).address for each in cx.usage.captures.get(node, ()))
    data = [Value(cx.layout(UNSAFE_POINTER), [cx.out.pointer(each)]) for each in addresses if each]
    return make(cx, new_routine(cx, lower, f"{cx.scope.label}.func"), data)


def adopt_captured(cx: Context, node: nodes.Node, closure: Register) -> None:
    """In a function literal's own routine, find the variables whose addresses `capture` has stored."""
    for index, variable in enumerate(cx.usage.captures.get(node, ())):
        pointer = cx.out.load("u64", Address(closure, _HEADER + 8 * index))
        cx.variables[variable] = home = Value(cx.layout(variable.type), address=Address(pointer))
        memory.note_home(cx, variable, home)
