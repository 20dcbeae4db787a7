"""Binary floating-point instructions that unicorn gets wrong.

Most are wrong only in their result, so unicorn still runs them, for FPSCR, and then the result is replaced.
"""

from __future__ import annotations

import math
from fractions import Fraction
from functools import partial

from gotool.emu.cpu import UNSUPPORTED, Stop
from gotool.emu.ieee import FORMATS, TOWARD_ZERO, Arithmetic
from gotool.emu.ppc64 import status
from gotool.emu.ppc64.bits import WIDTHS, join, ones, split
from gotool.emu.ppc64.step import UNORDERED
from gotool.obj.addr import signed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from gotool.emu.ppc64.step import Step

    Semantics = Callable[[Step], Stop | None]

_SINGLE, _DOUBLE = FORMATS[4], FORMATS[8]
_SMALLEST_NORMAL = 2.0**_SINGLE.min_exponent
_NON_JAVA = 1 << 16  # in VSCR
_VMX_OPERATIONS = "vaddfp vsubfp vmaxfp vminfp vmaddfp vnmsubfp vrefp vrsqrtefp vrfip vrfim"


def widen_exactly(single: int) -> int:
    """A single as a double, as a load converts it: a signalling NaN stays one."""
    if _SINGLE.is_nan(single):
        return single >> 31 << 63 | _DOUBLE.infinity | (single & ones(23)) << 29
    return _DOUBLE.bits(_SINGLE.value(single))


def narrow_exactly(double: int) -> int:
    """A double as a single, as a store converts it: by dropping bits."""
    exponent = double >> 52 & 0x7FF
    if exponent > 896 or not double & ~_DOUBLE.sign:
        return double >> 62 << 30 | double >> 29 & ones(30)
    return double >> 63 << 31 | (1 << 52 | double & ones(52)) >> 926 - exponent


def _scalar(step: Step, field_name: str) -> int:
    return step[field_name] if field_name.startswith("fr") else step[field_name] >> 64


def _set_scalar(step: Step, value: int) -> None:
    step.set_result(value if step.name.startswith("f") else (value & ones(64)) << 64)


def _saturate(size: int, sign: str, width: int, rounding: int, value: int) -> int:
    """A float of `size` bytes as an integer. A NaN gives the least."""
    least, greatest = (-1 << width - 1, ones(width - 1)) if sign == "s" else (0, ones(width))
    return least if FORMATS[size].is_nan(value) else Arithmetic(size, rounding).to_integer(value, least, greatest)


def _to_integer(sign: str, width: int, truncates: bool, step: Step) -> None:
    """The high half of a word result is undefined."""
    source = step["frb"]
    result = _saturate(8, sign, width, TOWARD_ZERO if truncates else status.rounding(step), source)
    step.run_natively()
    step.set_result(result & ones(width) if _DOUBLE.is_nan(source) else result)


def _lanes_to_integers(source_width: int, sign: str, width: int, step: Step) -> None:
    """Between widths, a single is the first of its two words, and a word result fills both."""
    lane = max(source_width, width)
    sources = [each >> lane - source_width for each in split(step["xb"], lane)]
    results = [_saturate(source_width // 8, sign, width, TOWARD_ZERO, each) for each in sources]
    step.run_natively()
    step.set_result(join((join([each] * (lane // width), width) for each in results), lane))


def _fill_both_words(step: Step) -> None:
    """A single made from 64 bits is in both words of its doubleword."""
    step.run_natively()
    step.set_result(join((join([each >> 32] * 2, 32) for each in split(step.result(), 64)), 64))


def _round_once(step: Step, exact: Fraction, negate: bool = False) -> None:
    """unicorn rounds to a double and then to a single, which is not always the same as rounding to a single."""
    single = Arithmetic(4, status.rounding(step)).round(exact)
    if negate:
        _round_then_negate(step)
    else:
        step.run_natively()
    _set_scalar(step, widen_exactly(single ^ negate * _SINGLE.sign))
    if abs(exact) < _SMALLEST_NORMAL and _SINGLE.value(single) != exact:
        status.signal(step, status.UNDERFLOW)


def _round_then_negate(step: Step) -> None:
    """unicorn negates first, so it rounds the wrong way toward an infinity."""
    status.reverse_rounding(step)
    step.run_natively()
    status.reverse_rounding(step)


def _integer_to_single(sign: str, step: Step) -> None:
    source = _scalar(step, "xb")
    if source:
        _round_once(step, Fraction(signed(source) if sign == "s" else source))
    else:
        step.run_natively()


def _fuse_single(fields: tuple[str, str, str], negates: bool, subtracts: bool, step: Step) -> None:
    a, b, addend = (_DOUBLE.value(_scalar(step, name)) for name in fields)
    finite = all(map(math.isfinite, (a, b, addend)))
    needs_care = finite and (negates or _may_round_twice(a, b, -addend if subtracts else addend))
    if needs_care and (exact := Fraction(a) * Fraction(b) + Fraction(-addend if subtracts else addend)):
        _round_once(step, exact, negates)
    else:
        step.run_natively()


def _may_round_twice(a: float, b: float, addend: float) -> bool:
    """Whether `a*b + addend` may become another single by way of a double: as a tie, or as too small to be normal.

    The product of two normal singles is exact as a double, so Python's sum is then rounded only once.
    """
    total = a * b + addend
    if (_DOUBLE.bits(a) | _DOUBLE.bits(b)) & ones(29) or not 2 * _SMALLEST_NORMAL < abs(total) < math.inf:
        return True
    return _DOUBLE.bits(total) & ones(29) == 1 << 28


def _compare(step: Step) -> None:
    """With a NaN, unicorn sets "greater" as well as "unordered"."""
    step.run_natively()
    field = step.instruction["bf"].reg
    if field and step.condition(field.number) & UNORDERED:
        step.set_result(UNORDERED)
        status.set_comparison(step, UNORDERED)


def _choose(greatest: bool, as_java: bool, step: Step) -> None:
    """As C's `a > b ? a : b`, or as Java's Math.max, for which a NaN wins and +0 is above -0."""
    a, b = _scalar(step, "xa"), _scalar(step, "xb")
    x, y = _DOUBLE.value(a), _DOUBLE.value(b)
    if as_java and x == y == 0:
        x, y = math.copysign(1, x), math.copysign(1, y)
    _set_scalar(step, a if (x > y if greatest else x < y) or (as_java and math.isnan(x)) else b)
    if _DOUBLE.is_signalling(a) or _DOUBLE.is_signalling(b):
        status.signal(step, status.SIGNALLING_NAN)


def _without_subnormals(vector: int) -> int:
    return join((lane if lane & _SINGLE.infinity else lane & _SINGLE.sign for lane in split(vector, 32)), 32)


def _flush_subnormals(step: Step) -> None:
    """In VMX's non-Java mode, a subnormal counts as zero. unicorn knows that of results, but not of operands."""
    cpu = step.cpu
    if not cpu.read("VSCR") & _NON_JAVA:
        step.run_natively()
        return
    sources = {unit: cpu.read(unit) for operand in step.instruction.operands[:-1] for unit in operand.units()}
    for register, value in sources.items():
        cpu.write(register, _without_subnormals(value))
    step.run_natively()
    result = step.result()
    for register, value in sources.items():
        cpu.write(register, value)
    step.set_result(result)


def _conversions() -> Iterator[tuple[str, Semantics]]:
    for sign, suffix in (("s", ""), ("u", "u")):
        for size in "wd":
            for ending in ("", ".", "z", "z."):
                yield f"fcti{size}{suffix}{ending}", partial(_to_integer, sign, WIDTHS[size], "z" in ending)
            for stem, source_width in (("xscvdp", 64), ("xvcvdp", 64), ("xvcvsp", 32)):
                yield f"{stem}{sign}x{size}s", partial(_lanes_to_integers, source_width, sign, WIDTHS[size])
        yield f"xscv{sign}xdsp", partial(_integer_to_single, sign)
        yield f"xvcv{sign}xdsp", _fill_both_words
    yield "xscvdpsp", _fill_both_words
    yield "xvcvdpsp", _fill_both_words
    yield "xscvspdpn", lambda step: _set_scalar(step, widen_exactly(step["xb"] >> 96))


def _operations() -> Iterator[tuple[str, Semantics]]:
    for stem in ("madd", "msub", "nmadd", "nmsub"):
        kind = stem.startswith("n"), stem.endswith("sub")
        for dot in ("", "."):
            yield f"f{stem}s{dot}", partial(_fuse_single, ("fra", "frc", "frb"), *kind)
        yield f"xs{stem}asp", partial(_fuse_single, ("xa", "xb", "xt"), *kind)
        yield f"xs{stem}msp", partial(_fuse_single, ("xa", "xt", "xb"), *kind)
    for form in ("f{}", "f{}.", "xs{}adp", "xs{}mdp", "xv{}adp", "xv{}mdp", "xv{}asp", "xv{}msp"):
        yield form.format("nmadd"), _round_then_negate
        yield form.format("nmsub"), _round_then_negate
    for stem in ("max", "min"):
        for language in "cj":
            yield f"xs{stem}{language}dp", partial(_choose, stem == "max", language == "j")
    for name in ("xscmpudp", "xscmpodp", "xscmpuqp", "xscmpoqp"):
        yield name, _compare


def unless_exceptions_enabled(semantics: Semantics) -> Semantics:
    """An enabled exception changes results in ways that are not modelled here."""
    refusal = "floating-point exceptions are enabled"
    return lambda step: Stop(UNSUPPORTED, step.pc, refusal) if status.any_enabled(step) else semantics(step)


SEMANTICS = {name: unless_exceptions_enabled(each) for group in (_conversions, _operations) for name, each in group()}
SEMANTICS.update(dict.fromkeys(_VMX_OPERATIONS.split(), _flush_subnormals))
SEMANTICS.update({f"vcmp{test}fp{dot}": _flush_subnormals for test in ("eq", "ge", "gt", "b") for dot in ("", ".")})
