"""The ppc64 back end, without Go: encodings, frames, errors, surprises and effects."""

from pathlib import Path

import pytest

import gotool
from gotool.arch import backend
from gotool.errors import UsageError


def vectors():
    for line in Path(__file__).with_name("ppc64_vectors.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            goos, level = line.strip("[]").split()
        elif "=>" in line:
            text, _, wanted = line.partition("=>")
            yield pytest.param(goos, level, text.strip(), wanted.split(), id=f"{goos} {level} {text.strip()}")


@pytest.fixture(autouse=True)
def default_target(monkeypatch):
    monkeypatch.delenv("GOOS", raising=False)
    monkeypatch.delenv("GOPPC64", raising=False)


def function(text, arch="ppc64"):
    return gotool.assemble(text, arch=arch).functions[0]


def disassembly(text):
    data, target, offset, lines = function(text).data, backend("ppc64"), 0, []
    while offset < len(data):
        instruction = target.decode(data, offset)
        lines.append(str(instruction))
        offset += instruction.size
    return lines


@pytest.mark.parametrize(("goos", "level", "text", "wanted"), list(vectors()))
def test_vector(goos, level, text, wanted, monkeypatch):
    monkeypatch.setenv("GOOS", goos)
    monkeypatch.setenv("GOPPC64", level)
    made = function(text)
    assert made.data.hex(" ", 4).split() + [relocation.kind for relocation in made.relocations] == wanted


def test_little_endian_swaps_each_word_and_keeps_the_prefix_first():
    assert function("PLD 8(R3), $0, R4", "ppc64le").data.hex(" ", 4) == "00000004 080083e4"
    assert function("DWORD $0x0102030405060708", "ppc64le").data.hex() == "0807060504030201"


def test_frame_of_a_function_that_calls():
    assert disassembly("TEXT ·f(SB),4,$16-8\nMOVD x+0(FP), R3\nMOVD R3, t-8(SP)\nCALL ·g(SB)\nRET") == [
        "MOVD LR, R31",
        "MOVDU R31, -48(R1)",
        "MOVD 80(R1), R3",
        "MOVD R3, 40(R1)",
        "CALL 0(PC)",
        "MOVD (R1), R31",
        "MOVD R31, LR",
        "ADD $48, R1, R1",
        "JMP LR",
    ]


@pytest.mark.parametrize(("size", "checked"), [(88, False), (96, True)])
def test_a_small_leaf_has_no_stack_check(size, checked):
    assert bool(function(f"TEXT ·f(SB),0,${size}\nRET").relocations) == checked


def test_a_far_branch_becomes_its_opposite_over_a_jump():
    assert disassembly("BLT CR2, end\n" + "SYNC\n" * 9000 + "end: SYNC")[:2] == ["BGE CR2, 8(PC)", "JMP 36004(PC)"]


def test_a_prefixed_instruction_stays_within_64_bytes():
    text = "SYNC\n" * 15 + "again: PNOP\nJMP again"
    assert disassembly(text)[15:] == ["OR $0, R0, R0", "PNOP", "JMP -8(PC)"]
    assert function(text).align == 64


def test_goppc64():
    assert backend("ppc64", "linux", "power9").predefined_macros()[2:] == ["GOPPC64_power8", "GOPPC64_power9"]
    with pytest.raises(UsageError, match="power8, power9, power10"):
        backend("ppc64", "linux", "power7")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("CMP R3, $40000", "out of range: want -32768 to 32767"),
        ("MOVD 6(R3), R4", "in steps of 4"),
        ("MOVD R4, 70001(R3)", "a multiple of 4"),
        ("LXV 32768(R3), V1", "out of range"),
        ("MOVDU -32768(R3), R4", "an offset of -32760 to 32759"),
        ("AND $5, R3", "use ANDCC"),
        ("ADD $0x400000000, R3", "out of range"),
        ("OR $-1, R31", "R31 cannot be an operand"),
        ("MOVD LR, 8(R31)", "R31 cannot be the base"),
        ("RLWNM $1, R3, $5, R4", "one run of ones"),
        ("RLDMI $4, R3, $0xff, R4", "above 4 zeros"),
        ("VADDUWM VS33, V1, V2", "cannot take VS33 here: want Vn"),
        ("DADDQ F1, F2", "want Fn (even)"),
        ("VSPLTB $32, V1, V2", "out of range"),
        ("BC 12, 32, LR", "want 0 to 31"),
        ("ADD $20000, R1", "the stack's depth, -20000 bytes"),
        ("MOVD R30, R3", "is written g"),
        ("MOVD $1, (R3)", "move it to a register first"),
        ("CALL (R3)", "MOVD R3, CTR; CALL (CTR)"),
        ("LVX 16(R3), V1", "with no offset"),
        ("PCALIGN $128", "8, 16, 32 or 64"),
        ("TEXT ·f(SB),0,$12\nRET", "not a multiple of 8"),
        ("TEXT ·f(SB),512,$8\nRET", "NOFRAME functions must have a frame size of 0"),
    ],
)
def test_error(text, message):
    with pytest.raises(gotool.SourceError) as raised:
        function(text)
    assert message in str(raised.value)


@pytest.mark.parametrize(
    ("text", "surprise"),
    [
        ("XXSPLTIB $128, V1", "Go truncates $128 to $0"),
        ("SRW $32, R3", "Go turns the count $32 into $0"),
        ("SLD $64, R3", "Go turns the count $64 into $63"),
        ("MOVD $0, CTR", "MOVD SPR(0), R9"),
        ("FMOVD $1, F1", "write $1.0"),
        ("MOVD 70001(R3), R4", "MOVDU 4464(R4), R4"),
        ("MOVD R31, ·v(SB)", "instead of R31's value"),
        ("MOVD 8(R3)(R4), R5", "Go ignores the offset"),
        ("STXVW4X V1, (R3)(V10)", "as (R3)(R10)"),
        ("MOVDU R3, R4", "an address"),
        ("RLDICL R5, R3, $1, R4", "Go ignores R5"),
        ("BC 12, EQ, LR", "EQ is not defined"),
        ("PLD x+8(FP), $0, R3", "as 8(R1)"),
        ("DMUL F1, F2, F3", "DMUL F0, F2, F3"),
        ("RLDCLCC R3, R4, $255, R5", "RLDICLCC $3, R4"),
    ],
)
def test_surprise(text, surprise):
    assert surprise.lower() in function(text).progs[1].code.surprise.lower()


@pytest.mark.parametrize(
    "text",
    [
        "MOVD $0, (R3)",
        "VSPLTISB $0xFF, V1",
        "ROTLW $32, R3",
        "RLWNM $32, R3, $0, $7, R4",
        "BC 12, 2, LR",
        "BC 16, LT, 0(PC)",
        "MOVD 70000(R3), R4",
        "DCBT (R3)",
    ],
)
def test_no_surprise(text):
    assert not function(text).progs[1].code.surprise


def effects(text):
    target = backend("ppc64")
    return target.effects(target.decode(function(text).data))


@pytest.mark.parametrize(
    ("text", "reads", "writes"),
    [
        ("ADDECC R3, R4, R5", "CA R3 R4", "CA CR0 R5"),
        ("MOVD $1, R3", "", "R3"),
        ("ADD $1, R0, R3", "", "R3"),
        ("XOR R3, R3", "", "R3"),
        ("OR R1, R1, R1", "", ""),
        ("MOVD g, R3", "R30", "R3"),
        ("SRAD $1, R3", "R3", "CA R3"),
        ("CMP R3, R4", "R3 R4", "CR0"),
        ("ISEL CR2EQ, R0, R4, R5", "CR2 R4", "R5"),
        ("MOVFL R3, $0x81", "R3", "CR0 CR7"),
        ("MOVDU (R3)(R4), R5", "R3 R4", "R4 R5"),
        ("MOVMW (R3), R29", "R3", "R29 R30 R31"),
        ("LVX (R3), V1", "R3", "V1"),
        ("STXVL VS33, R3, R4", "R3 R4 V1", ""),
        ("LXVP (R3), VS34", "R3", "V2 V3"),
        ("FADD F1, F2", "VS1 VS2", "VS2"),
        ("XXPERM V1, V2, V3", "V1 V2 V3", "V3"),
        ("VCMPEQUBCC V1, V2, V3", "V1 V2", "CR6 V3"),
        ("XXSETACCZ A1", "", "VS4 VS5 VS6 VS7"),
        ("BC 25, 6, 0(PC)", "CTR", "CTR"),
        ("BC 8, 6, 0(PC)", "CR1 CTR", "CTR"),
    ],
)
def test_registers_used(text, reads, writes):
    found = effects(text)
    assert (sorted(found.all_reads), sorted(found.all_writes)) == (reads.split(), writes.split())


@pytest.mark.parametrize(
    ("text", "flow", "conditional"),
    [
        ("JMP LR", "return", False),
        ("BEQ CR1, LR", "return", True),
        ("BC 20, 0, LR", "return", False),
        ("BC 20, 0, 0(PC)", "jump", False),
        ("BC 8, 2, 0(PC)", "branch", True),
        ("CALL CTR", "call", False),
        ("TW $31, R0, R0", "trap", False),
        ("TD $16, R3, R4", "", False),
    ],
)
def test_flow(text, flow, conditional):
    assert (effects(text).flow, effects(text).conditional) == (flow, conditional)


@pytest.mark.parametrize(
    ("text", "size", "align"),
    [("MOVH 2(R3), R4", 2, 1), ("LVX (R3), V1", 16, 16), ("DCBZ (R3)", 128, 128), ("LXVX R3, R4, V1", 16, 1)],
)
def test_access(text, size, align):
    access = effects(text).access
    assert (access.operand.reg.name, access.size, access.align) == ("R3", size, align)


def test_a_return_through_a_register_names_the_release_that_ignores_it():
    made = function("RET (R3)")
    assert [str(prog) for prog in made.progs[1:]] == ["MOVD R3, CTR", "JMP CTR"]
    code = made.progs[-1].code
    assert code.surprise.startswith("Go 1.26 ignores R3")
    assert code.mended_in == "1.27"
