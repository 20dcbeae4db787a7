"""Values of each Go type go in and come out, under both ABIs."""

import array
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import gotool
from gotool.runner.conditions import Conditions

TYPES = """
import "unsafe"
var _ unsafe.Pointer
type Word uint32
type Point struct { x int8; y float32; z uint64 }
type Nest struct { name string; at Point; more [2]int16 }
type State struct { h [4]uint32; n uint64 }
"""
VALUES = [
    ("int8", -128),
    ("uint16", 65535),
    ("Word", 0xFFFFFFFF),
    ("int64", -(2**63)),
    ("uintptr", 2**64 - 1),
    ("bool", True),
    ("float32", -1.5),
    ("float64", 1e300),
    ("complex64", 1 - 2j),
    ("complex128", 0.1 + 1e200j),
    ("string", "héllo\udcff"),
    ("[]byte", b"abc"),
    ("[]int32", [1, -2, 3]),
    ("[]string", ["a", "", "bc"]),
    ("[][]uint16", [[1], [2, 3]]),
    ("[3]byte", b"xyz"),
    ("[1]float64", [2.5]),
    ("[0]int", []),
    ("Point", {"x": -1, "y": 0.5, "z": 7}),
    ("Nest", {"name": "n", "at": {"x": 1, "y": 2.0, "z": 3}, "more": [4, -5]}),
    ("*int", None),
    ("error", None),
]
COPY = """
    MOV dst+0(FP), R4; MOV src+8(FP), R6; MOV n+16(FP), R5
loop: IFZERO done; LOADB (R6), R7; MOVB R7, (R4); ADD $1, R4; ADD $1, R6; ADD $-1, R5; JMP loop
done:"""


def test_every_type_on_the_stack(build):
    """The function copies its arguments' bytes to its results."""
    body = "MOV $x+0(FP), R6; MOV ·size(SB), R5; MOV R6, R4; ADD R5, R4;" + COPY.split("\n", 2)[2]
    package = build(TYPES + "var size int", f"TEXT ·f(SB), NOSPLIT, $0\n{body}\nRET")
    for type, value in VALUES:
        echo = package.function("f", f"func(a byte, x {type}) (byte, {type})")
        package["size"] = echo.convention.places.results_offset
        assert echo(9, value) == (9, value), type


def test_every_type_in_registers(arch):
    """Arguments and results take the same registers, so an empty function returns what it was given."""
    package = gotool.load(gotool.assemble("TEXT ·f<ABIInternal>(SB), 4, $0\nRET", arch=arch, package="runtime"))
    stacked = ("[3]byte", "Nest", "Word")
    for type, value in (each for each in VALUES if each[0] not in stacked):
        type = type.replace("Point", "struct { x int8; y float32; z uint64 }")
        echo = package.function("f", f"func(a float64, b int16, x {type}) (float64, int16, {type})")
        assert echo(0.25, -2, value) == echo.call((0.25, -2, value), Conditions(junk=1)) == (0.25, -2, value), type


@pytest.mark.parametrize(
    ("arch", "body"),
    [
        ("arm64", "MOVD s+0(FP), R0; ADD R15, R0; FADDS F1, F0"),
        ("ppc64", "MOVD s+0(FP), R3; ADD R17, R3; FADDS F2, F1"),
        ("loong64", "MOVV s+0(FP), R4; ADDV R19, R4; ADDF F1, F0"),
    ],
)
def test_what_does_not_fit_in_registers_goes_on_the_stack(arch, body):
    count = 12 if arch == "ppc64" else 16
    package = gotool.load(
        gotool.assemble(f"TEXT ·f<ABIInternal>(SB), 4, $0\n{body}\nRET", arch=arch, package="runtime")
    )
    add = package.function("f", f"func({'int, ' * (count + 1)} float32, float32) (int, float32)")
    assert add(*range(1, count + 1), 100, 1.5, 2.0) == (100 + count, 3.5)


def test_typed_arrays_take_the_guests_byte_order(function, arch):
    increment = function("(p []uint64)", "MOV p_base+0(FP), R4; MOV (R4), R5; ADD $1, R5; MOV R5, (R4)")
    for values in np.array([255, 7], "<u8"), np.array([[255], [7]], ">u8"), array.array("Q", [255, 7]), [255, 7]:
        increment(values)
        assert list(np.ravel(values)) == [256, 7]
    order = "big" if arch == "ppc64" else "little"
    raw = bytearray((255).to_bytes(8, order))
    increment(raw)
    assert int.from_bytes(raw, order) == 256


def test_a_struct_behind_a_pointer(function):
    count = function("(s *State)", "MOV s+0(FP), R4; MOV 16(R4), R5; ADD $1, R5; MOV R5, 16(R4)", TYPES)
    state = {"n": 255}
    count(state)
    assert state == {"n": 256, "h": [0] * 4}
    record = np.array([([1, 2, 3, 4], 255)], [("h", "u4", 4), ("n", "u8")])
    count(record)
    assert (list(record["h"][0]), record["n"][0]) == ([1, 2, 3, 4], 256)
    with pytest.raises(TypeError, match="dtype is uint32"):
        count(np.zeros(6, np.uint32))


def test_only_the_fields_and_the_items_that_changed_are_replaced(function):
    types = "type Reader struct { data []uint32; at int }"
    advance = "MOV 24(R4), R5; ADD $1, R5; MOV R5, 24(R4)"
    data = array.array("I", [1, 2])
    reader = {"data": data, "at": 4}
    function("(r *Reader)", f"MOV r+0(FP), R4; {advance}", types)(reader)
    assert reader["data"] is data and reader["at"] == 5
    readers = [{"data": [3], "at": 0}, reader]
    function("(r []Reader)", f"MOV r_base+0(FP), R4; {advance}", types)(readers)
    assert readers[0] == {"data": [3], "at": 1} and readers[1] is reader


def test_overlapping_views_overlap_in_the_guest(function):
    copy, data = function("(dst, src *byte, n int)", COPY), bytearray(b"abcdef")
    copy(memoryview(data)[1:], memoryview(data)[:5], 5)
    assert data == b"aaaaaa"
    same = function(
        "(a, b []byte) int",
        "MOV a_base+0(FP), R4; MOV b_base+24(FP), R5; SUBTRACT; MOV R5, ret+48(FP)".replace(
            "SUBTRACT", "SUBV R4, R5" if copy.process.backend.arch == "loong64" else "SUB R4, R5"
        ),
    )
    numbers, text = np.arange(10, dtype=np.uint8), b"read-only"
    assert (same(data, data), same(numbers[2:], numbers[5:7]), same(memoryview(text)[3:], text)) == (0, 3, -3)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ((1, b""), "takes 4 arguments, not 2"),
        ((256, [], 0.0, None), "n is a uint8, and 256 is out of its range 0 to 255"),
        ((1.0, [], 0.0, None), "takes an int, not float"),
        ((1, "text", 0.0, None), "p is a []uint32 and takes a buffer"),
        ((1, bytes(5), 0.0, None), "5 bytes are not a multiple of 4"),
        ((1, np.zeros(2, np.int32), 0.0, None), "dtype is int32"),
        ((1, np.zeros(4, np.uint8), 0.0, None), "dtype is uint8"),
        ((1, np.zeros(4, np.uint32)[::2], 0.0, None), "not contiguous"),
        ((1, [-1], 0.0, None), "p[0] is a uint32"),
        ((1, [], 1e39, None), "out of its range"),
        ((1, [], "1", None), "takes a float, not str"),
        ((1, [], 0.0, bytes(15)), "needs 16 bytes, but has 15"),
        ((1, [], 0.0, 4096), "not int"),
    ],
)
@pytest.mark.parametrize("arch", ["ppc64"])
def test_wrong_arguments_show_the_signature(function, arguments, complaint):
    signature = "(n uint8, p []uint32, x float32, key *[16]byte)"
    with pytest.raises(gotool.UsageError) as caught:
        function(signature, "")(*arguments)
    assert complaint in str(caught.value)
    assert f"func f{signature}" in str(caught.value)


def test_a_large_buffer_between_small_ones(testdata, arch):
    total = gotool.load(testdata / "bytesum", arch=arch)["Sum"]
    assert [total(b"\3" * size) for size in (5, 3 << 20, 4097, 5)] == [15, 9 << 20, 3 * 4097, 15]


def test_threads_share_a_package(testdata, arch):
    total = gotool.load(testdata / "bytesum", arch=arch)["Sum"]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda n: total(b"\1" * n), range(200))) == list(range(200))


def test_junk_shows_what_was_never_set(function):
    body = "MOV R9, a+0(FP); MOV t-8(SP), R4; MOV R4, b+8(FP)"
    leak = function("() (a, b, c uint64)", body, frame=16)
    first, second = (leak.call((), Conditions(junk=seed)) for seed in (1, 2))
    assert all(x != y for x, y in zip(first, second, strict=True))
    assert leak.call((), Conditions(junk=1)) == first
    assert leak() == (0, 0, 0)


def test_gaps_choose_the_alignment(function):
    address = function("(p []byte) uintptr", "MOV p_base+0(FP), R4; MOV R4, ret+24(FP)")
    assert address(bytes(10)) % 65536 == 65536 - 10
    assert address.call([bytes(10)], Conditions(gaps={"p": 3})) % 65536 == 65536 - 13
    assert address.call([bytes(10)], Conditions(guard="start", gaps={"p": 3})) % 65536 == 3


def test_trace_and_count(function):
    store = function("(p []byte)", "MOV p_base+0(FP), R4\nMOV $0x1234567, R5\nMOVB R5, 2(R4)")
    trace = store.trace(bytearray(4))
    assert [step.line for step in trace] == [3, 4, 5, 6]
    assert trace.steps[1].registers["R5"] == 0x1234567
    assert trace.steps[2].memory == [("p+2", b"\x67")]
    assert trace.instructions == store.count(bytearray(4)) > 4
    with pytest.raises(gotool.Fault) as caught:
        store.trace(bytearray(2))
    assert [step.line for step in caught.value.trace] == [3, 4, 5]


@pytest.mark.parametrize("arch", ["arm64"])
def test_limits_on_arguments(function):
    with pytest.raises(gotool.UsageError, match="limit of 500"):
        function("(p [][]byte)", "")([bytearray(1) for _ in range(500)])
    with pytest.raises(gotool.UsageError, match="limit of 16 MB"):
        function("(p [1<<40]int)", "")


def test_the_manual_shows_the_example_test(testdata):
    root = testdata.parent
    assert (root / "tests/runner/test_bytesum.py").read_text("utf-8") in (root / "docs/run.md").read_text("utf-8")
