"""Tests for zero, equality or a bound, which give one answer for nearly all contents; code that needs sorted ones."""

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


@pytest.mark.parametrize(("slip", "status"), [("none", 0), ("left out", 4)])
def test_bytes_behind_a_pointer_in_an_internal_package_are_all_zeros(tmp_path, slip, status):
    body = f"""MOV p+0(FP), R4 | MOV $0, R9 | {words("MOV {}(R4), R7", 32, slip)} | {RESULT.format(8)}"""
    ours = "func f(p *byte) bool\nfunc IsZero(p *[256]byte) bool { return f(&p[0]) }"
    pure = "func IsZero(p *[256]byte) bool { return *p == [256]byte{} }"
    write(tmp_path, "arm64", body, ours=ours, pure=pure, module="m/internal/p")
    assert gotool.verify(tmp_path).exit_status == status


@pytest.mark.parametrize(("slip", "status"), [("none", 0), ("left out", 4)])
def test_the_wrapper_of_a_predicate_takes_the_batches_that_its_caller_cannot(tmp_path, slip, status):
    body = f"""MOV p+0(FP), R4 | MOV $0, R9 | {words("MOV {}(R4), R7", 32, slip)} | {RESULT.format(8)}"""
    ours = "func f(p *byte) bool\nfunc isZero(p *[256]byte) bool { return f(&p[0]) }"
    pure = "func isZero(p *[256]byte) bool { return *p == [256]byte{} }"
    api = "func Pack(p *[256]byte) []byte { if isZero(p) { return nil }; return append([]byte(nil), p[:]...) }"
    write(tmp_path, "arm64", body, ours=ours, pure=pure, api=api)
    assert gotool.verify(tmp_path).exit_status == status


@pytest.mark.parametrize(("condition", "status"), [("LO", 0), ("LS", 1)])
def test_a_caller_gets_the_constants_of_the_assembly(tmp_path, condition, status):
    body = f"""MOV dst+0(FP), R4 | MOV src+8(FP), R6 | MOV n+16(FP), R5 | MOV $8380417, R8 | loop: | IFZERO done
        | MOVWU.P 4(R6), R7 | CMP R8, R7 | CSET {condition}, R7 | MOVB.P R7, 1(R4) | ADD $-1, R5 | JMP loop | done:"""
    start = "func Below(dst []bool, src []uint32) { dst = dst[:len(src):len(dst)]"
    ours = f"func f(dst *bool, src *uint32, n int)\n{start}; if len(src) > 0 {{ f(&dst[0], &src[0], len(src)) }} }}"
    write(tmp_path, "arm64", body, ours=ours, pure=start + "; for i, x := range src { dst[i] = x < 8380417 } }")
    assert gotool.verify(tmp_path, calls=0).exit_status == status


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


ORDER = [0x43E1F593F0000001, 0x2833E84879B97091, 0xB85045B68181585D, 0x30644E72E131A029]
LOADS = {"data": "MOV order<>+{0}(SB), R8", "variable": "MOV ·order+{0}(SB), R8", "code": "MOV ${1:#x}, R8"}
BELOW = """import "math/bits"
func f(x *[{}) bool {{
    var borrow uint64
    for i := range order {{ _, borrow = bits.Sub64({}, order[i], borrow) }}
    return borrow == 1
}}
func word(x []byte) (w uint64) {{ for _, b := range x[:8] {{ w = w<<8 | uint64(b) }}; return }}"""


@pytest.mark.parametrize("slip", ["none", "equal", "borrow"])
@pytest.mark.parametrize(("place", "is_big_endian"), [("data", False), ("variable", True), ("code", False)])
def test_a_number_is_below_a_modulus_that_no_hint_names(tmp_path, place, is_big_endian, slip):
    steps = ["MOV x+0(FP), R4", "CMN ZR, ZR" if slip == "equal" else "CMP ZR, ZR"]
    for n, word in enumerate(ORDER):
        load = f"MOV {24 - 8 * n}(R4), R7 | REV R7, R7" if is_big_endian else f"MOV {8 * n}(R4), R7"
        steps += LOADS[place].format(8 * n, word), load, "SUBS R8, R7" if (slip, n) == ("borrow", 1) else "SBCS R8, R7"
    steps += ["CSET CC, R9 | MOVB R9, ret+8(FP) | RET | GLOBL order<>(SB), 24, $32"]
    steps += (f"DATA order<>+{8 * n}(SB)/8, ${word:#x}" for n, word in enumerate(ORDER))
    array, limb = ("32]byte", "word(x[24-8*i:])") if is_big_endian else ("4]uint64", "x[i]")
    shared = f"var order = [4]uint64{{{', '.join(map(hex, ORDER))}}}"
    ours = f"func f(x *[{array}) bool"
    write(tmp_path, "arm64", " | ".join(steps), ours=ours, pure=BELOW.format(array, limb), shared=shared)
    assert gotool.verify(tmp_path).exit_status == (slip != "none")
