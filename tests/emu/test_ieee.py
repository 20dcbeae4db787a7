"""The software floating point, against the host's and at the edges that the host cannot show."""

import math
import operator
import random

import pytest

from gotool.emu import ieee
from gotool.emu.ieee import FORMATS, Arithmetic

DOUBLE = FORMATS[8]
ONE, GREATEST, LEAST_NORMAL = DOUBLE.bits(1), DOUBLE.infinity - 1, 1 << 52


@pytest.mark.parametrize(
    ("ours", "hosts"),
    [
        (Arithmetic.add, operator.add),
        (Arithmetic.subtract, operator.sub),
        (Arithmetic.multiply, operator.mul),
        (Arithmetic.divide, operator.truediv),
        (lambda unit, a, _: unit.square_root(a & ~DOUBLE.sign), lambda x, _: math.sqrt(abs(x))),
    ],
)
def test_rounding_to_nearest_agrees_with_the_host(ours, hosts):
    rng = random.Random(1)
    for _ in range(500):
        exponents = rng.choice([(0, 0), (0, 1023), (1, 1020), (1023, 1024), (1000, 1050), (2046, 2046), (2046, 1023)])
        a, b = (rng.getrandbits(1) << 63 | exponent << 52 | rng.getrandbits(52) for exponent in exponents)
        assert ours(Arithmetic(8, ieee.NEAREST_EVEN), a, b) == DOUBLE.bits(hosts(DOUBLE.value(a), DOUBLE.value(b)))


@pytest.mark.parametrize(
    ("rounding", "positive", "negative"),
    [
        (ieee.NEAREST_EVEN, DOUBLE.infinity, DOUBLE.infinity),
        (ieee.TOWARD_ZERO, GREATEST, GREATEST),
        (ieee.UPWARD, DOUBLE.infinity, GREATEST),
        (ieee.DOWNWARD, GREATEST, DOUBLE.infinity),
    ],
)
def test_overflow_follows_the_rounding_mode(rounding, positive, negative):
    unit = Arithmetic(8, rounding)
    assert unit.multiply(GREATEST, GREATEST) == positive
    assert unit.multiply(GREATEST, GREATEST | DOUBLE.sign) == negative | DOUBLE.sign
    assert unit.raised == ieee.OVERFLOW | ieee.INEXACT


def test_tininess_is_judged_after_rounding():
    unit = Arithmetic(8, ieee.NEAREST_EVEN)
    assert unit.multiply(LEAST_NORMAL - 1, ONE + 1) == LEAST_NORMAL
    assert unit.raised == ieee.INEXACT
    assert unit.multiply(LEAST_NORMAL, ONE - 1) == LEAST_NORMAL
    assert unit.raised == ieee.INEXACT | ieee.UNDERFLOW


def test_a_difference_of_zero_is_negative_only_when_rounding_down():
    assert [Arithmetic(8, rounding).subtract(ONE, ONE) for rounding in range(4)] == [0, 0, 0, DOUBLE.sign]
