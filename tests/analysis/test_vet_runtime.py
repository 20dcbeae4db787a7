"""The rules of Go's collector and linker. Each case is a package; lines marked `!` must get the finding."""
# ruff: noqa: E501

import os
import subprocess

import pytest
from dialect import spell

import gotool
from gotool.analysis.flow import components

FAMILIES = ("arm64", "ppc64", "loong64")
HEADERS = '#include "textflag.h"\n#include "funcdata.h"\n'
GO = """package main

type T struct {
	n    int
	next *T
	rest []byte
}

var last *T
var flag bool
var flags struct{ a, b bool; n int }

func step() { step() }
func fresh() *T { return new(T) }
func take(p *T) { last = p }

//go:nosplit
func quiet() {}

var keep any

func main() { keep = f }

"""
KEPT = "TEXT ·f(SB),0,$32-{}; NO_LOCAL_POINTERS | "
NOESCAPE = "//go:noescape\nfunc f"
# fmt: off
COLLECTOR = [  # the code and level, the declaration, the assembly
    ("no-stack-map", "func f()", "TEXT ·f(SB),0,$8 | ! CALL ·step(SB) | RET"),
    ("no-stack-map", "func f()", "TEXT ·f(SB),0,$8 | ! CALL h<>(SB) | RET | TEXT h<>(SB),4,$0 | CALL ·step(SB) | RET"),
    ("no-stack-map", "func f()", "TEXT ·f(SB),0,$8 | ! CALL h<>(SB) | RET | TEXT h<>(SB),0,$400 | RET"),
    ("no-stack-map", "func f()", "TEXT ·f(SB),0,$8 | ! CALL runtime·GC(SB) | RET"),
    ("no-stack-map", "func f()", KEPT.format(0) + "CALL h<>(SB) | RET | ! TEXT h<>(SB),4,$0-8 | CALL ·step(SB) | RET"),
    ("", "func f()", "TEXT ·f(SB),0,$0 | CALL ·step(SB) | RET"),
    ("", "func f()", "TEXT ·f(SB),0,$8 | CALL ·quiet(SB) | RET ·step(SB)"),
    ("", "func f()", "TEXT ·f(SB),0,$24 | CALL runtime·memmove(SB) | RET"),
    ("unset-register", "func f()", KEPT.format(0) + "MOV $1, R4; CALL h<>(SB) | ! MOV R4, ·flags+8(SB) | RET | TEXT h<>(SB),0,$400 | RET"),
    ("unset-register", "func f()", KEPT.format(0) + "MOV $1, R4; CALL h<>(SB) | RET | ! TEXT h<>(SB),0,$400 | MOV R4, ·flags+8(SB); RET"),
    ("hidden-pointer", NOESCAPE + "(p *T)", KEPT.format(8) + "MOV p+0(FP), R4; ADD $0, R4; MOV R4, t-8(SP); CALL ·step(SB); MOV t-8(SP), R4 | ! MOV (R4), R5 | RET"),
    ("hidden-pointer warning", "func f(p *T)", KEPT.format(8) + "MOV p+0(FP), R4; MOV R4, t-8(SP); CALL ·step(SB); MOV t-8(SP), R4 | ! MOV (R4), R5 | RET"),
    ("hidden-pointer", "func f(p *T)", KEPT.format(8) + "MOV p+0(FP), R4; MOV 8(R4), R4; MOV R4, t-8(SP); CALL ·step(SB); MOV t-8(SP), R4 | ! MOV (R4), R5 | RET"),
    ("hidden-pointer", "func f()", KEPT.format(0) + "CALL ·fresh(SB); MOV HEADER(SP_), R4; MOV R4, t-8(SP); CALL ·step(SB); MOV t-8(SP), R4 | ! MOV R4, HEADER(SP_) | CALL ·take(SB); RET"),
    ("hidden-pointer", "func f()", KEPT.format(0) + "MOV $u-16(SP), R4; MOV R4, t-8(SP); CALL ·step(SB); MOV t-8(SP), R4 | ! MOV R4, (R4) | RET"),
    ("hidden-pointer", "func f() *T", KEPT.format(8) + "CALL ·fresh(SB); MOV HEADER(SP_), R4; MOV R4, ret+0(FP); CALL ·step(SB) | ! RET"),
    ("hidden-pointer", "func f(p *T)", "TEXT ·f(SB),4,$0 | CALL ·step(SB); MOV p+0(FP), R4 | ! MOV (R4), R5 | RET"),
    ("", "func f() *T", KEPT.format(8) + "CALL ·fresh(SB); MOV HEADER(SP_), R4; MOV R4, ret+0(FP); GO_RESULTS_INITIALIZED; CALL ·step(SB) | RET"),
    ("", NOESCAPE + "(p *T)", KEPT.format(8) + "MOV p+0(FP), R4; MOV R4, t-8(SP); CALL ·step(SB); MOV p+0(FP), R4; MOV (R4), R5 | RET"),
    ("", NOESCAPE + "(p *T)", KEPT.format(8) + "MOV p+0(FP), R4; MOV (R4), R4; MOV R4, t-8(SP); CALL ·step(SB); MOV t-8(SP), R4; MOV R4, ·flags+8(SB) | RET"),
    ("write-barrier", "func f(p, q *T)", "TEXT ·f(SB),4,$0-16 | MOV p+0(FP), R4; MOV q+8(FP), R5 | ! MOV R5, 8(R4) | RET"),
    ("write-barrier", "func f(p *T)", "TEXT ·f(SB),4,$0-8 | MOV p+0(FP), R4; MOV 8(R4), R4; ADD $16, R4; MOV $0, R5 | ! MOV R5, (R4) | RET"),
    ("write-barrier", "func f(p *T)", "TEXT ·f(SB),4,$0-8 | MOV p+0(FP), R4 | ! MOV R4, ·last(SB) | RET"),
    ("write-barrier", "func f(p *T)", "TEXT ·f(SB),4,$0-8 | MOV p+0(FP), R4; MOV $·last(SB), R5 | ! MOV R4, (R5) | RET"),
    ("write-barrier", "func f(p, q *T)", "TEXT ·f(SB),4,$0-16 | MOV p+0(FP), R4; MOV q+8(FP), R5; CALL h<>(SB); RET | TEXT h<>(SB),516,$0 | ! MOV R5, 8(R4) | RET"),
    ("write-barrier", "func f(s []*T)", "TEXT ·f(SB),4,$0-24 | MOV s+0(FP), R4; MOV s_len+8(FP), R5 | a: | MOV 8(R4), R6 | ! MOV R6, (R4) | ADD $8, R4; SUB $1, R5; IFNONZERO a; RET"),
    ("write-barrier", "func f(s []T)", "TEXT ·f(SB),4,$0-24 | MOV s+0(FP), R4; MOV s_len+8(FP), R5 | a: | MOV R5, (R4) | ! MOV R4, 8(R4) | ADD $40, R4; SUB $1, R5; IFNONZERO a; RET"),
    ("", "func f(p *T)", "TEXT ·f(SB),4,$0-8 | MOV p+0(FP), R4; MOV 16(R4), R5; ADD $4, R5; MOV R5, 16(R4); MOV R5, (R4); MOV R5, 24(R4) | RET"),
    ("", "func f(s []T)", "TEXT ·f(SB),4,$0-24 | MOV s+0(FP), R4; MOV s_len+8(FP), R5 | a: | MOV 16(R4), R6; ADD $1, R6; MOV R6, 16(R4) | ADD $40, R4; SUB $1, R5; IFNONZERO a; RET"),
    ("torn-pointer", "func f(p, q *T)", "TEXT ·f(SB),4,$0-16 | MOV p+0(FP), R4; MOV q+8(FP), R5 | ! MOVW R5, 8(R4) | SHR $32, R5 | ! MOVW R5, 12(R4) | RET"),
    ("escape", NOESCAPE + "(p *T) *T", "TEXT ·f(SB),4,$0-16 | MOV p+0(FP), R4; MOV 8(R4), R4 | ! MOV R4, ret+8(FP) | RET"),
    ("escape", NOESCAPE + "(s []byte) *byte", "TEXT ·f(SB),4,$0-32 | MOV s+0(FP), R4; MOV s_len+8(FP), R5; ADD R5, R4; SUB $1, R4 | ! MOV R4, ret+24(FP) | RET"),
    ("escape", "func f() *int", "TEXT ·f(SB),4,$8-8 | MOV $t-8(SP), R4 | ! MOV R4, ret+0(FP) | RET"),
    ("", NOESCAPE + "(p *T) uintptr", "TEXT ·f(SB),4,$0-16 | MOV p+0(FP), R4; MOV R4, ret+8(FP) | RET"),
    ("", "func f(p *T) *T", "TEXT ·f(SB),4,$0-16 | MOV p+0(FP), R4; MOV R4, ret+8(FP) | RET"),
]
USES = "TEXT ·f(SB),4,$0 | MOV ${}(SB), R4; RET | "
DATA = "DATA ·v(SB)/8, $1 | "
LINKER = [  # the code, further Go declarations, the assembly, where `FILE` starts a second file
    ("undefined-symbol", "", "TEXT ·f(SB),4,$0 | ! MOV $·missing(SB), R4 | RET"),
    ("undefined-symbol", "const c = 1", "TEXT ·f(SB),4,$0 | ! MOV $·c(SB), R4 | RET"),
    ("undefined-symbol", "", "TEXT ·f(SB),4,$0 | ! JMP h<>(SB) | FILE | TEXT h<>(SB),4,$0 | RET"),
    ("undefined-symbol", "", "TEXT ·f(SB),4,$0 | ! JMP h(SB) | TEXT h<>(SB),4,$0 | RET"),
    ("undefined-symbol", "", "TEXT ·f(SB),4,$0 | ! MOV $·v(SB), R4 | RET | " + DATA),
    ("undefined-symbol warning", "", "TEXT ·f(SB),4,$0 | RET | TEXT dead<>(SB),4,$0 | ! JMP ·missing(SB)"),
    ("duplicate-symbol", "", USES.format("·v") + DATA + "GLOBL ·v(SB),8,$8 | FILE | " + DATA + "! GLOBL ·v(SB),8,$8"),
    ("duplicate-symbol", "", "TEXT ·f(SB),4,$0 | RET | FILE | ! TEXT ·f(SB),4,$0 | RET"),
    ("duplicate-symbol", "var v = 5", USES.format("·v") + DATA + "! GLOBL ·v(SB),16,$8"),
    ("", "var v int", USES.format("·v") + DATA + "GLOBL ·v(SB),16,$8"),
    ("untyped-data", "var v int", USES.format("·v") + DATA + "! GLOBL ·v(SB),0,$8"),
    ("", "", USES.format("·v") + DATA + "GLOBL ·v(SB),16,$8 | FILE | GLOBL ·v(SB),16,$8"),
    ("", "", USES.format("·v") + DATA + "GLOBL ·v(SB),8,$8 | FILE | " + DATA + "GLOBL ·v(SB),8|DUPOK,$8"),
    ("untyped-data", "", USES.format("v<>") + "! GLOBL v<>(SB),0,$8"),
    ("nosplit-overflow", "", "! TEXT ·f(SB),4,$800 | RET"),
    ("nosplit-overflow", "", "! TEXT ·f(SB),4,$400 | CALL h<>(SB); RET | TEXT h<>(SB),4,$400 | RET"),
    ("nosplit-overflow", "", "TEXT ·f(SB),4,$0 | CALL h<>(SB); RET | ! TEXT h<>(SB),4,$2000 | RET"),
    ("nosplit-overflow", "func k(a, b, c, d, e, f, g int) { step() }", "! TEXT ·f(SB),4,$736; NO_LOCAL_POINTERS | CALL ·k(SB); RET //gotool:ignore unset-stack"),
    ("", "", "TEXT ·f(SB),4,$400 | RET h<>(SB) | TEXT h<>(SB),4,$400 | RET"),
    ("", "", "TEXT ·f(SB),0,$4000 | CALL h<>(SB); RET | TEXT h<>(SB),4,$720 | RET"),
]
# fmt: on
VARIABLES = [
    ("variable-access", "! MOV ·flag(SB), R4"),
    ("variable-access", "MOV $·flag(SB), R4 | ! LOADW (R4), R4"),
    ("variable-access", "! LOADW ·flags+1(SB), R4"),
    ("variable-access", "MOV $t<>+4(SB), R4 | ! MOV 8(R4), R4"),
    ("variable-access", "MOV $1, R4 | ! MOV R4, t<>(SB)"),
    ("", "LOADB ·flag(SB), R4; LOADB ·flags+1(SB), R4; MOV ·flags+8(SB), R4; MOV t<>+8(SB), R4"),
]
CONTROL = {  # the instructions that save the register in R5, change it, and put it back
    "arm64": ("MRS FPCR, R5", "ORR $0x400000, R5, R6 | ! MSR R6, FPCR", "MSR R5, FPCR"),
    "ppc64": ("MOVFL FPSCR, F1; MFVSRD VS1, R5", "! MTFSB1 $31", "MTVSRD R5, VS2; MOVFL F2, FPSCR"),
    "loong64": ("MOVV FCSR0, R5", "MOVV $0x100, R6 | ! MOVV R6, FCSR3", "MOVV R5, FCSR0"),
}


def package(folder, arch, declarations, text, expected):
    """Write the files, and return the findings that the marks ask for."""
    code, _, level = expected.partition(" ")
    (folder / "go.mod").write_text("module m\ngo 1.26\n")
    (folder / "m.go").write_text(GO + declarations + "\n")
    marked = set()
    for name, part in zip("ab", spell(text, arch).replace(" | ", "\n").split("FILE"), strict=False):
        lines = (HEADERS + part).splitlines()
        (folder / f"{name}_{arch}.s").write_text("".join(f"{line.removeprefix('! ')}\n" for line in lines), "utf-8")
        marked |= {(name, n, code, level or "error") for n, line in enumerate(lines, 1) if line.startswith("! ")}
    return marked if code else set()


def found(folder):
    result = gotool.vet(folder)
    return {
        (os.path.basename(each.file)[0], each.line, each.code, each.level)
        for each in result.everything()
        if not each.accepted
    }


@pytest.mark.parametrize("arch", FAMILIES)
@pytest.mark.parametrize(("expected", "declaration", "text"), COLLECTOR)
def test_the_collectors_rules(tmp_path, arch, expected, declaration, text):
    marked = package(tmp_path, arch, declaration, text, expected)
    assert found(tmp_path) == marked


def test_a_noescape_pointer_that_is_stored_breaks_two_rules(tmp_path):
    package(
        tmp_path, "arm64", NOESCAPE + "(p *T)", "TEXT ·f(SB),4,$0-8 | MOVD p+0(FP), R4; MOVD R4, ·last(SB); RET", ""
    )
    assert {each.code for each in gotool.vet(tmp_path).errors} == {"escape", "write-barrier"}


@pytest.mark.parametrize(
    ("expected", "body"),
    [
        ("write-barrier", "VLD1 (R5), [V0.B16] | ! VST1 [V0.B16], (R4)"),
        ("write-barrier", "LDP (R5), (R6, R7) | ! STP (R6, R7), (R4)"),
        ("write-barrier", "ADD $8, R4 | ! SWPALD R5, (R4), R6"),
        ("", "LDP 24(R5), (R6, R7) | STP (R6, R7), 24(R4)"),
    ],
)
def test_wide_and_atomic_stores(tmp_path, expected, body):
    text = f"TEXT ·f(SB),4,$0-16 | MOVD p+0(FP), R4; MOVD q+8(FP), R5 | {body} | RET"
    marked = package(tmp_path, "arm64", "func f(p, q *T)", text, expected)
    assert found(tmp_path) == marked


def test_a_call_through_a_function_value_is_a_call_to_go(tmp_path):
    text = "TEXT ·f(SB),0,$8-8 | MOVD fn+0(FP), R26; MOVD (R26), R4 | ! CALL (R4) | RET"
    marked = package(tmp_path, "arm64", "func f(fn func())", text, "no-stack-map")
    assert found(tmp_path) == marked
    package(tmp_path, "arm64", "func f(fn uintptr)", text, "")
    assert found(tmp_path) == set()


@pytest.mark.parametrize("arch", FAMILIES)
@pytest.mark.parametrize(("expected", "declarations", "text"), LINKER)
def test_the_linkers_rules(tmp_path, arch, expected, declarations, text):
    marked = package(tmp_path, arch, f"func f()\n{declarations}", text, expected)
    assert found(tmp_path) == marked


@pytest.mark.parametrize(("expected", "declarations", "text"), LINKER)
def test_go_links_exactly_what_has_no_error(tmp_path, go, expected, declarations, text):
    package(tmp_path, "arm64", f"func f()\n{declarations}", text, expected)
    environment = {**os.environ, "GOOS": "linux", "GOARCH": "arm64", "CGO_ENABLED": "0"}
    built = subprocess.run([go, "build", "-ldflags=-w -s"], cwd=tmp_path, env=environment, capture_output=True)
    assert (built.returncode != 0) == bool(expected and " " not in expected), built.stderr


@pytest.mark.parametrize("text", ["! GLOBL ·step(SB),8,$8", "! TEXT ·flag(SB),4,$0 | RET"])
def test_a_name_that_go_gives_to_another_kind_of_thing(tmp_path, text):
    """Go links these, and the program then reads code as data, or writes to code."""
    marked = package(tmp_path, "arm64", "func f()", f"TEXT ·f(SB),4,$0 | RET | {text}", "duplicate-symbol")
    assert {each for each in found(tmp_path) if each[3] == "error"} == marked


@pytest.mark.parametrize("arch", FAMILIES)
@pytest.mark.parametrize(("expected", "body"), VARIABLES)
def test_accesses_to_variables(tmp_path, arch, expected, body):
    marked = package(tmp_path, arch, "func f()", f"TEXT ·f(SB),4,$0 | {body} | RET | GLOBL t<>(SB),8,$16", expected)
    assert found(tmp_path) == marked


@pytest.mark.parametrize("arch", FAMILIES)
@pytest.mark.parametrize(
    ("expected", "body"),
    [
        ("control-state", "{save} | {change} | RET"),
        ("control-state", "{save} | {change} | IFZERO a | {restore} | a: | RET"),
        ("control-state", "{save}; MOV R5, t-8(SP) | {change} | CALL ·step(SB); MOV t-8(SP), R5; {restore}; RET"),
        ("control-state", "CALL h<>(SB); RET | TEXT h<>(SB),516,$0 | {save} | {change} | RET"),
        ("", "{save}; MOV R5, t-8(SP) | {change} | MOV $1, R5; MOV t-8(SP), R5; {restore}; RET"),
        ("", "CALL h<>(SB); {restore}; RET | TEXT h<>(SB),516,$0 | {save} | {change} | RET"),
    ],
)
def test_the_rounding_mode_is_put_back(tmp_path, arch, expected, body):
    save, change, restore = CONTROL[arch]
    text = KEPT.format(0) + body.format(save=save, change=change, restore=restore)
    marked = package(tmp_path, arch, "func f()", text, expected)
    assert found(tmp_path) == marked


def test_a_function_that_only_sets_the_mode_gets_a_warning(tmp_path):
    text = "TEXT ·f(SB),4,$0-8 | MOVD mode+0(FP), R4 | ! MSR R4, FPCR | RET"
    marked = package(tmp_path, "arm64", "func f(mode uint64)", text, "control-state warning")
    assert found(tmp_path) == marked


def test_a_function_that_only_c_calls_keeps_cs_convention(tmp_path):
    entry = "TEXT entry(SB),4,$16 | MOVD g, t-8(SP); CALL ·step(SB); MOVD t-8(SP), g; RET"
    address = "DATA ·address(SB)/8, $entry(SB) | GLOBL ·address(SB),8,$8"
    package(tmp_path, "arm64", "func f()\nvar address uintptr", f"TEXT ·f(SB),4,$0; RET | {entry} | {address}", "")
    assert found(tmp_path) == set()


def test_a_declaration_that_needs_a_missing_module_leaves_only_its_arguments_undecided(tmp_path):
    package(tmp_path, "arm64", "", "TEXT ·f(SB),4,$0-8 | MOVD x+0(FP), g | RET", "")
    (tmp_path / "f.go").write_text('package main\nimport "example.com/absent"\nfunc f(x absent.T)\n')
    assert found(tmp_path) == {("a", 3, "not-checked", "undecided"), ("a", 4, "reserved-register", "error")}


def test_a_chain_of_calls_can_be_deeper_than_pythons_stack(tmp_path):
    chain = " | ".join(f"TEXT h{n}<>(SB),0,$0; CALL h{n + 1}<>(SB); RET" for n in range(1200))
    text = f"TEXT ·f(SB),0,$8 | ! CALL h0<>(SB) | RET | {chain} | TEXT h1200<>(SB),0,$0; RET"
    marked = package(tmp_path, "arm64", "func f()", text, "no-stack-map")
    assert found(tmp_path) == marked


def test_components_come_after_those_that_they_lead_to():
    edges = {"a": "bd", "b": "c", "c": "be", "d": "ad", "e": "", "f": "ea"}
    assert [sorted(each) for each in components(edges, edges.get)] == [["e"], ["b", "c"], ["a", "d"], ["f"]]
