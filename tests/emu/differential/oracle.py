"""Runs cases under qemu-user, all in one process.

The guest is a loop that reads a record from standard input, loads the registers from it, jumps to the case's slot,
stores the registers, and writes the record to standard output. A signal ends a case too.
"""

import subprocess
import tempfile
from pathlib import Path

from emu.differential.cases import INSTRUCTION_OFFSET, SLOT_SIZE, State
from emu.differential.target import (
    BRANCHED,
    DRIVER,
    FELL_THROUGH,
    RECORD,
    RECORD_SIZE,
    SIGNAL_STACK,
    SIGNAL_STACK_SIZE,
    SLOTS,
    WINDOW,
)

import gotool

SIGILL, SIGTRAP, SIGBUS, SIGFPE, SIGSEGV, SIGSYS = _SIGNALS = 4, 5, 7, 8, 11, 31
_SA_ONSTACK_AND_NODEFER = 0x4800_0000

# The pieces of the driver, and its two structures.
_START, _NEXT, _FELL_THROUGH, _BRANCHED, _HANDLER, _REPORT, _STACK, _ACTION = range(DRIVER, DRIVER + 0x8000, 0x1000)


def run(target, qemu, cases):
    """The state after each case."""
    with tempfile.TemporaryDirectory() as folder:
        program, records = Path(folder, "driver"), Path(folder, "records")
        program.write_bytes(_executable(target, _image(target, cases)))
        program.chmod(0o755)
        records.write_bytes(b"".join(_record(target, case) for case in cases))
        with records.open("rb") as source:
            command = [qemu, "-cpu", target.qemu_cpu, program]
            done = subprocess.run(command, stdin=source, capture_output=True, cwd=folder, timeout=600)
    finished = len(done.stdout) // RECORD_SIZE
    assert finished == len(cases), f"qemu ended at {cases[finished].instruction!r}: {done.stderr.decode()}"
    return [_state(target, done.stdout[at : at + RECORD_SIZE]) for at in range(0, len(done.stdout), RECORD_SIZE)]


def _record(target, case):
    record = bytearray(target.pack("Q", case.slot).ljust(WINDOW - RECORD, b"\0"))
    for name, offset in target.offsets.items():
        size = target.registers[name]
        record[offset : offset + size] = case.start.registers[name].to_bytes(size, target.backend.byte_order)
    return record + case.start.memory


def _state(target, record):
    order = target.backend.byte_order
    registers = {
        name: int.from_bytes(record[offset : offset + target.registers[name]], order)
        for name, offset in target.offsets.items()
    }
    return State(registers, record[WINDOW - RECORD :], int.from_bytes(record[:8], order))


def _image(target, cases):
    """The guest's memory from DRIVER on."""
    image = bytearray(SLOTS - DRIVER + SLOT_SIZE * len(cases))

    def put(address, data):
        image[address - DRIVER : address - DRIVER + len(data)] = data
        return address + len(data)

    def assemble(text):
        return gotool.assemble(text, arch=target.arch).code if text else b""

    for address, (text, successor) in _driver(target).items():
        end = put(address, assemble(text))
        put(end, target.jump(end, successor))
    put(_STACK, target.pack("3Q", SIGNAL_STACK, 0, SIGNAL_STACK_SIZE))
    put(_ACTION, target.pack("2Q", _HANDLER, _SA_ONSTACK_AND_NODEFER))
    entry = assemble(target.slot_entry())
    entry += target.jump(len(entry), INSTRUCTION_OFFSET)
    for case in cases:
        put(case.slot, entry)
        put(case.address, target.instruction_bytes(case.instruction.word))
        put(case.next, target.jump(case.next, _FELL_THROUGH))
        for destination in case.destinations:
            put(destination, target.jump(destination, _BRANCHED))
    return image


def _driver(target):
    """Each piece's lines, and the piece that follows it."""

    def call(name, *arguments):
        return target.system_call(target.system_calls[name], *arguments)

    handlers = [call("sigaction", number, _ACTION, 0, 8) for number in _SIGNALS]
    read = [call("read", 0, RECORD, RECORD_SIZE), target.skip_unless_zero_result(), call("exit", 0), "more:"]
    pieces = {
        _START: ([call("sigaltstack", _STACK, 0), *handlers], _NEXT),
        _NEXT: ([*read, target.point_base(), target.load_and_enter()], _NEXT),
        _FELL_THROUGH: ([target.point_base(), target.store_registers(), target.store_ending(FELL_THROUGH)], _REPORT),
        _BRANCHED: ([target.point_base(), target.store_registers(), target.store_ending(BRANCHED)], _REPORT),
        _HANDLER: ([target.point_base(), target.store_ending(None)], _REPORT),
        _REPORT: ([call("write", 1, RECORD, RECORD_SIZE)], _NEXT),
    }
    return {address: ("\n".join(lines), successor) for address, (lines, successor) in pieces.items()}


def _executable(target, image):
    """An ELF file with one segment, which may be read, written and run."""
    offset = 0x1_0000
    identity = b"\x7fELF" + bytes((2, 1 if target.backend.byte_order == "little" else 2, 1)).ljust(12, b"\0")
    header = target.pack("2HI3QI6H", 2, target.elf_machine, 1, _START, 64, 0, target.elf_flags, 64, 56, 1, 0, 0, 0)
    segment = target.pack("2I6Q", 1, 7, offset, DRIVER, DRIVER, len(image), len(image), offset)
    return (identity + header + segment).ljust(offset, b"\0") + image
