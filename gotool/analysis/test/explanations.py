"""Turns what has gone wrong in a call of the test program into a finding."""

from __future__ import annotations

import os

from gotool.analysis.codes import CODES, dynamic
from gotool.analysis.findings import finding
from gotool.emu.cpu import Reason
from gotool.emu.memory import PAGE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gotool.analysis.codes import Code
    from gotool.analysis.findings import Finding
    from gotool.analysis.test.assembly import AssemblyFunction
    from gotool.analysis.test.guards.calls import Call, Harm
    from gotool.analysis.test.linked import Linked
    from gotool.emu.cpu import Stop

_PLAIN = {
    Reason.ILLEGAL: (dynamic.ILLEGAL_INSTRUCTION, "illegal instruction"),
    Reason.MISALIGNED: (dynamic.MISALIGNED, "misaligned access"),
    Reason.TRAP: (dynamic.TRAP, "trap"),
}


def short_path(path: str) -> str:
    """One of Go's absolute paths, from the working directory if it is below that."""
    return path.removeprefix(os.path.join(os.getcwd(), ""))


def at(linked: Linked, function: AssemblyFunction, pc: int | None, code: Code, text: str) -> Finding:
    """A finding at an instruction, or else at the function's first line."""
    from gotool.runner.reports.inspection import as_written

    found = linked.locate(pc) if pc else None
    origin, details = (found[1].origin, [as_written(found[1])]) if found else (function.symbol.origin, [])
    return finding(origin, code, f"{function.name}: {text}", details, function.name)


def of_stop(linked: Linked, call: Call, stop: Stop) -> Finding:
    machine = linked.machine
    if stop.access:
        found = at(linked, call.function, stop.pc, *_describe_access(linked, call, stop))
        span = call.span_near(stop.access.address)
        if span and span.buffer.is_doubtful:
            reason = f"its callers may give it {span.name} as the first of several"
            return found.unconfirmed(reason, [f"//gotool:buffer {span.name} LENGTH"])
        return found
    if stop.pc in machine.lacking:
        text = f"illegal instruction on {machine.model.name}, which lacks {machine.lacking[stop.pc]}"
        return at(linked, call.function, stop.pc, dynamic.ILLEGAL_INSTRUCTION, text)
    if stop.reason in _PLAIN:
        code, text = _PLAIN[Reason(stop.reason)]
        return at(linked, call.function, stop.pc, code, f"{text} ({stop.detail})" if stop.detail else text)
    return at(linked, call.function, None, dynamic.BAD_JUMP, f"jump to {stop.pc:#x}, which is not an instruction")


def of_harm(linked: Linked, call: Call, harm: Harm) -> Finding:
    code, place = _describe_place(call, harm.address, 1, is_write=True)
    return at(linked, call.function, None, code, f"write at {place}")


def _describe_access(linked: Linked, call: Call, stop: Stop) -> tuple[Code, str]:
    from gotool.runner.reports.diagnosis import describe_action
    from gotool.runner.reports.inspection import addresses_of

    assert stop.access
    address, size, backend = stop.access.address, stop.access.size, call.function.package.build.backend
    instruction = backend.decode(linked.machine.executable.read(stop.pc, 8))
    # The CPU tells only the piece of an access that failed.
    if access := backend.effects(instruction).access if instruction else None:
        whole = addresses_of(linked.machine, access)  # type: ignore[arg-type]
        if whole.start < address + max(size, 1) and address < whole.stop:
            address, size = whole.start, len(whole)
    code, place = _describe_place(call, address, size, stop.access.is_write)
    return code, f"{describe_action(size, stop.access.is_write)} at {place}"


def _describe_place(call: Call, address: int, size: int, is_write: bool) -> tuple[Code, str]:
    from gotool.runner.reports.diagnosis import describe_near

    if span := call.span_near(address):
        start = span.moved - span.pointer + span.start
        kind, place = describe_near(span.name, span.end - span.start, address - start, size, is_write)
        return CODES[kind], place
    if address < 16 * PAGE:
        return dynamic.NIL_POINTER, f"{address:#x}, through a nil pointer"
    return dynamic.WILD_POINTER, f"{address:#x}, which the program may not {'write' if is_write else 'read'}"
