"""A snippet's registers: floats, lanes and flags."""

import importlib
import json
import random

import numpy as np
import pytest

import gotool
from gotool.arch import TARGETS, backend

ADD_SINGLES = {"arm64": "FADDS", "ppc64": "FADDS", "ppc64le": "FADDS", "loong64": "ADDF"}
ADD_WORDS = {"arm64": "VADD V1.S4, V2.S4, V3.S4", "loong64": "VADDW V1, V2, V3"}
ADD_FLOATS = {"arm64": "VFADD V1.S4, V2.S4, V3.S4", "loong64": "VADDF V1, V2, V3"}


def test_a_float_has_the_precision_that_the_snippet_reads(arch):
    final = gotool.run(f"{ADD_SINGLES[arch]} F1, F2, F3", {"F1": 1.5, "F2": 0.1}, arch=arch)
    assert final.lanes("F3") == [np.float32(1.5) + np.float32(0.1)]
    add_doubles = {"arm64": "FADDD", "loong64": "ADDD"}.get(arch, "FADD")
    assert gotool.run(f"{add_doubles} F1, F2, F3", {"F1": 1.5, "F2": 0.1}, arch=arch).lanes("F3") == [1.6]


@pytest.mark.parametrize(
    ("arch", "text", "result", "value"),
    [
        ("arm64", "FCVTSD F1, F2", "F2", 0x4004 << 48),
        ("arm64", "FCVTDS F1, F2", "F2", 0x4020 << 16),
        ("arm64", "FMOVS F1, R2", "R2", 0x4020 << 16),
        ("arm64", "FCVTZSSW F1, R2", "R2", 2),
        ("arm64", "VDUP V1.S[0], V2.S2", "V2", 0x4020_0000_4020_0000),
        ("loong64", "MOVFD F1, F2", "F2", 0x4004 << 48),
        ("loong64", "MOVDF F1, F2", "F2", 0x4020 << 16),
        ("loong64", "MOVF F1, 8(R3); MOVWU 8(R3), R4", "R4", 0x4020 << 16),
    ],
)
def test_conversions_and_moves_tell_the_precision_too(arch, text, result, value):
    assert gotool.run(text, {"F1": 2.5}, arch=arch)[result] == value


def test_numpy_states_a_precision():
    assert gotool.run("FMOVD F1, R1", {"F1": np.float32(2.5)}, arch="arm64")["R1"] == 0x4020 << 16


def test_lanes_go_in_and_come_out(arch):
    text = ADD_WORDS.get(arch, "VADDUWM V1, V2, V3")
    final = gotool.run(text, {"V1": [1, 2, 3, -4], "V2": np.array([10, 20, 30, 1], ">u4")}, arch=arch)
    assert final.lanes("V3") == [11, 22, 33, 2**32 - 3]
    np.testing.assert_array_equal(final.lanes("V3", np.int32), np.array([11, 22, 33, -3], np.int32), strict=True)
    text = ADD_FLOATS.get(arch, "WORD $0x1061100a")  # vaddfp
    assert gotool.run(text, {"V1": [1, 2, 3, 4], "V2": [0.5] * 4}, arch=arch).lanes("V3") == [1.5, 2.5, 3.5, 4.5]


def test_lanes_are_numbered_as_the_instructions_number_them(arch):
    text = {"arm64": "VDUP V1.S[1], V3.S4", "loong64": "VMOVQ V1.W[1], V3.W4"}.get(arch, "VSPLTW $1, V1, V3")
    assert gotool.run(text, {"V1": [5, 6, 7, 8]}, arch=arch).lanes("V3") == [6] * 4


def test_half_a_register():
    assert gotool.run("VADD V1.H4, V1.H4, V2.H4", {"V1": [1, 2, 3, 4]}, arch="arm64")["V2"] == 0x8_0006_0004_0002


@pytest.mark.parametrize(
    ("registers", "message"),
    [
        ({"V1": [1, 2, 3]}, "2, 4, 8 or 16 lanes, not 3"),
        ({"V1": []}, "not 0"),
        ({"V1": [256] * 16}, "does not fit in 8 bits"),
        ({"V1": ["a", "b"]}, "must be numbers"),
        ({"V1": np.zeros(5, np.int32)}, "up to 16 bytes"),
        ({"F2": 1e300}, "does not fit in 32 bits"),
        ({"NZCV": "Q"}, "no flag Q"),
    ],
)
def test_wrong_values(registers, message):
    with pytest.raises(gotool.UsageError, match=message):
        gotool.run("FADDS F2, F2, F3", registers, arch="arm64")


def test_flags_go_by_name():
    final = gotool.run("ADCS R1, R1, R2", {"R1": 1 << 63, "NZCV": {"C"}}, arch="arm64")
    assert (final["R2"], final.flags) == (1, {"C", "V"})
    assert gotool.run("CMP R3, R4, CR2; ADDC R3, R3, R5", {"R3": -1}, arch="ppc64").flags >= {"CR2LT", "CA"}


def test_a_register_that_was_written_is_shown_though_it_stayed_zero(arch, spell):
    final = gotool.run(spell("MOV R5, R4; IFZERO end; MOV R5, R6\nend: MOV R5, R7"), arch=arch)
    assert {name for name in final.written if name[0] == "R"} == {"R4", "R7"}
    assert not {"R4", "R7"}.intersection(final.changed)


def test_the_command_prints_lanes_and_flags(cli):
    words = ["run", "--arch", "arm64", "-c", "VFADD V1.S2, V1.S2, V2.S2; SUBS R1, R1, R3", "V1=[0.1, 2]"]
    lines = cli(*words).stdout.splitlines()
    assert lines == ["R3 = 0x0 (0)", "NZCV = 0x60000000 (Z C)", f"V2 = {0x408000003E4CCCCD:#034x} [0.2, 4.0, 0.0, 0.0]"]
    document = json.loads(cli(*words, "--json").stdout)
    assert (document["lanes"], document["flags"]) == ({"V2": [0.2, 4, 0, 0]}, {"NZCV": ["Z", "C"]})


@pytest.mark.parametrize("arch", ["arm64", "ppc64", "loong64"])
def test_every_operand_has_a_lane_type_or_none(arch):
    lanes, table, rng = (
        importlib.import_module(f"gotool.arch.{TARGETS[arch]}.lanes"),
        backend(arch).table,
        random.Random(1),
    )
    allowed = {"", "f2", "f4", "f8", *(f"{kind}{size}" for kind in "iu" for size in (1, 2, 4, 8))}
    for row in table:
        instruction = table.decode(row.bits | rng.getrandbits(32) & ~row.mask) or table.decode(row.bits)
        for index, operand in enumerate(instruction.operands if instruction else ()):
            register = (operand.items[0] if operand.items else operand).reg
            if register and register.bank in ("F", "V", "VS", "X"):
                assert {lanes.lane_type(instruction, index, each) for each in (False, True)} <= allowed, instruction


@pytest.mark.parametrize(
    ("arch", "text", "registers", "result"),
    [
        ("arm64", "add x0, x1, x2", {"x1": 40, "x2": 2}, "R0"),
        ("ppc64le", "add r3, r4, r5", {"r4": 40, "r5": 2}, "R3"),
        ("loong64", "add.d $a0, $a1, $a2", {"$a1": 40, "a2": 2}, "R4"),
    ],
)
def test_native_syntax(arch, text, registers, result):
    assert gotool.run(text, registers, arch=arch, native=True).changed == {result: 42}
