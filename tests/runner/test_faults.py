"""Each way that guest code can go wrong ends in a Fault that names the line."""

import signal
import socket
import threading

import pytest

import gotool
from gotool.emu.engine import READ, WRITE
from gotool.emu.memory import PAGE, PRIVATE_END, PRIVATE_START, PROGRAM_START
from gotool.runner.conditions import Conditions

END = "MOV p_base+0(FP), R4\nMOV p_len+8(FP), R5\nADD R5, R4\n"  # so the next line is 6
POKE_BEFORE = "MOV p_base+0(FP), R4; MOV b+24(FP), R5; MOVB R5, -1(R4)"


def fault_of(call, *arguments):
    with pytest.raises(gotool.Fault) as caught:
        call(*arguments)
    return caught.value


@pytest.mark.parametrize("size", [0, 1, 17, 4096, 70000])
@pytest.mark.parametrize(("line", "verb"), [("LOADB (R4), R6", "read"), ("MOVB R5, (R4)", "write")])
def test_one_byte_past_the_end(function, size, line, verb):
    fault = fault_of(function("(p []byte)", END + line), bytearray(size))
    assert (fault.kind, fault.line, fault.argument, fault.offset, fault.size) == ("out-of-bounds", 6, "p", size, 1)
    assert f"{verb} of 1 byte at p+{size}, past the end of p" in str(fault)


def test_a_page_that_a_longer_buffer_had_is_out_of_bounds_for_the_next(function):
    peek = function("(p []byte)", f"{END}ADD ${-2 * PAGE}, R4\nLOADB (R4), R4")
    peek.call([bytes(2 * PAGE)], Conditions(guard="end"))
    assert fault_of(peek.call, [bytes(1)], Conditions(guard="end")).line == 7


def test_an_access_across_the_end_is_reported_whole(function):
    fault = fault_of(function("(p []byte)", END + "ADD $-3, R4\nMOV (R4), R4"), bytes(20))
    assert (fault.line, fault.offset, fault.size) == (7, 17, 8)


def test_a_write_before_the_start_changes_nothing_and_the_package_goes_on(function):
    body = "MOV p_base+0(FP), R4\nMOV at+24(FP), R5\nMOV $7, R6\nMOVB R6, 1(R4)\nADD R5, R4\nMOVB R6, (R4)"
    poke, data = function("(p []byte, at int)", body), bytearray(5)
    fault = fault_of(poke, data, -2)
    assert (fault.kind, fault.line, fault.offset, data) == ("out-of-bounds", 8, -2, bytes(5))
    poke(data, 4)
    assert data == b"\0\7\0\0\7"
    data.append(0)  # no view of it is left


def test_copying_between_the_bytes_before_two_buffers(function):
    body = "MOV a_base+0(FP), R4\nMOV b_base+24(FP), R5\nLOADB -1(R5), R6\nMOVB R6, -1(R4)"
    assert fault_of(function("(a, b []byte)", body), bytearray(5), bytearray(5)).line == 6


def test_a_read_before_the_start_faults_with_the_guard_there(function):
    peek = function("(p []byte)", "MOV p_base+0(FP), R4\nLOADB -1(R4), R5")
    peek.call([b"abc"], Conditions(guard="end"))
    assert fault_of(peek.call, [b"abc"], Conditions(guard="start")).offset == -1


@pytest.mark.parametrize(("signature", "value"), [("(p []byte)", b"abc"), ("(p string)", "abc"), ("(p []byte)", (1,))])
def test_a_write_to_a_read_only_buffer(function, signature, value):
    fault = fault_of(function(signature, "MOV p_base+0(FP), R4\nMOVB R5, (R4)"), value)
    assert (fault.kind, fault.line, fault.argument) == ("read-only", 4, "p")


def test_a_write_to_the_read_only_part_of_overlapping_views(function):
    view = memoryview(bytearray(16))
    write = function("(a, b []byte)", "MOV b_base+24(FP), R4\nMOV $1, R5\nMOVB R5, 7(R4)")
    fault = fault_of(write, view[:8], view[4:12].toreadonly())
    assert (fault.kind, fault.line, fault.argument, fault.offset) == ("read-only", 5, "b", 7)


@pytest.mark.parametrize(
    ("body", "kind", "line"),
    [
        ("MOV $0, R4\nMOV 8(R4), R5", "nil-pointer", 4),
        ("MOV $0x7777777777770, R4\nMOV R5, (R4)", "wild-pointer", 4),
        ("MOV $-8, R4\nMOV (R4), R5", "wild-pointer", 4),
        ("MOV $0x123450, R4\nCALL (R4)", "bad-jump", 4),
        ("MOV $1, R4\nSYSCALL", "system-call", 4),
        ("MOV $1, R4\nWORD $0", "illegal-instruction", 4),
        ("MOV $1, R4\nCALL ·nowhere(SB)", "missing-symbol", 4),
        ("MOV $1, R4\nJMP ·nowhere(SB)", "missing-symbol", 4),
        ("MOV $1, R4\nMOV ·nothing(SB), R4", "missing-symbol", 4),
        ("MOV $·f(SB), R4\nMOV R5, (R4)", "read-only", 4),
        ("MOV SP_, R4\nMOV R5, 200(R4)", "caller-frame", 4),
        ("MOV g, R4\nMOV R5, 16(R4)", "runtime-state", 4),
        ("ADD $-16, SP_", "stack-pointer", 4),
        ("CALL ·f(SB)", "stack-overflow", 2),
    ],
)
def test_kinds(function, arch, body, kind, line):
    if arch.startswith("ppc64"):
        body = body.replace("CALL (R4)", "MOVD R4, CTR; CALL (CTR)")
    fault = fault_of(function("()", body))
    assert (fault.kind, fault.line) == (kind, line), fault


def test_running_past_the_end(build):
    package = build("func f()", "TEXT ·f(SB), NOSPLIT, $0\nMOV $1, R4\nTEXT ·g(SB), NOSPLIT, $0\nRET")
    fault = fault_of(package["f"])
    assert (fault.kind, fault.line) == ("no-return", 3)


def test_backtrace_through_frames_and_macros(build):
    text = """#define LOAD MOV (R4), R4
        TEXT ·f(SB), $32
            CALL middle<>(SB)
            RET
        TEXT middle<>(SB), $64
            CALL leaf<>(SB)
            RET
        TEXT leaf<>(SB), NOSPLIT, $0
            LOAD
            RET"""
    fault = fault_of(build("func f()", text)["f"])
    assert [(frame.function, frame.position.line) for frame in fault.backtrace] == [
        ("leaf", 10),
        ("middle", 7),
        ("f", 4),
    ]
    assert "in macro LOAD" in str(fault)


def test_an_endless_loop_ends_at_the_time_limit(function):
    spin = function("(n int)", "MOV n+0(FP), R5\nloop: IFZERO done; ADD $1, R4; JMP loop\ndone:", time_limit=0.05)
    fault = fault_of(spin, 1)
    assert (fault.kind, fault.line) == ("time-limit", 4)
    assert spin(0) is None


@pytest.mark.parametrize("body", ["ADD $1, R4", "MOV (R4), R5; ADD $4096, R4; ADD $-1, R6; MOV R6, R5; IFZERO again"])
def test_ctrl_c(function, body):
    """The second loop spends its time in the hook that fills the TLB, where Python runs the signal's handler."""
    spin = function("(p []byte)", f"again: MOV p_base+0(FP), R4; MOV $1000, R6\nloop: {body}; JMP loop")
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's background job starts with it ignored.
    threading.Timer(0.1, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        spin(bytes(4096 * 1000))


def test_a_result_that_points_nowhere(function):
    fault = fault_of(function("() string", "MOV $8, R4\nMOV R4, ret_base+0(FP)\nMOV R4, ret_len+8(FP)"))
    assert "result that points to 8 bytes at 0x8" in str(fault)


@pytest.mark.parametrize(
    ("arch", "cpu", "text"),
    [
        ("arm64", "armv8.0", "LDADDD R1, (RSP), R2"),
        ("ppc64le", "power8", "MODUD R1, R1, R3"),
        ("loong64", "la64", "VADDB V1, V2, V3"),
    ],
)
def test_an_older_cpu_refuses_newer_instructions(arch, cpu, text):
    gotool.run(text, arch=arch)
    with pytest.raises(gotool.Fault, match=f"{text.split()[0]}: illegal instruction on {cpu}"):
        gotool.run(text, arch=arch, cpu=cpu)


def test_a_store_that_no_hook_sees():
    with pytest.raises(gotool.Fault, match=r"<text>:2:.* before the start of R3"):
        gotool.run("ADD $1, R4\nDCBZ (R3)\nADD $1, R4", {"R3": bytearray(100)}, arch="ppc64")


def test_an_endless_loop_of_an_instruction_that_python_computes():
    with pytest.raises(gotool.Fault, match="time limit"):
        gotool.run("loop: MRS DIT, R0; B loop", arch="arm64", time_limit=0.05)


def test_no_likely_byte_hides_in_the_canary_of_a_large_buffer(function):
    poke = function("(p []byte, b int)", POKE_BEFORE)
    for size, value in enumerate([0, 1, 0x55, 0x7F, 0x80, 0xA5, 0xAA, 0xCC, 0xDE, 0xEE, 0xFE, 0xFF], 100_000):
        assert fault_of(poke, bytearray(size), value).offset == -1


def test_no_byte_at_all_hides_before_a_small_buffer(function):
    poke = function("(p []byte, b int)", POKE_BEFORE)
    assert {fault_of(poke, bytearray(5), value).offset for value in range(0x81, 0x100)} == {-1}


def test_a_long_call_on_a_small_buffer_changes_it_once(function):
    body = """MOV p_base+0(FP), R4; MOV n+24(FP), R5
        loop: MOV (R4), R6; ADD $1, R6; MOV R6, (R4); ADD $-1, R5; IFNONZERO loop"""
    counter = [0]
    function("(p []int, n int)", body)(counter, 10_000_000)
    assert counter == [10_000_000]


def test_writing_back_what_lay_before_the_start(function):
    body = "MOV p_base+0(FP), R4; MOV at+24(FP), R5; ADD R5, R4; MOV (R4), R5\nMOV R5, (R4)"
    rewrite = function("(p []byte, at int)", body)
    for size in (8, 100_000, 9):  # the large call ends the watch, and the next starts it again
        rewrite(bytearray(size), 0)
    fault = fault_of(rewrite, bytearray(9), -7)
    assert (fault.kind, fault.line, fault.offset, fault.size) == ("out-of-bounds", 4, -7, 8)


@pytest.mark.parametrize(
    ("flags", "access", "place"),
    [
        ("RODATA", "MOV 16(R4), R5", "read of 8 bytes at b+16"),
        ("RODATA", "MOV 12(R4), R5", "read of 8 bytes at b+12"),
        ("NOPTR", "MOV R5, 16(R4)", "write of 8 bytes at b+16"),
        ("NOPTR", "MOV R5, -8(R4)", "write of 8 bytes at b-8"),
    ],
)
def test_an_access_cannot_run_from_one_symbol_into_another(build, flags, access, place):
    data = "; ".join(f"GLOBL {name}<>(SB), {flags}, $16" for name in "abc")
    package = build("func f()", f"{data}\nTEXT ·f(SB), $0\nMOV $b<>(SB), R4; MOV 8(R4), R5\n{access}\nRET")
    fault = fault_of(package["f"])
    assert (fault.kind, fault.line, fault.message) == ("out-of-bounds", 5, f"{place}, outside it")


@pytest.mark.parametrize(
    ("value", "access", "message"),
    [
        ("[]int{1, 2}", "MOV 16(R4), R5", "read of 8 bytes at v+16, past the end of v (16 bytes)"),
        ('[]byte("abc")', "MOVB R5, (R4); MOVB R5, -1(R4)", "write of 1 byte at v-1, before the start of v (3 bytes)"),
        ('"abc"', "MOVB R5, 1(R4)", "write of 1 byte at v+1, but v is read-only"),
    ],
)
def test_what_a_variable_points_to_is_guarded(function, value, access, message):
    fault = fault_of(function("()", f"MOV ·v(SB), R4\n{access}", go=f"var v = {value}"))
    assert (fault.line, fault.message) == (4, message)


def test_a_write_before_a_go_variable(function):
    fault = fault_of(function("()", "MOV $·v(SB), R4\nMOV R5, -8(R4)", go="var v [2]int"))
    assert (fault.kind, fault.line, fault.message) == ("out-of-bounds", 4, "write of 8 bytes at v-8, outside it")


@pytest.mark.parametrize("arch", ["arm64"])
def test_a_misaligned_jump_to_bytes_that_would_abort_unicorn(function):
    """The last half of one instruction and the first of the next make 0x0e402c00, an undefined FP16 operation."""
    body = "ADR bytes, R4; ADD $2, R4\nJMP (R4)\nbytes: WORD $0x2c000000; WORD $0x91000e40"
    fault = fault_of(function("()", body))
    assert (fault.kind, fault.line) == ("bad-jump", 4)


def test_zeroing_a_cache_line_is_one_wide_store():
    with pytest.raises(gotool.Fault, match="write of 64 bytes at R1-54, before the start of R1"):
        gotool.run("DC ZVA, R1", {"R1": bytearray(10)}, arch="arm64")


@pytest.mark.parametrize("word", [0xFF81710C, 0xFC03058E, 0xFFFE058E])
def test_setting_the_decimal_rounding_mode_is_refused(word):
    with pytest.raises(gotool.Fault, match="cannot run this instruction"):
        gotool.run(f"WORD ${word}", arch="ppc64")


def test_the_guest_can_read_nothing_of_the_emulators_in_the_low_addresses(function):
    peek = function("(p uintptr)", "MOV p+0(FP), R4; LOADB (R4), R5")
    peek(PROGRAM_START)
    memory = peek.process.cpu.memory
    assert not any(memory.allows(page, 1, READ | WRITE) for page in range(PRIVATE_START, PRIVATE_END, PAGE))


def test_nothing_lies_at_a_round_address(function):
    peek = function("(p uintptr)", "MOV p+0(FP), R4; LOADB (R4), R5")
    assert {fault_of(peek, 1 << bit).address for bit in range(64)} == {1 << bit for bit in range(64)}


@pytest.mark.parametrize("arch", ["arm64"])
def test_a_signal_during_a_call_still_wakes_an_event_loop(build):
    package = build("func f()\nfunc g() {}", "TEXT ·f(SB), $16\nCALL ·g(SB)\nRET")
    package.stand_in("g", lambda: signal.raise_signal(signal.SIGTERM))
    reader, writer = socket.socketpair()
    writer.setblocking(False)
    reader.settimeout(5)
    handler, descriptor = signal.signal(signal.SIGTERM, lambda *_: None), signal.set_wakeup_fd(writer.fileno())
    with reader, writer:
        try:
            package["f"]()
            assert reader.recv(1)[0] == signal.SIGTERM
        finally:
            signal.signal(signal.SIGTERM, handler)
            assert signal.set_wakeup_fd(descriptor) == writer.fileno()
