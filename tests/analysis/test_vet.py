"""Each case is a function body. Lines marked `!` must get the finding, and no other line any."""

import json

import pytest
from dialect import spell

import gotool
from gotool.analysis.codes import CODES

FAMILIES = ("arm64", "ppc64", "loong64")
TEMPLATE = """#include "textflag.h"
#define LENGTH(r) MOV p_len+16(FP), r
TEXT ·f(SB), NOSPLIT, ${frame}-32
	MOV p+0(FP), R4
	MOV p_len+8(FP), R5
	MOV $0, R6; FUNCDATA $1, no_pointers_stackmap(SB)
{body}
	MOV R6, ret+24(FP)
	RET
TEXT helper<>(SB), NOSPLIT|NOFRAME, $0
	ADD R6, R6, R8
	RET
TEXT needsR10<>(SB), NOSPLIT|NOFRAME, $0
	ADD R10, R6, R8
	ADD $0x123456789, R8
	RET
TEXT outer<>(SB), NOSPLIT, $0
	CALL needsR10<>(SB)
	RET
TEXT fill<>(SB), NOSPLIT|NOFRAME, $0
	MOV R6, (R7)
	RET
"""
GO = """package p

func f(p []byte) uint64
var v int
func inGo() {}
func twice(n int) int { return 2 * n }
func wide(a, b, c, d, e int) {}
"""
FILL = "MOV $t-16(SP), R7 | MOV ${}, R5 | a: | {}MOV R6, (R7) | ADD $8, R7 | {}"
CALLS_HELPER = (
    "TEXT ·f(SB),4,$16-32 | MOV $0, R4; MOV R4, ret+24(FP); {}; CALL h<>(SB); RET | TEXT h<>(SB),516,$0 | {} | RET"
)
COUNT_DOWN = "ADD $-1, R5 | IFZERO b | JMP a | b:"
UP_TO_END = "MOVD $t{:+}(SP), R8 | CMP R8, R7 | BLO a"
CASES = [  # the code (none if the body is clean), the architectures (all if none), the body
    ("", "", "MOV R6, t-8(SP) | MOV R6, u-16(SP) | MOV t-8(SP), R6"),
    ("", "", "MOV R6, TMP | MOV TMP, R6 | ADD $0x123456789, R5 | MOV R6, TMP | ADD TMP, R6"),
    ("", "", "XOR R10, R10, R10 | ADD R10, R6"),
    ("", "", "MOV R10, t-8(SP) | MOV R10, R9 | MOV t-8(SP), R10"),
    ("", "", "CALL helper<>(SB) | ADD R8, R6 | ADD R5, R6"),
    ("", "", "IFZERO a | MOV $1, R10 | a: | IFZERO b | ADD R10, R6 | b:"),
    ("", "", "MOV $t-16(SP), R7 | again: | MOV R6, (R7) | ADD $8, R7 | IFZERO again | MOV t-8(SP), R6"),
    ("", "", "MOV $ret+24(FP), R7 | MOV R6, (R7) | RET"),
    ("", "", "ADD $-16, SP_ | ADD $16, SP_"),
    ("", "", "MOV R6, g //gotool:ignore reserved-register on purpose"),
    ("", "", "JMP over | WORD $0xffffffff | over:"),
    ("", "arm64", "VMOV R6, V1.D[0] | VMOV R6, V1.D[1] | VEXT $8, V2.B16, V1.B16, V3.B16 | VMOV V3.D[0], R6"),
    ("", "arm64", "LDP p+0(FP), (R4, R5) | STP (R4, R5), t-16(SP)"),
    ("", "ppc64", "MOVD $1, R0 | ADD R0, R6 | XOR R0, R0 | CMP R5, R6 | MOVW CR, R6 | SYSCALL $20"),
    ("", "", "MOV $1, R10 | CALL outer<>(SB) | ADD R8, R6"),
    ("", "", "MOV $t-8(SP), R7 | CALL fill<>(SB) | MOV t-8(SP), R6"),
    ("", "", "MOV R5, n-16(SP) | CALL ·twice(SB) | MOV ret-8(SP), R6"),
    ("", "", FILL.format(2, "", COUNT_DOWN)),
    ("", "arm64", FILL.format(0, "", UP_TO_END.format(0))),
    ("", "arm64", "MOVD R6, t-16(SP) | LDP t-16(SP), (R6, R7)"),
    ("", "arm64", "MOVD RSP, R7 | STP (R7, R10), t-16(SP) | MOVD t-16(SP), R7 | MOVD 8(R7), R6"),
    ("", "arm64", "WORD $0x04bf5027 | ADD R7, R6"),  # SVE's rdvl
    ("", "arm64", "VMOV R6, V1.D2 | VTBL V1.B8, [V1.B8], V2.B8"),
    ("", "ppc64", "MOVD LR, R0 | MOVD R0, t-8(SP) | MOVW CR, R9 | MOVD $0, R0 | MOVW R9, CR"),
    ("", "ppc64", "MOVDU R1, -32(R1) | ADD $32, R1"),
    ("unset-register", "", "! CALL needsR10<>(SB) | ADD R8, R6"),
    ("unset-register", "", "! CALL outer<>(SB) | ADD R8, R6"),
    ("unset-stack", "", "CALL helper<>(SB) | ! MOV t-8(SP), R6"),
    ("unset-stack", "", "CALL ·inGo(SB) | ! MOV t-8(SP), R6"),
    ("unset-stack", "", "! CALL ·twice(SB) | MOV ret-8(SP), R6"),
    ("unset-stack", "arm64", "MOVD R6, t-16(SP) | ! LDP t-16(SP), (R6, R7) | ADD R7, R6"),
    ("result-unwritten", "", "CALL helper<>(SB) | IFZERO a | ! RET | a:"),
    ("result-unwritten", "", "IFZERO a | ! RET ·inGo(SB) | a:"),
    ("result-unwritten", "", "IFZERO a | MOV $t-16(SP), R7 | ADD R5, R7 | MOV R6, (R7) | ! RET | a:"),
    ("temporary-destroyed", "", "MOV R6, TMP | MOV R6, R10 | ! CALL needsR10<>(SB) | ADD TMP, R6"),
    ("saved-slot", "", FILL.format(4, "! ", COUNT_DOWN)),
    ("saved-slot", "arm64", FILL.format(0, "! ", UP_TO_END.format(8))),
    ("saved-slot", "arm64", FILL.format(3, "! ", "SUBS $1, R5 | BNE a")),
    ("saved-slot", "ppc64", "MOVD $t-24(SP), R7 | MOVD $3, R5 | MOVD R5, CTR | a: | ! MOVDU R6, 8(R7) | BDNZ a"),
    ("saved-slot", "", "MOV SP_, R7 | a: | ! MOV R6, (R7) | ADD $8, R7 | IFZERO a"),
    ("outside-frame", "", "MOV $t-8(SP), R7 | IFZERO a | ADD $400, R7 | a: | ! MOV R6, (R7)"),
    ("outside-frame", "", "! MOV -64(SP_), R6"),
    ("outside-frame", "", "MOV R6, ret+24(FP) | IFZERO a | ! RET ·wide(SB) | a:"),
    ("outside-frame", "arm64", "MOVD $25, R8 | LSL $1, R8 | ! MOVD R6, (RSP)(R8<<3)"),
    ("outside-frame", "ppc64", "VSPLTISB $0, V0 | MOVD $400, R7 | ! STVX V0, (R1)(R7)"),
    ("stack-pointer", "", "MOV R6, ret+24(FP) | IFZERO a | ! JMP ·inGo(SB) | a:"),
    ("stack-pointer", "arm64", "! MOVD.W R6, -16(RSP) | ! MOVD.P 16(RSP), R6"),
    ("argument-name", "", "! MOV q+8(FP), R7"),
    ("argument-name", "arm64", "! MOVD 48(RSP), R7"),
    ("argument-offset", "", "! MOV p_len+16(FP), R7"),
    ("argument-offset", "", "! LENGTH(R7)"),
    ("argument-name", "", "! MOV p+16(FP), R7"),
    ("argument-offset", "", "! MOV p+8(FP), R7"),  # The length has its proper name elsewhere.
    ("argument-offset", "", "! MOV p_base+16(FP), R7"),
    ("argument-width", "", "! MOVW p_len+8(FP), R7"),
    ("result-unwritten", "", "IFZERO a | JMP b | a: | ! RET | b:"),
    ("outside-frame", "arm64", "MOVD $t+400(SP), R7 | ! DC ZVA, R7"),
    ("saved-slot", "arm64", "MOVD RSP, R7 | ! DC ZVA, R7"),
    ("runtime-state", "", "MOV 16(g), R7 | ! MOV R7, 16(g)"),
    ("reserved-register", "", "MOV g, R8 | ! MOV R6, g | ! MOV R8, g"),
    ("reserved-register", "arm64", "! MOVD R6, R18_PLATFORM | ! WORD $0xaa0603fc | ! MOVD.P 8(R29), R7"),
    ("reserved-register", "ppc64", "! MOVD $1, R0"),
    ("reserved-register", "ppc64", "! MOVD $1, R0 | MOVD $0, (R4) | XOR R0, R0"),
    ("temporary-destroyed", "", "MOV R6, TMP | ! ADD $0x123456789, R5 | MOV TMP, R6"),
    ("temporary-destroyed", "", "MOV R6, TMP | a: | ADD TMP, R6 | ! MOV R6, ·v(SB) | IFZERO a"),
    ("unset-register", "", "! ADD R10, R6"),
    ("unset-register", "", "! MOV R10, R7 | ADD R7, R6"),
    ("unset-register", "", "! MOV R10, t-8(SP) | MOV t-8(SP), R6"),
    ("unset-register", "", "! MOV (R10), R7"),
    ("unset-register", "", "IFZERO a | MOV $1, R10 | a: | ! ADD R10, R6"),
    ("unset-register", "", "a: | IFZERO b | MOV R5, R10 | ADD $-1, R5 | JMP a | b: | ! ADD R10, R6"),
    ("unset-register", "", "a: | ! ADD R10, R6 | MOV R5, R10 | IFZERO a"),
    ("unset-register", "", "CALL ·inGo(SB) | ! ADD R5, R5, R6"),
    ("unset-register", "arm64", "! ADC R5, R6"),
    ("unset-register", "ppc64", "! ADDE R5, R6"),
    ("unset-register", "loong64", "! BFPT a | a:"),
    ("unset-stack", "", "! MOV t-8(SP), R7 | ADD R7, R6"),
    ("unset-stack", "", "MOVW R6, t-8(SP) | ! MOV t-8(SP), R6"),
    ("saved-slot", "", "MOV SP_, R7 | ! MOV R6, 0(R7)"),
    ("saved-slot", "", "MOV SP_, R7 | MOV R7, t-8(SP) | MOV t-8(SP), R8 | ADD $16, R8 | ! MOVB R6, -9(R8)"),
    ("saved-slot", "arm64", "! MOVD R6, 24(RSP)"),
    ("outside-frame", "", "MOV SP_, R7 | ! MOV R6, 200(R7)"),
    ("outside-frame", "", "MOV SP_, R7 | ! MOV R6, -512(R7)"),
    ("outside-frame", "", "MOV SP_, R7 | ADD $0x123450, R7 | ! MOV R6, (R7)"),
    ("outside-frame", "", "! MOV R6, 70008(SP_)"),
    ("outside-frame", "ppc64", "! MOVD R6, t-24(SP)"),
    ("stack-pointer", "", "ADD $-16, SP_ | ! MOV p+0(FP), R7 | ADD $16, SP_"),
    ("stack-pointer", "arm64", "! WORD $0xd10043ff | ! WORD $0x910043ff"),
    ("stack-pointer", "arm64", "SUB $24, RSP | ! MOVD R6, (RSP) | ADD $24, RSP"),
    ("misassembled", "loong64", "! MOVVP 0x123456789ab0(R4), R6"),
    ("unknown-instruction", "", "! WORD $0x00010001"),
    ("abi-selector", "", "! MOV $·inGo<ABIInternal>(SB), R7"),
]


def package(folder, arch, text, go=GO):
    text = spell(text, arch)
    (folder / "p.go").write_text(go)
    (folder / f"f_{arch}.s").write_text(text.replace("! ", "") + "\n", encoding="utf-8")
    return {number for number, line in enumerate(text.splitlines(), 1) if "! " in line}


def found(folder, **options):
    return {
        (each.line, each.code)
        for each in gotool.vet(folder, **options).everything()
        if not getattr(each, "accepted", None)
    }


@pytest.mark.parametrize(
    ("arch", "code", "body"), [(arch, code, body) for code, only, body in CASES for arch in FAMILIES if only in arch]
)
def test_bodies(tmp_path, arch, code, body):
    marked = package(tmp_path, arch, TEMPLATE.format(frame=16, body="\n".join(body.split(" | "))))
    assert found(tmp_path) == {(line, code) for line in marked}


@pytest.mark.parametrize("arch", FAMILIES)
@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("argument-size", "! TEXT ·f(SB),4,$0-24 | MOV $0, R4; MOV R4, ret+24(FP); RET"),
        ("no-declaration", "TEXT ·f(SB),4,$0; JMP x·y(SB) | ! TEXT ·other(SB),4,$0 | RET"),
        ("duplicate-symbol", "TEXT ·f(SB),4,$0; JMP x·y(SB) | ! TEXT ·inGo(SB),4,$0 | RET"),
        ("argument-offset", "TEXT ·f(SB),4,$0 | ! MOV p+8(FP), R4 | MOV R4, ret+24(FP); RET"),
        ("no-return", "TEXT ·f(SB),4,$0 | ! MOV $1, R4"),
        ("no-return", "TEXT ·f(SB),4,$0 | MOV p+0(FP), R4 | ! MOV R4, (R4)"),
        ("", "TEXT ·f(SB),4,$0 | MOV $0, R4; MOV R4, 8(R4)"),
        ("return-address", "TEXT ·f(SB),4,$0 | MOV p+0(FP), R4; MOV R4, ret+24(FP) | ! MOV R4, LINK | RET"),
        ("", "TEXT ·f(SB),4,$0 | MOV LINK, R5; MOV $0, R4; MOV R4, LINK; MOV R4, ret+24(FP); MOV R5, LINK; RET"),
        ("stack-pointer", "TEXT ·f(SB),4,$0 | MOV $0, R4; MOV R4, ret+24(FP); ADD $-16, SP_ | ! RET"),
        ("stack-pointer", "TEXT ·f(SB),4,$0 | MOV p+0(FP), R5; ADD R5, SP_; MOV R5, ret+24(FP) | ! RET"),
        ("unset-register", "TEXT ·f(SB),0,$4800-32 | ! ADD R20, R20, R4 | MOV R4, ret+24(FP); RET"),
        ("saved-slot", CALLS_HELPER.format("MOV SP_, R7", "! MOV R4, (R7)")),
        ("saved-slot", CALLS_HELPER.format("", "! MOV R4, (SP_)")),
        ("outside-frame", CALLS_HELPER.format("", "! MOV R4, 400(SP_)")),
        ("", CALLS_HELPER.format("MOV $t-8(SP), R7", "MOV R4, (R7)")),
        ("", "TEXT ·f(SB),0,$70000-32 | MOV $0, R4; MOV R4, t-8(SP); MOV t-8(SP), R4; MOV R4, ret+24(FP); RET"),
    ],
)
def test_functions(tmp_path, arch, code, text):
    marked = package(tmp_path, arch, "\n".join(text.split(" | ")))
    assert found(tmp_path) == {(line, code) for line in marked}


def test_a_helper_that_leaves_r0_non_zero(tmp_path):
    package(tmp_path, "ppc64", "\n".join(CALLS_HELPER.format("", "MOVD $1, R0").split(" | ")))
    assert found(tmp_path) == {(2, "reserved-register")}


def test_parts_of_arguments_have_names(tmp_path):
    go = "package p\ntype T struct{ a byte; b [2]complex64 }\nfunc f(t T, s string, e error, _ int) (x, _ bool)\n"
    loads = "MOVBU t_a+0(FP), R4\nFMOVS t_b_1_imag+16(FP), F0\nMOVD s_len+32(FP), R4\nMOVD e_data+48(FP), R4\n"
    loads += "MOVD _+56(FP), R4\n"
    marked = package(tmp_path, "arm64", f"TEXT ·f(SB),4,$0-66\n{loads}MOVB R4, x+64(FP)\n! RET\n", go)
    assert found(tmp_path) == {(*marked, "result-unwritten")}


def test_a_declaration_without_a_body(tmp_path):
    package(tmp_path, "arm64", "TEXT ·f(SB),4,$0\nRET", "package p\nfunc f()\nfunc h()\n//go:linkname k\nfunc k()\n")
    assert found(tmp_path) == {(3, "no-body")}


@pytest.mark.parametrize(
    ("rest", "status"), [("// h is gone.", 0), ("func G() { h() }", 1), ("var _ = h", 1), ("func H()", 1)]
)
def test_a_declaration_that_is_left_over_is_a_warning(tmp_path, rest, status):
    package(tmp_path, "arm64", "TEXT ·f(SB),4,$0\nRET", f"package p\nfunc f()\nfunc h()\nfunc F() {{ f() }}\n{rest}\n")
    result = gotool.vet(tmp_path)
    assert (result.exit_status, {each.code for each in (*result.errors, *result.warnings)}) == (status, {"no-body"})


@pytest.mark.parametrize(("operand", "status"), [("v_8+8", 0), ("v_12+12", 1), ("n+16", 1)])
def test_several_elements_may_be_moved_under_the_name_of_the_first(tmp_path, operand, status):
    go = "package p\nfunc f(v [16]byte, n, m, rest int32)\n"
    package(tmp_path, "arm64", f"TEXT ·f(SB),4,$0\nMOVD {operand}(FP), R4\nRET", go)
    result = gotool.vet(tmp_path)
    assert (result.exit_status, [each.code for each in result.diagnostics]) == (status, ["argument-width"])


@pytest.mark.parametrize(
    ("arch", "type", "use", "status"),
    [
        ("arm64", "int32", "ADDW R4, R4, R5", 0),
        ("arm64", "int32", "MOVW R4, R4; ADD R4, R4", 0),
        ("arm64", "int32", "VDUP R4, V0.S4; ADD R4.UXTW, RSP, R5", 0),
        ("arm64", "int32", "ADDW R4, R4, R5; ADD R4, R4, R5", 1),
        ("arm64", "int32", "ADD R4.UXTW, R4, R5", 1),
        ("arm64", "int32", "MOVK $1, R4; ADD R4, R4, R5", 1),
        ("arm64", "int32", "MOVW R4, (R4)", 1),
        ("arm64", "int32", "CMPW $1, R4; SVC", 1),
        ("arm64", "int16", "VDUP R4, V0.H8; MOVHU R4, R5", 0),
        ("arm64", "int16", "VDUP R4, V0.S4", 1),
        ("arm64", "bool", "TBZ $0, R4, 2(PC); MOVBU R4, R5; AND $255, R4", 0),
        ("arm64", "bool", "AND $256, R4", 1),
        ("arm64", "bool", "TBZ $8, R4, 2(PC); NOOP", 1),
        ("arm64", "bool", "CBZW R4, 2(PC); NOOP", 1),
        ("ppc64le", "int32", "CMPW R4, $1; MTVSRWZ R4, VS1; MOVWZ R4, R5; MOVW R4, R4", 0),
        ("ppc64le", "uint8", "MOVBZ R4, R5; MOVB R4, R5; ANDCC $3, R4, R5", 0),
        ("ppc64le", "int32", "CMP R4, $1", 1),
        ("ppc64", "int32", "CMPW R4, $1", 1),
        ("loong64", "int32", "MUL R4, R4, R5; VMOVQ R4, V0.W4; MOVWU R4, R5; MOVW R4, R4", 0),
        ("loong64", "uint16", "MOVHU R4, R5; MOVH R4, R5; MOVBU R4, R5", 0),
        ("loong64", "int32", "BEQ R4, 2(PC); NOOP", 1),
    ],
)
def test_a_load_that_is_too_wide_is_a_warning_if_nothing_reads_the_rest(tmp_path, arch, type, use, status):
    move = "MOVV" if arch == "loong64" else "MOVD"
    package(
        tmp_path, arch, f"TEXT ·f(SB),4,$0\n{move} n+0(FP), R4\n{use}\nRET", f"package p\nfunc f(n {type}, m *byte)\n"
    )
    result = gotool.vet(tmp_path)
    found = result.errors if status else result.warnings
    assert result.exit_status == status and any(each.line == 2 and each.code == "argument-width" for each in found), (
        result
    )


def test_two_files_may_need_the_same_constant(tmp_path):
    text = "TEXT ·{}(SB),4,$0\nVMOVQ $1, $2, V0\nFMOVD $0.1, F1\nRET\n"
    package(tmp_path, "arm64", text.format("f"), "package p\nfunc f()\nfunc h()\n")
    (tmp_path / "other_arm64.s").write_text(text.format("h"))
    assert found(tmp_path) == set()


def test_a_pattern_in_a_module_leaves_out_assembly_that_has_no_go_beside_it(tmp_path):
    (tmp_path / "templates").mkdir()
    (tmp_path / "templates" / "f_arm64.s").write_text("TEXT ·{{.Name}}(SB),4,$0\n")
    assert gotool.vet(tmp_path / "...").exit_status == 1
    (tmp_path / "go.mod").write_text("module m\n")
    package(tmp_path, "arm64", "TEXT ·f(SB),4,$0\nRET", "package p\nfunc f()\n")
    assert (gotool.vet(tmp_path / "...").exit_status, gotool.vet(tmp_path / "templates").exit_status) == (0, 1)


@pytest.mark.parametrize("command", ["vet", "verify"])
def test_assembly_for_other_targets_is_nothing_to_do(tmp_path, cli, command):
    (tmp_path / "go.mod").write_text("module m\n")
    (tmp_path / "p.go").write_text("package p\n")
    (tmp_path / "x86.s").write_text("//go:build amd64\n\nTEXT ·f(SB),4,$0\nRET\n", encoding="utf-8")
    done = cli(command, "./...", cwd=tmp_path)
    assert (done.returncode, done.stdout[:13]) == (0, "nothing to do")


def test_a_forgotten_middle_dot_is_named(tmp_path):
    package(tmp_path, "arm64", "TEXT f(SB),4,$0\nRET", "package p\nfunc f()\n")
    (error,) = gotool.vet(tmp_path).errors
    assert "TEXT ·f(SB)" in error.notes[0]


def test_minimum_cpu_is_a_finding_only_when_asked(tmp_path):
    marked = package(
        tmp_path,
        "arm64",
        TEMPLATE.format(frame=0, body="! LDADDD R5, (R4), R6\nVMOV R6, V0.D2\n! AESMC V0.B16, V0.B16"),
    )
    assert gotool.vet(tmp_path).minimum_cpus["arm64"].items() >= {"p.f": "v8.1+aes", "helper": "v8.0"}.items()
    assert found(tmp_path) == found(tmp_path, cpu="neoverse-n1") == set()
    assert found(tmp_path, cpu="armv8.0") == {(line, "minimum-cpu") for line in marked}
    with pytest.raises(gotool.UsageError, match="unknown CPU"):
        gotool.vet(tmp_path, cpu="z80")


@pytest.mark.parametrize(("release", "codes"), [("1.26", {"misassembled"}), ("1.27", set())])
def test_what_a_later_go_mends_is_reported_only_for_an_earlier(tmp_path, release, codes):
    package(tmp_path, "loong64", "TEXT ·f(SB),4,$0\nMOVV R1, R4\nRET R4", "package p\nfunc f()\n")
    (tmp_path / "go.mod").write_text(f"module p\ngo {release}\n")
    assert {code for _, code in found(tmp_path)} == codes


def test_sve_is_known_by_its_feature(tmp_path):
    marked = package(tmp_path, "arm64", TEMPLATE.format(frame=0, body="! WORD $0x2518e3e1"))
    assert found(tmp_path, cpu="neoverse-v1") == set()
    assert found(tmp_path, cpu="apple-m1") == {(*marked, "minimum-cpu")}


def test_a_finding_names_the_other_line(tmp_path):
    package(tmp_path, "arm64", TEMPLATE.format(frame=0, body="CALL needsR10<>(SB)"))
    (only,) = gotool.vet(tmp_path).findings
    assert only.message == "R10 is not set, and needsR10<> uses it [unset-register]"
    assert only.notes[0].endswith("f_arm64.s:14: ADD R10, R6, R8")


def test_the_command(cli, tmp_path, testdata):
    assert cli("vet", testdata / "bytesum").returncode == 0
    for arch in FAMILIES:
        package(tmp_path, arch, TEMPLATE.format(frame=0, body="LENGTH(R7)"))
    done = cli("vet", "--sarif", "out.sarif", cwd=tmp_path)
    assert done.returncode == 1
    assert done.stderr.count("invalid offset p_len+16(FP); expected p_len+8(FP)") == 3
    assert "in macro LENGTH, at f_arm64.s:2" in done.stderr
    results = json.loads((tmp_path / "out.sarif").read_text())["runs"][0]["results"]
    assert results[0]["locations"][0]["physicalLocation"]["region"]["startLine"] == 7
    listed = json.loads(cli("vet", "--json", "--arch", "ppc64", tmp_path).stdout)
    assert [each["code"] for each in listed["diagnostics"]] == ["argument-offset"]


def test_every_code_is_documented(testdata):
    page = "".join((testdata.parent / "docs" / each).read_text(encoding="utf-8") for each in ("findings.md", "ci.md"))
    assert [code for code in CODES if f"`{code}`" not in page] == []


def test_only_true_findings_in_gos_library(goroot):
    """Three files keep data over their saved return address, two misname an argument, and one skips a load."""
    paths = [goroot / "src" / each for each in ("crypto/...", "math/...", "hash/...", "internal/bytealg")]
    assert {(each.file.rpartition("/")[2], each.code) for each in gotool.vet(*paths).findings} == {
        ("indexbyte_arm64.s", "unset-register"),
        ("sha1block_loong64.s", "saved-slot"),
        ("sha256block_loong64.s", "saved-slot"),
        ("sha512block_loong64.s", "saved-slot"),
        ("gcm_ppc64x.s", "argument-name"),
        ("crc32_ppc64le.s", "argument-name"),
    }
