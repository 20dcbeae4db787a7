"""A call never gives a value that depends on bytes outside its buffers, or on how often it had to run."""

import numpy as np
import pytest

import gotool

SIZES = [3, 4096, 5000, 100_003]
#: Loads the aligned word that holds the first byte of p into R5.
ROUND_DOWN = "MOV p_base+0(FP), R4; MOV $-8, R6; AND R6, R4\nMOV (R4), R5\n"


def fault_of(call, *arguments):
    with pytest.raises(gotool.Fault) as caught:
        call(*arguments)
    return caught.value


@pytest.mark.parametrize("size", SIZES)
def test_a_read_before_the_start_is_a_fault(function, size):
    peek = function("(p []byte) byte", "MOV p_base+0(FP), R4\nLOADB -1(R4), R5\nMOVB R5, ret+24(FP)")
    fault = fault_of(peek, bytes(size))
    assert (fault.kind, fault.line, fault.argument, fault.offset, fault.is_write) == (
        "out-of-bounds",
        4,
        "p",
        -1,
        False,
    )


def test_rounding_an_address_down_is_wrong_only_if_the_outcome_shows_it(function):
    assert function("(p []byte) int", ROUND_DOWN + "MOV $1, R5; MOV R5, ret+24(FP)")(bytes(3)) == 1
    fault = fault_of(function("(p []byte) int", ROUND_DOWN + "MOV R5, ret+24(FP)"), bytes(3))
    assert (fault.kind, fault.line, fault.offset, fault.size) == ("out-of-bounds", 4, -5, 8)
    out = [0]
    fault = fault_of(function("(p []byte, q *int)", ROUND_DOWN + "MOV q+24(FP), R4; MOV R5, (R4)"), bytes(3), out)
    assert (fault.line, out) == (4, [0])


def test_writing_back_a_word_that_starts_before_the_buffer(function):
    assert fault_of(function("(p []byte)", ROUND_DOWN + "MOV R5, (R4)"), bytearray(3)).line == 5


@pytest.mark.parametrize("table", ["t<>", "w<>", "·v"])
def test_a_read_before_a_table(build, table):
    data = "GLOBL t<>(SB), RODATA, $16; GLOBL w<>(SB), NOPTR, $16"
    text = f"{data}\nTEXT ·f(SB), $0\nMOV ${table}(SB), R4\nMOV -8(R4), R5\nMOV R5, ret+0(FP); RET"
    fault = fault_of(build("var v [2]int\nfunc f() int", text)["f"])
    assert (fault.kind, fault.line) == ("out-of-bounds", 5)


def test_variables_change_once(build):
    text = "TEXT ·f(SB), $0\nMOV ·n(SB), R4; ADD $1, R4; MOV R4, ·n(SB); RET"
    package = build("var n = 0\nfunc f(p []byte)", text)
    package["f"](b"abc")
    package["f"].call([b"abc"], gotool.Conditions(undo=True))
    assert package["n"] == 1


def test_a_returned_pointer_follows_the_callers_object(function):
    second = function("(p *byte) *byte", "MOV p+0(FP), R4; ADD $1, R4; MOV R4, ret+8(FP)")
    data = bytearray(b"abc")
    pointer = second(data)
    assert second(b"xyz").read(2) == b"yz"
    assert pointer.read(2) == b"bc"
    pointer.write(b"B")
    assert (data, second(pointer).read(1)) == (b"aBc", b"c")
    with pytest.raises(gotool.Error):
        pointer.read(3)


def test_a_returned_pointer_into_numbers_keeps_the_guests_byte_order(function, arch):
    same = function("(p *uint16) *uint16", "MOV p+0(FP), R4; MOV R4, ret+8(FP)")
    array, order = np.array([1, 2], np.uint16), "big" if arch == "ppc64" else "little"
    pointer, of_list = same(array), same([7, 8])
    same([9, 9])
    pointer.write((5).to_bytes(2, order), 2)
    assert (list(array), of_list.read(2)) == ([1, 5], (7).to_bytes(2, order))


def test_a_pointer_into_the_stack_ends_with_its_call(function):
    leak = function("(p *byte) *byte", "MOV SP_, R4; MOV R4, ret+8(FP)")
    pointer = leak(None)
    with pytest.raises(gotool.UsageError, match="call that is over"):
        pointer.read(1)
    with pytest.raises(gotool.UsageError, match="call that is over"):
        leak(pointer)


CALLS_GO = """TEXT ·f(SB), $48-40
    MOV p_base+0(FP), R4; MOV R4, ARG0; MOV p_len+8(FP), R4; MOV R4, ARG8; MOV R4, ARG16
    CALL ·g(SB)
    MOV ARG24, R4; LOADB (R4), R5; MOV at+24(FP), R6; ADD R6, R4
    MOVB R5, (R4)
    MOV R5, ret+32(FP)
    RET
TEXT ·double(SB), $0
    MOV p_base+0(FP), R4; LOADB (R4), R5; ADD R5, R5; MOVB R5, (R4); MOV ·n(SB), R4; ADD $1, R4; MOV R4, ·n(SB); RET"""
DECLARATIONS = """import "unsafe"
var n = 0
func f(p []byte, at int) int
func double(p *byte)
func g(p *byte, _, _ int) unsafe.Pointer { return nil }"""


@pytest.mark.parametrize("size", SIZES)
def test_a_stand_in_is_called_once_and_may_call_back(build, size):
    package, calls = build(DECLARATIONS, CALLS_GO), []

    def g(p, *_):
        calls.append(p)
        p.write(b"\3")
        package["double"](p)
        inner = bytearray(b"\5")
        package["double"](inner)
        assert inner == b"\x0a"
        return p

    package.stand_in("g", g)
    data = bytearray(size)
    assert (package["f"](data, 1), data[:3], len(calls), package["n"]) == (6, b"\6\6\0", 1, 2)
    fault = fault_of(package["f"], data, -1)
    assert (fault.line, fault.offset, len(calls), package["n"]) == (6, -1, 2, 2)


def test_a_limit_in_blocks_ends_every_run_at_one_place(function):
    spin = function("(p *int)", "MOV p+0(FP), R4\nloop: MOV (R4), R5; ADD $1, R5; MOV R5, (R4); JMP loop")
    fault = fault_of(spin.call, [[0]], gotool.Conditions(block_limit=1000))
    assert (fault.kind, fault.line) == ("block-limit", 4)


def test_a_stop_at_one_instruction(function):
    double = function("(n int) int", "MOV n+0(FP), R5\nADD R5, R5\nMOV R5, ret+8(FP)")
    process, seen = double.process, []
    pc = process.address_of(double.symbol) + 4
    assert double.call([21], gotool.Conditions(stops={pc: lambda _: seen.append(process.read("R5"))})) == 42
    assert (seen, double(1)) == ([21], 2)


def test_a_call_of_a_panic_is_told_by_its_symbol(function):
    fault = fault_of(function("()", "JMP runtime·panicdivide(SB)"))
    assert (fault.kind, fault.symbol) == ("panic", "runtime.panicdivide")
    fault = fault_of(function("()", "JMP ·throwaway(SB)"))
    assert (fault.kind, fault.symbol) == ("missing-symbol", "p.throwaway")


KEEPS = """TEXT ·keep(SB), $0
    MOV p+0(FP), R4; MOV R4, ·kept(SB); RET
TEXT ·get(SB), $0
    MOV ·kept(SB), R4; LOADB (R4), R5; MOVB R5, ret+8(FP); RET
TEXT ·set(SB), $0
    MOV ·kept(SB), R4; MOVB R5, (R4); RET"""


@pytest.mark.parametrize("kind", [bytearray, list])
def test_a_pointer_that_the_guest_keeps_never_leads_to_another_buffer(build, kind):
    package = build("var kept *byte\nfunc keep(p *byte)\nfunc get(other *byte) byte\nfunc set()", KEEPS)
    package["keep"](b"a")
    assert package["get"](b"x") == ord("a")
    data = kind(b"b")
    package["keep"](data)
    assert package["get"](b"x") == ord("b")
    assert "kept from an earlier call" in str(fault_of(package["set"]))
    data[0] = 0
    assert "has changed since" in str(fault_of(package["get"], b"x"))


def test_go_code_can_keep_a_slice_that_it_is_given(build):
    go = "type T struct{ b []byte }\nfunc New(b []byte) *T { return &T{b} }"
    package = build(go + "\nfunc First(t *T, _ []byte) byte { return t.b[0] }")
    first, second = package["New"](b"a"), package["New"](b"b")
    assert [package["First"](each, b"x") for each in (first, second)] == list(b"ab")
