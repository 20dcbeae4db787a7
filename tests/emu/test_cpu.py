"""Limits, loading more code, stops and coverage, on every CPU."""

import pytest

import gotool
from gotool.emu.cpu import Code, Reason
from gotool.emu.cpus import new_cpu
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
