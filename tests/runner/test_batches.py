"""Batches, and the guard that the guest sets up by itself."""

import numpy as np
import pytest

import gotool
from gotool import Conditions
from gotool.runner.batch.table import POINTER_BASE
from gotool.runner.call import call
from gotool.runner.guards.plans import Extent, plan_call
from gotool.runner.routines import GoFunction

PLACEMENTS = [Conditions(guard="end"), Conditions(guard="start", junk=1, gaps={"a": 3})]
POKE = "MOV p_base+0(FP), R4; MOV at+24(FP), R5; ADD R5, R4; MOV $1, R5; MOVB R5, (R4)"


def random_bytes(*shape):
    return np.random.default_rng(sum(shape)).integers(0, 256, shape, dtype=np.uint8)


@pytest.mark.parametrize("conditions", PLACEMENTS)
def test_every_length(testdata, arch, conditions):
    package = gotool.load(testdata / "bytesum", arch=arch)
    dst, a, b = random_bytes(3, 100, 99)
    lengths = np.arange(100)
    done = package["Xor"].batch(
        [bytearray(99), bytes(99), bytes(99)],
        {"dst": dst, "a": a, "b": b},
        {"dst": lengths, "a": lengths, "b": lengths},
        conditions,
    )
    used = np.arange(99) < lengths[:, None]
    assert not done.faulted.any()
    np.testing.assert_array_equal(done.buffers["dst"], np.where(used, a ^ b, dst))
    sums = package["Sum"].batch([bytes(99)], {"p": a}, {"p": lengths}, conditions.changed(gaps={}))
    np.testing.assert_array_equal(sums.numbers("ret"), (a * used).sum(axis=1))


def test_the_same_buffer_twice(testdata, arch):
    shared, (a, b) = bytearray(20), random_bytes(2, 5, 20)
    done = gotool.load(testdata / "bytesum", arch=arch)["Xor"].batch([shared, shared, bytes(20)], {"a": a, "b": b})
    np.testing.assert_array_equal(done.buffers["dst"], a ^ b)


@pytest.mark.parametrize("conditions", PLACEMENTS)
def test_a_stray_write_faults_its_own_row_only(function, conditions):
    poke, places = function("(p []byte, at int)", POKE), np.arange(-20, 30)
    done = poke.batch([bytearray(10), 0], {"at": places}, conditions=conditions)
    np.testing.assert_array_equal(done.faulted, (places < 0) | (places >= 10))
    np.testing.assert_array_equal(done.buffers["p"][20:30], np.eye(10))
    assert poke.batch([bytes(10), 0], {"at": [3]}).faulted.all()
    few = poke.batch([bytearray(10), 0], {"at": [10, 0, 10, 0]}, most_faults=2)
    assert (few.ran, list(few.faulted)) == (3, [True, False, True, True])


@pytest.mark.parametrize(
    "slip",
    [
        "ADD $-16, SP_",
        "MOV SP_, R4; MOV R5, 200(R4)",
        "MOV $·v(SB), R4; MOV R5, -8(R4)",
        "spin: ADD $1, R4; JMP spin",
        "JMP runtime·panicdivide(SB)",
    ],
)
def test_other_faults_are_put_on_their_rows(function, slip):
    f = function("(n int)", f"MOV n+0(FP), R5; IFZERO done\n{slip}\ndone:", go="var v int")
    done = f.batch([0], {"n": [0, 1, 0, 0, 1]}, conditions=Conditions(guard="end", block_limit=5000))
    assert list(done.faulted) == [False, True, False, False, True]
    assert done.panicked.sum() == 2 * ("panic" in slip)


def test_a_limit_in_blocks_is_for_each_row(function):
    count = function("(n int)", "MOV n+0(FP), R5\nloop: ADD $-1, R5; IFNONZERO loop")
    assert not count.batch([1], {"n": [500] * 50}, conditions=Conditions(guard="end", block_limit=1000)).faulted.any()


def test_what_is_unset_holds_the_junk_of_a_single_call(function):
    leak = function("(n int) (a, b int, c float64)", "MOV R7, a+8(FP); FMOV F9, c+24(FP)")
    for junk in 0, 5:
        conditions = Conditions(guard="end", junk=junk)
        done, (a, _, c) = leak.batch([0], {"n": [1, 2]}, conditions=conditions), leak.call([0], conditions)
        assert (list(done.numbers("a")), repr(float(done.numbers("c")[1]))) == ([a, a], repr(c))
        assert bool(done.numbers("b").all()) == bool(junk)


def test_slices_inside_slices_and_pointer_results(function):
    body = """MOV rows_base+0(FP), R4; MOV 24(R4), R6; MOV 32(R4), R5; ADD R6, R5; MOV at+24(FP), R6; ADD R6, R5
        LOADB (R5), R6; MOV (R4), R4; MOVB R6, (R4); MOV R5, ret+32(FP)"""
    f, second = function("(rows [][]byte, at int) *byte", body), random_bytes(3, 8)
    columns = {"rows[1]": second, "at": [-1, -1, 0]}
    done = f.batch([[bytearray(1), bytes(8)], 0], columns, {"rows[1]": np.array([8, 5, 5])})
    assert list(done.faulted) == [False, False, True]
    assert list(done.buffers["rows[0]"][:2, 0]) == [second[0, 7], second[1, 4]]
    first, other = done.results["ret"].view(f"{f.process.codecs.order}u8")[:2, 0]
    assert (first - other, first // POINTER_BASE) == (3, 1)


@pytest.mark.parametrize("junk", [0, 1])
def test_arguments_and_results_in_registers(arch, junk):
    signature = "func(a int8, b struct{ x uint16; y float32 }, c float64, d [2]byte) (int8, uint16, float32, float64)"
    text = "TEXT ·f<ABIInternal>(SB), 4, $0\nRET"
    echo = gotool.load(gotool.assemble(text, arch=arch, package="runtime")).function("runtime.f", signature)
    columns = {"a": [-1, 5], "b.x": [65535, 2], "b.y": [1.5, -2.25], "c": [0.1, 1e300], "d": random_bytes(2, 2)}
    done = echo.batch([0, (0, 0), 0, b"ab"], columns, conditions=Conditions(guard="end", junk=junk))
    assert [list(done.numbers(name)) for name in done.results] == list(columns.values())[:4]


@pytest.mark.parametrize(("arch", "cpu"), [("arm64", "armv8.0"), ("ppc64le", "power8"), ("loong64", "la64")])
def test_the_guard_runs_on_the_oldest_cpus(testdata, arch, cpu):
    total = gotool.load(testdata / "bytesum", arch=arch, cpu=cpu)["Sum"]
    assert list(total.batch([bytes(2)], {"p": np.ones((2, 2), np.uint8)}).numbers("ret")) == [2, 2]


@pytest.mark.parametrize("arch", ["arm64"])
@pytest.mark.parametrize(
    ("columns", "lengths", "message"),
    [
        ({"q": [1]}, {}, "no argument or buffer q"),
        ({"p": [1]}, {}, "uint8 matrix"),
        ({"at": [1], "p": np.zeros((2, 4), np.uint8)}, {}, "same number of rows"),
        ({}, {"p": [5]}, "cannot have these lengths"),
    ],
)
def test_wrong_columns(function, columns, lengths, message):
    with pytest.raises(gotool.UsageError, match=message):
        function("(p []byte, at int)", POKE).batch([bytearray(4), 0], columns, lengths)


def wrapped(function, extents=None, **options):
    """Calls a function through the guest's guard, with the runner in the place of a Go caller."""
    process, routine = function.process, GoFunction(function.symbol, function.convention)
    plan = plan_call(function.convention.places, extents, **options)
    routine.entry = process.guest_guard.wrap(process.address_of(function.symbol), plan)
    return lambda *arguments: call(process, routine, arguments, Conditions(guard="end")), routine.entry


def test_a_slice_of_a_larger_array_is_guarded_at_its_own_end(function):
    poke = function("(p []byte, at int, all *byte)", POKE)
    guard, (guarded, entry) = poke.process.guest_guard, wrapped(poke)
    data = bytearray(10)
    guarded(memoryview(data)[2:6], 3, None)
    assert data[5] == 1
    guarded(memoryview(data)[2:6], 4, memoryview(data)[3:])  # a pointer of unknown extent keeps the slice in place
    assert (data[6], guard.counts(entry)) == (1, (2, 1))
    with pytest.raises(gotool.Fault) as caught:
        guarded(memoryview(data)[2:6], 4, data)
    near = guard.buffer_near(caught.value.address)
    assert (near.name, near.size, caught.value.address - near.address) == ("p", 4, 4)


def test_rows_are_followed_and_a_pointer_has_the_extent_of_a_count(function):
    body = """MOV rows_base+0(FP), R4; MOV 24(R4), R4; MOV p+24(FP), R5; MOV n+32(FP), R6; ADD R6, R5; ADD R6, R5
        LOADB -1(R5), R6; MOV at+40(FP), R7; ADD R7, R4; MOVB R6, (R4); MOV R4, ret+48(FP)"""
    f = function("(rows [][]byte, p *uint16, n, at int) *byte", body)
    guard, (guarded, _) = f.process.guest_guard, wrapped(f, {"p": Extent(count="n", scale=2)})
    rows = [bytearray(2), bytearray(3)]
    assert (guarded(rows, b"abcdef", 2, 1).read(2), rows) == (b"d\0", [bytes(2), b"\0d\0"])
    with pytest.raises(gotool.Fault):
        guarded(rows, b"abcdef", 2, -2)
    damage = guard.problem()
    near = guard.buffer_near(damage.address)
    assert (near.name, damage.address - near.address) == ("rows[1]", -2)


def test_a_function_that_would_grow_its_stack_is_let_through(function):
    f = function("(p []byte)", "")
    guarded, entry = wrapped(f, stack_check=1 << 30)
    guarded(b"abc")
    assert f.process.guest_guard.counts(entry) == (0, 0)


def test_a_go_function_whose_rows_may_panic(build):
    go = """func Pick(p []byte, i int, scale float32) (byte, float32) {
        copied := append([]byte(nil), p...)
        p[0]++
        return copied[i], scale * float32(len(p))
    }"""
    pick, rows, places = build(go)["Pick"], random_bytes(6, 4), np.array([0, 3, 4, 1, -1, 2])
    done = pick.batch([bytearray(4), 0, 1.5], {"p": rows, "i": places})
    fine = ~done.faulted
    assert list(done.panicked) == list(done.faulted) == [False, False, True, False, True, False]
    np.testing.assert_array_equal(done.numbers("ret")[fine], rows[fine, places[fine]])
    np.testing.assert_array_equal(done.buffers["p"][fine, 0], rows[fine, 0] + 1)
    assert set(done.numbers("ret1")[fine]) == {6}


@pytest.mark.parametrize(
    ("body", "faulted"),
    [
        ("MOV p_base+0(FP), R4; ADD R6, R4; LOADB (R4), R5; MOV $0, R5", [False, True]),
        ("MOV p_base+0(FP), R4; MOV $-8, R7; AND R7, R4; MOV (R4), R5; AND R6, R5", [False, True]),
        ("MOV $·v(SB), R4; ADD R6, R4; LOADB (R4), R5", [False, True]),
        ("MOV p_base+0(FP), R5", [False, False]),
    ],
)
def test_by_default_no_row_depends_on_bytes_outside(function, body, faulted):
    f = function("(p []byte, at int) int", f"MOV at+24(FP), R6; {body}; MOV R5, ret+32(FP)", go="var v [2]int")
    assert list(f.batch([bytes(3), 0], {"at": [0, -1]}).faulted) == faulted
    assert not f.batch([bytes(3), 0], {"at": [0, -1]}, conditions=Conditions(guard="end")).faulted.any()
