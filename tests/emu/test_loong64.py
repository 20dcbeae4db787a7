"""What the comparison with qemu cannot show of loong64: sequences, the layout of host code, and what qemu lacks."""

import math
import random
import struct

import pytest

import gotool
from gotool.arch.loong64.table import TABLE
from gotool.emu.loong64.emitter import Emitter
from gotool.emu.loong64.fragments import rule_for
from gotool.emu.loong64.instruction import decode

ONES = (1 << 64) - 1
#: Registers for the places d, j, k and a: in the host's registers, and in the register file.
PLACES = [(4, 5, 6, 7), (21, 1, 2, 22)]


@pytest.fixture
def arch():
    return "loong64"


def run(text, cpu=None, **registers):
    return gotool.run(text, registers, arch="loong64", cpu=cpu)


def word(name, d=0, j=0, k=0, a=0):
    """An instruction that Go has no mnemonic for."""
    row = next(row for row in TABLE.named(name) if "short" not in row.traits)
    return f"WORD ${row.bits | (a << 15 | k << 10 | j << 5 | d) & ~row.mask:#x}"


def double(value):
    return int.from_bytes(struct.pack(">d", value))


def test_no_rule_runs_out_of_temporaries():
    rng, translated = random.Random(1), set()
    for row in TABLE:
        for places in [(21, 1, 2, 22), (16, 17, 18, 19), (21, 22, 21, 22), (0, 0, 0, 0), (0, 21, 22, 0)]:
            bits = rng.getrandbits(12) << 20 | sum(register << 5 * place for place, register in enumerate(places))
            instruction = decode(row.bits | bits & ~row.mask)
            if instruction and (rule := rule_for(instruction, keeps_fcsr=False)):
                out = Emitter()
                rule(out, instruction)
                assert out.finish()
                translated.add(instruction.name)
    assert len(translated) > 1700


@pytest.mark.parametrize("places", PLACES)
@pytest.mark.parametrize("barrier", ["", "_db"])
@pytest.mark.parametrize(("suffix", "size"), [("b", 1), ("h", 2), ("w", 4), ("d", 8)])
def test_the_atomics_of_la664(places, barrier, suffix, size):
    d, j, k, _ = places
    before, operand = bytes(range(0xF1, 0xF9)), 0x1122_3344_5566_7788
    old, mask = int.from_bytes(before[:size], "little", signed=True), (1 << 8 * size) - 1
    garbage = ONES & ~mask & 0x5555_5555_5555_5555
    for stem, expected, stored in [
        ("amcas", old & mask | garbage, operand),
        ("amcas", old + 1, old),
        ("amswap", 0, operand),
        ("amadd", 0, old + operand),
    ]:
        memory = bytearray(before)
        registers = {f"R{d}": expected, f"R{j}": memory, f"R{k}": operand}
        assert run(word(f"{stem}{barrier}.{suffix}", d, j, k), **registers)[f"R{d}"] == old & ONES
        assert memory == (stored & mask).to_bytes(size, "little") + before[size:]


@pytest.mark.parametrize(
    ("load", "store", "stored"),
    [
        ("LL (R5), R6", "SC R4, (R5)", b"\x07\0\0\0"),
        ("LLV (R5), R6", "SCV R4, (R5)", b"\x07" + bytes(7)),
        (word("llacq.w", 6, 5), word("screl.w", 4, 5), b"\x07\0\0\0"),
        (word("llacq.d", 6, 5), word("screl.d", 4, 5), b"\x07" + bytes(7)),
        ("LLV (R5), R6", word("sc.q", 4, 5, 21), b"\x07" + bytes(7) + b"\x09" + bytes(7)),
    ],
)
def test_a_conditional_store_needs_a_reservation_and_uses_it_up(load, store, stored):
    memory = bytearray(b"\xff" * 16)
    text = f"MOVV $1, R4; {store}; MOVV R4, R7; {load}; MOVV $7, R4; {store}; MOVV R4, R8; MOVV $2, R4; {store}"
    final = run(text, R5=memory, R21=9)
    assert [final[name] for name in ("R7", "R6", "R8", "R4")] == [0, ONES, 1, 0]
    assert memory == stored.ljust(16, b"\xff")


@pytest.mark.parametrize(
    "access", ["LLV (R5), R4", "SC R4, (R5)", "AMADDV R6, (R5), R4", "AMCASH R6, (R5), R4", word("ldgt.w", 4, 5)]
)
def test_a_misaligned_atomic_access_faults(access):
    with pytest.raises(gotool.Fault, match="misaligned") as caught:
        run(f"ADDV $1, R5\n{access}", R5=bytearray(32))
    assert caught.value.line == 2


@pytest.mark.parametrize(("suffix", "size"), [("s", 4), ("d", 8)])
@pytest.mark.parametrize(("check", "passing", "failing"), [("gt", -1, 0), ("le", 0, -1)])
def test_floating_point_accesses_check_their_bound(suffix, size, check, passing, failing):
    memory = bytearray(b"abcdefgh" + bytes(8))
    load, store = word(f"fld{check}.{suffix}", 1, 5, 6), word(f"fst{check}.{suffix}", 1, 5, 6)
    run(f"ADDV ${passing}, R5, R6; {load}; ADDV $8, R5; ADDV $8, R6; {store}", R5=memory)
    assert memory[8:] == b"abcdefgh"[:size].ljust(8, b"\0")
    for access in (load, store):
        with pytest.raises(gotool.Fault, match="bounds check"):
            run(f"ADDV ${failing}, R5, R6; {access}", R5=memory)


def test_cpucfg_describes_the_chosen_model():
    lsx, lasx, lamcas = 1 << 6, 1 << 7, 1 << 28
    found = [run("CPUCFG R4, R5", cpu, R4=2)["R5"] & (lsx | lasx | lamcas) for cpu in ("la64", "la464", None)]
    assert found == [0, lsx | lasx, lsx | lasx | lamcas]


def test_the_clock_advances():
    final = run("RDTIMED R0, R4; RDTIMED R0, R5; RDTIMELW R0, R6; RDTIMEHW R0, R7", R7=1)
    assert final["R7"] == 0 < final["R4"] < final["R5"] < final["R6"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (word("frecipe.d"), "frecipe.d gives an estimate"),
        (word("bstrpick.d", 4, 5, 1), "does not allow these operands"),
        (word("amadd.d", 4, 4, 5), "does not allow these operands"),
        ("WORD $0x73e3ff00", "does not allow these operands"),  # vldi with a mode that has no meaning
        ("WORD $0x04000004", "illegal"),  # csrrd
        ("MOVV $8, R4; MOVV R4, FCSR1; MOVD $1.0, F1; DIVD F0, F1", "floating-point exception"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(gotool.Fault, match=message):
        run(text)


def test_a_negated_fused_sum_is_rounded_first():
    upward = 0x200
    final = run("FNMADDD F3, F2, F1, F0", F1=1.0, F2=1.0, F3=2.0**-60, FCSR0=upward)
    assert final["F0"] == double(-math.nextafter(1, 2))


def test_a_function_that_reads_fcsr_sees_the_exceptions_before_it(function):
    flags = function("(x float64) int", "MOVD x+0(FP), F0\nSQRTD F0, F0\nMOVV FCSR2, R4\nMOVV R4, ret+8(FP)")
    assert [flags(x) for x in (2.0, -1.0, 4.0)] == [0x0101_0000, 0x1010_0000, 0]


def test_tracing_between_calls_changes_no_result(function):
    third = function("(x float64) float64", "MOVD x+0(FP), F0\nMOVD $3.0, F1\nDIVD F1, F0\nMOVD F0, ret+8(FP)")
    assert third(1.0) == third.trace(1.0).result == third(1.0) == 1 / 3
    assert any("FCSR0" in step.registers for step in third.trace(1.0))


def test_a_fused_sum_that_meets_a_nan_has_changed_no_operand(function):
    body = f"MOVV p+0(FP), R4\nVMOVQ (R4), V1\n{word('vfmadd.d', 1, 1, 1, 1)}\nVMOVQ V1, (R4)"
    numbers = bytearray(struct.pack("<2d", 3, -math.inf))
    function("(p *[16]byte)", body)(numbers)
    assert struct.unpack("<dQ", numbers) == (12, 0x7FF8 << 48)


def test_branches_reach_across_any_amount_of_host_code(function):
    # Each division becomes some 600 bytes, so the loop spans many regions, and more than a host branch can.
    body = "MOVV n+0(FP), R4\nMOVV $0, R5\nloop:\nBEQ R4, done\n" + "XVDIVB X1, X1, X2\nADDV $1, R5\n" * 2500
    count = function("(n int) int", body + "ADDV $-1, R4\nBNE R4, loop\ndone:\nMOVV R5, ret+8(FP)")
    assert [count(n) for n in (0, 3, 1)] == [0, 7500, 2500]


def test_a_computed_jump_lands_on_code_not_yet_translated(function):
    table = "ADDV $1, R5\n" * 8
    body = f"MOVV n+0(FP), R4\nMOVV $0, R5\n{word('pcaddi', 21, 3)}\nALSLV $2, R4, R21, R21\nJMP (R21)\n{table}"
    remaining = function("(n int) int", body + "MOVV R5, ret+8(FP)")
    assert [remaining(n) for n in (5, 7, 0, 8, 5)] == [3, 1, 8, 0, 3]


@pytest.mark.parametrize("target", ["MOVV $0, R4", "MOVV $0x40000000, R4", f"{word('pcaddi', 4)}; ADDV $2, R4"])
def test_a_jump_to_what_is_no_instruction_faults(target):
    with pytest.raises(gotool.Fault, match="jump") as caught:
        run(f"{target}\nJMP (R4)")
    assert caught.value.line == 2


def test_the_host_code_is_out_of_the_guests_reach():
    for access in ("MOVV (R4), R5", "MOVV R5, (R4)"):
        with pytest.raises(gotool.Fault):
            run(access, R4=0x4000_0000)


@pytest.mark.parametrize("base", ["R4", "R21"])
def test_a_fault_in_a_vectors_high_lane_names_the_whole_access(function, base):
    load = function("(p []byte)", f"MOVV p_base+0(FP), {base}\nXVMOVQ 16({base}), X20")
    with pytest.raises(gotool.Fault) as caught:
        load(bytes(32))
    assert (caught.value.line, caught.value.argument, caught.value.offset, caught.value.size) == (4, "p", 16, 32)


def test_instructions_are_counted_as_the_guests(function):
    loop = function("(n int)", "MOVV n+0(FP), R4\nloop:\nCPUCFG R0, R5\nXVADDB X1, X2\nADDV $-1, R4\nBNE R4, loop")
    assert loop.count(11) - loop.count(1) == 40


def test_a_loop_around_an_interpreted_instruction_ends_at_the_time_limit():
    with pytest.raises(gotool.Fault, match="time limit"):
        gotool.run("loop: CPUCFG R0, R5; JMP loop", arch="loong64", time_limit=0.05)
