"""Sizes, and what constants the basic types can hold."""

import random
from pathlib import Path

import pytest

from gotool import UsageError, constant
from gotool.types import model
from gotool.types.model import INT8, INT64, Array, Chan, Interface, Map, Named, Pointer, Signature, Slice, Struct
from gotool.types.objects import Field, Func, Package, TypeName, Var
from gotool.types.representable import representable
from gotool.types.sizes import ARCHITECTURES, TOO_LARGE, Sizes
from gotool.types.universe import ANY, ERROR


def struct(*types):
    return Struct([Field(f"F{index}", type) for index, type in enumerate(types)])


def test_padding():
    record = struct(INT8, INT64, struct())
    assert (Sizes("arm64").offsets(record), Sizes("arm64").sizeof(record)) == ([0, 8, 16], 24)
    assert (Sizes("386").offsets(record), Sizes("386").sizeof(record)) == ([0, 4, 12], 16)


def test_atomic_values_are_aligned_on_32_bit_targets():
    marker = Named(TypeName("align64", model.INVALID, Package("sync/atomic", "atomic")), struct())
    assert Sizes("arm").offsets(struct(INT8, struct(marker, INT64))) == [0, 8]


def test_too_large():
    sizes, huge = Sizes("arm64"), Array(INT64, 1 << 60)
    assert (sizes.sizeof(huge), sizes.offsets(struct(huge, INT8))) == (TOO_LARGE, [0, TOO_LARGE])
    assert sizes.sizeof(Array(huge, 0)) == 0


def test_unknown_architecture():
    with pytest.raises(UsageError, match="arm64"):
        Sizes("aarch64")


@pytest.mark.parametrize(
    ("literal", "basic", "held"),
    [
        ("127", INT8, "127"),
        ("128", INT8, "unknown"),
        ("1e2", model.BYTE, "100"),
        ("1.5", model.INT, "unknown"),
        ("2147483648", model.INT, "unknown"),
        ("4294967295", model.UINTPTR, "4294967295"),
        ("0.1", model.FLOAT32, "13421773/134217728"),
        ("16777217.000000000000001", model.FLOAT32, "16777218"),  # by way of float64 it would round down
        ("0.1", model.UNTYPED_FLOAT, "1/10"),
        ("1e39", model.FLOAT32, "unknown"),
        ("1e-999", model.FLOAT64, "0"),
        ("2", model.COMPLEX64, "(2 + 0i)"),
        ("1", model.BOOL, "unknown"),
    ],
)
def test_representable(literal, basic, held):
    assert constant.exact(representable(constant.float_literal(literal), basic, Sizes("arm"))) == held


def random_type(rng, depth):
    if not depth:
        return rng.choice([ANY, ERROR, *(basic for basic in model.BASICS if basic.name.isalnum())])

    def some():
        return random_type(rng, rng.randrange(depth))

    def signature():
        variadic, name = rng.random() < 0.3, rng.choice(["", "_"])
        params = [Var(name, some()) for _ in range(rng.randrange(3))] + [Var(name, Slice(some()))] * variadic
        return Signature(params, [Var(name, some()) for _ in range(rng.randrange(3))], variadic)

    makers = [
        lambda: Pointer(some()),
        lambda: Slice(some()),
        lambda: Array(some(), rng.randrange(4)),
        lambda: Map(INT8, some()),
        lambda: Chan(some(), rng.choice([model.BOTH, model.RECEIVE])),
        lambda: Chan(Slice(some()), model.SEND),
        lambda: Interface([Func(name, signature()) for name in rng.sample("bAC", rng.randrange(3))]),
        signature,
        lambda: Struct([Field("A", some(), tag=b'k:"v"'), Field("error", ERROR, embedded=True)]),
        *[lambda: struct(*(some() for _ in range(rng.randrange(5))))] * 6,
    ]
    return rng.choice(makers)()


def test_printing_and_layout_against_go(go_program):
    rng = random.Random(1)
    cases = [(Sizes(arch), random_type(rng, 4)) for arch in ARCHITECTURES for _ in range(200)]
    answers = go_program(Path(__file__).with_name("oracle.go"))([f"{sizes.goarch} {type}" for sizes, type in cases])
    for (sizes, type), answer in zip(cases, answers, strict=True):
        offsets = sizes.offsets(type) if isinstance(type, Struct) else []
        assert " ".join(map(str, [type, sizes.sizeof(type), sizes.alignof(type), *offsets])) == answer, sizes.goarch
