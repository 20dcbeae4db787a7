"""The arm64 back end beside an installed Go."""

import itertools
import random
import re

import pytest
from go_assembler import GoAssembler

from gotool.arch.arm64 import system
from gotool.arch.arm64.table import TABLE
from gotool.obj.addr import BRANCH, format_instruction

# Names that Go lists but assembles in no form.
UNUSABLE = {"MOVP", "MOVPD", "MOVPQ", "MOVPS", "MOVPSW", "MOVPW", "PRFUM"}


@pytest.fixture
def assembler(goroot, tmp_path):
    return GoAssembler(goroot, tmp_path, "arm64")


def test_every_mnemonic_is_known(assembler, goroot):
    names = re.findall(r'"(\w+)",', (goroot / "src/cmd/internal/obj/arm64/anames.go").read_text(encoding="utf-8"))
    assert {name for name in names if name not in assembler.backend.mnemonics} == UNUSABLE


def test_every_row_that_go_can_write(assembler):
    rng = random.Random(1)
    lines = []
    for row in TABLE:
        for mnemonic in row.mnemonics:
            samples = (row.decode(row.bits | rng.getrandbits(32) & ~row.mask) for _ in itertools.count())
            operands = next(sample for sample in samples if sample is not None)
            line = format_instruction(mnemonic, operands)
            if all(operand.kind != BRANCH for operand in operands) and not re.search(r"\$.*(RSP|ZR)$", line):
                lines.append(line)
    assert len(lines) > 1000
    assert assembler.differences(lines) == []


def test_system_registers_and_operations(assembler):
    names = sorted({*system.registers("r"), *system.registers("w")})
    lines = [form.format(name) for name in names for form in ("MRS {}, R1", "MSR R1, {}")]
    lines += [f"DC {name}, R1" for name in system.parse(system.USER_CACHE + system.KERNEL_CACHE)]
    lines += [
        f"TLBI {name}{rest}" for name in system.parse(system.TLB_WHOLE + system.TLB_PART) for rest in ("", ", R1")
    ]
    lines += [f"PRFM (R1), {name}" for name in system.prefetch_operations()]
    assert assembler.differences(lines) == []


def test_constants(assembler):
    rng = random.Random(2)
    forms = [
        "MOVD ${}, R1",
        "MOVW ${}, R1",
        "ADD ${}, R1",
        "SUBSW ${}, R1, R2",
        "CMP ${}, R1",
        "BIC ${}, R1",
        "TSTW ${}, R1",
    ]
    lines = []
    for _ in range(1500):
        parts = [rng.choice([0, 0xFFFF, 0xFF, 0xF000, 0x5555, rng.getrandbits(16)]) for _ in range(rng.randint(1, 4))]
        lines.append(rng.choice(forms).format(sum(part << 16 * at for at, part in enumerate(parts))))
    assert assembler.differences(lines) == []


def test_offsets_at_the_edges_of_each_expansion(assembler):
    edges = [
        0,
        256,
        512,
        0x1000,
        0x2000,
        0x4000,
        0x5000,
        0x8000,
        0x9000,
        0x10000,
        0x11000,
        0x1000000,
        0x1007000,
        1 << 31,
    ]
    offsets = [sign * (edge + step) for edge in edges for step in (-16, -1, 0, 4) for sign in (1, -1)]
    forms = ["MOVB {}, R2", "MOVW R2, {}", "MOVD {}, R2", "FMOVQ {}, F2", "LDP {}, (R2, R3)", "FSTPD (F2, F3), {}"]
    lines = [form.format(f"{offset}(R1)") for form in [*forms, "MOVD ${}, R2"] for offset in offsets]
    lines += [form.format(f"x+{offset}(SB)") for form in forms for offset in (0, 2, 8)]
    assert assembler.differences(lines) == []


def test_float_and_vector_constants(assembler):
    values = ["0.0", "-0.0", "2.0", "-2.0", "0.125", "31.0", "32.0", "1.1", "1e-60", "1e60"]
    lines = [f"FMOV{size} $({value}), F1" for size in "SD" for value in values]
    lines += ["VMOVS $-1, V1", "VMOVD $5, V2", "VMOVQ $-1, $2, V3"]
    assembler.assert_same("\n".join(["TEXT ·f(SB),4,$0", *lines]))


def test_lines_that_go_misreads(assembler):
    lines = ["MOVD 8(ZR), R1", "JMP (RSP)", "MOVD (R1)(RSP), R2", "LDXP (R1), (R2, RSP)", "PRFM 12(R1), $0"]
    lines += ["VFCVTN V1.S4, V2.H4", "VFCVTL V1.S4, V2.D2"]
    lines += ["FCMPD $1.0, F1", "VDUP V1.S[1], V2.B16", "VLD2 (R1), [V1.B16]"]
    lines += [
        "ADR 1(PC), R1; RET",
        "ADRP a, R1; a: RET",
        "MOVD $x(SB), ZR",
        "MOVD R27, 300(R1)",
        "UBFIZ $60, R1, $8, R2",
    ]
    assert assembler.differences(lines) == []


@pytest.mark.parametrize("goos", ["linux", "ios"])
def test_frames(goroot, tmp_path, goos):
    sizes = [-8, 0, 8, 16, 96, 104, 112, 120, 224, 232, 4064, 4072, 4088, 70000, 1 << 24]
    bodies = ["RET", "CALL ·g(SB); RET", "CALL (R1); RET ·g(SB)", "GETCALLERPC R1; RET R3"]
    uses = "MOVD a+0(FP), R4; MOVD $t-8(SP), R5"
    cases = enumerate(itertools.product([0, 4, 64], sizes, bodies))
    text = "\n".join(f"TEXT ·f{i}(SB),{flags},${size}-8; {uses}; {body}" for i, (flags, size, body) in cases)
    GoAssembler(goroot, tmp_path, "arm64", goos=goos).assert_same(text)


@pytest.mark.parametrize("distance", [8188, 8189, 8190])
def test_branches_at_the_edge_of_their_reach(assembler, distance):
    padding = "NOOP\n" * distance
    assembler.assert_same(f"TEXT ·f(SB),4,$0\nTBZ $1, R1, end\n{padding}end: RET")
    assembler.assert_same(f"TEXT ·f(SB),4,$0\ntop: {padding}TBNZ $1, R1, top\nPCALIGN $32\nRET")


def test_a_pool_is_flushed_before_it_is_out_of_reach(assembler):
    loads = "MOVD 70001(R1), R2\nMOVD -70001(R1), R2\n"
    assembler.assert_same("TEXT ·f(SB),4,$0\n" + loads + "NOOP\n" * 135_000 + loads + "RET")
