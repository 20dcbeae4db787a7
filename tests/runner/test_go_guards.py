"""The guards on the calls that compiled Go makes into assembly."""

import pytest

import gotool
from gotool.emu.engine import ACCESS_FETCH
from gotool.emu.memory import PAGE, Memory
from gotool.runner.conditions import Conditions

ASSEMBLY = """TEXT ·peek(SB), NOSPLIT, $0
    MOV p_base+0(FP), R4; MOV at+24(FP), R5; ADD R5, R4
    LOADB (R4), R5
    MOVB R5, ret+32(FP); RET
TEXT ·poke(SB), $16
    MOV p+0(FP), R4; MOV at+8(FP), R5; ADD R5, R4; MOV $7, R5
    MOVB R5, (R4)
    MOV R4, ret+16(FP); RET
TEXT ·last(SB), NOSPLIT, $0
    MOV p_base+0(FP), R4; MOV p_cap+16(FP), R5; ADD R5, R4; LOADB -1(R4), R5; MOVB R5, ret+24(FP); RET
TEXT ·word(SB), NOSPLIT, $0
    MOV p_base+0(FP), R4; MOV $-8, R5; AND R5, R4
    MOV (R4), R5
    MOV mask+24(FP), R6; AND R6, R5; MOV R5, ret+32(FP); RET
TEXT ·bump(SB), NOSPLIT, $0
    MOV p_base+0(FP), R4; MOV $9, R5; MOVB R5, (R4); MOV R4, ·kept(SB)
    MOV $·table(SB), R4; LOADB (R4), R5; MOVB R5, ret+24(FP); RET
TEXT ·scribble(SB), NOSPLIT, $0
    MOV s_base+0(FP), R4; MOV $1, R5
    MOVB R5, (R4)
    RET"""
GO = """var table [4]byte
var kept *byte
func peek(p []byte, at int) byte
func poke(p *byte, at int) *byte
func last(p []byte) byte
func word(p []byte, mask int) int
func bump(p []byte) byte
func scribble(s string)
func Peek(at int) byte { all := []byte("abcdefgh"); return peek(all[2:5], at) }
func Poke(at int) (string, bool) {
    all := []byte("abcdefgh"); part := all[2:5]
    end := poke(&part[1], at)
    return string(all), end == &all[3+at]
}
func Last() byte { return last([]byte("abcdefgh")[2:3:6]) }
func Word(mask int) int { return word([]byte("abcdefgh")[:3], mask) }
func Bump() (byte, bool) { own := make([]byte, 3); n := bump(table[:]); bump(own); return n, kept == &own[0] }
func Scribble(n int) { scribble(string(make([]byte, n))) }
func Talk() { println("once"); Peek(0) }"""


@pytest.fixture
def package(build):
    return build(GO, ASSEMBLY)


def fault_of(call, *arguments):
    with pytest.raises(gotool.Fault) as caught:
        call(*arguments)
    return caught.value


def test_a_slice_is_guarded_at_its_own_ends(package):
    assert package["Peek"](2) == ord("e")
    for at in 3, -1:
        fault = fault_of(package["Peek"], at)
        assert (fault.kind, fault.argument, fault.offset, fault.line) == ("out-of-bounds", "p", at, 4)
        assert [frame.function for frame in fault.backtrace] == ["peek", "Peek"]
    assert package["Peek"].call([3], gotool.Conditions(guard="end")) == ord("f")
    assert list(package["Peek"].batch([0], {"at": [0, 3, 2, -1]}).faulted) == [False, True, False, True]


def test_a_pointer_is_guarded_by_the_slice_that_it_came_from(package):
    assert package["Poke"](-1) == ("ab\7defgh", True)
    for at, offset in (2, 3), (-2, -1):
        fault = fault_of(package["Poke"], at)
        assert (fault.argument, fault.offset, fault.line, fault.is_write) == ("p", offset, 8, True)
        assert [frame.function for frame in fault.backtrace] == ["poke", "Poke"]


def test_code_that_reads_a_capacity_may_use_it(package):
    assert package["Last"]() == ord("f")


def test_an_outcome_may_not_depend_on_the_bytes_before_a_slice(package):
    assert package["Word"](0) == 0
    fault = fault_of(package["Word"], -1)
    assert (fault.line, fault.offset) == (14, -5)


def test_a_variable_that_the_assembly_names_sees_the_same_memory(package):
    assert package["Bump"]() == (9, True)


def test_a_string_is_read_only(package):
    fault = fault_of(package["Scribble"], 3)
    assert (fault.kind, fault.line) == ("read-only", 21)


def test_the_guard_shows_in_no_output_count_or_trace(package, capfd):
    package["Talk"]()
    assert capfd.readouterr().err == "once\n"
    assert package["Peek"].count(0) < 500
    steps = [step for step in package["Peek"].trace(0) if step.file.endswith(".s")]
    assert max(len(step.registers) + len(step.memory) for step in steps) <= 2


def test_the_busy_pages_of_a_call_have_their_own_entries_in_the_smallest_tlb(build, monkeypatch):
    pages, fill = set(), Memory._fill_tlb

    def spy(memory, engine, page, access, *rest):
        if access != ACCESS_FETCH:
            pages.add(page)
        return fill(memory, engine, page, access, *rest)

    monkeypatch.setattr(Memory, "_fill_tlb", spy)
    go = """var factor = 3
func constant(p *[2]int) int
func f(p []byte) int { return constant(new([2]int)) * factor + int(p[0]) }"""
    assembly = """DATA seven<>(SB)/8, $7
GLOBL seven<>(SB), RODATA, $8
TEXT ·constant(SB), NOSPLIT, $0
    MOV $seven<>(SB), R4; MOV (R4), R5; MOV R5, ret+8(FP); RET"""
    package = build(go, assembly)
    for _ in range(2):
        pages.clear()
        package.process.cpu.memory.flush_tlb()
        assert package["f"].call([b"\1"], Conditions(guard="end")) == 22
    assert len({page // PAGE % 64 for page in pages}) == len(pages) >= 8, sorted(map(hex, pages))


def test_go_counts_its_calls_of_each_assembly_function(package):
    package.take_call_counts()
    for at in range(3):
        package["Peek"].call([at], Conditions(guard="end"))
    assert {symbol.name.rpartition(".")[2]: count for symbol, count in package.take_call_counts().items()} == {
        "peek": 3
    }
    assert not package.take_call_counts()
