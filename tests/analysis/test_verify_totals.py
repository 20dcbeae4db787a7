"""Counts and sums in lanes that are not emptied before they overflow."""

import pytest
from twinned import verify, write

LOOP = """MOV p+0(FP), R4 | MOV p_len+8(FP), R5 | MOV q+24(FP), R8 | MOV $0, R6 | MOVD $10, R7 | VDUP R7, V7.{all}
    | outer: | VEOR V8.B16, V8.B16, V8.B16 | VEOR V9.B16, V9.B16, V9.B16 | MOVD ${rounds}, R9
    | loop: | CBZ R5, empty | VLD1.P 16(R4), [V0.B16] | VLD1.P 16(R8), [V1.B16] | {step}
    | SUB ${width}, R5 | SUBS $1, R9 | BNE loop
    | empty: | VUADDLV V8.{lanes}, V2 | VMOV V2.D[0], R7 | ADD R7, R6 | VUADDLV V9.{lanes}, V2 | VMOV V2.D[0], R7
    | ADD R7, R6 | CBNZ R5, outer | MOV R6, ret+48(FP)"""
WIDEN = "VUADDW V0.{0}, V8.{2}, V8.{2} | VUADDW2 V0.{1}, V9.{2}, V9.{2}"
#: The element, what the twin adds for `x` and `y`, the loop's step, its lanes, and the rounds that those can take.
CASES = {
    "newlines": ("uint8", "equal(x == 10)", "VCMEQ V7.B16, V0.B16, V0.B16 | VSUB V0.B16, V8.B16, V8.B16", "B16", 255),
    "one word": ("uint16", "equal(x == 10)", "VCMEQ V7.H8, V0.H8, V0.H8 | VSUB V0.H8, V8.H8, V8.H8", "H8", 65535),
    "distance": (
        "uint8",
        "bits.OnesCount8(x ^ y)",
        "VEOR V1.B16, V0.B16, V0.B16 | VCNT V0.B16, V0.B16 | VADD V0.B16, V8.B16, V8.B16",
        "B16",
        31,
    ),
    "high bits": ("uint8", "x >> 7", "VUSHR $7, V0.B16, V0.B16 | " + WIDEN.format("B8", "B16", "H8"), "H8", 65535),
    "sum": ("uint16", "x", WIDEN.format("H4", "H8", "S4"), "S4", 65537),
}


@pytest.mark.parametrize("is_wrapped", [False, True])
@pytest.mark.parametrize("name", CASES)
def test_one_round_too_many_fails(tmp_path, name, is_wrapped):
    type, term, step, lanes, rounds = CASES[name]
    width, all = (16, "B16") if type == "uint8" else (8, "H8")
    signature, whole = f"(p, q []{type}) uint64", f"p[:len(p)&-{width}]"
    ours = f"//gotool:require len(p)%{width} == 0 && len(q) == len(p)\nfunc f{signature}"
    if is_wrapped:
        ours = f"func f{signature}\nfunc F{signature} {{ return f({whole}, q[:len(p)]) }}"
    pure = f"""import "math/bits"
var _ = bits.Len
func equal(is bool) int {{ if is {{ return 1 }}; return 0 }}
func {"F" if is_wrapped else "f"}{signature} {{
	var sum uint64
	q = q[:len(p)]
	for i, x := range {whole} {{ y := q[i]; _ = y; sum += uint64({term}) }}
	return sum
}}"""
    for extra, codes in (0, []), (1, ["wrong-result"]):
        body = LOOP.format(all=all, rounds=rounds + extra, step=step, width=width, lanes=lanes)
        write(tmp_path, "arm64", body, ours=ours, pure=pure)
        result = verify(tmp_path)
        assert [each.code for each in result.findings] == codes and not result.undecided


@pytest.mark.parametrize(("rounds", "status"), [(255, 0), (256, 1)])
def test_so_it_does_if_the_count_is_added_to_an_array(tmp_path, rounds, status):
    body = LOOP.format(all="B16", rounds=rounds, step=CASES["newlines"][2], width=16, lanes="B16")
    body = body.replace("MOV R6, ret+48(FP)", "MOV n+48(FP), R4 | MOV 8(R4), R5 | ADD R5, R6 | MOV R6, 8(R4)")
    signature = "func f(p, q []byte, n *[2]int)"
    ours = f"//gotool:require len(p)%16 == 0 && len(q) == len(p)\n{signature}"
    write(tmp_path, "arm64", body, ours=ours, pure=signature + " { for _, x := range p { if x == 10 { n[1]++ } } }")
    assert verify(tmp_path).exit_status == status


@pytest.mark.parametrize(("piece", "status"), [(255 * 16, 0), (256 * 16, 1)])
def test_a_caller_may_cut_the_input_into_pieces_that_are_short_enough(tmp_path, piece, status):
    body = LOOP.format(all="B16", rounds=1 << 30, step=CASES["newlines"][2], width=16, lanes="B16")
    twin = "func fGeneric(p, q []byte) (n int) { for _, x := range p { if x == 10 { n++ } }; return }"
    ours = f"""func f(p, q []byte) int
func Count(p []byte) (n int) {{
	for p = p[:len(p)&-16]; len(p) > 0; p = p[min(len(p), {piece}):] {{ q := p[:min(len(p), {piece})]; n += f(q, q) }}
	return
}}"""
    pure = "func Count(p []byte) int { return fGeneric(p[:len(p)&-16], nil) }"
    write(tmp_path, "arm64", body.replace("MOV q+24(FP), R8", "MOV R4, R8"), ours=ours, shared=twin, pure=pure)
    assert verify(tmp_path).exit_status == status
