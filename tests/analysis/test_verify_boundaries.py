"""Mistakes that only show at a threshold, at the end of a format, or where a float lies halfway."""

import pytest
from twinned import verify, write

LOADS = {"float32": "FMOVS.P 4(R4), F0", "float64": "FMOVD.P 8(R4), F0", "uint32": "MOVWU.P 4(R4), R6"}
ABOVE = "FMOVS $0.3, F1 | FCMPS F1, F0 | CSET GT, R6"
BITS = "FMOVS F0, R6 | "
#: The type of `x`, how the twin and the assembly make an integer of it, and a mistake in the assembly.
CASES = {
    "equal to a constant": ("float32", "if x > 0.3 { r = 1 }", ABOVE, ("GT", "GE")),
    "another constant": ("float32", "if x > 0.3 { r = 1 }", ABOVE, ("0.3", "0.30001")),
    "constant in a callee": ("float32", "r = above(x)", ABOVE, ("0.3", "0.30001")),
    "half added": (
        "float64",
        "if x >= 0 && x < 9 { r = uint32(math.Round(x)) }",
        "FMOVD $9.0, F1 | FMOVD ZR, F2 | FCMPD F1, F0 | FCSELD MI, F0, F2, F0 | FRINTAD F0, F0 | FCVTZUD F0, R6",
        ("FRINTAD F0, F0", "FMOVD $0.5, F1 | FADDD F1, F0"),
    ),
    "tie in a narrower format": (
        "float32",
        "b := math.Float32bits(x); r = (b + 0x7fff + b>>16&1) >> 16",
        BITS + "UBFX $16, R6, $1, R7 | ADDW R7, R6 | ADDW $0x7fff, R6 | LSRW $16, R6",
        ("UBFX $16, R6, $1, R7", "MOVD $1, R7"),
    ),
    "largest float": (
        "float32",
        "if x-x == 0 { r = 1 }",
        BITS + "ANDW $0x7fffffff, R6 | MOVD $0x7f7fffff, R7 | CMPW R7, R6 | CSET LS, R6",
        ("LS", "LO"),
    ),
    "negative NaN": (
        "float32",
        "if x != x { r = 1 }",
        BITS + "ANDW $0x7fffffff, R6 | MOVD $0x7f800000, R7 | CMPW R7, R6 | CSET GT, R6",
        ("ANDW $0x7fffffff, R6", "NOOP"),
    ),
    "value that only the twin knows": (
        "uint32",
        "if x != 0xdeadbeef { r = x }",
        "MOVD $0xdeadbeef, R7 | CMPW R7, R6 | CSEL EQ, ZR, R6, R6",
        ("MOVD $0xdeadbeef, R7 | CMPW R7, R6 | CSEL EQ, ZR, R6, R6", "NOOP"),
    ),
}
SHARED = """import "math"
var _ = math.Pi
func above(x float32) uint32 { if x > 0.3 { return 1 }; return 0 }"""


def write_sum(folder, type, go, step, *, is_wrapped=False):
    """A function that adds up what it makes of each element. Wrapped, only its caller has a twin."""
    body = f"""MOV p+0(FP), R4 | MOV p_len+8(FP), R5 | MOV $0, R8 | loop: | IFZERO done | {LOADS[type]} | {step}
        | ADDW R6, R8 | ADD $-1, R5 | JMP loop | done: | MOVW R8, ret+24(FP)"""
    ours = f"func f(p []{type}) uint32" + f"\nfunc F(p []{type}) uint32 {{ return f(p) }}" * is_wrapped
    loop = f"(p []{type}) (sum uint32) {{ for _, x := range p {{ var r uint32; {go}; sum += r }}; return }}"
    write(folder, "arm64", body, ours=ours, pure=f"{SHARED}\nfunc {'F' if is_wrapped else 'f'}{loop}")


@pytest.mark.parametrize("is_wrapped", [False, True])
@pytest.mark.parametrize("name", CASES)
def test_only_the_right_code_passes(tmp_path, name, is_wrapped):
    type, go, step, mistake = CASES[name]
    write_sum(tmp_path, type, go, step, is_wrapped=is_wrapped)
    assert verify(tmp_path).ok
    write_sum(tmp_path, type, go, step.replace(*mistake), is_wrapped=is_wrapped)
    assert verify(tmp_path).exit_status == (4 if "float" in type else 1)


def test_the_finding_has_the_one_float_that_fails(tmp_path):
    write_sum(tmp_path, "float32", "if x > 0.3 { r = 1 }", ABOVE.replace("GT", "GE"))
    (finding,) = verify(tmp_path).undecided
    assert "ret is 1, but the twin f (pure.go) gives 0" in finding.message
    assert finding.notes[0].endswith(" f hex:9a99993e")


@pytest.mark.parametrize(("condition", "status"), [("GT", 0), ("GE", 4)])
def test_a_scalar_equals_a_constant(tmp_path, condition, status):
    body = f"FMOVD x+0(FP), F0 | FMOVD $0.3, F1 | FCMPD F1, F0 | CSET {condition}, R6 | MOVB R6, ret+8(FP)"
    write(tmp_path, "arm64", body, ours="func f(x float64) bool", pure="func f(x float64) bool { return x > 0.3 }")
    assert verify(tmp_path).exit_status == status


@pytest.mark.parametrize(("limit", "status"), [("88.72", 0), ("88.0", 4)])
def test_code_that_rounds_differently_gets_floats_near_a_threshold(tmp_path, limit, status):
    """The twin divides by 3, and the function multiplies by a third."""
    body = f"""MOV p+0(FP), R4 | MOV p_len+8(FP), R5 | FMOVS $({1 / 3}), F2 | FMOVS $({limit}), F1 | FMOVS ZR, F3
        | loop: | IFZERO done | FMOVS (R4), F0 | FMULS F2, F0, F4 | FCMPS F1, F0 | FCSELS GT, F4, F3, F0
        | FMOVS.P F0, 4(R4) | ADD $-1, R5 | JMP loop | done:"""
    pure = "func f(p []float32) { for i, x := range p { p[i] = 0; if x > 88.72 { p[i] = x / 3 } } }"
    write(tmp_path, "arm64", body, ours="func f(p []float32)", pure=pure)
    assert verify(tmp_path).exit_status == status


def test_a_hint_rules_a_boundary_out(tmp_path):
    type, go, step, mistake = CASES["largest float"]
    write_sum(tmp_path, type, go, step.replace(*mistake))
    assert verify(tmp_path, hints="require -100 < p[i] && p[i] < 100").ok


@pytest.mark.parametrize(("flushed", "status"), [(1, 0), (2, 4)])
def test_the_smallest_float_may_be_rounded_to_zero(tmp_path, flushed, status):
    body = f"MOV x+0(FP), R6 | CMP ${flushed}, R6 | CSEL EQ, ZR, R6, R6 | MOV R6, ret+8(FP)"
    write(tmp_path, "arm64", body, ours="func f(x float64) float64", pure="func f(x float64) float64 { return x }")
    assert verify(tmp_path).exit_status == status
