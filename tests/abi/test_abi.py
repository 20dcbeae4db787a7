"""Layouts and calling conventions."""

import pytest

import gotool
from gotool.abi.convention import Convention
from gotool.abi.layout import Kind, Layouts
from gotool.arch.abi import abi_of


def parse(spelling):
    return gotool.check(source="package p", arch="arm64").evaluate(spelling).type


def part(spelling):
    return Layouts("arm64").part(parse(spelling), "p")


def places(spelling, arch="arm64", internal=True):
    convention = Convention(parse(spelling), abi_of(arch), Layouts(arch), internal=internal)
    found = [place for each in (*convention.arguments, *convention.results) for place in each.places()]
    return {scalar.name: register or scalar.offset for scalar, register in found}, convention


def test_scalars_have_paths_offsets_and_kinds():
    value = part("struct{ n int32; b []byte; c [2]complex64; e error; ok bool }")
    assert [(each.name, each.offset, each.size, each.kind.value) for each in value.scalars()] == [
        ("p_n", 0, 4, "int"),
        ("p_b_base", 8, 8, "pointer"),
        ("p_b_len", 16, 8, "int"),
        ("p_b_cap", 24, 8, "int"),
        ("p_c_0_real", 32, 4, "float"),
        ("p_c_0_imag", 36, 4, "float"),
        ("p_c_1_real", 40, 4, "float"),
        ("p_c_1_imag", 44, 4, "float"),
        ("p_e_itable", 48, 8, "uint"),
        ("p_e_data", 56, 8, "pointer"),
        ("p_ok", 64, 1, "bool"),
    ]
    assert value.layout.scalar_count == 11
    assert value.at(5) is value
    assert value.at(45).expression == "p.c[1].imag"


def test_a_huge_array_is_not_walked():
    value = part("struct{ a [1 << 40]struct{ x, y int16 }; f func() }")
    assert [each.offset for each in value.pointers()] == [4 << 40]
    assert value.at(4002).name == "p_a_1000_y"
    assert [each.offset for each in value.named("p_a_99999999_y")] == [399999998]
    assert not list(value.named("p_a_099_y"))
    assert [each.name for each in value.find(Kind.ARRAY)] == ["p_a"]


def test_abi0_starts_the_results_on_a_word():
    found, convention = places("func(a byte, _ int16, s string, b bool) (byte, int32)", internal=False)
    assert found == {"a": 0, "arg1": 2, "s_base": 8, "s_len": 16, "b": 24, "ret": 32, "ret1": 36}
    assert (convention.declared_size, convention.size) == (40, 40)


@pytest.mark.parametrize(
    ("arch", "first", "second", "floating"),
    [("arm64", "R0", "R1", "F0"), ("ppc64le", "R3", "R4", "F1"), ("loong64", "R4", "R5", "F0")],
)
def test_the_internal_abi_keeps_arrays_on_the_stack(arch, first, second, floating):
    found, convention = places("func(a byte, v [2]int, f [1]float32, z struct{}, p *int) (r [2]byte, n int)", arch)
    assert found == {"a": first, "v_0": 0, "v_1": 8, "f_0": floating, "p": second, "r_0": 16, "r_1": 17, "n": first}
    assert [each.offset for each in convention.arguments if each.registers] == [24, 28, 32]
    assert convention.size == 40


def test_a_value_is_never_split_between_registers_and_the_stack():
    found, _ = places("func(a, b, c []byte, d, e int, s string, f int)", "ppc64")
    assert (found["e"], found["s_base"], found["s_len"], found["f"]) == ("R16", 0, 8, "R17")
