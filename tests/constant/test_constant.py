import marshal
import random
import struct
from functools import reduce
from itertools import pairwise
from pathlib import Path

import pytest

from gotool import constant
from gotool.constant import binary, compare, describe, exact, float_literal


@pytest.mark.parametrize(
    ("text", "value"), [("0", 0), ("0_17", 15), ("0o17", 15), ("0XfF", 255), ("0b1_1", 3), ("1_000", 1000)]
)
def test_integer_literals(text, value):
    assert constant.int_literal(text) == value


def test_a_literal_of_thousands_of_digits():
    assert exact(constant.int_literal("7" * 9000)) == "7" * 9000


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        *(("1.0", "1"), ("0.1", "0.1"), ("1e6", "1e+06"), ("123456789.", "1.23457e+08"), ("1.0000001", "1.0000001")),
        *(("0x1p-2", "0.25"), ("1e400", "1e+400"), ("1e100000000", "1e+100000000"), ("1e999999999", "unknown")),
        *(("1e-999999999", "0"), ("0e9999999999", "0")),
    ],
)
def test_float_literals(text, shown):
    assert describe(float_literal(text)) == shown


def test_arithmetic_is_exact():
    assert compare("==", binary("+", float_literal("0.1"), float_literal("0.2")), float_literal("0.3"))
    assert constant.to_int(binary("*", binary("/", 1, 3), 3)) == 1
    assert constant.to_int(binary("/", float_literal("1e5000"), float_literal("1e4998"))) == 100
    assert (binary("//", -7, 2), binary("%", -7, 2), constant.shift(">>", -7, 1)) == (-3, -1, -4)
    assert (constant.unary("^", 1), constant.unary("^", 1, 8), binary("&&", True, False)) == (-2, 254, False)
    assert describe(binary("/", 1, constant.imaginary_literal("2i"))) == "(0 + -0.5i)"


def test_unknown_values_pass_through():
    assert binary("+", None, 1) is binary("%", 1, None) is binary("/", 1, 0) is constant.unary("-", None) is None
    assert not compare("!=", None, 1)


def test_long_concatenations_share_their_parts():
    chain = reduce(lambda text, _: binary("+", text, b"0123456789"), range(50_000), b"")
    assert constant.string_bytes(chain) == b"0123456789" * 50_000
    doubled = reduce(lambda text, _: binary("+", text, text), range(40), b"ab")
    assert constant.string_length(doubled) == 2 << 40
    assert describe(doubled) == '"' + "ab" * 34 + "..."


def test_equal_values_have_equal_keys():
    two = [2, float_literal("2.0"), constant.make_complex(float_literal("2e0"), 0)]
    assert len({constant.key(value) for value in two}) == 1
    assert constant.key(True) != constant.key(1)


def test_encoding():
    values = [True, 1 << 300, b"\xff", float_literal("0.1"), float_literal("1e5000"), constant.imaginary_literal("3i")]
    for value in values:
        copy = constant.decode(marshal.loads(marshal.dumps(constant.encode(value))))
        assert (constant.kind(copy), exact(copy)) == (constant.kind(value), exact(value))


def random_leaf(rng, kinds):
    kind, digits = rng.choice(kinds), rng.randint(1, 10 ** rng.choice([1, 3, 9, 30]))
    if kind == "n":
        return f"n{digits}", digits
    if kind == "s":
        data = rng.choice([rng.randbytes(5), "é世\u00ad'\"\\ x".encode() * rng.randint(0, 9)])
        return 's"' + "".join(f"\\x{byte:02x}" for byte in data) + '"', data
    # Past float64's range Go prints an estimate, so stay off ties there, and keep complex numbers within it.
    scale = rng.choice([0, 1] if "i" in kinds else [0, 1, 4, 31, 200])
    text = f"{digits}.{rng.choice([0, 5]) if scale < 31 else 1234567}e{rng.randint(-10, 10) * scale}"
    return (f"f{text}", float_literal(text)) if kind == "f" else (f"i{text}i", constant.imaginary_literal(text + "i"))


def random_expression(rng, kinds, operators, depth):
    if not depth:
        return random_leaf(rng, kinds)
    (left, x), (right, y) = (random_expression(rng, kinds, operators, rng.randrange(depth)) for _ in range(2))
    op = "+" if constant.is_zero(y) else rng.choice(operators)
    return f"{left} {right} {op}", binary(op, x, y)


@pytest.mark.parametrize(
    ("kinds", "operators"), [("n", "+ - * // % & | ^ &^"), ("nf", "+ - * /"), ("nfi", "+ - * /"), ("s", "+")]
)
def test_against_go(go_program, kinds, operators):
    rng = random.Random(kinds)
    cases = [random_expression(rng, kinds, operators.split(), rng.randrange(4)) for _ in range(1500)]
    for (left, x), (right, y) in pairwise(cases[:200]):
        op = "==" if "i" in kinds else "<"
        cases += [(f"{left} {right} {op}", compare(op, x, y)), (f"{left} {left} ==", compare("==", x, x))]
    answers = go_program(Path(__file__).with_name("oracle.go"))([text for text, _ in cases])
    for (text, value), answer in zip(cases, answers, strict=True):
        fields = [describe(value), exact(value)]
        if constant.kind(value) == "float":
            fields += map(str, struct.unpack("2Q", struct.pack("2d", constant.float32(value), constant.float64(value))))
            fields.append(describe(constant.to_int(value)))
        assert fields == answer.split("\t"), text
