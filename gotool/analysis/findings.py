"""Findings: diagnostics that have a stable code, and can be silenced at their line."""

from __future__ import annotations

import re

from gotool.source import Diagnostic

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    from gotool.obj.origin import Origin
    from gotool.source import Position

#: Each code, with why it matters. docs/findings.md has an example of each.
CODES = {
    # vet
    "argument-name": "the name is not in the Go declaration, so the operand may be a different argument than meant",
    "argument-offset": "the offset decides which bytes are used, whatever the name says",
    "argument-width": "the instruction moves more or fewer bytes than the value has",
    "argument-size": "the runtime copies and scans the arguments by this size",
    "no-declaration": "without a Go declaration, nothing can call the function or check its arguments",
    "no-body": "a program that calls it does not link for this target",
    "result-unwritten": "the caller gets whatever was on the stack",
    "reserved-register": "a signal can arrive at any instruction, and its handler relies on this register",
    "runtime-state": "the scheduler and the garbage collector rely on it, and its layout changes between releases",
    "temporary-destroyed": "the assembler expands this line into several instructions, using its temporary register",
    "unset-register": "the value is whatever the caller left there, which is often zero only by luck",
    "unset-stack": "the value is whatever an earlier call left there, which is often zero only by luck",
    "saved-slot": "returning, profiling and tracebacks rely on this word",
    "outside-frame": "this memory belongs to the caller, or a signal or call can overwrite it",
    "stack-pointer": "the runtime finds frames from the sizes that the assembler recorded",
    "misassembled": "the machine code that Go ships does something else than the line says",
    "return-address": "the function returns to the wrong place",
    "no-return": "the CPU goes on into padding, data or the next function",
    "abi-selector": "Go refuses to assemble this outside its runtime",
    "unknown-instruction": "it may be illegal, and nothing after it on this path is checked",
    "minimum-cpu": "the program dies with an illegal instruction on that CPU",
    # verify
    "out-of-bounds": "a read there crashes when the buffer lies at the edge of a page, and a write corrupts other data",
    "read-only": "the caller's data changes, or the program crashes if that is a constant or a mapped file",
    "nil-pointer": "the program panics",
    "wild-pointer": "the program crashes, or corrupts other data",
    "caller-frame": "this memory belongs to the caller",
    "stack-overflow": "the program dies",
    "bad-jump": "the program crashes",
    "illegal-instruction": "the program dies with SIGILL",
    "misaligned": "the program dies with SIGBUS",
    "trap": "the program dies with SIGTRAP",
    "time-limit": "a goroutine in assembly cannot be preempted, so the whole program hangs",
    "uninitialised": "the value is whatever earlier code left there, which is often harmless only by luck",
    "alignment": "the allocator and the caller's slicing decide where a buffer lies",
    "capacity": "the elements between a slice's length and its capacity are not a part of it",
    "bad-bool": "Go tests a bool by its lowest bit in some places and by its whole byte in others",
    "target-mismatch": "the same program gives different answers on different machines",
    "wrong-result": "the function does not do what its reference does",
    "overlap": "callers that work in place get a wrong answer",
    "secret-branch": "the time that the call takes tells about the secret",
    "secret-address": "the cache lines that the call touches tell about the secret",
    "bad-hint": "the function is not run until its hints can be understood",
}
_IGNORE = re.compile(r"//\s*gotool:ignore\b([^/]*)")


def finding(origin: Origin, code: str, message: str, notes: Iterable[str] = ()) -> list[Diagnostic]:
    """The finding, or nothing if the line, or that of a macro that led to it, silences it."""
    if any(_silences(step.text, code) for step in origin.chain()):
        return []
    return finding_at(origin.position(), code, message, [*notes, *origin.macro_notes()])


def finding_at(position: Position, code: str, message: str, notes: Iterable[str] = ()) -> list[Diagnostic]:
    if _silences(position.text, code):
        return []
    return [Diagnostic(position, f"{message} [{code}]", [*notes, CODES[code]], code)]


def _silences(line: str, code: str) -> bool:
    """`//gotool:ignore CODE[,CODE] reason`."""
    return any(code in re.split(r"[\s,]+", comment) for comment in _IGNORE.findall(line))


def merge_targets(by_target: Mapping[str, Iterable[Diagnostic]]) -> list[Diagnostic]:
    """In source order, each once, though ppc64 and ppc64le read the same files."""
    distinct = {(d.file, d.line, d.column, d.message): d for found in by_target.values() for d in found}
    return [distinct[key] for key in sorted(distinct)]
