"""Each row's roles and traits, checked by running it: `vet` knows nothing else about an instruction."""

import random

import pytest
from emu.differential import cases as drawing
from emu.differential.arm64 import Arm64
from emu.differential.loong64 import Loong64
from emu.differential.ppc64 import Ppc64
from emu.differential.subject import Subject

#: For each target, the registers that are not simply one unit: their units, as masks. Control and status registers
#: have none, since rows do not list them. Nor has XER's summary overflow, which every CC form copies.
PARTS = {
    Arm64: {"NZCV": {"NZCV": 15 << 28}, "FPCR": {}, "FPSR": {}},
    Loong64: {"FCSR0": {}, "R22": {"g": 2**64 - 1}}
    | {f"X{n}": {f"F{n}": 2**256 - 1} for n in range(32)}
    | {f"FCC{n}": {f"FCC{n}": 1} for n in range(8)},
    Ppc64: {
        "CR": {f"CR{field}": 15 << 28 - 4 * field for field in range(8)},
        "XER": {"CA": 0x2004_0000, "OV": 0x4008_0000},
        "FPSCR": {},
        "VSCR": {},
    },
}
#: The first two use as many registers as XER says. The others read a clock or a source of random numbers.
UNKNOWABLE = ("lswx", "stswx", "darn", "rdtime")
#: These leave part of their result undefined, and unicorn keeps what was there.
PARTLY_UNDEFINED = "lve"


def units(target):
    for name, size in target.registers.items():
        for unit, mask in PARTS[type(target)].get(name, {name: (1 << 8 * size) - 1}).items():
            yield unit, name, mask


def undeclared(target, subject, case, rng):
    """Runs a case twice, the second time with other values in the registers that it should not read."""
    start, effects = case.start.registers, case.effects
    first = subject.run(case)
    if not first.registers:
        return
    for unit, name, mask in units(target):
        if (first.registers[name] ^ start[name]) & mask and unit not in effects.all_writes:
            yield f"{case.name} writes {unit}"
        if unit not in effects.all_reads | effects.merges:
            start[name] ^= rng.getrandbits(256) & mask
    if case.name.startswith(PARTLY_UNDEFINED):
        return
    second = subject.run(case)
    if (first.ending, first.memory) != (second.ending, second.memory):
        yield f"{case.name} depends on something else"
        return
    for state in (first, second):
        target.forget_unspecified(case, state)
    for unit, name, mask in units(target):
        if unit in effects.all_writes and (first.registers[name] ^ second.registers[name]) & mask:
            yield f"{case.name} computes {unit} from something else"


def is_as_decoded(target, case):
    return target.backend.table.decode(case.instruction.word).row is case.instruction.row


@pytest.mark.parametrize("kind", PARTS)
def test_no_row_reads_or_writes_a_register_that_it_does_not_declare(kind):
    target, rng = kind(), random.Random(1)
    rows = [row for row in target.backend.table if target.wants(row) and not row.name.startswith(UNKNOWABLE)]
    cases = drawing.draw(target, rows, 2, 1)
    subject = Subject(target, cases)
    # A general row may draw a word that decodes to a particular one, as `mrs` does with NZCV.
    decoded = [case for case in cases if is_as_decoded(target, case)]
    assert sorted({problem for case in decoded for problem in undeclared(target, subject, case, rng)}) == []
