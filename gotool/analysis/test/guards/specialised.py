"""A guard that is compiled for one function's signature, and so takes a fraction of the general one's time.

Its Go comes from `specialised_source`. Two *stubs* of assembly call that on the general guard's stack:

    caller, stub (enter), function, stub (leave), caller
"""

from __future__ import annotations

from zlib import crc32

from gotool import cache
from gotool.analysis.test.guards import addresses
from gotool.analysis.test.guards.specialised_source import FIELDS, Source, can_specialise
from gotool.arch import backend
from gotool.asm.api import assemble
from gotool.emu.code import Code
from gotool.link.relocations import relocate
from gotool.runner.guards.gate import Writer, address_code
from gotool.runner.guards.junk import junk_registers
from gotool.runner.guards.plans import VECTOR_BANKS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence

    from gotool.obj.symbol import Function
    from gotool.process.machine import Machine
    from gotool.runner.guards.plans import Plan

_STUB_BYTES = 1024  # The room for each.
_SCATTER = 0x5BD1_E995_7F4A_7C15  # Any address times this looks like junk. As a constant, it would be data on ppc64.


class Places:
    """The addresses of the general guard's state, of the new record and code, and of the slots."""

    def __init__(self, state: int, record: int, code: int, slots: Mapping[str, int]) -> None:
        self.state, self.record, self.code, self.slots = state, record, code, slots


class Specialised:
    def __init__(self, machine: Machine, plan: Plan, record: int, code: range) -> None:
        self.record, self.code = range(record, record + 8 * len(FIELDS)), code
        self._cpu, self._abi, self._order = machine.cpu, machine.abi, machine.executable.byte_order
        self._buffers = [each for each in plan.references if each.extent]
        self.set(**{f"note{n}": each.extent.note for n, each in enumerate(self._buffers) if each.extent})

    def get(self, field: str) -> int:
        return int.from_bytes(self._cpu.memory.read(self.record[8 * FIELDS.index(field)], 8), self._order)

    def set(self, **fields: int) -> None:
        for name, value in fields.items():
            self._store(self.record[8 * FIELDS.index(name)], value)

    def _store(self, address: int, value: int) -> None:
        self._cpu.memory.write(address, value.to_bytes(8, self._order))

    def undo(self) -> int:
        """Go back to the start of the call in progress, and return the function's entry."""
        abi, stack_pointer = self._abi, self.get("sp")
        for n, buffer in enumerate(self._buffers):
            self._store(stack_pointer + abi.frame_header + int(buffer.place), self.get(f"pointer{n}"))
            if note := self.get(f"note{n}"):
                self._store(note, self.get(f"pointer{n}"))
        fields = {abi.stack_pointer: "sp", abi.link: "link", abi.g: "g", abi.frame_pointer: "framePointer"}
        for register, field in fields.items():
            if register:
                self._cpu.write(register, self.get(field))
        self.set(calls=self.get("calls") - 1)
        return self.get("code")


def load(
    machine: Machine, symbols: Sequence[Function], plan: Plan, numbers: Mapping[str, int], places: Places, largest: int
) -> Specialised | None:
    """Load a function's guard, which is entered at the start of its code. None if it cannot have one."""
    if not can_specialise(plan):
        return None
    arch, slots = machine.executable.arch, places.slots
    body, functions = _compiled(Source(plan, machine.abi, numbers, largest, slots["stride"]).text(), arch)
    stubs, start = _Stubs(machine, plan, numbers, places), places.code
    entering = stubs.code(
        start, stubs.entering(start + _STUB_BYTES, symbols), start + 2 * _STUB_BYTES + functions["enter"]
    )
    leaving = stubs.code(start + _STUB_BYTES, stubs.leaving(), start + 2 * _STUB_BYTES + functions["leave"])
    code = entering + leaving + body
    if start + len(code) > addresses.SHORTCUTS:
        return None
    machine.cpu.load(Code(start, code, strict=False))
    made = Specialised(machine, plan, places.record, range(start, start + len(code)))
    made.set(slot=slots["next"] + slots["size"], scatter=_SCATTER)
    return made


def _compiled(source: str, arch: str) -> tuple[bytes, dict[str, int]]:
    """Its code, and the offset there of each function. It has no data, so it can run at any address."""
    name, key = f"{arch} {crc32(source.encode())}", (source, cache.version("compile"))
    found: tuple[bytes, dict[str, int]] | None = cache.load("specialised", name, key)
    if not found:
        from gotool.compile.freestanding import freestanding

        cache.store("specialised", name, key, found := freestanding(source, arch, 0))
    return found


def _junked(machine: Machine, symbols: Sequence[Function]) -> list[str]:
    """The table of junk for registers, with a blank for each integer or vector register that some code never uses."""
    target, names = backend(machine.executable.arch), list(junk_registers(machine.cpu, machine.abi, 0))
    used: set[str] = set()
    for code in {bytes(each.data[at : at + 8]) for each in symbols for at in range(0, len(each.data), 4)}:
        if instruction := target.decode(code):
            used.update((effects := target.effects(instruction)).reads, effects.all_writes)
        elif any(code[:4]):  # It may use any register.
            return names
    registers = {name: target.registers.get(name) for name in names}
    unused = (
        name for name, it in registers.items() if it and it.bank in ("R", *VECTOR_BANKS) and used.isdisjoint(it.units)
    )
    blanks = set(unused)
    return ["" if name in blanks else name for name in names]


class _Stubs:
    def __init__(self, machine: Machine, plan: Plan, numbers: Mapping[str, int], places: Places) -> None:
        self._machine, self._abi, self._plan, self._numbers, self._places = machine, machine.abi, plan, numbers, places

    def entering(self, leaving: int, symbols: Sequence[Function]) -> Iterator[str]:
        """The function returns to `leaving`, but a call that is declined keeps its return address."""
        abi, (base, other), (target, _, link) = self._abi, self._abi.scratch, self._abi.integer_arguments[:3]
        yield from self._call(abi.stack_pointer, abi.link, "g", abi.frame_pointer or "g")
        yield f"{abi.move} {link}, {abi.link}; {abi.branch_if_zero.format(link, 'taken')}"
        yield abi.jump_through.format(target)
        yield f"taken: {address_code(abi, leaving, other)}; {abi.move} {other}, {abi.link}"
        yield address_code(abi, self._places.state, base)
        yield from Writer(abi, self._numbers).load_junk(_junked(self._machine, symbols), with_vectors=True)
        yield f"{address_code(abi, self._places.record, base)}; {abi.move} {8 * FIELDS.index('code')}({base}), {other}"
        yield abi.jump_through.format(other)

    def leaving(self) -> Iterator[str]:
        abi, (target, _, link) = self._abi, self._abi.integer_arguments[:3]
        yield from (abi.restore_fixed, *self._call(abi.stack_pointer))
        yield f"{abi.move} {link}, {abi.link}; {abi.jump_through.format(target)}"

    def _call(self, *registers: str) -> Iterator[str]:
        """Call the Go function with the state, the record and some registers, and take its stack pointer."""
        abi, other = self._abi, self._abi.scratch[1]
        state, record, *more = abi.integer_arguments
        yield from (address_code(abi, self._places.state, state), address_code(abi, self._places.record, record))
        yield from (f"{abi.move} {source}, {argument}" for source, argument in zip(registers, more, strict=False))
        yield f"{abi.move} {self._numbers['state.ownStack']}({state}), {other}; {abi.move} {other}, {abi.stack_pointer}"
        yield f"CALL body(SB); {abi.move} {abi.integer_arguments[1]}, {abi.stack_pointer}"

    def code(self, address: int, lines: Iterator[str], body: int) -> bytes:
        executable = self._machine.executable
        (stub,) = assemble("\n".join(["TEXT stub(SB), 516, $0", *lines, ""]), arch=executable.arch).symbols
        code, (call,) = bytearray(stub.data), [each for each in stub.relocations if each.size]
        relocate(code, call.offset, call, address + call.offset, body, executable.byte_order)
        assert len(code) <= _STUB_BYTES
        return bytes(code.ljust(_STUB_BYTES, b"\0"))
