"""Callers whose lengths and integers depend on each other, and mistakes that only show on larger shapes."""

import pytest
from twinned import verify, write

# Multiplies a matrix of m rows and n columns with a vector.
PRODUCT = """MOV y+0(FP), R4 | MOV a+8(FP), R5 | MOV x+16(FP), R6 | MOV m+24(FP), R7 | MOV n+32(FP), R8
    | row: | MOV $0, R9 | MOV $0, R10 | column: | MOVW.P 4(R5), R11 | MOVW (R6)(R9<<2), R12 | MADDW R11, R10, R12, R10
    | ADD $1, R9 | CMP R8, R9 | BLT column | {} | MOVW.P R10, 4(R4) | SUBS $1, R7 | BNE row"""
# It has no branch, so coverage does not show that it needs five rows and nine columns.
MISTAKE = "CMP $8, R8 | CSET GT, R11 | CMP $4, R7 | CSET GT, R12 | AND R11, R12 | ADD R12, R10"
IN_GO = "for i := range m { var sum int32; for j := range n { sum += a[i*n+j] * x[j] }; y[i] = sum }"
SMALL = "if m < 1 || n < 1 || m > 1<<20 || n > 1<<20 { return }"
EXACT = 'if len(a) != m*n || len(x) != n || len(y) != m { panic("shape") }'
F = "func F(y, a, x []int32, m, n int)"
CALLERS = {
    "exact": f"{F} {{ {SMALL}; {EXACT}; BODY }}",
    "silent": f"{F} {{ {SMALL}; if len(a) < m*n || len(x) < n || len(y) < m {{ return }}; BODY }}",
    "sliced": f"{F} {{ {SMALL}; a, x, y = a[:m*n], x[:n], y[:m]; BODY }}",
    "unchecked": f"{F} {{ {SMALL}; BODY }}",
    "lengths": f"func F(y, a, x []int32) {{ m, n := len(y), len(x); {SMALL}; {EXACT}; BODY }}",
    "large only": f"{F} {{ {SMALL}; {EXACT}; if m < 3 || n < 5 {{ {IN_GO}; return }}; BODY }}",
    "multiple": f'{F} {{ {SMALL}; {EXACT}; if n%4 != 0 {{ panic("odd") }}; BODY }}',
    "method": f"""type Matrix struct {{ a []int32; m, n int }}
func New(a []int32, m, n int) *Matrix {{
	if m < 1 || n < 1 || len(a)/m != n || len(a)%m != 0 {{ panic("shape") }}
	return &Matrix{{a, m, n}}
}}
func (t *Matrix) Apply(y, x []int32) {{ a, m, n := t.a, t.m, t.n; {EXACT}; BODY }}""",
    "rows": f"""func F(y []int32, rows [][]int32, x []int32) {{
	m, n, a := len(rows), len(x), []int32{{}}
	for _, row := range rows {{ if len(row) != n {{ panic("row") }}; a = append(a, row...) }}
	{SMALL}; {EXACT}; BODY
}}""",
}


def verify_caller(folder, body, kernel, call, caller, in_go):
    write(folder, "arm64", body, ours=f"{kernel}\n{caller.replace('BODY', call)}", pure=caller.replace("BODY", in_go))
    result = verify(folder)
    assert not result.undecided
    return [each.code for each in result.findings]


@pytest.mark.parametrize(("step", "codes"), [("NOOP", []), (MISTAKE, ["wrong-result"])])
@pytest.mark.parametrize("name", CALLERS)
def test_a_matrix_has_many_shapes(tmp_path, name, step, codes):
    kernel, call = "func f(y, a, x *int32, m, n int)", "f(&y[0], &a[0], &x[0], m, n)"
    assert verify_caller(tmp_path, PRODUCT.format(step), kernel, call, CALLERS[name], IN_GO) == codes


@pytest.mark.parametrize(("register", "codes"), [("R8", []), ("R6", ["wrong-result"])])
def test_a_stride_is_not_the_width(tmp_path, register, codes):
    body = f"""MOV dst+0(FP), R4 | MOV src+8(FP), R5 | MOV w+16(FP), R6 | MOV h+24(FP), R7 | MOV stride+32(FP), R8
        | row: | MOV $0, R9 | column: | MOVBU (R5)(R9), R10 | MOVB.P R10, 1(R4) | ADD $1, R9 | CMP R6, R9 | BLT column
        | ADD {register}, R5 | SUBS $1, R7 | BNE row"""
    caller = """func Crop(dst, src []byte, w, h, stride int) {
	if w < 1 || h < 1 || h > 1<<20 || stride > 1<<20 { return }
	if stride < w || len(dst) != w*h || len(src) < (h-1)*stride+w { panic("size") }
	BODY
}"""
    kernel, call = "func f(dst, src *byte, w, h, stride int)", "f(&dst[0], &src[0], w, h, stride)"
    in_go = "for y := range h { copy(dst[y*w:][:w], src[y*stride:]) }"
    assert verify_caller(tmp_path, body, kernel, call, caller, in_go) == codes


@pytest.mark.parametrize(("mask", "codes"), [(0xFFFF_FFFF, []), (15, ["wrong-result"])])
def test_indexes_in_a_buffer_cover_their_table(tmp_path, mask, codes):
    body = f"""MOV p+0(FP), R4 | MOV n+8(FP), R5 | MOV table+16(FP), R6
        | loop: | MOVWU (R4), R7 | AND ${mask}, R7 | MOVWU (R6)(R7<<2), R7 | MOVW.P R7, 4(R4)
        | SUBS $1, R5 | BNE loop"""
    caller = "func Map(p, table []uint32) { for _, i := range p { _ = table[i] }; if len(p) > 0 { BODY } }"
    kernel, call = "func f(p *uint32, n int, table *uint32)", "f(&p[0], len(p), &table[0])"
    assert verify_caller(tmp_path, body, kernel, call, caller, "for k, i := range p { p[k] = table[i] }") == codes


@pytest.mark.parametrize("name", ["exact", "silent"])
def test_direct_calls_with_too_small_a_matrix_do_not_count(tmp_path, name):
    body = PRODUCT.format("NOOP").replace("a+8", "a+24").replace("x+16", "x+48").replace("m+24", "m+72")
    kernel, call = "func f(y, a, x []int32, m, n int)", "f(y, a, x, m, n)"
    assert verify_caller(tmp_path, body.replace("n+32", "n+80"), kernel, call, CALLERS[name], IN_GO) == []


def test_nor_do_those_with_too_short_a_signal(tmp_path):
    body = """MOV y+0(FP), R4 | MOV y_len+8(FP), R7 | MOV x+24(FP), R5 | MOV taps+48(FP), R6 | MOV taps_len+56(FP), R8
        | row: | MOV $0, R9 | MOV $0, R10 | tap: | MOVW (R5)(R9<<2), R11 | MOVW (R6)(R9<<2), R12
        | MADDW R11, R10, R12, R10 | ADD $1, R9 | CMP R8, R9 | BLT tap
        | MOVW.P R10, 4(R4) | ADD $4, R5 | SUBS $1, R7 | BNE row"""
    caller = """func Filter(y, x, taps []int32) {
	if n := min(len(y), len(x)-len(taps)+1); n > 0 && len(taps) > 0 { y = y[:n]; BODY }
}"""
    in_go = "for i := range y { y[i] = 0; for j, tap := range taps { y[i] += tap * x[i+j] } }"
    assert verify_caller(tmp_path, body, "func f(y, x, taps []int32)", "f(y, x, taps)", caller, in_go) == []


def test_a_stride_beside_a_huge_integer_stays_in_its_range(tmp_path):
    body = "MOV p+0(FP), R4 | MOV seed+8(FP), R5 | MOVB R5, (R4)"
    caller = 'func Mark(p []byte, seed int64, stride int) { if len(p) != 3 { panic("size") }; BODY }'
    assert (
        verify_caller(tmp_path, body, "func f(p *byte, seed int64)", "f(&p[0], seed)", caller, "p[0] = byte(seed)")
        == []
    )
