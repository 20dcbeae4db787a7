"""Limits, loading more code, stops and coverage, on every CPU."""

from array import array
from importlib import import_module
from random import Random

import pytest

import gotool
from gotool.emu.cpu import Code, Reason
from gotool.emu.cpus import new_cpu
from gotool.emu.engine import READ, WRITE
from gotool.emu.watchdog import Watch

START = 0x20_0000


@pytest.fixture(params=["arm64", "ppc64", "ppc64le", "loong64"])
def arch(request):
    return request.param


def assembled(text, arch):
    return bytes(gotool.assemble(f"TEXT f(SB), 516, $0\n{text}\n", arch=arch).symbols[0].data)


def loaded(text, arch, stops=()):
    cpu = new_cpu(arch)
    cpu.load(Code(START, assembled(text, arch), [START + 4 * index for index in stops]))
    cpu.write("R4", 0)
    return cpu


def test_a_limit_in_blocks_stops_at_the_same_place_and_can_be_resumed(arch):
    counts = []
    for portions in ([300_000], [1, 99_999, 200_000]):
        cpu, pc = loaded("again: ADD $1, R4; JMP again", arch), START
        for blocks in portions:
            with Watch(cpu, None, blocks):
                stop = cpu.run(pc)
            assert stop.reason is Reason.EXHAUSTED
            pc = stop.pc
        counts.append(cpu.read("R4"))
    assert counts == [300_000, 300_000]


def test_the_clock_halts_an_endless_loop(arch):
    cpu = loaded("again: JMP again", arch)
    with Watch(cpu, 0.001):
        assert cpu.run(START).reason is Reason.HALTED


def test_code_that_has_run_can_be_replaced_and_added_to(arch):
    cpu = loaded("ADD $1, R4; ADD $2, R4; ADD $4, R4; ADD $0, R4", arch, stops=[3])
    assert (cpu.run(START).pc, cpu.read("R4")) == (START + 12, 7)
    cpu.load(Code(START + 4, assembled("ADD $100, R4", arch)[:4]))
    assert (cpu.run(START).pc, cpu.read("R4")) == (START + 12, 112)
    cpu.load(Code(START + 12, assembled("ADD $1000, R4; ADD $0, R4", arch)[:8], [START + 16]))
    assert (cpu.run(START).pc, cpu.read("R4")) == (START + 16, 1217)


def test_a_stop_can_be_added_passed_and_removed(arch):
    cpu = loaded("again: ADD $1, R4; ADD $10, R4; JMP again", arch)
    with Watch(cpu, None, 5):
        pc = cpu.run(START).pc
    cpu.add_stops([START + 4])
    assert (cpu.run(pc).reason, cpu.read("R4")) == (Reason.REACHED, 56)
    for expected in (67, 78):
        assert (cpu.run(START + 4, past_stop=True).pc, cpu.read("R4")) == (START + 4, expected)
    cpu.remove_stops([START + 4])
    with Watch(cpu, None, 50):
        assert cpu.run(START + 4).reason is Reason.EXHAUSTED


def test_coverage_has_the_blocks_that_were_entered(arch):
    cpu = loaded("ADD $1, R4; JMP 2(PC); ADD $2, R4; ADD $4, R4; ADD $0, R4", arch, stops=[4])
    cpu.run(START)
    cpu.record(range(START, START + 16))
    cpu.run(START)
    assert cpu.reached == {START, START + 4, START + 12}


@pytest.mark.parametrize("arch", ["ppc64", "ppc64le"])
@pytest.mark.parametrize("start", [START, 40 << 20])
def test_a_scalar_result_clears_its_low_half_whoever_reads_it(arch, start):
    cpu = new_cpu(arch)
    cpu.load(Code(start, assembled("FADD F2, F2, F1; ADD $0, R4", arch), [start + 4]))
    for _ in range(2):
        before = {"VS0": 3 << 64 | 5, "VS1": 7 << 64 | 7, "VS2": 1 << 64 | 9}
        for name, value in before.items():
            cpu.write(name, value)
        assert cpu.run(start).reason is Reason.REACHED
        assert {name: cpu.read(name) for name in before} == {**before, "VS1": 2 << 64}


@pytest.mark.parametrize("is_observed", [False, True])
def test_nothing_after_a_refused_store_has_an_effect(arch, is_observed):
    move = "MOVV" if arch == "loong64" else "MOVD"
    cpu = loaded(f"{move} R6, (R5); {move} R6, 8(R4); ADD $1, R6; {move} R6, (R5); ADD $0, R4", arch, [4])
    data = cpu.memory.map("data", 1 << 36, 8, READ | WRITE).data
    cpu.observe((lambda pc: None) if is_observed else None)
    cpu.write("R5", 1 << 36)
    cpu.write("R6", 0x0101_0101_0101_0101)
    stop = cpu.run(START)
    assert (stop.pc, stop.access.address, stop.access.size) == (START + 4, 8, 8)
    assert (data[:8], cpu.read("R6")) == (b"\1" * 8, 0x0101_0101_0101_0101)


def test_a_kept_translation_serves_a_program_that_has_changed():
    def total(addends):
        cpu = new_cpu("loong64")
        cpu.load(Code(START, b"".join(map(words.get, [*addends, 0])), [START + 4 * len(addends)]))
        cpu.read_cache("sums")
        cpu.use_cache()
        reused = cpu._translator.pieces
        cpu.write("R4", 0)
        assert cpu.run(START).pc == START + 4 * len(addends)
        cpu.save_cache()
        return cpu.read("R4"), reused > 0

    words = {n: assembled(f"ADDV ${n}, R4", "loong64")[:4] for n in (0, 1, 2, -3)}
    words["skip"] = assembled("JMP 2(PC); NOOP; NOOP", "loong64")[:4]
    ones = [1] * 3000
    assert total(ones) == (3000, False)
    assert total([2, *ones[1:1000], -3, *ones[1001:]]) == (2997, True)
    assert total(["skip", *ones[1:2700], *[2] * 200]) == (3098, True)
    assert total([*ones, 2]) == (3002, True)
    assert total([2] * 3000) == (6000, False)


@pytest.mark.parametrize("family", ["arm64", "ppc64"])
def test_the_sieve_passes_every_word_that_needs_a_correction(family):
    corrections = import_module(f"gotool.emu.{family}.corrections")
    random, hints = Random(1), getattr(corrections, "HINTS", ())
    moves = [0x7C60_02A6 | number << 11 for number in range(1024)]
    words = array("I", [*(random.getrandbits(32) for _ in range(100_000)), *moves, *hints])
    is_wrong = getattr(corrections, "is_wrong", None) or corrections.correction_of
    wrong = {index for index, word in enumerate(words) if is_wrong(word) or word in hints}
    passed = set(corrections.SUSPECTS.indexes(words.tobytes()))
    assert wrong <= passed
    assert 100 < len(wrong) <= len(passed) < 10_000
