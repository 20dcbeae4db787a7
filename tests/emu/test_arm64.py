"""What the arm64 CPU adds to unicorn."""

import pytest

import gotool


def run(text, registers=None, **options):
    return gotool.run(text, registers, arch="arm64", **options)


@pytest.mark.parametrize(
    "access",
    [
        "LDAR (R0), R1",
        "STLRW R1, (R0)",
        "LDARH (R0), R1",
        "LDAXR (R0), R1",
        "LDADDD R1, (R0), R2",
        "CASD R1, (R0), R2",
        "SWPW R1, (R0), R2",
        "CASPD (R2, R3), (R0), (R4, R5)",
        "LDXP (R0), (R2, R3)",
    ],
)
def test_atomic_and_ordered_accesses_must_be_aligned(access):
    run(access, {"R0": bytearray(32)})
    with pytest.raises(gotool.Fault, match=":2:1: misaligned"):
        run(f"ADD $15, R0\n{access}", {"R0": bytearray(32)})


@pytest.mark.parametrize(
    "move",
    ["SUB $8, RSP", "MOVD.W R1, -8(RSP)", "SUB R2, RSP", "SUB $8, RSP, R3; MOVD R3, RSP", "STPW.W (R1, R2), -8(RSP)"],
)
def test_the_stack_pointer_must_be_aligned_when_it_is_used(move):
    assert run(f"{move}\nADD $8, RSP\nMOVD R2, (RSP)\nMOVD (RSP), R4", {"R2": 8})["R4"] == 8
    with pytest.raises(gotool.Fault, match=r":3:1: misaligned access \(the stack pointer"):
        run(f"{move}\nADD $1, R5\nMOVD (RSP), R4", {"R2": 8})


def test_a_jump_into_the_middle_of_an_instruction():
    """Read from there, the words would be a NOP and a RET."""
    with pytest.raises(gotool.Fault, match=r":3:1: jump to 0x\w+2, which is not an instruction"):
        run("ADR next, R0\nADD $6, R0\nB (R0)\nnext: NOOP; WORD $0x201f0000; WORD $0x03c0d503; WORD $0xd65f")


@pytest.mark.parametrize("jump", ["B (R0)", "MOVD R0, R30; WORD $0xd65f03c0"])
def test_a_jump_into_bytes_that_would_abort_unicorn(jump):
    with pytest.raises(gotool.Fault, match="which is not an instruction"):
        run(f"ADR next, R0\nADD $2, R0\n{jump}\nnext: WORD $0x0d160000; WORD $0x91006e4e")


@pytest.mark.parametrize("word", [0x6E4E0D16, 0x2E78D9F9, 0x7EF9FBF5, 0x5E782940])
def test_words_that_would_abort_unicorn(word):
    with pytest.raises(gotool.Fault, match="illegal instruction"):
        run(f"WORD ${word}")


@pytest.mark.parametrize(("word", "stored"), [(0x38214002, b"\x05\xff"), (0x78215002, b"\xfe\xff")])
def test_narrow_signed_atomics(word, stored):
    """LDSMAXB and LDSMINH, of -2 and 5."""
    memory = bytearray(b"\xfe\xff")
    assert run(f"WORD ${word}", {"R0": memory, "R1": 5})["R2"] == (0xFFFE if word >> 30 else 0xFE)
    assert memory == stored


def test_dit_is_kept():
    assert run("MRS DIT, R0; MSR $1, DIT; MRS DIT, R1; MSR R0, DIT; MRS DIT, R2").changed == {"R1": 1 << 24}
    with pytest.raises(gotool.Fault, match="illegal instruction"):
        run("MSR $1, DIT", cpu="armv8.0")


def test_feature_registers_follow_the_cpu():
    atomics = [run("MRS ID_AA64ISAR0_EL1, R0", cpu=cpu)["R0"] >> 20 & 15 for cpu in (None, "v8.0")]
    assert atomics == [2, 0]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("MSR R0, SCTLR_EL1", "illegal-instruction"),
        ("WORD $0x88d82efd", "illegal-instruction"),
        ("WORD $0x4e80a400", "unsupported"),
        ("BRK", "trap"),
    ],
)
def test_what_cannot_run_is_named(text, kind):
    with pytest.raises(gotool.Fault) as caught:
        run(text)
    assert (caught.value.kind, caught.value.instruction.split()[0]) == (kind, text.split()[0])
