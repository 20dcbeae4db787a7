"""The loong64 back end, without Go."""

import struct
from pathlib import Path

import pytest

import gotool
from gotool.arch import backend
from gotool.arch.loong64.table import TABLE, decode_native

LOONG64 = backend("loong64")
VECTORS = [
    tuple(part.strip() for part in line.split("=>"))
    for line in Path(__file__).with_name("loong64_vectors.txt").read_text(encoding="utf-8").splitlines()
    if "=>" in line
]


def assemble(text):
    return gotool.assemble(text, arch="loong64").functions[0]


def words(text):
    return [word for (word,) in struct.iter_unpack("<I", assemble(text).data)]


def program(text):
    return [str(prog) for prog in assemble(text).text if prog.size]


def surprises(text):
    return [prog.code.surprise for prog in assemble(text).text if prog.code.surprise]


def effects(text):
    (word,) = words(text)
    return LOONG64.effects(TABLE.decode(word))


@pytest.mark.parametrize(("line", "expected"), VECTORS)
def test_vectors(line, expected):
    assert " ".join(f"{word:08x}" for word in words(line)) == expected
    assert not surprises(line)


def test_a_small_leaf_has_no_stack_check():
    assert program("TEXT ·f(SB),0,$16-8; RET") == [
        "MOVV R1, -24(R3)",
        "ADDV $-24, R3",
        "MOVV R1, (R3)",
        "ADDV $24, R3",
        "JMP (R1)",
    ]


def test_a_caller_checks_its_stack_and_restores_the_link():
    text = "TEXT ·f(SB),0,$0-8; CALL ·g(SB); RET"
    assert program(text)[:2] == ["MOVV 16(g), R20", "SGTU R3, R20, R20"]
    assert program(text)[7:10] == ["MOVV (R3), R1", "ADDV $8, R3", "JMP (R1)"]
    assert [(r.offset, r.kind) for r in assemble(text).relocations] == [(24, "R_CALLLOONG64"), (44, "R_CALLLOONG64")]
    assert assemble(text).relocations[1].symbol.name == "runtime.morestack_noctxt"


def test_arguments_and_locals_are_placed_around_the_frame():
    load, store = words("TEXT ·f(SB),4,$16-8; MOVV a+0(FP), R4; MOVV R4, t-8(SP); RET")[3:5]
    assert decode_native(load) == ("ld.d", {"rj": 3, "imm": 32, "rd": 4})
    assert decode_native(store) == ("st.d", {"rj": 3, "imm": 16, "rd": 4})


@pytest.mark.parametrize(("distance", "names"), [(32766, ["beq", "andi", "andi"]), (32767, ["beq", "b", "b"])])
def test_a_far_branch_goes_by_way_of_a_jump(distance, names):
    code = words("BEQ R4, R5, end\n" + "NOOP\n" * distance + "end: NOOP")
    assert [decode_native(word)[0] for word in code[:3]] == names


def test_symbols_are_relocated_by_page_or_by_thread():
    text = "TEXT ·f(SB),4,$0; MOVD $0.5, F1; MOVV R4, ·slot(SB); RET; GLOBL ·slot(SB),256,$8"
    assert [(r.offset, r.kind) for r in assemble(text).relocations] == [
        (0, "R_LOONG64_ADDR_HI"),
        (4, "R_LOONG64_ADDR_LO"),
        (8, "R_LOONG64_TLS_LE_HI"),
        (12, "R_LOONG64_TLS_LE_LO"),
    ]
    assert gotool.assemble(text, arch="loong64")["$f64.3fe0000000000000"].data == struct.pack("<d", 0.5)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("MOVVP 0x123456789ab0(R5), R4", "this load as a store"),
        ("MOVVP R4, 0x123456789ab0(R5)", "leaves the offset added to R5"),
        ("LL 32768(R5), R4", "the offset 32768 as -32768"),
        ("MOVV 0x7ffff800(R5), R4", "the offset 2147481600 as -2147485696"),
        ("VMOVQ x+8(FP), V1", "the absolute address 16"),
        ("XVSADDHU X1, X2, X3", "as XVSADDWU"),
        ("VADDWEVWHU V1, V2, V3", "as VADDWEVVWU"),
        ("MOVV 8(F5), R4", "8(F5) as 8(R5)"),
        ("ADDV $5000, R30", "overwrites R30"),
        ("MOVV R30, ·x(SB)", "overwrites R30"),
        ("WORD $0x100000000", "low 32 bits"),
        ("TEXT ·f(SB),4,$0; RET (R4)", "Go 1.26 ignores R4"),
        ("TEXT ·f(SB),4,$0; RET ·g+8(SB)", "ignores the offset"),
        ("TEXT ·f(SB),512,$0; CALL ·g(SB); RET", "at the function's start"),
    ],
)
def test_lines_that_go_assembles_into_something_else_are_marked(text, reason):
    (surprise,) = surprises(text)
    assert reason in surprise


def test_a_mark_does_not_spread_to_the_same_instruction_elsewhere():
    surprises("TEXT ·f(SB),4,$0; RET (R4); MOVV 8(F5), R4")
    assert not surprises("TEXT ·f(SB),4,$0; RET; MOVV 8(R5), R4; MOVV 5000(R5), R30")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("MOVW $0xffffffff, R4", "out of range: want -2147483648 to 2147483647"),
        ("SLL $32, R4", "out of range: want 0 to 31"),
        ("VMOVQ 2046(R4), V1", "want an offset of -2046 to 2045"),
        ("VMOVQ V1.W[4], R4", "want an index of 0 to 3"),
        ("BSTRINSV $3, R4, $5, R5", "$5 is out of range: want 0 to 3"),
        ("ADDV $5000, F4", "cannot take F4"),
        ("MOVV $0, F4", "cannot take"),
        ("MOVD 8(R4), R5", "a 64-bit integer move is MOVV"),
        ("MOVV R22, R4", "name for it is g"),
        ("LL 2(R4), R5", "multiple of 4"),
        ("LL x+0(FP), R5", "load its address into a register"),
        ("AMADDW R4, (R5), R5", "must differ"),
        ("LU12IW $1, R4", "as a WORD"),
        ("PCALIGN $24", "power of two"),
        ("TEXT ·f(SB),516,$8; RET", "frame size of 0"),
        ("TEXT ·f(SB),4,$-8; RET", "did you mean NOFRAME"),
        ("TEXT ·f(SB),4,$0; ADDV $20000, R3; RET", "depth, -20000 bytes"),
    ],
)
def test_errors(text, message):
    with pytest.raises(gotool.SourceError) as caught:
        assemble(text)
    assert message in str(caught.value)


@pytest.mark.parametrize(
    ("line", "reads", "writes"),
    [
        ("ADDV R4, R5", "R4 R5", "R5"),
        ("MOVV $7, R4", "", "R4"),
        ("XOR R4, R4", "", "R4"),
        ("MOVV R4, (R5)(R6)", "R4 R5 R6", ""),
        ("SC R4, (R5)", "R4 R5", "R4"),
        ("AMCASW R4, (R5), R6", "R4 R5 R6", "R6"),
        ("RDTIMED R4, R5", "", "R4 R5"),
        ("CALL (R4)", "R4", "R1"),
        ("CMPEQD F1, F2, FCC3", "F1 F2", "FCC3"),
        ("VMADDW V1, V2, V3", "F1 F2 F3", "F3"),
        ("XVPERMIQ $0x01, X1, X2", "F1", "F2"),
        ("XVPERMIQ $0x20, X1, X2", "F1 F2", "F2"),
        ("VSHUF4IV $0xb, V1, V2", "F1", "F2"),
    ],
)
def test_registers_read_and_written(line, reads, writes):
    assert (effects(line).all_reads, effects(line).all_writes) == (set(reads.split()), set(writes.split()))


def test_memory_and_control_flow():
    assert (effects("XVMOVQ (R4), X1.H16").access.size, effects("XVMOVQ X1, (R4)").access.size) == (2, 32)
    assert effects("PRELD (R4), $0").access is None
    assert effects("VMOVQ R4, V1.W[1]").merges == {"F1"}
    flows = [effects(line).flow for line in ("JMP (R1)", "JMP (R4)", "BLEZ R4, 0(PC)", "BREAK", "SYSCALL")]
    assert flows == ["return", "jump", "branch", "trap", "syscall"]


def test_the_newest_cpu_runs_every_row():
    assert {row.cpu for row in TABLE} - {""} == LOONG64.cpus["la664"]


def test_every_short_form_has_a_full_row_of_the_same_name():
    for row in TABLE:
        assert decode_native(row.bits)[0] == row.name, row


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        (0x001500A4, ("or", {"rk": 0, "rj": 5, "rd": 4})),
        (0x15FFFFE4, ("lu12i.w", {"imm": -1, "rd": 4})),
        (0x00CF10A4, ("bstrpick.d", {"msb": 15, "rj": 5, "lsb": 4, "rd": 4})),
        (0x3117FC81, ("vstelm.d", {"idx": 1, "vd": 1, "rj": 4, "imm": -8})),
        (0x76EFDC24, ("xvpickve2gr.w", {"vj": 1, "idx": 7, "rd": 4})),
        (0xFFFFFFFF, None),
    ],
)
def test_decoding_to_the_manuals_fields(word, expected):
    assert decode_native(word) == expected
