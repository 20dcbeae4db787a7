"""Tests for zero and for equality, which give one answer for nearly all contents, and code that needs sorted ones."""

import pytest
from twinned import write

import gotool

SLIPS = {
    "none": "ORR R7, R9",
    "left out": "NOOP",
    "upper half left out": "MOVWU R7, R7 | ORR R7, R9",
    "sign left out": "AND $0x7fffffffffffffff, R7 | ORR R7, R9",
    "cancelled": "EOR R7, R9",
}
RESULT = "CMP $0, R9 | CSET EQ, R9 | MOVB R9, ret+{}(FP)"


def words(load, count, slip):
    """Gathers the bits of some words in R9. The one before the last has the slip."""
    return " | ".join(f"{load.format(8 * n)} | {SLIPS[slip if n == count - 2 else 'none']}" for n in range(count))


@pytest.mark.parametrize("slip", SLIPS)
def test_two_arrays_are_equal(tmp_path, slip):
    load = "MOV {0}(R4), R7 | MOV {0}(R6), R8 | EOR R8, R7"
    body = f"MOV a+0(FP), R4 | MOV b+8(FP), R6 | MOV $0, R9 | {words(load, 32, slip)} | {RESULT.format(16)}"
    declared = "func f(a, b *[32]uint64) bool"
    write(tmp_path, "arm64", body, ours=declared, pure=declared + " { return *a == *b }")
    assert gotool.verify(tmp_path).exit_status == (slip != "none")


@pytest.mark.parametrize("slip", SLIPS)
def test_a_slice_is_all_zeros(tmp_path, slip):
    body = f"""MOV p+0(FP), R4 | MOV p_len+8(FP), R5 | MOV $0, R9 | wide: | CMP $64, R5 | BLT loop
        | {words("MOV {}(R4), R7", 8, slip)} | ADD $64, R4 | ADD $-64, R5 | JMP wide
        | loop: | IFZERO done | MOVBU.P 1(R4), R7 | ORR R7, R9 | ADD $-1, R5 | JMP loop | done: | {RESULT.format(24)}"""
    pure = "func f(p []byte) bool { for _, b := range p { if b != 0 { return false } }; return true }"
    write(tmp_path, "arm64", body, ours="func f(p []byte) bool", pure=pure)
    assert gotool.verify(tmp_path).exit_status == (slip != "none")


@pytest.mark.parametrize(("step", "status"), [("NOOP", 0), ("AND $31, R6", 1)])
@pytest.mark.parametrize("element", ["uint16", "int16"])
def test_a_hint_that_asks_for_ascending_elements(tmp_path, element, step, status):
    """The function counts the elements that are one more than the one before."""
    body = f"""MOV p+0(FP), R4 | MOV p_len+8(FP), R5 | MOV $0, R6 | loop: | CMP $2, R5 | BLT done
        | MOVH.P 2(R4), R7 | MOVH (R4), R8 | SUB R7, R8 | MOVHU R8, R8 | CMP $1, R8 | CINC EQ, R6, R6 | ADD $-1, R5
        | JMP loop | done: | {step} | MOV R6, ret+24(FP)"""
    declared = f"func f(p []{element}) (ret int)"
    shared = f"func isSet(p []{element}) bool {{ for i := range len(p)-1 {{ if p[i] >= p[i+1] {{ return false }} }}"
    pure = declared + " { for i := range len(p)-1 { if p[i]+1 == p[i+1] { ret++ } }; return }"
    ours = f"//gotool:require isSet(p)\n{declared}"
    write(tmp_path, "arm64", body, ours=ours, pure=pure, shared=shared + "; return true }")
    assert gotool.verify(tmp_path, calls=500).exit_status == status
