"""How values cross a call: into and out of the routine being lowered, and its callees.

Compiled code uses Go's ABIInternal, so the runner and assembly can call it as they would call Go's own code.
"""

from __future__ import annotations

from gotool.abi.convention import Convention
from gotool.compile.definitions import holds_addresses, is_flat
from gotool.compile.ir import INCOMING, OUTGOING, Address, Register, Slot, Transfer
from gotool.compile.lower import memory
from gotool.compile.lower.context import Value
from gotool.obj.addr import SymbolRef
from gotool.types.model import Signature
from gotool.types.objects import Var

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from gotool.abi.convention import Parameter
    from gotool.abi.layout import Layout
    from gotool.compile.definitions import Routine
    from gotool.compile.ir import Operand
    from gotool.compile.lower.context import Context


def convention(
    cx: Context, arguments: Sequence[Layout], results: Sequence[Layout], internal: bool = True
) -> Convention:
    signature = Signature(*([Var("", layout.type) for layout in part] for part in (arguments, results)))  # type: ignore[arg-type]
    return Convention(signature, cx.abi, cx.definitions.layouts, internal=internal)


def layouts_of(cx: Context, signature: Signature) -> tuple[list[Layout], list[Layout]]:
    """The layouts of a signature's parameters, without any receiver, and those of its results."""
    return [cx.layout(each.type) for each in signature.params], [cx.layout(each.type) for each in signature.results]


def _send(
    cx: Context, parameters: Sequence[Parameter], values: Sequence[Value], area: Slot
) -> tuple[list[Operand], list[str]]:
    """Store the values that go on the stack. Returns the scalars of the others, and their registers."""
    pairs = list(zip(parameters, values, strict=True))
    for parameter, value in pairs:
        if not parameter.registers:
            memory.initialise(cx, Value(value.layout, address=Address(area, parameter.offset)), value)
    scalars = [scalar for parameter, value in pairs if parameter.registers for scalar in cx.scalars(value)]
    return scalars, [register for parameter in parameters for register in parameter.registers]


def _receive(
    cx: Context, parameters: Sequence[Parameter], area: Slot, emit: Callable[[list[Register], list[str]], None]
) -> list[Value]:
    """Take the values that arrive in registers and on the stack.

    `emit` adds the instruction that sets some IR registers from some machine registers.
    """
    widths = [
        [width for _, width in cx.definitions.scalars(each.layout)] if each.registers else [] for each in parameters
    ]
    received = [[Register(width[0] == "f") for width in each] for each in widths]
    emit([each for group in received for each in group], [name for each in parameters for name in each.registers])
    values = []
    for parameter, group, group_widths in zip(parameters, received, widths, strict=True):
        if parameter.registers:  # the upper bits of a narrow integer's register may hold anything
            scalars = [r if r.is_float else cx.out.extend(r, w) for r, w in zip(group, group_widths, strict=True)]
            values.append(memory.from_scalars(cx, parameter.layout, scalars))
            continue
        value = Value(parameter.layout, address=Address(area, parameter.offset))
        value.is_private = area is INCOMING and not is_flat(value.layout)
        values.append(memory.freeze(cx, value))
    return values


def enter(cx: Context, own: Convention) -> tuple[Register, list[Value]]:
    """Start a routine. Returns the function value that it was called through, and its arguments."""
    closure = Register()

    def emit(registers: list[Register], names: list[str]) -> None:
        cx.out.emit("entry", [closure, *registers], (), Transfer((), [cx.abi.closure, *names]))

    return closure, _receive(cx, own.arguments, INCOMING, emit)


def leave(cx: Context, own: Convention, results: Sequence[Value]) -> None:
    scalars, registers = _send(cx, own.results, results, INCOMING)
    cx.out.emit("return", (), scalars, Transfer(registers, ()))
    cx.out.is_reachable = False


def call(
    cx: Context, function: Operand, arguments: Sequence[Value], results: Sequence[Layout], internal: bool = True
) -> list[Value]:
    """Call through a function value."""
    callee = convention(cx, [each.layout for each in arguments], results, internal)
    scalars, registers = _send(cx, callee.arguments, arguments, OUTGOING)
    return _finish_call(cx, callee, [function, *scalars], Transfer([cx.abi.closure, *registers], ()))


def call_directly(cx: Context, routine: Routine, arguments: Sequence[Value], results: Sequence[Layout]) -> list[Value]:
    """Call a routine's code by its symbol."""
    callee = convention(cx, [each.layout for each in arguments], results)
    scalars, registers = _send(cx, callee.arguments, arguments, OUTGOING)
    transfer = Transfer(registers, (), SymbolRef(routine.name, abi="ABIInternal"))
    transfer.routine = routine
    return _finish_call(cx, callee, scalars, transfer)


def _finish_call(cx: Context, callee: Convention, scalars: list[Operand], transfer: Transfer) -> list[Value]:
    def emit(received: list[Register], names: list[str]) -> None:
        transfer.results = names
        cx.out.emit("call", received, scalars, transfer)

    cx.out.outgoing_size = max(cx.out.outgoing_size, callee.size)
    cx.allocates |= any(holds_addresses(each.layout) for each in callee.results)
    return _receive(cx, callee.results, OUTGOING, emit)
