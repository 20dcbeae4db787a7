import copy
import math
import pickle
import random
import struct
import subprocess
import sys
from fractions import Fraction

import pytest

from gotool.bigfloat import MAX_EXPONENT, MIN_EXPONENT, Accuracy, Float, Mode, NaNError


@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        (Mode.NEAREST_EVEN, [2, 4, -2]),
        (Mode.NEAREST_AWAY, [3, 4, -3]),
        (Mode.TO_ZERO, [2, 3, -2]),
        (Mode.AWAY_FROM_ZERO, [3, 4, -3]),
        (Mode.TO_NEGATIVE_INFINITY, [2, 3, -3]),
        (Mode.TO_POSITIVE_INFINITY, [3, 4, -2]),
    ],
)
def test_modes_on_ties(mode, expected):
    values = [2.5, 3.5, -2.5]
    rounded = [Float(value, 2, mode) for value in values]
    assert rounded == expected
    assert [x.accuracy for x in rounded] == [1 if r > v else -1 for r, v in zip(expected, values, strict=True)]


def test_the_result_has_its_own_precision_and_mode():
    narrow, wide = Float(1, 10, Mode.TO_ZERO), Float(3, 200)
    assert ((narrow / wide).precision, (narrow / wide).mode) == (200, Mode.TO_ZERO)
    assert narrow.divide(wide, 4, Mode.AWAY_FROM_ZERO) == 11 / 32
    assert (1 - narrow, 2 * wide, 6 / wide, 0.5 + wide) == (0, 6, 2, 3.5)


def test_53_bits_behave_as_pythons_floats():
    rng = random.Random(1)
    for _ in range(2000):
        a, b = (math.ldexp(rng.uniform(-1, 1), rng.randint(-80, 80)) for _ in range(2))
        x, y = Float(a), Float(b)
        assert [x + y, x - y, x * y, x / y, abs(x).sqrt()] == [a + b, a - b, a * b, a / b, math.sqrt(abs(a))]
        assert (x.text("e", 9), x.text("f", 9), x.text("g", 9)) == (f"{a:.9e}", f"{a:.9f}", f"{a:.9g}")
        assert (Fraction(str(x)), hash(x), int(x), x < y) == (Fraction(repr(a)), hash(a), int(a), a < b)
        assert x.float32()[0] == struct.unpack("f", struct.pack("f", a))[0]


def test_shortest_text_reads_back():
    rng = random.Random(2)
    for _ in range(2000):
        x = Float(rng.choice([1, rng.getrandbits(90)]), rng.randint(1, 70)).ldexp(rng.randint(-3000, 3000))
        assert Float(str(x), x.precision) == x


def test_signed_zeros_and_infinities():
    zero, infinity = Float(0), Float("Inf")
    assert [str(x) for x in (-zero, -zero + -zero, -zero + zero, 1 / -zero, -1 / infinity, (-zero).sqrt())] == [
        *("-0", "-0", "0", "-Inf", "-0", "-0")
    ]
    for x in (Float(1), zero):
        assert x.subtract(x, mode=Mode.TO_NEGATIVE_INFINITY).negative
    assert zero.subtract(5, 2, Mode.TO_NEGATIVE_INFINITY) == -6
    assert zero == -zero != math.nan
    for undefined in (lambda: infinity - infinity, lambda: zero * infinity, lambda: zero / zero, Float(-1).sqrt):
        with pytest.raises(NaNError):
            undefined()


def test_huge_exponents_are_cheap():
    huge = Float("1e600000000", 100)
    assert (str(huge), huge.add(1, mode=Mode.AWAY_FROM_ZERO) > huge) == ("1e+600000000", True)
    assert [(str(x), x.accuracy) for x in (huge * huge, 1 / huge / huge)] == [("+Inf", 1), ("0", -1)]
    assert (Float("1e99999999999999999999").infinite, Float("1e-99999999999999999999")) == (True, 0)
    assert Float(1).ldexp(MAX_EXPONENT - 1).exponent == MAX_EXPONENT
    assert (1 / huge).float64() == (0, Accuracy.BELOW)
    assert not Float(1).ldexp(MIN_EXPONENT - 2)
    with pytest.raises(OverflowError, match="limit"):
        int(huge)


def test_thousands_of_digits():
    root = Float(2, 20_000).sqrt()
    assert str(root).startswith("1.41421356237309504880")
    assert Float(str(root), 20_000) == root


@pytest.mark.parametrize(
    ("text", "value"),
    [("1_000", 1000), ("0x_1.8p1", 3), ("0b1.1", 1.5), ("0o17", 15), ("017", 17), (".5E+1", 5), ("-5.", -5)],
)
def test_notation(text, value):
    assert Float(text) == value


@pytest.mark.parametrize("text", ["", ".", "1e", "0x", "1__0", "_1", "1_", "0b2", "NaN", " 1", "--1", "\u0661"])
def test_bad_notation(text):
    with pytest.raises(ValueError):
        Float(text)


def test_bad_arguments():
    with pytest.raises(ValueError, match="precision"):
        Float(1, 0)
    with pytest.raises(TypeError):
        Float(1) + "1"


def test_copies_keep_everything():
    x = Float(Fraction(1, 3), 7, Mode.TO_ZERO)
    for twin in (copy.copy(x), pickle.loads(pickle.dumps(x)), eval(repr(x))):
        assert (twin, twin.precision, twin.mode) == (x, 7, Mode.TO_ZERO)


def test_importing_gotool_is_enough():
    subprocess.run([sys.executable, "-c", "import gotool; assert gotool.bigfloat.Float(1) == 1"], check=True)


def test_rounding_to_integers_is_exact():
    for numerator in (0, 1, 2, 3, 6, 10, (1 << 80) + 1, (1 << 80) + 6):
        for fraction in (Fraction(numerator, 4), Fraction(-numerator, 4)):
            for to_integer in (int, round, math.trunc, math.floor, math.ceil):
                assert to_integer(Float(fraction)) == to_integer(fraction)
    assert (math.floor(Float("-1e-600000000")), math.ceil(Float("-1e-600000000"))) == (-1, 0)


def test_fractions_compare_exactly():
    third = Fraction(1, 3)
    assert Float(0.75) == Fraction(3, 4)
    assert Float(third, 200, Mode.TO_ZERO) < third < Float(third, 200, Mode.AWAY_FROM_ZERO)


def test_format():
    third = Float(1, 200) / 3
    assert f"{third:.20f} {third:.1e} {Float(1.5):>5} {Float(1.5)}" == "0.33333333333333333333 3.3e-01   1.5 1.5"
    with pytest.raises(ValueError, match="unknown format"):
        format(third, "10.3")
