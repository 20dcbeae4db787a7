"""Random operands, through both Float and Go's math/big."""

import random
import struct
from pathlib import Path

import pytest

from gotool.bigfloat import Float, Mode, NaNError

CASES = 4000


@pytest.fixture
def rng(request):
    return random.Random(request.node.name)


@pytest.fixture(scope="module")
def ask(go_program):
    return go_program(Path(__file__).with_name("oracle.go"))


def context(rng):
    return rng.choice([1, 2, 3, 8, 24, 53, 64, 65, 128, rng.randint(1, 300)]), rng.choice(list(Mode))


def literal(rng, spread):
    """Runs of ones and zeros make ties and carries likely."""
    if rng.random() < 0.05:
        return rng.choice(["0", "-0", "+Inf", "-Inf"])
    bits = "".join(rng.choice(["1" * n, "0" * n, f"{rng.getrandbits(n):b}"]) for n in rng.sample(range(1, 60), 3))
    return f"{rng.choice('+-')}0x1.{int(bits, 2):x}p{rng.randint(-spread, spread)}"


def operand(rng, spread=None):
    precision, mode = context(rng)
    text = literal(rng, spread or rng.choice([1, 5, 70, 1000]))
    return Float(text, precision, mode), f"{precision} {mode.value} {text}"


def shown(x):
    return f"{x.text('p')} {x.accuracy.value}"


def assert_same(ask, cases):
    answers = ask([question for question, _ in cases])
    assert [(*case, go) for case, go in zip(cases, answers, strict=True) if case[1] != go][:3] == []


@pytest.mark.parametrize("op", ["add", "subtract", "multiply", "divide"])
def test_arithmetic(ask, rng, op):
    cases = []
    for _ in range(CASES):
        (x, first), (precision, mode) = operand(rng), context(rng)
        y, second = (x, first) if rng.random() < 0.03 else operand(rng)
        if op in ("add", "subtract") and not x and (not y or op == "subtract"):
            continue  # math/big gives 0 - 0 no sign when rounding down, and rounds 0 - y before negating it
        try:
            result = shown(getattr(x, op)(y, precision, mode))
        except NaNError:
            result = "NaN"
        cases.append((f"{op} {first} {second} {precision} {mode.value}", result))
    assert_same(ask, cases)


def test_rounding_and_comparison(ask, rng):
    pairs = [(operand(rng, 2), operand(rng, 2)) for _ in range(CASES)]
    assert_same(ask, [(f"round {text}", shown(x)) for (x, text), _ in pairs])
    assert_same(ask, [(f"compare {a} {b}", str(x.compare(y))) for (x, a), (y, b) in pairs])


def test_square_root(ask, rng):
    """math/big's own last bit is not always right, so its root is taken far wider, and then rounded."""
    operands = [(x, text) for x, text in (operand(rng) for _ in range(CASES)) if x.sign > 0]
    for (x, _), wide in zip(operands, ask([f"sqrt {text}" for _, text in operands]), strict=True):
        precision, mode = context(rng)
        assert x.sqrt(precision, mode) == Float(Float(wide, 1900), precision, mode)


def test_decimal_text_is_rounded_once(ask, rng):
    cases = []
    for _ in range(CASES):
        (precision, mode), exponent = context(rng), rng.randint(-30, 30) * rng.choice([0, 1, 10, 150])
        text = f"{rng.choice('+-')}{rng.randint(1, 10 ** rng.randint(1, 40))}.{rng.choice(['0', '5', '125', '3'])}"
        text += f"e{exponent}"
        cases.append((f"rational {precision} {mode.value} {text}", shown(Float(text, precision, mode))))
    assert_same(ask, cases)


@pytest.mark.parametrize(("kind", "edges"), [("float32", (-150, -126, 127)), ("float64", (-1075, -1022, 1023))])
def test_conversion(ask, rng, kind, edges):
    cases = []
    for _ in range(CASES):
        x = operand(rng, 3)[0].ldexp(rng.choice([0, *edges]))
        value, accuracy = getattr(x, kind)()
        bits = struct.unpack("Q", struct.pack("d", value))[0]
        cases.append((f"{kind} {x.precision} 0 {x.text('p')}", f"{bits} {accuracy.value}"))
    assert_same(ask, cases)


@pytest.mark.parametrize("style", "eEfgGxpb")
def test_printing(ask, rng, style):
    cases = []
    for _ in range(CASES // 4):
        x, digits = operand(rng)[0], rng.choice([-1, -1, 0, 1, 2, 6, 17, 40])
        if digits < 0 and (x.min_precision == 1 or x.precision < 8):
            continue  # there, math/big's shortest form may not read back, or not be the nearest
        cases.append((f"text {x.precision} 0 {x.text('p')} {style} {digits}", x.text(style, digits)))
    assert_same(ask, cases)
