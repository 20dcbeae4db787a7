"""The loong64 back end beside an installed Go."""

import itertools
import random

import pytest
from go_assembler import GoAssembler

from gotool.arch.loong64.table import TABLE
from gotool.obj.addr import BRANCH, format_instruction


@pytest.fixture
def assembler(goroot, tmp_path):
    return GoAssembler(goroot, tmp_path, "loong64")


def test_every_row_that_go_can_write(assembler):
    rng = random.Random(1)
    lines = []
    for row in TABLE:
        for mnemonic in row.mnemonics:
            samples = (row.decode(row.bits | rng.getrandbits(32) & ~row.mask) for _ in itertools.count())
            operands = next(sample for sample in samples if sample is not None)
            if all(operand.kind != BRANCH for operand in operands):
                lines.append(format_instruction(mnemonic, operands))
                if [name[1:] for name in row.field_names] == ["k", "j", "d"] and row.cpu in ("lsx", "lasx"):
                    lines.append(format_instruction(mnemonic, operands[::2]))
    assert len(lines) > 900
    assert assembler.differences(lines) == []


def test_constants_with_every_kind_of_part(assembler):
    twenty_bits = (0, 1, 0x80000, 0xFFFFF)
    parts = itertools.product((0, 1, 0xFFF), twenty_bits, twenty_bits, (0, 1, 0x800, 0xFFF))
    values = [top << 52 | upper << 32 | lower << 12 | low for top, upper, lower, low in parts]
    lines = [f"{mnemonic} ${value:#x}, R7" for mnemonic in ("MOVV", "MOVW", "AND", "SUB", "SUBV") for value in values]
    assert assembler.differences(lines) == []


def test_offsets_at_each_limit(assembler):
    offsets = [sign * (1 << bits) + step for bits in (11, 15, 31) for sign in (1, -1) for step in range(-4, 5)]
    forms = ["MOVH {}(R7), R8", "MOVD F1, {}(R7)", "MOVV ${}(R7), R8", "MOVWP {}(R7), R8", "SCV R8, {}(R7)"]
    forms += ["VMOVQ {}(R7), V1", "XVMOVQ {}(R7), X1.H16", "PRELDX {}(R7), $0x3041, $1"]
    lines = [form.format(offset) for form in forms for offset in offsets]
    forms = ["MOVV x{:+}(FP), R8", "MOVV $x{:+}(SP), R8", "VMOVQ V1, x{:+}(SP)", "MOVBU ·x{:+}(SB), R8"]
    lines += [form.format(offset) for form in forms for offset in offsets if abs(offset) < 1 << 16]
    assert assembler.differences(lines) == []


def test_floats_and_thread_local_variables(assembler):
    floats = [f"{mnemonic} ${value}, F1" for mnemonic in ("MOVF", "MOVD") for value in (0.0, -0.0, 0.1, 1e-60, 1e60)]
    lines = ["TEXT ·f(SB),4,$0", *floats, "MOVW ·slot+4(SB), R4", "MOVV R4, ·slot(SB)", "RET"]
    assembler.assert_same("\n".join([*lines, "GLOBL ·slot(SB),256,$8"]))


def test_frames_loops_and_jump_chains(assembler):
    rng = random.Random(2)
    steps = [
        "MOVV a+0(FP), R4",
        "MOVV $t-8(SP), R6",
        "CALL ·g(SB)",
        "RET",
        "RET ·g(SB)",
        "RET R4",
        "RET ·g+8(SB)",
        "JMP ·g(SB)",
    ]
    steps += ["NOP", "NOP", "PCALIGN $8", "PCALIGN $32", "GETCALLERPC R4", "CALL a"]
    steps += [f"{branch} {label}" for branch in ("BNE R4,", "JMP", "BFPT") for label in "ab"]
    lines = []
    for number in range(400):
        flags = rng.choice([0, 0, 4, 64, 512, 516])
        size = 0 if flags & 512 else rng.choice([0, 0, 4, 112, 117, 120, 128, 2032, 2040, 2176, 4088, 4096, 70000])
        body = [*rng.choices(steps, k=rng.randrange(8)), "a:", "b:"]
        rng.shuffle(body)
        lines += [f"TEXT ·f{number}(SB),{flags},${size}-16", *body, "RET"]
    assembler.assert_same("\n".join(lines))


@pytest.mark.parametrize("distance", [32759, 32763, 32768])
def test_long_branches(assembler, distance):
    lines = ["TEXT ·f(SB),0,$5000", "top: BEQ R4, end", "loop: NOOP", "BLT R4, R5, loop", "BFPT end"]
    assembler.assert_same("\n".join([*lines, *["NOOP"] * distance, "BGEZ R4, top", "end: RET"]))
