"""Turns the way a run ended into a `Fault` that says what happened, and where."""

from __future__ import annotations

from gotool.abi.runtime import is_panic
from gotool.emu import cpu as stops
from gotool.emu.engine import WRITE
from gotool.runner.faults import Breach, Fault, FaultKind, Frame, unqualified
from gotool.runner.models import NOT_EMULATED
from gotool.runner.reports import inspection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.emu.cpu import Stop
    from gotool.link.program import Stub
    from gotool.obj.symbol import Function
    from gotool.runner.guards.buffers import Buffer
    from gotool.runner.process import Process
    from gotool.runner.stack import CallerFrame

_PLAIN: dict[str, tuple[FaultKind, str]] = {
    stops.ILLEGAL: (FaultKind.ILLEGAL_INSTRUCTION, "illegal instruction"),
    stops.UNSUPPORTED: (FaultKind.UNSUPPORTED, "gotool cannot run this instruction"),
    stops.MISALIGNED: (FaultKind.MISALIGNED, "misaligned access"),
    stops.TRAP: (FaultKind.TRAP, "trap"),
    stops.SYSTEM_CALL: (FaultKind.SYSTEM_CALL, "system call: guest code cannot reach the host"),
}
_NEAR_NIL = 1 << 16
_NEAR_THE_STACK = 1 << 30


class Diagnosis:
    """Explains a stop, by reading the process as the run left it."""

    def __init__(self, process: Process, called: Function, frame: CallerFrame, time_limit: float | None) -> None:
        self._time_limit = time_limit
        self._process = process
        self._called = called
        self._frame = frame

    def needs_last_instruction(self, stop: Stop) -> bool:
        """Whether the culprit is the instruction that led to the stop, which only another run can tell."""
        if stop.reason in (Breach.UNBALANCED, Breach.BAD_RESULT, stops.BAD_JUMP):
            return True
        if stop.reason in (stops.HALTED, stops.EXHAUSTED):
            return False
        stub = self._process.stub_at(stop.pc)
        return stub.site is None if stub else not self._process.program.locate(stop.pc)

    def explain(self, stop: Stop, last: int | None = None) -> Fault:
        """The fault for a stop. `last` is the instruction that `needs_last_instruction` asked for, if it was found."""
        stub = self._process.stub_at(stop.pc)
        pc = last or (stub and stub.site) or stop.pc
        if stop.access:
            return self._explain_access(stop, pc, stub)
        fault = self._fault(*self._describe(stop, stub), pc)
        fault.symbol = stub.name if stub else None
        return fault

    def explain_dependence(self, read: Stop | None) -> Fault:
        """The fault of a call whose outcome depends on stray bytes. `read` is at the first read of any, if known."""
        if not read:
            return self._fault(FaultKind.OUT_OF_BOUNDS, "the outcome depends on bytes outside its buffers and data", 0)
        fault = self._explain_access(read, read.pc, None)
        fault.message += ", and the outcome depends on the bytes outside"
        return fault

    def _fault(self, kind: FaultKind, message: str, pc: int) -> Fault:
        return fault_at(self._process, kind, message, pc, self._called)

    def _describe(self, stop: Stop, stub: Stub | None) -> tuple[FaultKind, str]:
        process, pc = self._process, stop.pc
        if stop.reason == stops.HALTED:
            return FaultKind.TIME_LIMIT, f"still running after the time limit of {self._time_limit:g} s"
        if stop.reason == stops.EXHAUSTED:
            return FaultKind.BLOCK_LIMIT, "still running at the limit on its instructions"
        if stop.reason == Breach.UNBALANCED:
            return FaultKind.STACK_POINTER, f"returns with the stack pointer moved by {stop.detail} bytes"
        if stub:
            return self._describe_call(stub)
        if stop.reason == stops.BAD_JUMP or not (found := process.program.locate(pc)):
            return FaultKind.BAD_JUMP, f"jump to {pc:#x}, which is not an instruction"
        function, prog = found
        is_past_last = pc - process.program.address_of[function] >= prog.pc + prog.size
        is_in_trailer = prog.inserted and (prog.code.is_data or prog.mnemonic == "UNDEF")
        if is_past_last or is_in_trailer:
            return FaultKind.NO_RETURN, f"runs past the end of {unqualified(function.name)}"
        if stop.reason == stops.REACHED:
            if pc in process.lacking:
                return FaultKind.ILLEGAL_INSTRUCTION, process.lacking[pc]
            return FaultKind.UNSUPPORTED, process.program.unlinked[pc]
        known = process.instruction_at(pc) if stop.reason == stops.ILLEGAL and not stop.detail else None
        if known and known.row.cpu in NOT_EMULATED:
            stop = stops.Stop(stops.UNSUPPORTED, pc, known.row.cpu)
        kind, message = _PLAIN[stop.reason]
        return kind, f"{message} ({stop.detail})" if stop.detail else message

    def _describe_call(self, stub: Stub) -> tuple[FaultKind, str]:
        if stub.name.startswith("runtime.morestack"):
            return FaultKind.STACK_OVERFLOW, "stack overflow"
        if is_panic(stub.name):
            return FaultKind.PANIC, f"calls {stub.name}, which panics"
        if defined := self._process.program.globals.get(stub.name):
            return FaultKind.UNSUPPORTED, f"calls {stub.name} with another ABI than its own, {defined[0].ref.abi}"
        return (
            FaultKind.MISSING_SYMBOL,
            f"calls {stub.name}, which no assembly here defines; Python can stand in for it",
        )

    def _explain_access(self, stop: Stop, pc: int, stub: Stub | None) -> Fault:
        assert stop.access
        address, size, is_write = stop.access.address, stop.access.size, stop.access.is_write
        # The CPU tells only the piece of an access that failed.
        whole = inspection.access_at(self._process, pc) if stop.reason == stops.MEMORY and not stub else None
        if whole and whole.start < address + max(size, 1) and address < whole.stop:
            address, size = whole.start, len(whole)
        action = describe_action(size, is_write)
        if stop.reason == Breach.BAD_RESULT:
            action = f"result that points to {_bytes(size)}"
        elif stub:
            action = f"{action} by {stub.name}"
        buffer = inspection.buffer_near(self._process, address)
        if kept := self._process.heap.kept.at(address):
            buffer, (kind, place) = None, _describe_kept(*kept, address, size, is_write)
        elif buffer:
            kind, place = describe_near(buffer.name, buffer.size, address - buffer.address, size, is_write)
        else:
            kind, place = self._describe_far(address, is_write)
        fault = self._fault(kind, f"{action} at {place}", pc)
        fault.address, fault.size, fault.is_write = address, size, is_write
        named = self._process.program.missing_at(address) or self._process.variables.at(address)
        fault.symbol = named.name if named else None
        if buffer:
            fault.argument, fault.offset = buffer.name, address - buffer.address
        return fault

    def _describe_far(self, address: int, is_write: bool) -> tuple[FaultKind, str]:
        """An access that has nothing to do with the call's buffers."""
        process = self._process
        stack = process.stack.region
        if stack.low - _NEAR_THE_STACK < address < stack.low + 64:
            return FaultKind.STACK_OVERFLOW, f"{address:#x}: stack overflow"
        if self._frame.pointer - 64 < address < stack.high + _NEAR_THE_STACK:
            offset = address - stack.start - self._frame.arguments
            return FaultKind.CALLER_FRAME, f"{offset}(FP), which is in the caller's frame, outside the arguments"
        if ref := process.program.missing_at(address):
            problem = process.variables.go.problems.get(ref.name)
            why = f"whose declaration has an error\n{problem}" if problem else "which nothing defines"
            return FaultKind.MISSING_SYMBOL, f"{ref}, {why}"
        variable, name = process.variables.at(address), inspection.place_name(process, address, 0)
        if variable and not variable.is_set:
            why = f"\n\t{variable.failure}" if variable.failure else ""
            return FaultKind.UNSET_VARIABLE, f"{name}: Go code computes {variable.name}, so set it before the call{why}"
        region = process.cpu.memory.region_at(address)
        if is_write and region and region.start == process.stack.g:
            return FaultKind.RUNTIME_STATE, f"{name}, which is the runtime's record of the goroutine"
        if is_write and region and not region.permissions & WRITE:
            return FaultKind.READ_ONLY, f"{name}, which is read-only"
        if variable or inspection.symbol_at(process, address):
            return FaultKind.OUT_OF_BOUNDS, f"{name}, outside it"
        if address < _NEAR_NIL:
            return FaultKind.NIL_POINTER, f"{address:#x}, through a nil pointer"
        return FaultKind.WILD_POINTER, f"{address:#x}, a wild pointer"


def fault_at(process: Process, kind: FaultKind, message: str, pc: int, called: Function) -> Fault:
    """A fault with the line and the backtrace of the instruction at `pc`, or else with the first line of `called`."""
    found, first_line = process.locate(pc), Frame(unqualified(called.name), called.origin)
    if not found:
        return Fault(kind, message, "", [first_line])
    prog = found[1]
    text = inspection.as_written(prog)
    if prog.mnemonic == "WORD" and (decoded := process.instruction_at(pc)):
        text = f"WORD ${decoded.word:#010x}, which is {decoded}"
    if kind in (FaultKind.ILLEGAL_INSTRUCTION, FaultKind.UNSUPPORTED):
        message = f"{prog.mnemonic}: {message}"
    fault = Fault(kind, message, text, inspection.backtrace(process, pc) or [first_line])
    fault.pc = pc
    return fault


def describe_action(size: int, is_write: bool) -> str:
    return f"{'write' if is_write else 'read'} of {_bytes(size)}"


def describe_near(name: str, length: int, offset: int, size: int, is_write: bool) -> tuple[FaultKind, str]:
    """The kind and the place of a refused access at an offset from a buffer, which has `length` bytes."""
    place = f"{name}{offset:+}"
    if 0 <= offset <= length - size and is_write:
        return FaultKind.READ_ONLY, f"{place}, but {name} is read-only"
    side = "before the start" if offset < 0 else "past the end"
    return FaultKind.OUT_OF_BOUNDS, f"{place}, {side} of {name} ({_bytes(length)})"


def _describe_kept(buffer: Buffer, is_current: bool, address: int, size: int, is_write: bool) -> tuple[FaultKind, str]:
    offset, through = address - buffer.address, "through a pointer kept from an earlier call"
    if not 0 <= offset <= buffer.size - size:
        kind, place = describe_near(buffer.name, buffer.size, offset, size, is_write)
        return kind, f"{place}, {through}"
    why = "can no longer be written" if is_current else "has changed since, or is too old"
    return FaultKind.UNSUPPORTED, f"{buffer.name}{offset:+}, {through}: {buffer.name} {why}"


def _bytes(count: int) -> str:
    return "1 byte" if count == 1 else f"{count} bytes"
