"""The ppc64 back end beside Go's: expansions at their boundaries, frames, long branches and alignment."""

import itertools

import pytest
from go_assembler import GoAssembler

TARGETS = [("ppc64", "power8"), ("ppc64le", "power9"), ("ppc64le", "power10")]
EDGES = sorted(
    {
        sign * ((1 << bit) + step)
        for sign in (1, -1)
        for bit in (0, 15, 16, 31, 32, 33, 47)
        for step in (0, -1, 1, -8, -9, -0x8000, 0x10000)
    }
)


@pytest.fixture(params=TARGETS, ids="-".join)
def assembler(request, goroot, tmp_path):
    return GoAssembler(goroot, tmp_path, *request.param)


def test_constants_and_offsets_at_their_edges(assembler):
    forms = [f"{mnemonic} ${{}}, R7, R9" for mnemonic in ("ADD", "SUB", "ADDC", "MULLD", "OR", "XOR", "ANDCC", "SLD")]
    forms += ["MOVD ${}, R9", "MOVW ${}, R9", "SUBC R7, ${}, R9", "MOVD ${}(R7), R9", "ADD ${}, R31"]
    forms += ["MOVD {}(R7), R9", "MOVB {}(R7), R9", "MOVD R9, {}(R7)", "FMOVS F9, {}(R7)", "MOVHU {}(R7), R9"]
    assert assembler.differences([form.format(value) for form in forms for value in EDGES]) == []


def test_frames(assembler):
    sizes = (0, 8, 88, 96, 104, 4064, 4072, 32728, 32736, 65504, 65632, 70000)
    bodies = ("RET", "CALL ·g(SB); RET", "MOVD a+0(FP), R3; MOVD $t-8(SP), R4; GETCALLERPC R5; RET ·g(SB)")
    cases = [*itertools.product((0, 4, 64), sizes, bodies), *itertools.product((512, 516), (0,), bodies)]
    assembler.assert_same(
        "\n".join(f"TEXT ·f{i}(SB),{flags},${size}-8; {body}" for i, (flags, size, body) in enumerate(cases))
    )


def test_long_branches(goroot, tmp_path):
    functions = [f"BEQ end; {'SYNC; ' * count} end: RET" for count in (8188, 8189)]
    functions += [f"top: {'SYNC; ' * count} BNE CR2, top" for count in (8189, 8190)]
    conditions = ("BDNZ", "BVS CR1,", "BC 8, 2,", "BC 20, 0,", "BC 25, 0,", "BCL 12, 2,", "BCL 0, 2,")
    functions += ["".join(f"{condition} end; " for condition in conditions) + "SYNC; " * 9000 + "end: RET"]
    GoAssembler(goroot, tmp_path, "ppc64le").assert_same(
        "\n".join(f"TEXT ·f{i}(SB),516,$0; {body}" for i, body in enumerate(functions))
    )


def test_alignment(assembler):
    endings = ("again: PNOP; BEQ again", "MOVB 70000(R3), R4", "again: PCALIGN $32; JMP again", "PCALIGN $8; PNOP")
    assert assembler.differences(["SYNC\n" * count + ending for count in range(17) for ending in endings]) == []


def test_thread_local_symbol(assembler):
    assembler.assert_same("TEXT ·f(SB),4,$0; MOVD ·slot(SB), R3; MOVD $·slot(SB), R4\nGLOBL ·slot(SB),256,$8")
