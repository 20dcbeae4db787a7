"""The arm64 back end, without Go."""

import random
import re
import struct
from pathlib import Path

import capstone
import pytest

import gotool
from gotool.arch import backend
from gotool.arch.arm64 import constants, immediates
from gotool.arch.arm64.table import TABLE
from gotool.errors import UsageError

ARM64 = backend("arm64", level="")
VECTORS = [
    tuple(part.strip() for part in line.split("=>"))
    for line in Path(__file__).with_name("arm64_vectors.txt").read_text(encoding="utf-8").splitlines()
    if "=>" in line
]


def assemble(text):
    return gotool.assemble(text, arch="arm64").functions[0]


def words(text):
    function = assemble(text)
    return [word for (word,) in struct.iter_unpack("<I", function.data[: sum(prog.size for prog in function.text)])]


def program(text):
    return [str(prog) for prog in assemble(text).text if prog.size]


def surprises(text):
    return [prog.code.surprise for prog in assemble(text).text if prog.code.surprise]


def effects(text):
    return ARM64.effects(TABLE.decode(words(text)[0]))


@pytest.mark.parametrize(("line", "expected"), VECTORS)
def test_vectors(line, expected):
    assert " ".join(f"{word:08x}" for word in words(line)) == expected
    assert not surprises(line)


@pytest.mark.parametrize(("width", "count"), [(32, 1302), (64, 5334)])
def test_every_bitmask_encodes_and_decodes(width, count):
    values = {immediates.decode_bitmask(encoding, width) for encoding in range(1 << 13)} - {None, (1 << width) - 1}
    assert len(values) == count
    assert all(immediates.decode_bitmask(immediates.encode_bitmask(value, width), width) == value for value in values)


def test_planned_steps_make_the_constant():
    rng = random.Random(1)
    for _ in range(3000):
        width = rng.choice([32, 64])
        parts = [rng.choice([0, 0xFFFF, 0xFF00, 0x5555, rng.getrandbits(16)]) for _ in range(width // 16)]
        wanted, register = sum(part << 16 * at for at, part in enumerate(parts)), None
        for name, value, shift in constants.plan(wanted, width):
            if name == "movk":
                register = register & ~(0xFFFF << shift) | value << shift
            else:
                register = value << shift ^ ((1 << width) - 1 if name == "movn" else 0)
        assert register == wanted


def test_a_small_leaf_has_no_stack_check():
    assert program("TEXT ·f(SB),0,$16-8; RET") == [
        "MOVD.W R30, -32(RSP)",
        "MOVD R29, -8(RSP)",
        "SUB $8, RSP, R29",
        "ADD $24, RSP, R29",
        "ADD $32, RSP",
        "RET (R30)",
    ]


def test_a_caller_checks_its_stack_and_restores_the_link():
    lines = program("TEXT ·f(SB),0,$0-8; CALL ·g(SB); RET")
    assert lines[:2] == ["MOVD 16(g), R16", "CMP R16, RSP"]
    assert lines[7:12] == [
        "MOVD -8(RSP), R29",
        "MOVD.P 16(RSP), R30",
        "RET (R30)",
        "MOVD R30, R3",
        "CALL runtime.morestack_noctxt(SB)",
    ]


def test_arguments_and_locals_are_placed_in_the_frame():
    function = assemble("TEXT ·f(SB),4,$24-8; RET")
    assert (function.stack_size, function.locals_end, function.arguments_at) == (48, 32, 56)
    assert sorted(function.saved_slots) == [-8, 0, 40]


def test_a_branch_out_of_reach_hops_to_a_jump():
    code = words("TBZ $1, R1, end\n" + "NOOP\n" * 9000 + "end: RET")
    assert [str(TABLE.decode(word)) for word in code[:3]] == ["TBZ $1, R1, 8(PC)", "JMP 8(PC)", "JMP 36004(PC)"]


def test_equal_offsets_share_a_pool_entry_that_cannot_be_run_into():
    assert program("MOVD 70001(R1), R2; MOVD R2, 70001(R3)")[2:] == ["UNDEF", "WORD $70001"]


@pytest.mark.parametrize(
    ("line", "relocation"),
    [
        ("MOVD $x+8(SB), R1", (8, "R_ADDRARM64", "x", 8)),
        ("MOVW x+4(SB), R1", (8, "R_ARM64_PCREL_LDST32", "x", 4)),
        ("MOVD x+4(SB), R1", (8, "R_ADDRARM64", "x", 4)),
        ("FMOVD $2.0, F1", (8, "R_ARM64_PCREL_LDST64", "$f64.4000000000000000", 0)),
        ("VMOVQ $1, $2, V1", (8, "R_ADDRARM64", "$i128.00000000000000020000000000000001", 0)),
        ("MOVD x(SB), R1; GLOBL x(SB), 256, $8", (4, "R_ARM64_TLS_LE", "x", 0)),
        ("JMP x(SB)", (4, "R_CALLARM64", "x", 0)),
    ],
)
def test_relocations(line, relocation):
    (found,) = assemble(line).relocations
    assert (found.size, found.kind, found.symbol.name, found.addend) == relocation


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("MOVD.P 300(R1), R2", "300(R1) is out of range: want an offset of -256 to 255"),
        ("MOVD (R1)(R2<<2), R3", "optionally <<3"),
        ("VLD1.P 48(R1), [V1.B16]", "want an offset of 16"),
        ("VLD1 (R1), [V1.B16, V3.B16]", "2 consecutive"),
        ("VUSHR $0, V1.S4, V2.S4", "want 1 to 32"),
        ("VADD V1.S4, V2.S2, V3.S4", "do not agree"),
        ("UBFX $60, R1, $8, R2", "$8 is out of range: want 1 to 4"),
        ("SVC $0x10000", "out of range"),
        ("MOVD $0xffff, RSP", "out of range"),
        ("ADD $20000, RSP", "depth"),
        ("ADD $1, ZR", "cannot take ZR"),
        ("ADD $0x1234567, R27, R1", "cannot use R27"),
        ("MOVD $1, (R1)", "cannot store $1"),
        ("MOVD.W 8(R1), R1", "R1 is both the base and the data"),
        ("MOVD.P x+8(FP), R1", "want a hardware register"),
        ("LDP (R1), (R2, R2)", "R2 is both halves of the pair"),
        ("LDP (R1), (R2, R3, R4)", "want (Rn, Rn)"),
        ("STXR R1, (R2), R1", "R1 is both the status and an input"),
        ("MSR R1, MIDR_EL1", "writable system register"),
        ("MOVD R28, R1", "write g"),
        ("ADD X1, X2", "write R1"),
        ("LDR (R1), R2", "Go writes ldr as MOVWU or MOVD"),
        ("VSABD V1.S4, V2.S4, V3.S4", "write: WORD"),
        ("PCALIGN $24", "a power of two"),
        ("TEXT ·f(SB),0,$12; RET", "multiple of 8"),
    ],
)
def test_refusals_say_what_is_wrong(line, message):
    with pytest.raises(gotool.SourceError, match=re.escape(message)):
        assemble(line)


@pytest.mark.parametrize(
    ("line", "surprise"),
    [
        ("MOVD R27, 300(R1)", "overwrites R27"),
        ("REM R27, R1, R2", "overwrites R27"),
        ("MOVD (ZR), R1", "MOVD (RSP), R1"),
        ("FCMPD $1.0, F1", "FCMPD $(0.0), F1"),
        ("VDUP V1.S[1], V2.B16", "VDUP V1.B[1], V2.B16"),
        ("VLD2 (R1), [V1.B16]", "[V1.B16, V2.B16]"),
        ("PRFM 12(R1), $0", "PRFM 8(R1)"),
        ("ADDW $0x500000001, R1", "low 32 bits"),
        ("UBFIZ $60, R1, $8, R2", "extracts"),
        ("ADR 2(PC), R1", "Go ignores 2(PC)"),
    ],
)
def test_lines_that_go_misreads_are_marked(line, surprise):
    (found,) = surprises(line)
    assert surprise in found


def test_effects_of_memory_instructions():
    load = effects("VLD1.P 32(R1), [V31.S4, V0.S4]")
    assert (load.all_reads, load.all_writes, load.access.size) == ({"R1"}, {"R1", "V31", "V0"}, 32)
    swap = effects("CASW R1, (R2), R3")
    assert (swap.all_reads, swap.all_writes) == ({"R1", "R2", "R3"}, {"R1"})
    assert (swap.access.loads, swap.access.stores, swap.access.size) == (True, True, 4)
    assert effects("VLD1 (R1), V2.S[1]").merges == {"V2"}
    assert effects("PRFM (R1), PLDL1KEEP").access is None


def test_effects_of_other_instructions():
    assert effects("VEOR V1.B16, V1.B16, V1.B16").reads == set()
    assert effects("FADDD F1, F2").reads == {"V1", "V2"}
    assert effects("ADCS R1, ZR, R2").reads == {"R1", "NZCV"}
    assert [effects(line).flow for line in ("JMP (R30)", "JMP (R1)", "UNDEF")] == ["return", "jump", "trap"]


def _unit(name):
    """One of capstone's register names, as a unit."""
    name = {"fp": "x29", "lr": "x30"}.get(name, name)
    if match := re.fullmatch(r"([wxbhsdqv])(\d+)", name):
        return ("R" if match[1] in "wx" else "V") + match[2]
    return {"sp": "RSP", "wsp": "RSP", "nzcv": "NZCV"}.get(name)


def test_capstone_agrees_on_what_each_row_reads_and_writes():
    # Capstone has compare-and-swap and lane loads update their base, and misses what the others keep or need.
    mistaken = re.compile(r"cas.*|b\.al|b\.nv|fmov\.top|ld[1-4]")
    native = capstone.Cs(capstone.CS_ARCH_AARCH64, capstone.CS_MODE_ARM)
    native.detail = True
    rng = random.Random(1)
    compared, wrong = 0, []
    for row in TABLE:
        candidates = (row.bits | rng.getrandbits(32) & ~row.mask for _ in range(200))
        word = next((word for word in candidates if row.decode(word) is not None), None)
        ours = None if word is None else TABLE.decode(word)
        if not ours or "cancels" in ours.row.traits:
            continue
        found = ARM64.effects(ours)
        if mistaken.fullmatch(ours.row.name) and (found.merges or not ours.row.name.startswith("ld")):
            continue
        for theirs in native.disasm(word.to_bytes(4, "little"), 0):
            reads, writes = ({_unit(theirs.reg_name(each)) for each in used} - {None} for used in theirs.regs_access())
            compared += 1
            if (reads, writes) != (found.all_reads | found.merges, found.all_writes):
                wrong.append(str(ours))
    assert wrong == []
    assert compared > 1700


def test_each_feature_belongs_to_a_cpu():
    assert {row.cpu for row in TABLE} - {""} == ARM64.cpus["max"] - {"sve", "sve2", "vl32"}  # These have no rows.


def test_goarm64_decides_the_lse_macro():
    defined = {
        level: backend("arm64", level=level).predefined_macros() for level in ("v8.0", "v8.0,lse", "v9.2,crypto")
    }
    assert ["GOARM64_LSE" in macros for macros in defined.values()] == [False, True, True]
    with pytest.raises(UsageError, match="invalid GOARM64"):
        backend("arm64", level="v7")


def test_a_conversion_is_marked_only_where_go_changes_its_meaning():
    lines = ("VFCVTN V1.S4, V2.H4", "VFCVTL V1.S4, V2.D2")
    surprises = [gotool.assemble(line, arch="arm64").progs[1].code.surprise for line in lines]
    assert surprises == ["Go assembles this as VFCVTN V1.D2, V2.S2", ""]
