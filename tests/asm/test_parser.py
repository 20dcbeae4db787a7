import pytest
from go_assembler import ARCHES, GoAssembler

import gotool


def arm64(text):
    return gotool.assemble(text, arch="arm64", package="a.b/c.d")


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("1+2<<3", 17),
        ("1|2*4^1", 8),
        ("~0", -1),
        ("-(3-5)", 2),
        ("1<<64", 0),
        ("7/-2", 0),
        ("0b11+0o7+017+1_0", 35),
        ("'\\n'+','", 54),
        ("0xffffffffffffffff", -1),
    ],
)
def test_expressions(expression, value):
    assert arm64(f"MOVD ${expression}, R1").progs[1].written[1][0].offset == value


def test_progs_have_gos_fields():
    text, madd, jump = arm64("top: MADD R1, R2, R3, R4; JMP top").progs
    assert (str(madd.from_), str(madd.reg), list(map(str, madd.rest_args)), str(madd.to)) == ("R1", "R2", ["R3"], "R4")
    assert (text.link, madd.link, jump.link, jump.target, jump.from_) == (madd, jump, None, madd, None)


def test_a_snippet_is_just_its_instructions():
    assert arm64("ADD $1, R4").code.hex() == "84040091"
    assert arm64("CBZ R1, end; ADD $1, R4; end:").code.hex(" ", 4) == "410000b4 84040091"


def test_symbol_names():
    made = arm64("TEXT ·f(SB),4,$0\nCALL runtime∕x·g(SB)\nRET\nGLOBL t<>(SB),8,$8")
    assert [symbol.name for symbol in made.symbols] == ["a.b/c%2ed.f", "t"]
    assert made["f"].relocations[0].symbol.name == "runtime/x.g"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ADDD R1, R2", "did you mean ADD"),
        ("add R1, R2", "did you mean ADD?"),
        ("ADD R1 R2", "unexpected R2 after the operand R1"),
        ("MOVD $-1>>1, R1", "high bit set"),
        ("MOVD $1/0, R1", "division by zero"),
        ("MOVD $SIZE, R1", "SIZE is not defined"),
        ("MOVD $0x1ffffffffffffffff, R1", "out of range"),
        ("MOVD $" + "(" * 500, "nested deeper"),
        ("MOVD 8(FP), R1", "cannot reference FP without a symbol"),
        ("loop: JMP lop", "did you mean loop?"),
        ("a: a: RET", "multiply defined"),
        ("TEXT .f(SB),4,$0", "middle dot"),
        ("TEXT ·f(SB),NOSPLIT,$0", "textflag.h"),
        ("TEXT ·f(SB),4,$0; JMP 5(PC)", "leaves the function"),
        ("TEXT ·f(SB),4,$0; RET; TEXT ·f(SB),4,$0; RET", "redeclared"),
        ("ADD\u00a0R1, R2", "NO-BREAK SPACE"),
        ("RET /* never closed", "comment not terminated"),
        ("DATA a+4(SB)/4,$1; DATA a(SB)/4,$1", "overlapping"),
        ("DATA a(SB)/3,$1", "bad int size"),
        ("DATA a+0x7fffffffff(SB)/4,$1", "limit"),
        ("#define BAD(r) FOO r\nBAD(R1)", "in macro BAD, at <text>:1"),
    ],
)
def test_errors_name_the_cause(text, message):
    with pytest.raises(gotool.SourceError) as raised:
        arm64(text)
    assert message in str(raised.value)


def test_every_bad_line_is_reported():
    with pytest.raises(gotool.SourceError) as raised:
        arm64("TEXT ·f(SB),4,$0\nFOO\nADD R1\nRET\nTEXT ·g(SB),4,$0\nJMP nowhere")
    assert [diagnostic.line for diagnostic in raised.value.diagnostics] == [2, 3, 6]


@pytest.mark.parametrize("arch", ARCHES)
def test_data_and_markers_match_go(goroot, tmp_path, arch):
    GoAssembler(goroot, tmp_path, arch).assert_same(
        r"""
        #include "textflag.h"
        #include "funcdata.h"
        DATA t<>+0(SB)/1, $300
        DATA t<>+2(SB)/2, $-2
        DATA t<>+4(SB)/4, $1e39
        DATA t<>+8(SB)/8, $·f+4(SB)
        DATA t<>+16(SB)/8, $"a , \x00é"
        DATA t<>+(3*8)(SB)/8, $(-0.0)
        GLOBL t<>(SB), RODATA|NOPTR, $40
        GLOBL ·zero(SB), NOPTR, $32
        DATA forgotten(SB)/8, $1
        TEXT ·f(SB), 0, $16-8
            NO_LOCAL_POINTERS
            JMP 2(PC)
            GO_RESULTS_INITIALIZED
        first:
            JMP second
        second:
            JMP third
            CALL first
        third:
            RET
        """
    )


def test_only_the_first_errors_get_a_guess():
    """Each guess goes through all labels, which for a file full of errors would take the square of its length."""
    text = "".join(f"label{n}: B lable{n}\n" for n in range(200))
    with pytest.raises(gotool.SourceError) as caught:
        gotool.assemble(text, arch="arm64")
    assert [bool(each.notes) for each in caught.value.diagnostics] == [True] * 50 + [False] * 150
