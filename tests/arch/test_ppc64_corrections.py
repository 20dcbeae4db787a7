"""The ppc64 instructions that unicorn lacks or gets wrong: answers worked out from the Power ISA, and refusals."""

import random
import struct

import pytest

import gotool
from gotool.arch.ppc64.table import TABLE
from gotool.emu.cpu import REACHED, Code
from gotool.emu.ppc64 import corrections, interpreter, shortcuts
from gotool.emu.ppc64.cpu import Ppc64
from gotool.emu.ppc64.interpreter import SEMANTICS

ONES64, ONES128 = (1 << 64) - 1, (1 << 128) - 1
ROUND_UP = 2


def double(value):
    return struct.unpack(">Q", struct.pack(">d", value))[0]


def vector(width, *lanes):
    return sum(lane % (1 << width) << width * at for at, lane in enumerate(reversed(lanes)))


@pytest.fixture(params=["ppc64", "ppc64le"])
def arch(request):
    return request.param


@pytest.mark.parametrize(
    ("text", "before", "after"),
    [
        ("FCTIDZ F1, F2", {"F1": 1e30}, {"F2": (1 << 63) - 1}),
        ("FCTID F1, F2", {"F1": 2.25, "FPSCR": ROUND_UP}, {"F2": 3}),
        ("FCTIWZ F1, F2; MFVSRWZ F2, R3", {"F1": 5e9}, {"R3": (1 << 31) - 1}),
        ("XVCVDPUXDS V1, V2", {"V1": vector(64, double(1e30), double(-1.0))}, {"V2": vector(64, -1, 0)}),
        ("XSCVDPSP V1, V2", {"V1": double(1.0) << 64}, {"V2": vector(32, 0x3F800000, 0x3F800000, 0, 0)}),
        # Rounding first to a double would make these ties.
        ("FMADDS F1, F2, F1, F3", {"F1": 1 + 2.0**-12, "F2": 2.0**-80}, {"F3": double(1 + 2.0**-11 + 2.0**-23)}),
        ("FMSUBS F1, F2, F1, F3", {"F1": 1 + 2.0**-12, "F2": -(2.0**-80)}, {"F3": double(1 + 2.0**-11 + 2.0**-23)}),
        ("XSCVSXDSP VS1, VS2", {"F1": 1 << 62 | 1 << 38 | 1}, {"F2": double(2.0**62 + 2.0**39)}),
        ("FNMADD F1, F2, F1, F3", {"F1": 1.0, "F2": 2.0**-80, "FPSCR": ROUND_UP}, {"F3": double(-1 - 2.0**-52)}),
        ("XSMAXJDP F1, F2, F3", {"F1": 0.0, "F2": -0.0, "F3": 7.0}, {"F3": 0}),
        ("XSMINJDP F1, F2, F3", {"F1": 4.0, "F2": 3.0}, {"F3": double(3.0)}),
        ("FADD F1, F1; MFVSRLD VS1, R3", {"VS1": vector(64, double(1.0), 9)}, {"F1": double(2.0), "R3": 0}),
        ("FMOVD F2, F1", {"VS1": 9, "F2": 1.0}, {"VS1": double(1.0) << 64}),
        ("DDIV F1, F2, F3", {"F1": 0x2238 << 48, "F2": 0x2238 << 48 | 1}, {"F3": 0x78 << 56, "FPSCR": 0x84005000}),
        ("DCMPU F1, F2, CR1", {"F1": 0x2238 << 48 | 1, "F2": 0x2238 << 48 | 2}, {"CR": 8 << 24, "FPSCR": 0x8000}),
        ("VMSUMUDM V1, V1, V2, V3", {"V1": vector(64, 1 << 63, 3), "V2": 1}, {"V3": (1 << 126) + 10}),
        ("VMULHSW V1, V1, V2", {"V1": vector(32, -1 << 31, 1 << 16, -1, 0)}, {"V2": vector(32, 1 << 30, 1, 0, 0)}),
        ("VDIVSD V1, V2, V3", {"V1": vector(64, -7, 7), "V2": vector(64, 2, 2)}, {"V3": vector(64, -3, 3)}),
        ("VSLQ V1, V2, V3", {"V1": 3, "V2": 100 << 64}, {"V3": 3 << 100}),
        ("VCMPEQUQCC V1, V1, V2", {"V1": 5}, {"V2": ONES128, "CR": 0x80}),
        ("VCMPUQ V1, V2, CR0", {"V1": 1 << 127, "V2": 1}, {"CR": 4 << 28}),
        ("VCLRRB V1, R3, V2", {"V1": ONES128, "R3": 2}, {"V2": 0xFFFF << 112}),
        ("VCNTMBB V1, $1, R3", {"V1": 0x80FF7F}, {"R3": 2 << 56}),
        ("VINSHRX R3, R4, V1", {"R3": 1, "R4": 0xABCD}, {"V1": 0xABCD00}),
        ("VSTRIBL V1, V2", {"V1": 0x41420043 << 96}, {"V2": 0x4142 << 112}),
        ("XXEVAL V1, V2, V3, $0x69, V4", {"V1": 0b1100, "V2": 0b1010, "V3": 0b1001}, {"V4": 0b1111}),
        ("OR R31, R31, R31; MOVD $1, R3", {}, {"R3": 1}),
        ("BRW R3, R4", {"R3": 0x0102030405060708}, {"R4": 0x0403020108070605}),
        ("PEXTD R3, R4, R5", {"R3": 0xABCD, "R4": 0xF0F0}, {"R5": 0xAC}),
        ("CMP R3, R3; SETNBC CR0EQ, R4", {}, {"R4": ONES64}),
        ("PADDI R3, $-5000000000, $0, R4", {"R3": 5000000001}, {"R4": 1}),
    ],
)
def test_answer(text, before, after, arch):
    final = gotool.run(text, before, arch=arch)
    assert {name: final[name] for name in after} == after


@pytest.mark.parametrize(
    ("text", "divisor", "bits"),
    [
        ("FDIV F2, F1, F2", 4.0, 0b00),
        ("FDIV F2, F1, F2", 3.0, 0b01),  # 0x3fd5555555555555, and the next bit is 0
        ("FDIV F2, F1, F2", 10.0, 0b11),  # 0x3fb999999999999a
        ("FDIVS F2, F1, F2", 3.0, 0b11),  # 0x3eaaaaab
        ("FDIV F2, F1, F3; FADD F1, F1, F3", 10.0, 0b00),
        ("FCTID F2, F3", 2.75, 0b11),
        ("FCTIDZ F2, F3", 2.75, 0b01),
    ],
)
def test_fpscr_says_whether_the_last_result_was_rounded_up_and_inexact(text, divisor, bits, arch):
    final = gotool.run(f"{text}; MOVFL FPSCR, F4; MFVSRD F4, R3", {"F1": 1.0, "F2": divisor}, arch=arch)
    assert final["R3"] >> 17 & 3 == bits


@pytest.mark.parametrize("move", ["MTVSRD R3, V1", "MTVSRWZ R3, V1", "MOVD $7, R0; MTVSRD R3, V1; MOVD $0, R0"])
def test_a_move_clears_the_low_half_in_a_loop_too(move, arch):
    final = gotool.run(f"again: {move}; VOR V1, V1, V2; BDNZ again", {"R3": 5, "V1": ONES128, "CTR": 2}, arch=arch)
    assert final["V2"] == 5 << 64


SCREENED = ["FCTIDZ F1, F1", "FCTIW F1, F2", "FMADDS F1, F2, F3, F2", "FNMSUBS F1, F2, F3, F1", "FNMADD F1, F2, F3, F3"]


@pytest.mark.parametrize("text", SCREENED)
def test_ordinary_operands_do_not_come_to_python(text, arch, monkeypatch):
    monkeypatch.delattr(interpreter, "interpret")
    final = gotool.run(text, {"F1": 1.5, "F2": -0.0, "F3": 7.25, "R11": 11, "CR": 0x12345678}, arch=arch)
    assert (final["R11"], final["CR"]) == (11, 0x12345678)


@pytest.mark.parametrize("text", SCREENED)
def test_a_shortcut_gives_what_python_does(text, monkeypatch):
    rng = random.Random(text)
    values = [0.0, 1.0, 1 + 2.0**-12, 2.0**-80, 2.0**-63, 2.0**-126, 2.0**-149, 2.0**31 - 0.5, 2.0**63, 2.0**127, 1e308]
    values += [float("inf"), float("nan")]
    cases = [
        {"FPSCR": rng.randrange(4), "R11": 11}
        | {f"VS{n}": vector(64, double(rng.choice((1, -1)) * rng.choice(values)), 9) for n in (1, 2, 3)}
        for _ in range(150)
    ]

    def outcomes():
        finals = [gotool.run(text, case, arch="ppc64le") for case in cases]
        return [[final[name] for name in cases[0]] for final in finals]

    quick = outcomes()
    monkeypatch.setattr(shortcuts, "screening", lambda word: [])
    assert quick == outcomes()


def test_prefixed_loads_and_stores_follow_the_byte_order(arch):
    data, order = bytearray(b"\xfe\xff" * 8), "big" if arch == "ppc64" else "little"
    final = gotool.run("PLHA 2(R3), $0, R4; PSTD R5, $0, 8(R3)", {"R3": data, "R5": 1}, arch=arch)
    assert final["R4"] == int.from_bytes(b"\xfe\xff", order, signed=True) & ONES64
    assert data[8:] == (1).to_bytes(8, order)


@pytest.mark.parametrize("text", ["PLD 100000(R3), $0, R4", "FMOVD 4096(R3), F1; MFVSRLD VS1, R4"])
def test_an_emulated_load_is_guarded(text):
    with pytest.raises(gotool.Fault, match="read"):
        gotool.run(text, {"R3": bytes(8)}, arch="ppc64le")


def test_the_time_base_advances_and_darn_varies():
    final = gotool.run("MOVD SPR(268), R3; DARN $1, R5; DARN $1, R6; MOVD SPR(268), R4", arch="ppc64le")
    assert 0 < final["R3"] < final["R4"]
    assert final["R5"] != final["R6"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("XVF32GER V1, V2, A1", "XVF32GER: gotool cannot run"),
        ("LXVKQ $1, V1", "LXVKQ: gotool cannot run"),
        ("COPY R3, R4", "COPY: gotool cannot run"),
        ("MOVD SPR(3), R3", "gotool cannot run"),
        ("MOVD SPR(308), R3", "illegal"),  # unicorn would crash
        ("WORD $0xff81110c", "gotool cannot run"),  # sets the decimal rounding mode
        ("TLBSYNC", "TLBSYNC: illegal"),
        ("MOVD 70003(R3), R4", "illegal"),
        ("WORD $0xf0221908; MOVFL FPSCR, F4", "code that reads FPSCR"),  # xsmaddadp
        ("MTFSB1 $24; FCTID F1, F2", "exceptions are enabled"),
    ],
)
def test_refusal(text, message):
    with pytest.raises(gotool.Fault, match=message):
        gotool.run(text, arch="ppc64le")


def test_every_instruction_with_a_mnemonic_up_to_power9_can_run():
    rows = [row for row in TABLE if row.mnemonics and row.cpu != "power10" and "alias" not in row.traits]
    assert [row for row in rows if corrections.is_wrong(row.bits) and row.name not in SEMANTICS] == []


def test_unicorn_never_gets_to_mistake_a_power10_instruction(monkeypatch):
    rng = random.Random(10)
    rows = [row for row in TABLE if row.cpu == "power10" and row.size == 4]
    words = [row.bits | rng.getrandbits(32) & ~row.mask for row in rows for _ in range(60)] + [row.bits for row in rows]
    words = [word for word in words if not corrections.is_wrong(word)]
    refused = []
    monkeypatch.setattr(interpreter, "interpret", lambda cpu, pc, rest, _: refused.append(rest[0]) or pc + 4)
    cpu, end = Ppc64("big"), 0x10000 + 4 * len(words)
    cpu.load(Code(0x10000, struct.pack(f">{len(words) + 1}I", *words, 0), {end}))
    assert cpu.run(0x10000).reason == REACHED
    assert refused == words
