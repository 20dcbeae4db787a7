"""Each row's roles and traits, checked by running it: `vet` knows nothing else about an instruction."""

import random

from emu.differential import cases as drawing
from emu.differential.ppc64 import Ppc64
from emu.differential.subject import Subject

from gotool.arch.ppc64.table import TABLE

#: Units that are part of a register, as masks. XER's summary overflow is left out: every CC form copies it.
PARTS = {
    "CR": {f"CR{field}": 15 << 28 - 4 * field for field in range(8)},
    "XER": {"CA": 0x2004_0000, "OV": 0x4008_0000},
    "FPSCR": {},
    "VSCR": {},
}
#: These use as many registers as XER says.
UNKNOWABLE = ("lswx", "stswx")
#: These leave part of their result undefined, and unicorn keeps what was there.
PARTLY_UNDEFINED = "lve"


def units(target):
    for name, size in target.registers.items():
        for unit, mask in PARTS.get(name, {name: (1 << 8 * size) - 1}).items():
            yield unit, name, mask


def test_no_row_reads_or_writes_a_register_that_it_does_not_declare():
    target, rng, wrong = Ppc64(), random.Random(1), set()
    rows = [row for row in TABLE if target.wants(row) and row.name not in (*UNKNOWABLE, "darn")]
    cases = drawing.draw(target, rows, 2, 1)
    subject = Subject(target, cases)
    for case in cases:
        start, effects = case.start.registers, case.effects
        first = subject.run(case)
        if not first.registers:
            continue
        for unit, name, mask in units(target):
            if (first.registers[name] ^ start[name]) & mask and unit not in effects.all_writes:
                wrong.add(f"{case.name} writes {unit}")
            if unit not in effects.all_reads | effects.merges:
                start[name] ^= rng.getrandbits(128) & mask
        if case.name.startswith(PARTLY_UNDEFINED):
            continue
        second = subject.run(case)
        if (first.ending, first.memory) != (second.ending, second.memory) or any(
            (first.registers[name] ^ second.registers[name]) & mask
            for unit, name, mask in units(target)
            if unit in effects.all_writes
        ):
            wrong.add(f"{case.name} depends on something else")
    assert sorted(wrong) == []
