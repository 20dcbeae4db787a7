"""Mistakes that only show far into a buffer: an index that is cut short, a scan that ends early, a lane left out."""

import pytest
from planted import paste
from twinned import verify, write

INDEX = """MOV p+0(FP), R4 | MOV p_len+8(FP), R5 | MOVBU c+24(FP), R8 | MOV $0, R6 | loop: | IFZERO none
    | MOVBU.P 1(R4), R7 | CMP R7, R8 | BEQ found | ADD $1, R6 | ADD $-1, R5 | JMP loop
    | none: | MOV $-1, R6 | JMP done | found: | {} | done: | MOV R6, ret+32(FP)"""
FIND = "(p []byte, c byte) int { for i, b := range p { if b == c { return i } }; return -1 }"
SHORTENINGS = [("NOOP", 0), ("MOVBU R6, R6", 1), ("MOVHU R6, R6", 1)]


@pytest.mark.parametrize(("step", "status"), SHORTENINGS)
def test_an_index_that_is_cut_short(tmp_path, step, status):
    write(tmp_path, "arm64", INDEX.format(step), ours="func f(p []byte, c byte) int", pure=f"func f{FIND}")
    result = verify(tmp_path)
    assert result.exit_status == status
    if status:
        assert len(str(result.findings[0])) < 3000
        ours, theirs = paste(result.findings[0])
        assert ours[0] == theirs[0] == 0
        assert ours[1] != theirs[1]


@pytest.mark.parametrize(("step", "status"), SHORTENINGS)
def test_an_index_that_is_cut_short_behind_a_pointer(tmp_path, step, status):
    body = INDEX.format(step).replace("p_len", "n").replace("+24", "+16").replace("+32", "+24")
    ours = """func f(p *byte, n int, c byte) int
func Find(p []byte, c byte) int { if len(p) == 0 { return -1 }; return f(&p[0], len(p), c) }"""
    write(tmp_path, "arm64", body, ours=ours, pure=f"func Find{FIND}")
    assert verify(tmp_path).exit_status == status


@pytest.mark.parametrize(("step", "status"), [("NOOP", 0), ("MOVHU R5, R5", 1)])
def test_a_comparison_that_ends_early(tmp_path, step, status):
    body = f"""MOV a+0(FP), R4 | MOV a_len+8(FP), R5 | MOV b+24(FP), R6 | {step} | MOV $0, R9 | loop: | IFZERO done
        | MOVBU.P 1(R4), R7 | MOVBU.P 1(R6), R8 | EOR R7, R8 | ORR R8, R9 | ADD $-1, R5 | JMP loop
        | done: | CMP $0, R9 | CSET EQ, R9 | MOVB R9, ret+48(FP)"""
    pure = "func f(a, b []byte) bool { for i := range a { if a[i] != b[i] { return false } }; return true }"
    write(tmp_path, "arm64", body, ours="func f(a, b []byte) bool", pure=pure)
    assert verify(tmp_path).exit_status == status


@pytest.mark.parametrize(("step", "status"), [("NOOP", 0), ("MOVHU R5, R5", 4)])
def test_a_maximum_that_ends_early(tmp_path, step, status):
    body = f"""MOV p+0(FP), R4 | MOV p_len+8(FP), R5 | {step} | FMOVS ZR, F0 | loop: | IFZERO done
        | FMOVS.P 4(R4), F1 | FCMPS F0, F1 | FCSELS GT, F1, F0, F0 | ADD $-1, R5 | JMP loop
        | done: | FMOVS F0, ret+24(FP)"""
    pure = "func f(p []float32) (most float32) { for _, x := range p { if x > most { most = x } }; return }"
    write(tmp_path, "arm64", body, ours="func f(p []float32) float32", pure=pure)
    assert verify(tmp_path).exit_status == status


@pytest.mark.parametrize("left_out", [None, 3, 9, 14])
def test_a_lane_of_a_wide_loop_that_is_left_out(tmp_path, left_out):
    lanes = (f"LDP {16 * lane}(R4), (R7, R8) | ORR R7, R9 | ORR R8, R9" for lane in range(16) if lane != left_out)
    body = f"""MOV p+0(FP), R4 | MOV p_len+8(FP), R5 | MOV $0, R9 | wide: | CMP $256, R5 | BLT loop
        | {" | ".join(lanes)} | ADD $256, R4 | ADD $-256, R5 | JMP wide
        | loop: | IFZERO done | MOVBU.P 1(R4), R7 | ORR R7, R9 | ADD $-1, R5 | JMP loop
        | done: | TST $0x8080808080808080, R9 | CSET EQ, R9 | MOVB R9, ret+24(FP)"""
    pure = "func f(p []byte) bool { for _, b := range p { if b > 127 { return false } }; return true }"
    write(tmp_path, "arm64", body, ours="func f(p []byte) bool", pure=pure)
    assert verify(tmp_path).exit_status == (left_out is not None)


@pytest.mark.parametrize(("step", "status"), [("NOOP", 0), ("MOVBU R6, R6", 1)])
def test_random_bytes_do_not_soon_repeat(tmp_path, step, status):
    """The function says how far it is to the next copy of the first word, as a compressor may."""
    body = f"""MOV p+0(FP), R4 | MOV p_len+8(FP), R5 | MOV $0, R6 | SUBS $8, R5 | BLE none | MOV (R4), R8
        | loop: | ADD $1, R6 | MOV (R4)(R6), R7 | CMP R7, R8 | BEQ found | CMP R5, R6 | BLT loop
        | none: | MOV $0, R6 | found: | {step} | MOV R6, ret+24(FP)"""
    pure = """func f(p []byte) uint64 {
    for i := 1; i+8 <= len(p); i++ { if [8]byte(p[i:]) == [8]byte(p) { return uint64(i) } }
    return 0
}"""
    write(tmp_path, "arm64", body, pure=pure)
    assert verify(tmp_path).exit_status == status


@pytest.mark.parametrize(("step", "status"), [("NOOP", 0), ("MOVHU R6, R6", 1)])
def test_a_count_that_overflows(tmp_path, step, status):
    body = f"""MOV p+0(FP), R4 | MOV p_len+8(FP), R5 | MOVBU c+24(FP), R8 | MOV $0, R6 | loop: | IFZERO done
        | MOVBU.P 1(R4), R7 | CMP R7, R8 | CINC EQ, R6, R6 | {step} | ADD $-1, R5 | JMP loop
        | done: | MOV R6, ret+32(FP)"""
    pure = "func f(p []byte, c byte) (n int) { for _, b := range p { if b == c { n++ } }; return }"
    write(tmp_path, "arm64", body, ours="func f(p []byte, c byte) int", pure=pure)
    assert verify(tmp_path).exit_status == status


@pytest.mark.parametrize(("step", "status"), [("NOOP", 0), ("MOVBU R6, R6", 1)])
def test_a_short_pattern_that_is_far_into_a_text(tmp_path, step, status):
    body = f"""MOV s+0(FP), R4 | MOV s_len+8(FP), R5 | MOV sep+24(FP), R8 | MOV sep_len+32(FP), R9 | MOV $0, R6
        | next: | ADD R6, R9, R10 | CMP R5, R10 | BGT none | MOV $0, R10
        | more: | CMP R9, R10 | BEQ found | ADD R6, R10, R11 | MOVBU (R4)(R11), R7 | MOVBU (R8)(R10), R11
        | ADD $1, R10 | CMP R7, R11 | BEQ more | ADD $1, R6 | JMP next
        | none: | MOV $-1, R6 | JMP done | found: | {step} | done: | MOV R6, ret+48(FP)"""
    pure = """func f(s, sep []byte) int {
    for i := 0; i+len(sep) <= len(s); i++ { if string(s[i:i+len(sep)]) == string(sep) { return i } }
    return -1
}"""
    write(tmp_path, "arm64", body, ours="func f(s, sep []byte) int", pure=pure)
    assert verify(tmp_path).exit_status == status
