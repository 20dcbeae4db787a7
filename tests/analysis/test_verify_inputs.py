"""The inputs that `verify` makes, looked at without running anything."""

import math
from functools import partial
from random import Random

import pytest

from gotool.analysis.results import Result
from gotool.analysis.selection import select
from gotool.analysis.verify.inputs.batches import batches
from gotool.analysis.verify.inputs.code import lengths_read
from gotool.analysis.verify.inputs.comments import PackageHints
from gotool.analysis.verify.inputs.hints import Hint, Hints
from gotool.analysis.verify.inputs.mutations import variation
from gotool.analysis.verify.inputs.parameters import Parameters
from gotool.analysis.verify.inputs.plans import Plans
from gotool.analysis.verify.inputs.refusals import NotRun
from gotool.analysis.verify.inputs.sweep import Sweep

RET = "TEXT ·f(SB), 4, $0\n\tRET\n"
P256 = 2**256 - 2**224 + 2**192 + 2**96 - 1


def build_of(folder, go, assembly=RET, **others):
    for name, text in {"p.go": f"package p\n\n{go}\n", "p_arm64.s": assembly, **others}.items():
        (folder / name).write_text(text, encoding="utf-8")
    ((build,),) = select([folder], "arm64", (), Result())
    return build


def sweep_of(folder, go, constants=(), **options):
    build = build_of(folder, go)
    comments, signature = PackageHints(build), build.declarations.lookup("f").type
    names, types = [each.name for each in signature.params], [each.type for each in signature.params]
    hints = Hints(build.declarations, comments.file_of("f"), names, types)
    for hint in comments.of("f"):
        hints.add(hint)
    parameters = Parameters(names, types, hints)
    assert parameters.unusable_hints() == []
    return Sweep(parameters, hints, constants, 0, **options)


def decoded(given, big_endian=False):
    shapes = given.sweep.parameters.shapes
    return [shape.decode(value, big_endian) for shape, value in zip(shapes, given.arguments(big_endian), strict=True)]


def number(words, bits=64):
    return sum(word << bits * n for n, word in enumerate(words))


@pytest.mark.parametrize(
    ("go", "holds", "sometimes"),
    [
        ("require a[3] < 100\nfunc f(a *[4]uint64)", lambda a: a[3] < 100, lambda a: a[3] == 99 and a[0] > 2**60),
        ("require p[0] == 4\nfunc f(p []byte)", lambda p: p[0] == 4, lambda p: len(p) == 65 and p[1] > 4),
        ("require len(p) == 0 || p[1] > 250\nfunc f(p []byte)", lambda p: not p or p[1] > 250, lambda p: not p),
        ("require *n > 0\nfunc f(n *int32)", lambda n: n[0] > 0, lambda n: n[0] == 1),
        ("require a[i] < 3329\nfunc f(a *[256]uint16)", lambda a: max(a) < 3329, lambda a: len(set(a)) > 200),
        ("require a[i] < 3329\nfunc f(a [8]uint32)", lambda a: max(a) < 3329, lambda a: set(a) == {3328}),
        (
            "require int(x[i]) < len(t)\n//gotool:require len(t) == 5\nfunc f(x []uint32, t []byte)",
            lambda x, t: all(each < 5 for each in x),
            lambda x, t: len(set(x)) == 5,
        ),
        ("require x[i] > 0\nfunc f(x []float32)", lambda x: all(v > 0 for v in x), lambda x: math.inf in x),
        (
            "require t[i].k%4 == 0\nfunc f(t []struct{ v int8; k int16 })",
            lambda t: all(each["k"] % 4 == 0 for each in t),
            lambda t: any(each["k"] < 0 and each["v"] % 4 for each in t),
        ),
        (
            "modulus x,y 1<<256 - 1<<224 + 1<<192 + 1<<96 - 1\nfunc f(x, y *[4]uint64)",
            lambda x, y: max(number(x), number(y)) < P256,
            lambda x, y: number(x) == P256 - 1,
        ),
        (
            "modulus p 1<<521 - 1\nfunc f(p *struct{ x, y [9]uint64 })",
            lambda p: max(number(p["x"]), number(p["y"])) < 2**521 - 1,
            lambda p: number(p["y"]) == 2**521 - 2,
        ),
        (
            "modulus p.y {5, 7}\nfunc f(p *struct{ x, y [2]uint64 })",
            lambda p: number(p["y"]) < number([5, 7]),
            lambda p: p["x"][1] > 7,
        ),
        (
            "modulus b 0x010203 big-endian\nfunc f(b *[3]byte)",
            lambda b: int.from_bytes(b, "big") < 0x010203,
            lambda b: b == b"\1\2\2",
        ),
        ("modulus a,k 17\nfunc f(a []uint16, k int)", lambda a, k: max([0, *a]) < 17 > k >= 0, lambda a, k: k == 16),
        (
            "require len(in) == 10 && len(in[i]) >= n\nfunc f(in [][]byte, n int)",
            lambda rows, n: len(rows) == 10 and all(len(row) >= n >= 0 for row in rows),
            lambda rows, n: n == 64,
        ),
        (
            "buffer p 8\n//gotool:buffer p[i] 16*n\nfunc f(p **uint32, n int)",
            lambda p, n: [len(each) for each in p] == [16 * n] * 8,
            lambda p, n: n == 3,
        ),
    ],
)
def test_contents_meet_the_hints(tmp_path, go, holds, sometimes):
    sweep, random = sweep_of(tmp_path, f"//gotool:{go}"), Random(0)
    inputs = [given for given in Plans(sweep).inputs() if not given.nil and given.length < 100]
    assert any(sometimes(*decoded(given)) for given in inputs)
    inputs += filter(None, [variation(given, [3, 1 << 40], random) for given in inputs[:100]])
    for batch in batches(sweep, 60, parents=inputs[:20]):
        inputs += map(batch.input, range(len(batch)))
        assert {name: rows[0].tobytes() for name, rows in batch.buffers.items()} == {
            name: data for name, (_, data) in batch.input(0).memories.items()
        }
    assert [call for call in map(decoded, inputs) if not holds(*call)] == []


def test_batches_make_rare_carries(tmp_path):
    """Random numbers below this modulus have a sum between it and 2²⁵⁶ once in 2³² times."""
    sweep = sweep_of(
        tmp_path, f"//gotool:modulus x,y {P256:#x}\nfunc f(x, y *[4]uint64, k uint8, r *struct{{ b bool; f float32 }})"
    )
    (batch,) = batches(sweep)
    calls = [decoded(batch.input(row)) for row in range(1000)]
    assert len(batch) == 10_000
    assert sum(P256 <= number(x) + number(y) < 2**256 for x, y, _, _ in calls) > 10
    assert sum(x == y and 0 < x[0] < 2**62 for x, y, _, _ in calls) > 2
    assert {r["b"] for _, _, _, r in calls} == {False, True}
    assert len({k for _, _, k, _ in calls}) > 100


def test_both_byte_orders_hold_the_same_values(tmp_path):
    sweep = sweep_of(tmp_path, "func f(t []struct{ a uint8; b int32; c [2]uint16; d float64 }, u *[3]uint64)")
    given = sweep.input(3, "random")
    assert given.arguments(True) != given.arguments(False)
    assert decoded(given, True) == decoded(given, False)


def test_capacity(tmp_path):
    sweep = sweep_of(tmp_path, "//gotool:require cap(p) >= len(p)+15\nfunc f(p []uint16)")
    buffers = [given.arguments(False)[0] for given in Plans(sweep).inputs() if not given.nil]
    assert min(len(each) // 2 - each.length for each in buffers) == 15


def test_each_part_of_a_complex_number_gets_the_edges(tmp_path):
    inputs = Plans(sweep_of(tmp_path, "func f(x complex64)")).inputs()
    parts = {(repr(x.real), repr(x.imag)) for (x,) in map(decoded, inputs)}
    assert parts >= {("nan", "0.0"), ("1.0", "nan"), ("-inf", "-inf"), ("1.0", "-0.0")}


@pytest.mark.parametrize(
    ("hints", "reason"),
    [
        (["len(p) > 3", "n < 0 && n > 0", "n != 7"], "meets //gotool:require n < 0 && n > 0"),
        (["len(p) > 3", "len(p) < 2"], "meets //gotool:require len(p) < 2 together with the hints before it"),
        (["len(p) > 3", "p[i] > 255"], "no element that verify tried meets //gotool:require p[i] > 255"),
    ],
)
def test_the_hint_that_cannot_be_met_is_named(tmp_path, hints, reason):
    sweep = sweep_of(tmp_path, "".join(f"//gotool:require {each}\n" for each in hints) + "func f(p []byte, n int)")
    with pytest.raises(NotRun) as refusal:
        Plans(sweep).inputs()
    assert refusal.value.reason.endswith(reason)


def test_slices_whose_lengths_are_read_get_their_own(tmp_path):
    go = "func f(dst, a, b []byte)"
    build = build_of(
        tmp_path, go, "TEXT ·f(SB), 4, $0\nMOVD dst+0(FP), R0\nLDP a+24(FP), (R1, R2)\nMOVD n+56(FP), R3\nRET\n"
    )
    read = lengths_read(build.backend, build.objects[0].functions, build.declarations.lookup("f").type)
    assert read == ["len(a)", "len(b)"]
    sweep = sweep_of(tmp_path, go, independent=read)
    lengths = {tuple(map(len, decoded(given))) for given in Plans(sweep).inputs() if given.unequal}
    assert lengths >= {(3, 3, 0), (17, 16, 17)}
    assert all(dst == max(a, b) for dst, a, b in lengths)
    assert sweep.assumptions() == ["len(dst) == max(len(a), len(b))"]
    assert sweep_of(tmp_path, go, independent=["len(a)"]).assumptions() == ["len(dst) == len(a) == len(b)"]


SECRET = "//gotool:secret p"
F = "func f(p []byte)"


@pytest.mark.parametrize(
    ("go", "files", "is_applied"),
    [
        (f"{SECRET}\n\n{F}", {}, True),
        (f"{F} {SECRET}", {}, True),
        (f"func f(\n\tp []byte, {SECRET}\n)", {}, True),
        (f"/* gotool:secret p */\n{F}", {}, True),
        (F, {"assembly": f"{SECRET}\n\n// More.\n{RET}"}, True),
        (F, {"assembly": RET.replace("RET", f"{SECRET}\r\nRET")}, True),
        (F, {"other.go": f"//go:build !arm64\n\npackage p\n\n{SECRET}\n{F} {{}}\n"}, True),
        (f"{SECRET}\nvar v int\n{F}", {}, False),
        (f"{F}\n{SECRET}", {}, False),
        (f"{F}\n{SECRET}\n\nfunc g(p []byte)", {}, False),
        (f"{F}\nfunc g() {{\n{SECRET}\n}}", {}, False),
        (F, {"assembly": f"{RET}\n{SECRET}\nTEXT helper<>(SB), 4, $0\nRET\n"}, False),
        (f"{F}\n\n{SECRET}\nfunc F(p []byte) {{ f(p) }}", {}, False),
        (F, {"assembly": f'#include "h.h"\n{RET}', "h.h": f"{SECRET}\n"}, False),
        (F, {"p_test.go": "package p_test\n\n//gotool:verify\nfunc g() {}\n"}, False),
        (f"// gotool: it needs a hint.\n// gotool: secret p\n{F}", {}, True),
        (F, {"assembly": RET.replace("RET", "//gotool:ignore trap\nRET")}, False),
    ],
)
def test_a_misplaced_hint_is_applied_or_reported(tmp_path, go, files, is_applied):
    comments = PackageHints(build_of(tmp_path, go, **files))
    assert [str(hint) for hint in comments.of("f")] == [SECRET] * is_applied
    assert [each.code for each in comments.stray] == ["bad-hint"] * (not is_applied)


def test_a_hint_on_a_go_function_that_is_not_called_is_reported(tmp_path):
    comments = PackageHints(build_of(tmp_path, f"{F}\n\n//gotool:require len(p) > 0\nfunc g(p []byte) {{}}"))
    assert [each.line for each in comments.unapplied()] == [5]
    comments.of("g")
    assert comments.unapplied() == []


def test_a_flag_names_its_functions_by_pattern():
    skip = partial(Hint, "skip")
    assert [skip("sve*, Sum: slow").applies_to(name) for name in ("sveAdd", "Sum", "Sum2")] == [True, True, False]
    assert not skip("^(a|b): slow").applies_to("c")
    assert Hint("require", "valid(p[1:])").applies_to("c")
