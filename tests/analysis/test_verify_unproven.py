"""Agreement that shows less than it seems to: with the same source, on other lines, or on nothing but zeros."""

import pytest
from twinned import ADD_UP, verify, write

import gotool

# Adds up pairs of bytes, and then the last one.
PAIRS = """MOV p+0(FP), R4 | MOV p_len+8(FP), R5 | MOV $0, R6 | loop: | CMP $2, R5 | BLT tail | LOADB (R4), R7
    | ADD R7, R6 | LOADB 1(R4), R7 | ADD R7, R6 | ADD $2, R4 | ADD $-2, R5 | JMP loop
    | tail: | {} | done: | MOV R6, ret+24(FP)"""
WHOLE = "func Sum(p *[64]byte) uint64 { return f(p[:]) }"


@pytest.mark.parametrize(
    ("tail", "status"),
    [
        ("NOOP", 0),  # It is not meant for odd lengths.
        ("IFZERO done | LOADB (R4), R7 | ADD R7, R6", 0),
        ("IFZERO done | LOADB (R4), R7 | SUB R7, R6", 4),
        ("IFZERO done | LOADB 1(R4), R7 | ADD R7, R6", 4),
    ],
)
def test_a_tail_that_no_caller_needs_must_still_be_right(tmp_path, tail, status):
    write(tmp_path, "arm64", PAIRS.format(tail), pure=f"func f{ADD_UP}", api=WHOLE)
    result = verify(tmp_path)
    assert result.exit_status == status
    assert all("has run in no call that went well" in str(each) for each in result.undecided)


@pytest.mark.parametrize(("step", "status"), [("ADD", 0), ("XOR", 4)])
def test_one_source_on_two_targets_does_not_spare_the_comparison_of_a_wrapper(tmp_path, step, status):
    files = {
        "go.mod": "module m\n\ngo 1.24\n",
        "p_ppc64x.s": f"""//go:build ppc64 || ppc64le

TEXT ·f(SB), 4, $0-24\n\tMOVD a+0(FP), R4\n\tMOVD b+8(FP), R5\n\t{step} R4, R5\n\tMOVD R5, ret+16(FP)\n\tRET\n""",
        "fast.go": """//go:build ppc64 || ppc64le\n\npackage p
func f(a, b uint64) uint64
func add(a, b uint64) uint64 { return f(a, b) }\n""",
        "pure.go": "//go:build !(ppc64 || ppc64le)\n\npackage p\nfunc add(a, b uint64) uint64 { return a + b }\n",
        "p.go": "package p\nvar total uint64\nfunc Add(a, b uint64) { total = add(a, b) }\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    result = verify(tmp_path)
    assert result.exit_status == status
    assert status or all(any("add" in name for name in each.compared_with) for each in result.functions)


@pytest.mark.parametrize(("offset", "status"), [(0, "passed"), (8, "undecided")])
def test_a_function_whose_caller_dies_in_another_is_not_passed(tmp_path, offset, status):
    body = f"""MOV x+0(FP), R4 | ADD $1, R4 | MOV R4, ret+8(FP) | RET
        | TEXT ·load(SB), 4, $0 | MOV p+0(FP), R4 | MOV {offset}(R4), R4 | MOV R4, ret+8(FP)"""
    ours = """func f(x uint64) uint64
func load(p *[1]uint64) uint64
func Next(p *[1]uint64) uint64 { return f(load(p)) }"""
    write(tmp_path, "arm64", body, ours=ours, pure="func Next(p *[1]uint64) uint64 { return p[0] + 1 }")
    assert [each.status for each in gotool.verify(tmp_path, functions="f", calls=500).functions] == [status]


VALID = "func valid(x *[4]uint64) bool { var h uint64; for _, w := range x { h = (h^w)*0x9e3779b97f4a7c1; h ^= h>>29 }"
CHECKED = "(x *[4]uint64) uint64 {{ if !valid(x) {{ panic(1) }}; return {} }}"


@pytest.mark.parametrize(("test", "status"), [("h == 0", 4), ("h&1 == 0", 0)])
@pytest.mark.parametrize(
    ("ours", "pure"),
    [
        ("//gotool:require valid(x)\nfunc f(x *[4]uint64) uint64", "func f(x *[4]uint64) uint64 { return x[0]+x[2] }"),
        ("func f(x *[4]uint64) uint64", f"func f{CHECKED.format('x[0]+x[2]')}"),
        (f"func f(x *uint64) uint64\nfunc F{CHECKED.format('f(&x[0])')}", f"func F{CHECKED.format('x[0]+x[2]')}"),
    ],
    ids=["hint", "twin", "caller"],
)
def test_a_function_that_has_only_had_zeros_is_not_passed(tmp_path, ours, pure, test, status):
    body = "MOV x+0(FP), R4 | MOV (R4), R5 | MOV 16(R4), R6 | ADD R6, R5 | MOV R5, ret+8(FP)"
    write(tmp_path, "arm64", body, ours=ours, pure=pure, shared=f"{VALID}; return {test} }}")
    result = verify(tmp_path)
    assert result.exit_status == status
    assert all("refused but for zeros" in str(each) for each in result.undecided)
