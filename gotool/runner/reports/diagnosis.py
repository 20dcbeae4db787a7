"""Turns the way a run ended into a `Fault` that says what happened, and where."""

from __future__ import annotations

from gotool.emu import cpu as stops
from gotool.emu.engine import WRITE
from gotool.runner.faults import Fault, Frame
from gotool.runner.models import NOT_EMULATED
from gotool.runner.reports import inspection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.emu.cpu import Stop
    from gotool.link.program import Stub
    from gotool.obj.symbol import Function
    from gotool.runner.guards.buffers import Buffer
    from gotool.runner.machine import Machine
    from gotool.runner.stack import CallerFrame

_PLAIN = {
    stops.ILLEGAL: ("illegal-instruction", "illegal instruction"),
    stops.UNSUPPORTED: ("unsupported", "gotool cannot run this instruction"),
    stops.MISALIGNED: ("misaligned", "misaligned access"),
    stops.TRAP: ("trap", "trap"),
    stops.SYSTEM_CALL: ("system-call", "system call: guest code cannot reach the host"),
}
_NEAR_NIL = 1 << 16
_NEAR_THE_STACK = 1 << 30


class Diagnosis:
    """Reads the machine as the run left it."""

    def __init__(self, machine: Machine, called: Function, frame: CallerFrame) -> None:
        self._machine = machine
        self._called = called
        self._frame = frame

    def needs_last_instruction(self, stop: Stop) -> bool:
        """Whether the culprit is the instruction that led to the stop, which only another run can tell."""
        if stop.reason in (stops.UNBALANCED, stops.BAD_RESULT, stops.BAD_JUMP):
            return True
        stub = self._machine.stub_at(stop.pc)
        return stop.reason != stops.HALTED and (
            stub.site is None if stub else not self._machine.program.locate(stop.pc)
        )

    def explain(self, stop: Stop, last: int | None = None) -> Fault:
        """`last` is the instruction that `needs_last_instruction` asked for, if it was found."""
        stub = self._machine.stub_at(stop.pc)
        pc = last or (stub and stub.site) or stop.pc
        if stop.access:
            return self._explain_access(stop, pc, stub)
        return self._fault(*self._describe(stop, stub), pc)

    def _fault(self, kind: str, message: str, pc: int) -> Fault:
        machine = self._machine
        found = machine.program.locate(pc)
        if not found:
            return Fault(kind, message, "", [Frame(inspection.unqualified(self._called.name), self._called.origin)])
        prog = found[1]
        text = inspection.as_written(prog)
        if prog.mnemonic == "WORD" and (decoded := inspection.instruction_at(machine, pc)):
            text = f"WORD ${decoded.word:#010x}, which is {decoded}"
        if kind in ("illegal-instruction", "unsupported"):
            message = f"{prog.mnemonic}: {message}"
        return Fault(kind, message, text, inspection.backtrace(machine, pc))

    def _describe(self, stop: Stop, stub: Stub | None) -> tuple[str, str]:
        machine, pc = self._machine, stop.pc
        if stop.reason == stops.HALTED:
            return "time-limit", f"still running after the time limit of {machine.time_limit:g} s"
        if stop.reason == stops.UNBALANCED:
            return "stack-pointer", f"returns with the stack pointer moved by {stop.detail} bytes"
        if stub:
            return self._describe_call(stub)
        if stop.reason == stops.BAD_JUMP or not (found := machine.program.locate(pc)):
            return "bad-jump", f"jump to {pc:#x}, which is not an instruction"
        function, prog = found
        if pc - machine.program.address_of[function] >= prog.pc + prog.size or (
            prog.inserted and (prog.code.is_data or prog.mnemonic == "UNDEF")
        ):
            return "no-return", f"runs past the end of {inspection.unqualified(function.name)}"
        if stop.reason == stops.REACHED:
            if pc in machine.lacking:
                return "illegal-instruction", machine.lacking[pc]
            return "unsupported", machine.program.unlinked[pc]
        known = inspection.instruction_at(machine, pc) if stop.reason == stops.ILLEGAL and not stop.detail else None
        if known and known.row.cpu in NOT_EMULATED:
            stop = stops.Stop(stops.UNSUPPORTED, pc, known.row.cpu)
        kind, message = _PLAIN[stop.reason]
        return kind, f"{message} ({stop.detail})" if stop.detail else message

    def _describe_call(self, stub: Stub) -> tuple[str, str]:
        if stub.name.startswith("runtime.morestack"):
            return "stack-overflow", "stack overflow"
        if defined := self._machine.program.globals.get(stub.name):
            return "unsupported", f"calls {stub.name} with another ABI than its own, {defined[0].ref.abi}"
        return "missing-symbol", f"calls {stub.name}, which no assembly here defines; Python can stand in for it"

    def _explain_access(self, stop: Stop, pc: int, stub: Stub | None) -> Fault:
        assert stop.access
        address, size, is_write = stop.access.address, stop.access.size, stop.access.is_write
        # The CPU tells only the piece of an access that failed.
        whole = inspection.access_at(self._machine, pc) if stop.reason == stops.MEMORY and not stub else None
        if whole and whole.start < address + max(size, 1) and address < whole.stop:
            address, size = whole.start, len(whole)
        action = f"{'write' if is_write else 'read'} of {_bytes(size)}"
        if stop.reason == stops.BAD_RESULT:
            action = f"result that points to {_bytes(size)}"
        elif stub:
            action = f"{action} by {stub.name}"
        buffer = inspection.buffer_near(self._machine, address)
        kind, place = (
            _describe_near(buffer, address, size, is_write) if buffer else self._describe_far(address, is_write)
        )
        fault = self._fault(kind, f"{action} at {place}", pc)
        fault.address, fault.size = address, size
        if buffer:
            fault.argument, fault.offset = buffer.name, address - buffer.address
        return fault

    def _describe_far(self, address: int, is_write: bool) -> tuple[str, str]:
        """An access that has nothing to do with the call's buffers."""
        machine = self._machine
        stack = machine.stack.region
        if stack.low - _NEAR_THE_STACK < address < stack.low + 64:
            return "stack-overflow", f"{address:#x}: stack overflow"
        if self._frame.pointer - 64 < address < stack.high + _NEAR_THE_STACK:
            offset = address - stack.start - self._frame.arguments
            return "caller-frame", f"{offset}(FP), which is in the caller's frame, outside the arguments"
        if ref := machine.program.missing_at(address):
            problem = machine.variables.go.problems.get(ref.name)
            why = f"whose declaration has an error\n{problem}" if problem else "which nothing defines"
            return "missing-symbol", f"{ref}, {why}"
        variable, name = machine.variables.at(address), inspection.place_name(machine, address, 0)
        if variable and not variable.is_set:
            return "unset-variable", f"{name}: Go code computes {variable.name}, so set it before the call"
        region = machine.cpu.memory.region_at(address)
        if is_write and region and region.start == machine.stack.g:
            return "runtime-state", f"{name}, which is the runtime's record of the goroutine"
        if is_write and region and not region.permissions & WRITE:
            return "read-only", f"{name}, which is read-only"
        if variable or inspection.symbol_at(machine, address):
            return "out-of-bounds", f"{name}, outside it"
        if address < _NEAR_NIL:
            return "nil-pointer", f"{address:#x}, through a nil pointer"
        return "wild-pointer", f"{address:#x}, a wild pointer"


def _describe_near(buffer: Buffer, address: int, size: int, is_write: bool) -> tuple[str, str]:
    offset = address - buffer.address
    place = f"{buffer.name}{offset:+}"
    if 0 <= offset <= buffer.size - size and is_write:
        return "read-only", f"{place}, but {buffer.name} is read-only"
    side = "before the start" if offset < 0 else "past the end"
    return "out-of-bounds", f"{place}, {side} of {buffer.name} ({_bytes(buffer.size)})"


def _bytes(count: int) -> str:
    return f"{count} byte{'s' * (count != 1)}"
