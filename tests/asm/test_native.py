"""The CPU's own syntax. The expected words are those that GNU's assembler gives."""

import random

import pytest

import gotool
from gotool.arch import backend
from gotool.asm.api import to_go_syntax

LINES = {
    "arm64": {
        "umull v0.8h, v1.8b, v2.8b": "VUMULL V2.B8, V1.B8, V0.H8",
        "SABD V0.4S, V0.4S, V1.4S": "WORD $0x4ea17400",
        "orr x0, xzr, x1": "MOVD R1, R0",
        "ins v0.s[1], w1": "VMOV R1, V0.S[1]",
        "ldr w2,[x0,-4]": "MOVWU -4(R0), R2",
        "ldr x0, [x1, #0]": "MOVD (R1), R0",
        "stp fp, lr, [sp, -2*16]!": "STP.W (R29, R30), -32(RSP)",
        "ld1 {v31.16b-v0.16b}, [x0], #32": "VLD1.P 32(R0), [V31.B16, V0.B16]",
        "movz x0, #1, lsl #16": "MOVZ $0x10000, R0",
        "and w0, w1, -16": "ANDW $0xfffffff0, R1, R0",
        "bic x0, x1, #15": "AND $-16, R1, R0",
        "add x0, x0, -16": "SUB $16, R0, R0",
        "add x0, x0, #1, lsl #12": "ADD $4096, R0, R0",
        "ubfm x0, x1, #3, #9": "UBFM $3, R1, $9, R0",
        "fmov d0, 1.0e+0": "FMOVD $(1.0), F0",
        "cset w0, cs": "CSETW HS, R0",
        "dmb ish": "DMB $11",
        "mov x28, x18": "MOVD R18_PLATFORM, g",
        "ret x30": "RET",
        "ld1d z1.d, p1/z, [x0, #1, mul vl]": "WORD $0xa5e1a401",
        "dup z9.b, z9.b[1]": "WORD $0x05232129",
        "addvl x2, x2, #1": "WORD $0x04225022",
        ".inst 0x04200000": "WORD $0x04200000",
    },
    "ppc64le": {
        "vpmsumd 1,2,3": "VPMSUMD V2, V3, V1",
        "vmrghb v1, v2, v3": "WORD $0x1022180c",
        "or 3,4,4": "MOVD R4, R3",
        "subf 3,4,5": "SUB R4, R5, R3",
        "rldicl 3,4,0,32": "RLDICL $0, R4, $32, R3",
        "clrrdi 3,4,4": "RLDICR $0, R4, $59, R3",
        "rlwinm 3,4,0,0xff": "MOVBZ R4, R3",
        "cmpdi cr7,r3,0": "CMP R3, $0, CR7",
        "isel 3,4,5,4*cr1+eq": "ISEL CR1EQ, R4, R5, R3",
        "lxvd2x 34,0,%r4": "LXVD2X (R4)(R0), VS34",
        "xxlor v2, vs2, vs4": "XXLOR VS2, VS4, VS34",
        "mfspr 3,8": "MOVD LR, R3",
        "pld 3,8(4),0": "PLD 8(R4), $0, R3",
        "beqlr": "BEQ CR0, LR",
        "blr # done": "RET",
    },
    "loong64": {
        "xvadd.w $xr0,$xr1,$xr2": "XVADDW X2, X1, X0",
        "vldi $vr0, -3": "WORD $0x73e3ffa0",
        "vrepli.b $vr0, 0": "WORD $0x73e00000",
        "or $r4, $a1, $zero": "MOVV R5, R4",
        "fadd.d $f0, $fa1, $ft0": "ADDD F8, F1, F0",
        "li.w $t0, 4096": "MOVV $4096, R12",
        "jirl $r0, $r1, 0": "RET",
    },
}


def statements(text, arch):
    return [line.partition("//")[0].strip() for line in to_go_syntax(text, arch=arch).splitlines()]


@pytest.mark.parametrize(("arch", "line"), [(arch, line) for arch in LINES for line in LINES[arch]])
def test_lines(arch, line):
    assert statements(line, arch) == [LINES[arch][line]]


def test_a_compilers_output_keeps_its_labels():
    text = "\t.text\r\n\t.globl f\r\nf:\tcbz x1, .L3\r\n1:\tsubs x1, x1, 1 /* a\r\nb */\r\n\tbne 1b\r\n.L3:\r\n"
    assert statements(text, "arm64") == ["CBZ R1, L3", "local1:", "SUBS $1, R1, R1", "BNE local1", "L3:"]
    assert gotool.assemble(text, arch="arm64", native=True).code.hex() == "610000b4210400f1e1ffff54"


def test_a_label_is_renamed_where_go_would_not_take_it():
    assert statements("g: b g; b .EQ; .EQ:", "arm64") == ["label_g:", "JMP label_g", "JMP label_EQ", "label_EQ:"]


def test_branches_count_the_words_of_prefixed_instructions():
    text = "top: pld 3,8(4),0; pli 3,1; bdnz top; beq 7, .+8"
    assert gotool.assemble(text, arch="ppc64", native=True).code[16:].hex() == "4200fff0419e0008"


@pytest.mark.parametrize(
    ("arch", "line", "message"),
    [
        ("arm64", "add x0, xzr, #1", "does not take these operands"),
        ("arm64", "add x0, w1, x2", "does not take these operands"),
        ("arm64", "ushr v0.8b, v1.8b, #9", "does not take these operands"),
        ("arm64", "mov w0, #0x100000001", "does not take these operands"),
        ("arm64", "adrp x0, :got:table", "only a linker"),
        ("arm64", "add z0.b, z1.h, z2.b", "no such SVE instruction"),
        ("arm64", "bl memcpy", "undefined label memcpy"),
        ("arm64", "a: a: nop", "multiply defined"),
        ("arm64", ".quad 1", "does not read the directive"),
        ("ppc64", "addi 3,4,0x8000", "does not take these operands"),
        ("ppc64", "add f1,2,3", "does not take these operands"),
        ("ppc64", "sldi 3,4,64", "does not take these operands"),
        ("loong64", "change byte order", "unrecognized instruction"),
    ],
)
def test_refusals(arch, line, message):
    with pytest.raises(gotool.SourceError, match=f"<text>:2:1: .*{message}"):
        to_go_syntax("nop\n" + line, arch=arch)


@pytest.mark.parametrize("arch", LINES)
def test_a_damaged_line_is_refused_or_read_as_some_instruction(arch):
    rng = random.Random(1)
    for line in [*LINES[arch]] * 2:
        at = rng.randrange(len(line))
        try:
            made = gotool.assemble(line[:at] + rng.choice("019,.[-x ") + line[at + 1 :], arch=arch, native=True)
        except gotool.SourceError as error:
            assert [diagnostic.line for diagnostic in error.diagnostics] == [1]
        else:
            assert line[0] == "." or made.listing[0].native


@pytest.mark.parametrize(
    ("arch", "line", "advice"),
    [
        ("arm64", "add x0, x1, #1", "write: ADD $1, R1, R0 // add x0, x1, #1"),
        ("arm64", "ADD V0.4S, V1.4S, V2.4S", "write: VADD V2.S4, V1.S4, V0.S4 // add v0.4s, v1.4s, v2.4s"),
        ("arm64", "VSABD V1.S4, V2.S4, V3.S4", "write: WORD $0x4ea17443 // sabd v3.4s, v2.4s, v1.4s"),
        ("ppc64", "VMRGHB V1, V2, V3", "write: WORD $0x1061100c // vmrghb v3, v1, v2"),
        ("ppc64", "ADDI R3, R4, 5", "write: ADD $5, R4, R3 // addi r3, r4, 5"),
        ("ppc64", "vaddubm V1, V2, V3", "did you mean VADDUBM?"),
        ("loong64", "VPICKEVV V1, V2, V3", "write: WORD $0x711f8443 // vpickev.d $vr3, $vr2, $vr1"),
    ],
)
def test_a_line_in_the_wrong_syntax_gets_the_right_one(arch, line, advice):
    with pytest.raises(gotool.SourceError) as caught:
        gotool.assemble(line, arch=arch)
    assert caught.value.diagnostics[0].notes == (advice,)


def test_bare_carriage_returns_are_named():
    with pytest.raises(gotool.SourceError, match="bare carriage return"):
        gotool.assemble("// sum\radd x0, x0, x1\rret\r", arch="arm64", native=True)


def test_the_command_reads_standard_input(cli):
    done = cli("asm", "--arch", "arm64", "--native", "-", stdin="sabd v0.4s, v0.4s, v1.4s\n")
    assert " ".join(done.stdout.split()) == "WORD $0x4ea17400 // sabd v0.4s, v0.4s, v1.4s // 0074a14e"


@pytest.mark.parametrize("arch", LINES)
def test_ret_is_listed_by_its_name(arch):
    target = backend(arch)
    assert gotool.assemble("RET", arch=arch).code == target.to_bytes(target.return_word)
    assert gotool.assemble("RET", arch=arch).listing[0].go == "RET"


def test_a_snippet_runs_with_registers_under_either_name(cli):
    assert gotool.run("sub r3, r4, r5", {"r4": 7, "R5": 2}, arch="ppc64", native=True)["R3"] == 5
    done = cli("run", "--arch", "arm64", "--native", "-c", "-", "v1=[1,5,3,9]", stdin="umaxv s0, v1.4s\nfmov w0, s0\n")
    assert "R0 = 0x9 (9)" in done.stdout
