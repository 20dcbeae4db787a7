"""Which calls can move the stack, and what maps the runtime then has.

Whenever Go code or a prologue's stack check runs, the runtime may copy the goroutine's stack, or let the collector
scan it. It then needs a map of the pointers in every frame, and it keeps no register of the code that called.
"""

from __future__ import annotations

from gotool.abi.layout import Kind
from gotool.types.model import Signature

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.abi.layout import Layout
    from gotool.analysis.flow import Node
    from gotool.analysis.vet.package import AsmFunction, Build
    from gotool.obj.addr import Addr, SymbolRef

#: The numbers that funcdata.h gives to the map of the arguments and to that of the locals.
ARGUMENTS_MAP, LOCALS_MAP = 0, 1
#: Most of what assembly can call in the runtime is assembly with no stack check, such as memmove. These are not.
_IN_RUNTIME = ("entersyscall", "entersyscallblock", "exitsyscall", "cgocall", "mallocgc", "newobject")
_PANICS = ("gopanic", "goPanic", "panic")
_NEVER = ("internal/", "sync/atomic.", "syscall.Raw", "syscall.raw")


def stack_map(function: AsmFunction, which: int) -> Addr | None:
    """The operand of the function's FUNCDATA for a map."""
    return function.fact(_function_data).get(which)


def _function_data(function: AsmFunction) -> dict[int, Addr]:
    return {prog.operands[0].offset: prog.operands[1] for prog in function.symbol.text if prog.mnemonic == "FUNCDATA"}


def moves_stack(function: AsmFunction, call: Node) -> bool:
    """Whether the stack can move, or be scanned, while a call runs. If that cannot be told, the answer is no."""
    if callee := function.build.defining(call.callee):
        return any(callee.with_callees(_own_moves))
    return _is_go(function.build, call.callee) if call.callee else function.fact(_has_function_values)


def _own_moves(function: AsmFunction) -> set[bool]:
    outside = (call for call in function.calls if not function.build.defining(call.callee))
    return {function.has_stack_check or any(moves_stack(function, call) for call in outside)}


def _is_go(build: Build, symbol: SymbolRef) -> bool:
    if name := build.go.name(symbol):
        return build.go.has_body(name) and not build.go.has_directive(name, "//go:nosplit")
    package, _, name = symbol.name.rpartition(".")
    if package == "runtime":
        return name[:1].isupper() or name in _IN_RUNTIME or name.startswith(_PANICS)
    return bool(package) and not symbol.name.startswith(_NEVER)


def _has_function_values(function: AsmFunction) -> bool:
    """Whether a call through a register goes to Go code. Otherwise it may go to C, or to code that was generated."""
    go = function.build.go
    layouts = [each.layout for each in function.area.convention.arguments] if function.area else []
    taken = {
        each.symbol for prog in function.symbol.text for each in prog.operands if each.symbol and each.space == "SB"
    }
    taken -= {function.symbol.ref, *(call.callee for call in function.calls)}
    layouts += [variable.layout for variable in map(go.variable, taken) if variable]
    return any(map(_holds_function, layouts)) or any(go.has_body(go.name(symbol)) for symbol in taken)


def _holds_function(layout: Layout) -> bool:
    if layout.kind is Kind.INTERFACE or isinstance(layout.type.underlying, Signature):
        return True
    return any(_holds_function(member) for _, _, member in layout.members(1))
