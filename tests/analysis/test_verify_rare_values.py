"""Mistakes that only show on inputs that chance seldom gives: precise floats, an overflow, a ratio, a width."""

import pytest
from planted import summing
from twinned import verify, write

import gotool

EACH = "MOV p+0(FP), R4 | MOV p_len+8(FP), R5 | loop: | IFZERO done | {} | ADD $-1, R5 | JMP loop | done:"


@pytest.mark.parametrize(
    ("type", "step", "status"),
    [
        ("float64", "FMOVD (R4), F0 | FADDD F0, F0 | FMOVD.P F0, 8(R4)", 0),
        ("float64", "FMOVD (R4), F0 | FCVTDS F0, F0 | FCVTSD F0, F0 | FADDD F0, F0 | FMOVD.P F0, 8(R4)", 4),
        ("float32", "FMOVS (R4), F0 | FADDS F0, F0 | FMOVS.P F0, 4(R4)", 0),
        ("float32", "MOVWU (R4), R6 | AND $~0xffff, R6 | FMOVS R6, F0 | FADDS F0, F0 | FMOVS.P F0, 4(R4)", 4),
    ],
)
def test_lost_digits_do_not_pass(tmp_path, type, step, status):
    pure = f"func f(p []{type}) {{ for i := range p {{ p[i] *= 2 }} }}"
    write(tmp_path, "arm64", EACH.format(step), ours=f"func f(p []{type})", pure=pure)
    assert verify(tmp_path).exit_status == status


@pytest.mark.parametrize("seed", range(4))
def test_rounding_passes_even_where_the_digits_cancel(tmp_path, seed):
    """Each element below 4 becomes x*x less that product rounded, which is 0 unless the two are fused."""
    step = """FMOVS (R4), F0 | FMOVS $(4.0), F3 | FABSS F0, F1 | FCMPS F3, F1 | FCSELS MI, F0, F3, F0
        | FMULS F0, F0, F1 | FMSUBS F0, F1, F0, F2 | FADDS F0, F2 | FSUBS F0, F2 | FMOVS.P F2, 4(R4)"""
    pure = """func f(p []float32) {
    for i, x := range p { if !(-4 < x && x < 4) { x = 4 }; p[i] = float32(float32(x*x)-float32(x*x)+x) - x }
}"""
    write(tmp_path, "arm64", EACH.format(step), ours="func f(p []float32)", pure=pure)
    assert verify(tmp_path, seed=seed).ok


@pytest.mark.parametrize("seed", range(4))
def test_so_does_a_sum_in_another_order(tmp_path, seed):
    body = "FMOVS ZR, F1 | " + EACH.format("FMOVS.P 4(R4), F0 | FADDS F0, F1") + " | FMOVS F1, ret+24(FP)"
    pure = "func f(p []float32) (s float32) { for i := range p { s += p[len(p)-1-i] }; return }"
    write(tmp_path, "arm64", body, ours="func f(p []float32) float32", pure=pure)
    assert verify(tmp_path, seed=seed, hints="tolerance 0").ok


@pytest.mark.parametrize(("last", "status"), [("ADC $0, R7", 0), ("NOOP", 1)])
def test_a_counter_overflows_in_each_lane(tmp_path, last, status):
    steps = " | ".join(
        f"STP (R6, R7), {16 * n}(R4) | ADDS $1, R6 | {last if n == 5 else 'ADC $0, R7'}" for n in range(8)
    )
    body = f"MOV dst+0(FP), R4 | MOV lo+8(FP), R6 | MOV hi+16(FP), R7 | {steps}"
    api = """import "encoding/binary"
type Stream struct{ lo, hi uint64 }
func New(iv []byte) *Stream {
	if len(iv) != 16 { panic("bad IV") }
	return &Stream{binary.BigEndian.Uint64(iv[8:]), binary.BigEndian.Uint64(iv)}
}
func (s *Stream) Fill(dst []byte) { if len(dst) >= 128 { fill(dst, s.lo, s.hi) } }"""
    ours = "func f(dst *byte, lo, hi uint64)\nfunc fill(dst []byte, lo, hi uint64) { f(&dst[0], lo, hi) }"
    pure = """import "encoding/binary"
func fill(dst []byte, lo, hi uint64) {
	for i := range 8 {
		binary.LittleEndian.PutUint64(dst[16*i:], lo)
		binary.LittleEndian.PutUint64(dst[16*i+8:], hi)
		if lo++; lo == 0 { hi++ }
	}
}"""
    write(tmp_path, "arm64", body, ours=ours, pure=pure, api=api)
    assert verify(tmp_path).exit_status == status


@pytest.mark.parametrize(("filling", "status"), [("", 4), ("for i := range table { table[i] = byte(i) & 1 }", 0)])
def test_callers_that_only_pass_zeros_do_not_excuse_a_wrong_answer(tmp_path, filling, status):
    """The function counts the bytes that are not zero if each is 0 or 1."""
    api = f"func Count(n uint8) uint64 {{ var table [256]byte; {filling}\nreturn f(table[:]) + uint64(n) }}"
    pure = "func f(p []byte) (n uint64) { for _, b := range p { if b != 0 { n++ } }; return }"
    write(tmp_path, "arm64", summing(), pure=pure, api=api)
    assert verify(tmp_path).exit_status == status


@pytest.mark.parametrize(("step", "status"), [("NOOP", 0), ("CMP $34, R5 | CSEL EQ, ZR, R7, R7", 1)])
def test_one_slice_is_a_multiple_of_another(tmp_path, step, status):
    """The function takes every eighth byte."""
    body = f"""MOV dst+0(FP), R4 | MOV dst_len+8(FP), R5 | MOV src+24(FP), R6 | MOV src_len+32(FP), R8
        | CMP R5<<3, R8 | BNE done | loop: | IFZERO done | MOVBU.P 8(R6), R7 | {step} | MOVB.P R7, 1(R4)
        | ADD $-1, R5 | JMP loop | done:"""
    pure = "func f(dst, src []byte) { if len(src) == 8*len(dst) { for i := range dst { dst[i] = src[8*i] } } }"
    write(tmp_path, "arm64", body, ours="func f(dst, src []byte)", pure=pure)
    assert gotool.verify(tmp_path, calls=0).exit_status == status


def mapped(folder, steps, types, expression, imported):
    """An exported function that makes a new slice, and has assembly fill it by way of pointers."""
    body = f"""MOV dst+0(FP), R4 | MOV src+8(FP), R6 | MOV n+16(FP), R5
        | loop: | IFZERO done | {steps} | ADD $-1, R5 | JMP loop | done:"""
    start = f"func Map(src []{types[0]}) []{types[1]} {{ dst := make([]{types[1]}, len(src))"
    ours = f"""func f(dst *{types[1]}, src *{types[0]}, n int)
{start}; if len(src) > 0 {{ f(&dst[0], &src[0], len(src)) }}; return dst }}"""
    pure = f'import "{imported}"\n{start}; for i, x := range src {{ dst[i] = {expression} }}; return dst }}'
    write(folder, "arm64", body, ours=ours, pure=pure)
    return verify(folder).exit_status


@pytest.mark.parametrize(("slip", "status"), [("NOOP", 0), ("CMP $41, R7 | CINC EQ, R7, R7", 1)])
def test_integers_of_one_width(tmp_path, slip, status):
    steps = f"MOVD.P 8(R6), R7 | CLZ R7, R7 | {slip} | MOVB.P R7, 1(R4)"
    assert mapped(tmp_path, steps, ("uint64", "byte"), "byte(bits.LeadingZeros64(x))", "math/bits") == status


@pytest.mark.parametrize(("exponents", "status"), [((0, 0), 0), ((1, 100), 4), ((150, 100), 4), ((200, 50), 4)])
def test_floats_that_are_small_or_large(tmp_path, exponents, status):
    """The slip gives zero for a range of exponents."""
    slip = "UBFX $23, R7, $8, R8 | SUB ${}, R8 | CMP ${}, R8 | CSEL LO, ZR, R7, R7".format(*exponents)
    steps = f"MOVWU.P 4(R6), R7 | {slip} | LSR $16, R7 | MOVH.P R7, 2(R4)"
    assert mapped(tmp_path, steps, ("float32", "uint16"), "uint16(math.Float32bits(x) >> 16)", "math") == status


def test_a_norm_may_overflow_where_its_twin_adds_up_wider_floats(tmp_path):
    body = f"FMOVS ZR, F0 | {EACH.format('FMOVS.P 4(R4), F1 | FMULS F1, F1 | FADDS F1, F0')} | FSQRTS F0, F0"
    pure = """import "math"
func f(p []float32) float32 {
    sum := 0.0
    for _, x := range p { sum += float64(x) * float64(x) }
    return float32(math.Sqrt(sum))
}"""
    write(tmp_path, "arm64", f"{body} | FMOVS F0, ret+24(FP)", ours="func f(p []float32) float32", pure=pure)
    assert verify(tmp_path).exit_status == 0


@pytest.mark.parametrize(("last", "status"), [("ADCS", 0), ("ADDS", 1)])
@pytest.mark.parametrize("seed", range(3))
def test_a_caller_that_gives_a_slice_gets_words_that_carry(tmp_path, last, status, seed):
    """The function adds the high half of a product to three words. The last carry needs a sum that is all ones."""
    body = f"""MOV z+0(FP), R0 | MOV x+8(FP), R1 | LDP (R1), (R2, R3) | LDP 16(R1), (R4, R5) | LDP 32(R1), (R6, R7)
        | UMULH R2, R3, R2 | ADD R5, R6 | ADDS R2, R4 | ADCS ZR, R6 | {last} ZR, R7
        | STP (R4, R6), (R0) | MOV R7, 16(R0)"""
    start = "func Step(x *[6]uint64) []uint64 { z := make([]uint64, 3)"
    pure = f"""import "math/bits"
{start}
    c, _ := bits.Mul64(x[0], x[1])
    for i, word := range [...]uint64{{x[2], x[3] + x[4], x[5]}} {{ z[i], c = bits.Add64(word, c, 0) }}
    return z
}}"""
    write(tmp_path, "arm64", body, ours=f"func f(z, x *uint64)\n{start}; f(&z[0], &x[0]); return z }}", pure=pure)
    assert gotool.verify(tmp_path, seed=seed).exit_status == status


def test_a_reference_may_raise_where_go_overflows(tmp_path):
    def square(p):
        p[:] = [x**2 for x in p]

    body = EACH.format("FMOVD (R4), F0 | FMULD F0, F0 | FMOVD.P F0, 8(R4)")
    write(tmp_path, "arm64", body, ours="func f(p []float64)")
    assert verify(tmp_path, reference=square).ok
    with pytest.raises(ZeroDivisionError):
        verify(tmp_path, reference=lambda p: 1 / 0)
